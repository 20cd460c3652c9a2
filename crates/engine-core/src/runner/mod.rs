//! Owns the window and the loop, and calls the game in every frame.

mod app;
mod game;
mod input;
mod orbit;
mod tick;
mod window;

use std::path::Path;

use game::Game;
pub use input::{Button, Input, Touch};
pub use orbit::Orbit;
pub use tick::Tick;
pub use winit::{event::MouseButton, keyboard::KeyCode};

use crate::{Config, Engine, Error};

/// Makes [`run`] open no window, and save a picture to the path that it holds.
const SCREENSHOT_VARIABLE: &str = "ENGINE_SCREENSHOT";

/// Without a window, the game runs this many frames, at this step, before its picture is taken.
const HEADLESS_FRAMES: u8 = 4;
const HEADLESS_STEP: f32 = 0.25;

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
        None => app::run(&config, setup),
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
    let update = setup(&mut engine).await?;
    let mut game = Game::new(engine, update);
    let mut requests = game.step(0.0)?;
    for _ in 0..HEADLESS_FRAMES {
        if !requests.exits {
            game.engine.render()?;
            requests = game.step(HEADLESS_STEP)?;
        }
    }
    Ok(game.engine.screenshot().await?.save(path)?)
}
