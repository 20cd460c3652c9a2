//! Owns the window and the loop, and calls the game in every frame.

#[cfg(target_os = "android")]
#[path = "platform/android.rs"]
pub(crate) mod android;
mod app;
mod buttons;
mod clock;
mod game;
#[cfg(feature = "hud")]
mod hud_events;
mod input;
#[cfg(all(test, target_os = "linux"))]
mod lifecycle_test;
mod orbit;
#[cfg_attr(target_arch = "wasm32", path = "platform/browser.rs")]
#[cfg_attr(not(target_arch = "wasm32"), path = "platform/native.rs")]
mod platform;
mod tick;
mod window;

use std::fmt::Display;

pub use buttons::{KeyCode, MouseButton};
use game::Game;
pub use input::{Button, Input, Touch};
pub use orbit::Orbit;
use platform::Host;
pub use tick::Tick;

use crate::{Config, Engine, Error};

/// Makes [`run`] open no window, and save a picture to the path that it holds.
const SCREENSHOT_VARIABLE: &str = "ENGINE_SCREENSHOT";

/// Without a window, the game runs this many frames, at this step, before its picture is taken.
const HEADLESS_FRAMES: u8 = 4;
const HEADLESS_STEP: f32 = 0.25;

/// Opens a window and runs a game until the window closes or the game fails. `setup` builds the scene, and returns
/// the function that is called before each frame.
///
/// The game [streams](engine_render::Renderer::streaming). It starts at the lowest preset, and climbs while frames are on time and
/// compiling shaders causes no hitches, until it sets a preset or a governor of its own.
///
/// The engine's warnings go to stderr or to the browser's console, unless the game has started a logger before this call.
///
/// In a browser it draws to the page's canvas, and returns at once. The canvas then gets the events `engine-ready`,
/// `engine-error` and `engine-exit`; after either of the last two, `run` can be called again.
///
/// On Android it is called from `android_main`, with the activity in `Config::android`.
///
/// With `ENGINE_SCREENSHOT=picture.png` in the environment there is no window: the game runs for one second of
/// its own time, and its picture is saved.
pub fn run<Update, E>(
    config: Config,
    setup: impl AsyncFnOnce(&mut Engine) -> Result<Update, E> + 'static,
) -> Result<(), E>
where
    Update: FnMut(&mut Engine, &Tick) -> Result<(), E> + 'static,
    E: From<Error> + Display + 'static,
{
    let host = Host::new(&config)?;
    match engine_device::setting(SCREENSHOT_VARIABLE) {
        Some(path) => host.run_task(run_headless(config, setup, path)),
        None => host
            .run_app(host.event_loop(&config)?, |on_end| app::App::new(host.clone(), config, setup, on_end)),
    }
}

async fn run_headless<Update, E>(
    config: Config,
    setup: impl AsyncFnOnce(&mut Engine) -> Result<Update, E>,
    path: String,
) -> Result<(), E>
where
    Update: FnMut(&mut Engine, &Tick) -> Result<(), E>,
    E: From<Error>,
{
    let mut engine = Engine::new(&config).await?;
    let update = setup(&mut engine).await?;
    // The saved picture must not depend on how soon a pipeline is ready.
    engine.renderer_mut().streaming = None;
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
