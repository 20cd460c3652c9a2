//! What differs in a browser: the page owns the canvas and the loop, and hears of the game through events.

use std::{
    cell::RefCell,
    fmt::Display,
    path::PathBuf,
    rc::Rc,
    sync::{Arc, Once},
};

use engine_device::WindowHandle;
use wasm_bindgen::prelude::*;
pub(super) use wasm_bindgen_futures::spawn_local as spawn;
use web_sys::HtmlCanvasElement;
use winit::{
    application::ApplicationHandler,
    event_loop::EventLoop,
    platform::web::{EventLoopExtWebSys, WindowAttributesExtWebSys},
    window::{Window, WindowAttributes},
};

use crate::{Config, Error, Result};

#[wasm_bindgen(module = "/src/runner/platform/browser.js")]
extern "C" {
    #[wasm_bindgen(js_name = findCanvas, catch)]
    fn find_canvas(selector: &str) -> Result<Option<HtmlCanvasElement>, JsValue>;
    fn announce(canvas: Option<HtmlCanvasElement>, name: &str, detail: Option<&str>);
    #[wasm_bindgen(js_name = listenForDrops)]
    fn listen_for_drops(canvas: &HtmlCanvasElement, accept: &JsValue);
    #[wasm_bindgen(js_name = listenForLoss)]
    fn listen_for_loss(canvas: &HtmlCanvasElement, wake: &JsValue);
}

/// A canvas with this attribute takes the wheel, the keys and the context menu from its page.
const CAPTURES_INPUT: &str = "data-captures-input";

/// What `main` returns reaches nobody in a browser, so every failure is announced.
fn announce_failure<E: Display>(canvas: Option<&HtmlCanvasElement>, error: E) -> E {
    announce(canvas.cloned(), "engine-error", Some(&format!("{error:#}")));
    error
}

/// The page that the game runs in.
#[derive(Clone)]
pub(super) struct Host {
    canvas: HtmlCanvasElement,
    dropped_files: Rc<RefCell<Vec<PathBuf>>>,
}

impl Host {
    pub(super) fn new(config: &Config) -> Result<Self> {
        static REPORTING: Once = Once::new();
        REPORTING.call_once(|| {
            // This fails if the game has a logger of its own.
            _ = console_log::init_with_level(log::Level::Warn);
            let earlier = std::panic::take_hook();
            std::panic::set_hook(Box::new(move |panic| earlier(announce_failure(None, panic))));
        });
        let canvas = find_canvas(&config.canvas).ok().flatten();
        let canvas = canvas.ok_or_else(|| announce_failure(None, Error::NoCanvas(config.canvas.clone())))?;
        Ok(Self { canvas, dropped_files: Rc::default() })
    }

    fn announce_end<E: Display>(&self, outcome: Result<(), E>) {
        match outcome {
            Ok(()) => announce(Some(self.canvas.clone()), "engine-exit", None),
            Err(error) => drop(announce_failure(Some(&self.canvas), error)),
        }
    }

    pub(super) fn run_task<E: Display>(
        &self,
        task: impl Future<Output = Result<(), E>> + 'static,
    ) -> Result<(), E> {
        let host = self.clone();
        spawn(async move { host.announce_end(task.await) });
        Ok(())
    }

    pub(super) fn run_app<A: ApplicationHandler + 'static, E: From<Error> + Display>(
        &self,
        app: impl FnOnce(Box<dyn FnMut(Result<(), E>)>) -> A,
    ) -> Result<(), E> {
        let is_busy =
            |_| announce_failure(Some(&self.canvas), Error::Window("a game is running already".to_owned()));
        let host = self.clone();
        EventLoop::new()
            .map_err(is_busy)?
            .spawn_app(app(Box::new(move |outcome| host.announce_end(outcome))));
        Ok(())
    }

    pub(super) fn window_attributes(&self, config: &Config) -> WindowAttributes {
        Window::default_attributes()
            .with_title(&config.title)
            .with_canvas(Some(self.canvas.clone()))
            .with_prevent_default(self.canvas.has_attribute(CAPTURES_INPUT))
    }

    /// Also listens for dropped files and for a lost WebGL2 context, which winit does not do.
    #[allow(clippy::arc_with_non_send_sync, reason = "a window is shared by threads on other platforms")]
    pub(super) fn target(&self, window: &Arc<Window>) -> Arc<dyn WindowHandle> {
        let (files, window) = (self.dropped_files.clone(), Arc::downgrade(window));
        let sleeper = window.clone();
        let wake = Closure::<dyn Fn()>::new(move || {
            sleeper.upgrade().iter().for_each(|window| window.request_redraw())
        });
        listen_for_loss(&self.canvas, &wake.into_js_value());
        let accept = Closure::<dyn Fn(JsValue)>::new(move |transfer| {
            let (paths, files, window) =
                (engine_assets::accept_drop(&transfer), files.clone(), window.clone());
            spawn(async move {
                match paths.await {
                    Ok(paths) => files.borrow_mut().extend(paths),
                    Err(problem) => log::warn!("what was dropped cannot be read: {problem}"),
                }
                window.upgrade().iter().for_each(|window| window.request_redraw());
            });
        });
        listen_for_drops(&self.canvas, &accept.into_js_value());
        Arc::new(self.canvas.clone())
    }

    pub(super) fn announce_first_frame(&self) {
        announce(Some(self.canvas.clone()), "engine-ready", None);
    }

    pub(super) fn take_dropped_files(&self) -> Vec<PathBuf> {
        self.dropped_files.take()
    }
}
