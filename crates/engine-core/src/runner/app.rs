//! The winit loop.

use std::sync::Arc;

use winit::{
    application::ApplicationHandler,
    dpi::PhysicalSize,
    event::{DeviceEvent, DeviceId, StartCause, WindowEvent},
    event_loop::{ActiveEventLoop, ControlFlow, EventLoop},
    window::{Window, WindowId},
};

use super::{Game, Tick, window::Running};
use crate::{Config, Engine, Error};

struct App<'c, Setup, Update, E> {
    config: &'c Config,
    setup: Option<Setup>,
    running: Option<Running<Update>>,
    result: Result<(), E>,
}

pub(super) fn run<Update, E>(
    config: &Config,
    setup: impl AsyncFnOnce(&mut Engine) -> Result<Update, E>,
) -> Result<(), E>
where
    Update: FnMut(&mut Engine, &Tick) -> Result<(), E>,
    E: From<Error>,
{
    let event_loop = EventLoop::new().map_err(|error| Error::NoDisplay(without_source_line(&error)))?;
    let mut app = App { config, setup: Some(setup), running: None, result: Ok(()) };
    let ended = event_loop.run_app(&mut app);
    app.result?;
    Ok(ended.map_err(|error| Error::Window(without_source_line(&error)))?)
}

/// winit starts a message with the file and line of its own source.
fn without_source_line(error: &impl ToString) -> String {
    let message = error.to_string();
    let cause = message.strip_prefix("os error at ").and_then(|rest| rest.split_once(": "));
    cause.map_or(message.as_str(), |(_, cause)| cause).to_owned()
}

impl<Setup, Update, E> App<'_, Setup, Update, E>
where
    Setup: AsyncFnOnce(&mut Engine) -> Result<Update, E>,
    Update: FnMut(&mut Engine, &Tick) -> Result<(), E>,
    E: From<Error>,
{
    async fn start(&mut self, event_loop: &ActiveEventLoop, setup: Setup) -> Result<(), E> {
        // Window systems keep sizes in 16 bits.
        let [width, height] = self.config.size.map(|length| length.clamp(1, i16::MAX as u32));
        let attributes = Window::default_attributes()
            .with_title(&self.config.title)
            .with_inner_size(PhysicalSize::new(width, height));
        let window = Arc::new(
            event_loop
                .create_window(attributes)
                .map_err(|error| Error::Window(without_source_line(&error)))?,
        );
        let mut engine = Engine::with_window(self.config, window.clone()).await?;
        let update = setup(&mut engine).await?;
        self.running = Some(Running::new(Game::new(engine, update), window));
        Ok(())
    }

    fn stop_on_error(&mut self, event_loop: &ActiveEventLoop, result: Result<(), E>) {
        if result.is_err() && self.result.is_ok() {
            self.result = result;
            event_loop.exit();
        }
    }
}

impl<Setup, Update, E> ApplicationHandler for App<'_, Setup, Update, E>
where
    Setup: AsyncFnOnce(&mut Engine) -> Result<Update, E>,
    Update: FnMut(&mut Engine, &Tick) -> Result<(), E>,
    E: From<Error>,
{
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if let Some(setup) = self.setup.take() {
            let started = pollster::block_on(self.start(event_loop, setup));
            self.stop_on_error(event_loop, started);
        }
        self.running.iter_mut().for_each(Running::resume);
    }

    fn suspended(&mut self, _event_loop: &ActiveEventLoop) {
        self.running.iter_mut().for_each(Running::suspend);
    }

    fn new_events(&mut self, event_loop: &ActiveEventLoop, cause: StartCause) {
        if let StartCause::ResumeTimeReached { .. } = cause {
            event_loop.set_control_flow(ControlFlow::Wait);
            self.running.iter().for_each(Running::wake);
        }
    }

    fn device_event(&mut self, _event_loop: &ActiveEventLoop, _device: DeviceId, event: DeviceEvent) {
        if let (Some(running), DeviceEvent::MouseMotion { delta }) = (&mut self.running, event) {
            running.move_mouse(delta);
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _window: WindowId, event: WindowEvent) {
        let Some(running) = self.running.as_mut().filter(|_| !event_loop.exiting()) else { return };
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => event_loop.exit(),
            WindowEvent::RedrawRequested => {
                let result = running.frame(event_loop);
                self.stop_on_error(event_loop, result);
            }
            event => running.handle(&event),
        }
    }

    /// The surface must go while the connection to the display is still open.
    fn exiting(&mut self, _event_loop: &ActiveEventLoop) {
        self.running = None;
    }
}
