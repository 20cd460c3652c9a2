//! The runner in a browser. The page owns the canvas and the event loop, and the game reports to the page
//! through DOM events.

use std::{
    cell::RefCell,
    fmt::Display,
    path::PathBuf,
    rc::Rc,
    sync::{Arc, Once},
    task::Waker,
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
    #[wasm_bindgen(js_name = announceToDocument)]
    fn announce_to_document(message: &str);

    #[derive(Clone)]
    type Page;
    #[wasm_bindgen(constructor, catch)]
    fn new(selector: &str) -> Result<Page, JsValue>;
    #[wasm_bindgen(method, getter)]
    fn canvas(this: &Page) -> HtmlCanvasElement;
    #[wasm_bindgen(method)]
    fn enter(this: &Page, wake: &JsValue, accept_drop: &JsValue);
    #[wasm_bindgen(method)]
    fn greet(this: &Page);
    #[wasm_bindgen(method)]
    fn leave(this: &Page, failure: Option<String>);
    #[wasm_bindgen(method, js_name = lockPointer)]
    fn lock_pointer(this: &Page, is_on: bool) -> bool;
    #[wasm_bindgen(method, js_name = hasPointer)]
    fn has_pointer(this: &Page) -> bool;
    #[wasm_bindgen(method, js_name = hasFullscreen)]
    fn has_fullscreen(this: &Page) -> bool;
    #[wasm_bindgen(method, js_name = setTitle)]
    fn set_title(this: &Page, title: &str);
    #[wasm_bindgen(method, setter, js_name = takesText)]
    fn set_takes_text(this: &Page, is_on: bool);
    #[wasm_bindgen(method, setter, js_name = hasSuccessor)]
    fn set_has_successor(this: &Page, has_one: bool);
    #[wasm_bindgen(method, js_name = takePasted)]
    fn take_pasted(this: &Page) -> Option<String>;
    #[wasm_bindgen(method, js_name = takeOrder)]
    fn take_order(this: &Page) -> Option<String>;
    #[wasm_bindgen(method, js_name = sendEvent)]
    fn send_event(this: &Page, json: &str);
    #[wasm_bindgen(method)]
    fn copy(this: &Page, text: &str);
}

/// A canvas with this attribute prevents the page's default actions for the wheel, the keys and the context
/// menu.
const CAPTURES_INPUT: &str = "data-captures-input";

/// Reports an error to the page as an `engine-error` event, since nobody sees `main`'s result in a browser.
fn announce_failure<E: Display>(error: E) -> E {
    announce_to_document(&format!("{error:#}"));
    error
}

/// The page that the game runs in.
#[derive(Clone)]
pub(super) struct Host {
    page: Page,
    dropped_files: Rc<RefCell<Vec<PathBuf>>>,
}

impl Host {
    pub(super) fn new(config: &Config) -> Result<Self> {
        static REPORTING: Once = Once::new();
        REPORTING.call_once(|| {
            // Installing the logger fails if the game has a logger of its own.
            _ = console_log::init_with_level(log::Level::Warn);
            let earlier = std::panic::take_hook();
            std::panic::set_hook(Box::new(move |panic| earlier(announce_failure(panic))));
        });
        let page = Page::new(&config.canvas)
            .map_err(|_| announce_failure(Error::NoCanvas(config.canvas.clone())))?;
        Ok(Self { page, dropped_files: Rc::default() })
    }

    fn leave<E: Display>(&self, outcome: Result<(), E>) {
        self.page.leave(outcome.err().map(|error| format!("{error:#}")));
    }

    pub(super) fn run_task<E: Display>(
        &self,
        task: impl Future<Output = Result<(), E>> + 'static,
    ) -> Result<(), E> {
        let host = self.clone();
        spawn(async move { host.leave(task.await) });
        Ok(())
    }

