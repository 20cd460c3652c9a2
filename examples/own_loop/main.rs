//! A game that owns its loop and its window. Any library with `raw-window-handle` serves as winit does here. It blocks, so
//! it is not for a browser.

use std::{sync::Arc, time::Instant};

use anyhow::Result;
use engine_core::prelude::*;
use pollster::block_on;
use winit::{
    application::ApplicationHandler,
    event::WindowEvent,
    event_loop::{ActiveEventLoop, EventLoop},
    window::{Window, WindowId},
};

async fn build(mut engine: Engine) -> Result<Engine> {
    let model = engine.load(examples::ROBOT).await?;
    let scene = engine.scene_mut();
    examples::stage(scene, vec3(2.0, 1.8, 3.0))?;
    let robot = scene.spawn(&model)?;
    scene.animator_mut(robot)?.play("walk")?;
    Ok(engine)
}

struct App {
    config: Config,
    running: Option<(Engine, Arc<Window>)>,
    last_frame: Instant,
    result: Result<()>,
}

impl App {
    fn start(&mut self, event_loop: &ActiveEventLoop) -> Result<()> {
        let window = Arc::new(event_loop.create_window(Window::default_attributes().with_title("own_loop"))?);
        let engine = block_on(Engine::with_window(&self.config, window.clone()))?;
        self.running = Some((block_on(build(engine))?, window));
        Ok(())
    }

    fn frame(&mut self) -> Result<()> {
        let Some((engine, window)) = &mut self.running else { return Ok(()) };
        let delta = std::mem::replace(&mut self.last_frame, Instant::now()).elapsed();
        engine.resize(window.inner_size().width, window.inner_size().height);
        engine.set_pixel_ratio(window.scale_factor() as f32);
        engine.advance(delta.as_secs_f32());
        engine.render_and_notify(|| window.pre_present_notify())?;
        window.request_redraw();
        Ok(())
    }
}

impl ApplicationHandler for App {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        match &mut self.running {
            Some((engine, _)) => engine.resume(),
            None => self.result = self.start(event_loop).inspect_err(|_| event_loop.exit()),
        }
    }

    fn suspended(&mut self, _event_loop: &ActiveEventLoop) {
        self.running.iter_mut().for_each(|(engine, _)| engine.suspend());
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _window: WindowId, event: WindowEvent) {
        match event {
            WindowEvent::CloseRequested => event_loop.exit(),
            WindowEvent::RedrawRequested if self.result.is_ok() => {
                self.result = self.frame().inspect_err(|_| event_loop.exit())
            }
            _ => {}
        }
    }

    /// The surface must go while the connection to the display is still open.
    fn exiting(&mut self, _event_loop: &ActiveEventLoop) {
        self.running = None;
    }
}

fn main() -> Result<()> {
    let config = examples::config("own_loop");
    if let Some(path) = std::env::var_os("ENGINE_SCREENSHOT") {
        let mut engine = block_on(build(block_on(Engine::new(&config))?))?;
        engine.advance(1.0);
        return Ok(block_on(engine.screenshot())?.save(path)?);
    }
    let mut app = App { config, running: None, last_frame: Instant::now(), result: Ok(()) };
    EventLoop::new()?.run_app(&mut app)?;
    app.result
}
