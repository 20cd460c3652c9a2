//! Owns the window and the loop, and calls the game in every frame.

mod input;
mod orbit;
mod window;

use std::{cell::Cell, path::Path};

pub use input::Input;
pub use orbit::Orbit;
pub use winit::{event::MouseButton, keyboard::KeyCode};

use crate::{Config, Engine, Error};

/// Makes [`run`] open no window, and save a picture to the path that it holds.
const SCREENSHOT_VARIABLE: &str = "ENGINE_SCREENSHOT";

/// Without a window, the game runs this many frames, at this step, before its picture is taken.
const HEADLESS_FRAMES: u8 = 4;
const HEADLESS_STEP: f32 = 0.25;

/// What a game is told in each frame.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Tick {
    /// Since the first frame.
    pub seconds: f32,
    /// Since the last frame, in seconds.
    pub delta: f32,
    /// The keys and the mouse.
    pub input: Input,
    is_last: Cell<bool>,
}

impl Tick {
    /// Ends the loop after this frame.
    pub fn exit(&self) {
        self.is_last.set(true);
    }

    fn advance_to(&mut self, seconds: f32) {
        (self.delta, self.seconds) = (seconds - self.seconds, seconds);
    }
}

/// Opens a window and runs a game until the window closes or the game fails. `setup` builds the scene, and returns
/// the function that is called before each frame.
///
/// With `ENGINE_SCREENSHOT=picture.png` in the environment there is no window: the game runs for one second of
/// its own time, and its picture is saved.
pub fn run<Update, E>(
    config: Config,
    setup: impl AsyncFnOnce(&mut Engine) -> Result<Update, E>,
) -> Result<(), E>
where
    Update: FnMut(&mut Engine, &Tick) -> Result<(), E>,
    E: From<Error>,
{
    match std::env::var_os(SCREENSHOT_VARIABLE).filter(|path| !path.is_empty()) {
        Some(path) => pollster::block_on(run_headless(&config, setup, path.as_ref())),
        None => window::run(&config, setup),
    }
}

async fn run_headless<Update, E>(
    config: &Config,
    setup: impl AsyncFnOnce(&mut Engine) -> Result<Update, E>,
    path: &Path,
) -> Result<(), E>
where
    Update: FnMut(&mut Engine, &Tick) -> Result<(), E>,
    E: From<Error>,
{
    let mut engine = Engine::new(config).await?;
    let mut update = setup(&mut engine).await?;
    let mut tick = Tick::default();
    update(&mut engine, &tick)?;
    for frame in 1..=HEADLESS_FRAMES {
        if tick.is_last.get() {
            break;
        }
        engine.render()?;
        tick.advance_to(f32::from(frame) * HEADLESS_STEP);
        update(&mut engine, &tick)?;
    }
    Ok(engine.screenshot().await?.save(path)?)
}