    pub(super) fn event_loop(&self, _config: &Config) -> Result<EventLoop<()>> {
        let is_busy = |_| Error::Window("a game is running already".to_owned());
        EventLoop::new().map_err(is_busy).inspect_err(|error| self.leave(Err(error)))
    }

    pub(super) fn run_app<A: ApplicationHandler + 'static, E: Display>(
        &self,
        event_loop: EventLoop<()>,
        app: impl FnOnce(Box<dyn FnMut(Result<(), E>)>) -> A,
    ) -> Result<(), E> {
        let host = self.clone();
        event_loop.spawn_app(app(Box::new(move |outcome| host.leave(outcome))));
        Ok(())
    }

    pub(super) fn window_attributes(&self, _config: &Config) -> WindowAttributes {
        let canvas = self.page.canvas();
        // An active window takes the focus, and scrolls the page to itself.
        Window::default_attributes()
            .with_active(false)
            .with_prevent_default(canvas.has_attribute(CAPTURES_INPUT))
            .with_canvas(Some(canvas))
    }

    /// Returns the canvas to draw to, and listens for the page events that winit does not report.
    #[allow(clippy::arc_with_non_send_sync, reason = "a window is shared by threads on other platforms")]
    pub(super) fn target(&self, _window: &Arc<Window>, redraw: Waker) -> Arc<dyn WindowHandle> {
        let (files, waker) = (self.dropped_files.clone(), redraw.clone());
        let wake = Closure::<dyn Fn()>::new(move || waker.wake_by_ref());
        let accept = Closure::<dyn Fn(JsValue)>::new(move |transfer| {
            let (paths, files, redraw) =
                (engine_assets::accept_drop(&transfer), files.clone(), redraw.clone());
            spawn(async move {
                match paths.await {
                    Ok(paths) => files.borrow_mut().extend(paths),
                    Err(problem) => log::warn!("what was dropped cannot be read: {problem}"),
                }
                redraw.wake();
            });
        });
        self.page.enter(&wake.into_js_value(), &accept.into_js_value());
        Arc::new(self.page.canvas())
    }

    pub(super) fn cache_folder(&self, _config: &Config) -> Option<PathBuf> {
        None
    }

    /// Hands the canvas over to the site's program for WebGL2, if there is one.
    pub(super) fn lacks_device(&self) {
        self.page.set_has_successor(engine_site::Site::of_page().is_some_and(|site| site.fall_back()));
    }

    pub(super) fn is_destroyed(&self) -> bool {
        false
    }

    pub(super) fn announce_first_frame(&self) {
        self.page.greet();
    }

    pub(super) fn take_orders(&self) -> Vec<String> {
        std::iter::from_fn(|| self.page.take_order()).collect()
    }

    pub(super) fn send_event(&self, json: &str) {
        self.page.send_event(json);
    }

    pub(super) fn take_dropped_files(&self) -> Vec<PathBuf> {
        self.dropped_files.take()
    }

    pub(super) fn set_title(&self, window: &Window, title: &str) {
        window.set_title(title);
        self.page.set_title(title);
    }

    pub(super) fn has_fullscreen(&self) -> bool {
        self.page.has_fullscreen()
    }

    pub(super) fn lock_pointer(&self, _window: &Window, is_on: bool) -> Result<(), impl Display + use<>> {
        self.page.lock_pointer(is_on).then_some(()).ok_or("this browser has no pointer lock")
    }

    /// Whether the canvas holds the pointer lock, which Escape releases.
    pub(super) fn has_pointer(&self, _window: &Window) -> bool {
        self.page.has_pointer()
    }
}

#[cfg(feature = "hud")]
impl Host {
    pub(super) fn set_takes_text(&self, is_on: bool) {
        self.page.set_takes_text(is_on);
    }

    pub(super) fn take_pasted_text(&self) -> Option<String> {
        self.page.take_pasted()
    }

    pub(super) fn copy_text(&self, text: &str) {
        self.page.copy(text);
    }
}
