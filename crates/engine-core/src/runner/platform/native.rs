//! What differs in a browser, as it is everywhere else. `browser.rs` has the same items.

use std::{cell::Cell, path::PathBuf, rc::Rc, sync::Arc};

use engine_device::WindowHandle;
use winit::{
    application::ApplicationHandler,
    dpi::PhysicalSize,
    event_loop::EventLoop,
    window::{Window, WindowAttributes},
};

use super::app::without_source_line;
use crate::{Config, Error, Result};

pub(super) fn spawn(task: impl Future<Output = ()>) {
    pollster::block_on(task);
}

/// What the game runs in.
#[derive(Clone)]
pub(super) struct Host;

impl Host {
    pub(super) fn new(_config: &Config) -> Result<Self> {
        Ok(Self)
    }

    pub(super) fn run_task<E>(&self, task: impl Future<Output = Result<(), E>>) -> Result<(), E> {
        pollster::block_on(task)
    }

    pub(super) fn run_app<A: ApplicationHandler, E: From<Error> + 'static>(
        &self,
        app: impl FnOnce(Box<dyn FnMut(Result<(), E>)>) -> A,
    ) -> Result<(), E> {
        // winit would panic, since it has not been given the activity.
        if cfg!(target_os = "android") {
            return Err(Error::NoDisplay(
                "on Android, a game runs its own loop, with `Engine::with_window`".to_owned(),
            )
            .into());
        }
        let event_loop = EventLoop::new().map_err(|error| Error::NoDisplay(without_source_line(&error)))?;
        let outcome = Rc::new(Cell::new(Ok(())));
        let shared = outcome.clone();
        let ended = event_loop.run_app(&mut app(Box::new(move |ended| shared.set(ended))));
        outcome.replace(Ok(()))?;
        Ok(ended.map_err(|error| Error::Window(without_source_line(&error)))?)
    }

    pub(super) fn window_attributes(&self, config: &Config) -> WindowAttributes {
        // Window systems keep sizes in 16 bits.
        let [width, height] = config.size.map(|length| length.clamp(1, i16::MAX as u32));
        Window::default_attributes()
            .with_title(&config.title)
            .with_inner_size(PhysicalSize::new(width, height))
    }

    pub(super) fn target(&self, window: &Arc<Window>) -> Arc<dyn WindowHandle> {
        window.clone()
    }

    pub(super) fn announce_first_frame(&self) {}

    /// winit reports them itself.
    pub(super) fn take_dropped_files(&self) -> Vec<PathBuf> {
        Vec::new()
    }
}
