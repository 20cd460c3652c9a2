//! The handler of winit's event loop: opens the window, runs the game's set-up and forwards events.

use std::{cell::RefCell, rc::Rc, sync::Arc};

use winit::{
    application::ApplicationHandler,
    event::{DeviceEvent, DeviceId, StartCause, WindowEvent},
    event_loop::{ActiveEventLoop, ControlFlow},
    window::{Window, WindowId},
};

use super::{
    Game, Host, Tick, platform,
    window::{Running, redraw_waker},
};
use crate::{Config, Engine, Error};

/// The slot for the result of the game's set-up, which in a browser finishes after the event loop has
/// started.
type Started<Update, E> = Rc<RefCell<Option<Result<Game<Update>, E>>>>;

pub(super) struct App<Setup, Update, E> {
    host: Host,
    unstarted: Option<(Config, Setup)>,
    pub(super) window: Option<Arc<Window>>,
    started: Started<Update, E>,
    running: Option<Running<Update>>,
    failure: Option<E>,
    /// Called with the game's result when the event loop exits.
    on_end: Box<dyn FnMut(Result<(), E>)>,
}

/// An error's message without the prefix that winit adds: the file and line in winit's own source.
pub(super) fn without_source_line(error: &impl ToString) -> String {
    let message = error.to_string();
    let cause = message.strip_prefix("os error at ").and_then(|rest| rest.split_once(": "));
    cause.map_or(message.as_str(), |(_, cause)| cause).to_owned()
}

impl<Setup, Update, E> App<Setup, Update, E>
where
    Setup: AsyncFnOnce(&mut Engine) -> Result<Update, E> + 'static,
    Update: FnMut(&mut Engine, &Tick) -> Result<(), E> + 'static,
    E: From<Error> + 'static,
{
    pub(super) fn new(
        host: Host,
        config: Config,
        setup: Setup,
        on_end: Box<dyn FnMut(Result<(), E>)>,
    ) -> Self {
        Self {
            host,
            unstarted: Some((config, setup)),
            window: None,
            started: Rc::default(),
            running: None,
            failure: None,
            on_end,
        }
    }

    fn start(&mut self, event_loop: &ActiveEventLoop, mut config: Config, setup: Setup) -> Result<(), E> {
        let folder = self.host.cache_folder(&config).map(|folder| folder.join("engine-pipelines"));
        config.requirements = config.requirements.or_keep_pipelines_in(folder);
        let window = event_loop.create_window(self.host.window_attributes(&config));
        let window = Arc::new(window.map_err(|error| Error::Window(without_source_line(&error)))?);
        let (started, target) = (self.started.clone(), self.host.target(&window, redraw_waker(&window)));
        self.host.set_title(&window, &config.title);
        self.window = Some(window.clone());
        let host = self.host.clone();
        platform::spawn(async move {
            let game = async {
                let mut engine =
                    Engine::with_window(&config, target).await.inspect_err(|_| host.lacks_device())?;
                #[cfg(target_os = "android")]
                config.android.iter().for_each(|app| engine.set_package(super::android::package(app)));
                let size = window.inner_size();
                if size.width > 0 && size.height > 0 {
                    engine.resize(size.width, size.height);
                }
                engine.start_playing();
                let update = setup(&mut engine).await?;
                Ok(Game::new(engine, update))
            };
            started.replace(Some(game.await));
            window.request_redraw();
        });
        Ok(())
    }

    fn take_started_game(&mut self, event_loop: &ActiveEventLoop) {
        let Some((game, window)) = self.started.take().zip(self.window.clone()) else { return };
        let running = game.map(|game| self.running = Some(Running::new(game, window, self.host.clone())));
        self.stop_on_error(event_loop, running);
    }

    fn stop_on_error(&mut self, event_loop: &ActiveEventLoop, result: Result<(), E>) {
        if let Err(error) = result {
            self.failure.get_or_insert(error);
            event_loop.exit();
        }
    }
}

impl<Setup, Update, E> ApplicationHandler for App<Setup, Update, E>
where
    Setup: AsyncFnOnce(&mut Engine) -> Result<Update, E> + 'static,
    Update: FnMut(&mut Engine, &Tick) -> Result<(), E> + 'static,
    E: From<Error> + 'static,
{
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if let Some((config, setup)) = self.unstarted.take() {
            let started = self.start(event_loop, config, setup);
            self.stop_on_error(event_loop, started);
        }
        self.take_started_game(event_loop);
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
        self.take_started_game(event_loop);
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

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        if self.host.is_destroyed() {
            event_loop.exit();
        }
    }

    /// Drops the game and the window now: the surface must be destroyed while the display connection is still
    /// open.
    fn exiting(&mut self, _event_loop: &ActiveEventLoop) {
        (self.running, self.window) = (None, None);
        (self.on_end)(self.failure.take().map_or(Ok(()), Err));
    }
}
