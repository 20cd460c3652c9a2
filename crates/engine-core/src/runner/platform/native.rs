//! The runner's platform layer for desktops and Android. `browser.rs` has the same items.

use std::{cell::Cell, path::PathBuf, rc::Rc, sync::Arc, task::Waker};

use engine_device::WindowHandle;
use winit::{
    application::ApplicationHandler,
    dpi::PhysicalSize,
    error::ExternalError,
    event_loop::EventLoop,
    window::{CursorGrabMode, Window, WindowAttributes},
};

use super::app::without_source_line;
use crate::{Config, Error, Result};

pub(super) fn spawn(task: impl Future<Output = ()>) {
    pollster::block_on(task);
}

/// What the game runs in.
#[derive(Clone)]
pub(super) struct Host {
    /// Asks whether Android has destroyed the activity.
    pub(super) asks_for_end: Option<Rc<dyn Fn() -> bool>>,
}

impl Host {
    #[cfg_attr(not(target_os = "android"), allow(unused_variables, reason = "only Android needs it"))]
    pub(super) fn new(config: &Config) -> Result<Self> {
        crate::log_to_stderr();
        #[cfg(target_os = "android")]
        let asks_for_end =
            config.android.clone().map(|app| Rc::new(move || super::android::is_destroyed(&app)) as _);
        #[cfg(not(target_os = "android"))]
        let asks_for_end = None;
        Ok(Self { asks_for_end })
    }

    /// A destroyed activity waits for the game to end. winit then runs its loop once more, and does not say why.
    pub(super) fn is_destroyed(&self) -> bool {
        self.asks_for_end.as_ref().is_some_and(|asks| asks())
    }

    pub(super) fn run_task<E>(&self, task: impl Future<Output = Result<(), E>>) -> Result<(), E> {
        pollster::block_on(task)
    }

    #[cfg_attr(not(target_os = "android"), allow(unused_variables, reason = "only Android needs it"))]
    pub(super) fn event_loop(&self, config: &Config) -> Result<EventLoop<()>> {
        let mut builder = EventLoop::builder();
        #[cfg(target_os = "android")]
        super::android::attach(config, &mut builder)?;
        builder.build().map_err(|error| Error::NoDisplay(without_source_line(&error)))
    }

    pub(super) fn run_app<A: ApplicationHandler, E: From<Error> + 'static>(
        &self,
        event_loop: EventLoop<()>,
        app: impl FnOnce(Box<dyn FnMut(Result<(), E>)>) -> A,
    ) -> Result<(), E> {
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

    pub(super) fn target(&self, window: &Arc<Window>, _redraw: Waker) -> Arc<dyn WindowHandle> {
        window.clone()
    }

    /// The game's own folder for what can be made again.
    #[cfg(not(target_os = "android"))]
    pub(super) fn cache_folder(&self, _config: &Config) -> Option<PathBuf> {
        use etcetera::base_strategy::{BaseStrategy, choose_native_strategy};
        Some(choose_native_strategy().ok()?.cache_dir().join(std::env::current_exe().ok()?.file_stem()?))
    }

    /// The app's cache, which lies beside its files.
    #[cfg(target_os = "android")]
    pub(super) fn cache_folder(&self, config: &Config) -> Option<PathBuf> {
        Some(config.android.as_ref()?.internal_data_path()?.with_file_name("cache"))
    }

    pub(super) fn lacks_device(&self) {}

    pub(super) fn announce_first_frame(&self) {}

    pub(super) fn take_orders(&self) -> Vec<String> {
        Vec::new()
    }

    pub(super) fn send_event(&self, _json: &str) {}

    /// winit reports dropped files itself.
    pub(super) fn take_dropped_files(&self) -> Vec<PathBuf> {
        Vec::new()
    }

    pub(super) fn set_title(&self, window: &Window, title: &str) {
        window.set_title(title);
    }

    pub(super) fn has_fullscreen(&self) -> bool {
        true
    }

    pub(super) fn lock_pointer(&self, window: &Window, is_on: bool) -> Result<(), ExternalError> {
        window.set_cursor_visible(!is_on);
        let grab = |mode| window.set_cursor_grab(mode);
        // X11 can only confine the pointer, and macOS only lock it.
        if is_on {
            grab(CursorGrabMode::Locked).or_else(|_| grab(CursorGrabMode::Confined))
        } else {
            grab(CursorGrabMode::None)
        }
    }

    /// The system frees the pointer while another window has the focus.
    pub(super) fn has_pointer(&self, window: &Window) -> bool {
        window.has_focus()
    }
}

/// egui-winit reaches a desktop's clipboard itself.
#[cfg(feature = "hud")]
impl Host {
    pub(super) fn set_takes_text(&self, _is_on: bool) {}

    pub(super) fn take_pasted_text(&self) -> Option<String> {
        None
    }

    pub(super) fn copy_text(&self, _text: &str) {}
}
