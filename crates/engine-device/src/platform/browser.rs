//! The browser's platform layer. wgpu does not forward `featureLevel`, `textureBindingViewDimension` or the
//! per-stage limits, so `browser.js` adds them to wgpu's calls.

use std::{fmt::Debug, sync::Arc};

use js_sys::{Array, Function, Promise};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::HtmlCanvasElement;
use wgpu::{SurfaceTarget, TextureViewDimension};

use crate::{Backend, Task};

#[wasm_bindgen(module = "/src/platform/browser.js")]
extern "C" {
    #[wasm_bindgen(js_name = askForCompatibility)]
    fn ask_for_compatibility() -> Function;
    #[wasm_bindgen(js_name = askForStageLimits)]
    fn ask_for_stage_limits(
        vertex_buffers: u32,
        fragment_buffers: u32,
        vertex_textures: u32,
        fragment_textures: u32,
    ) -> Function;
    #[wasm_bindgen(js_name = bindTexturesAs)]
    fn bind_textures_as(device: &JsValue, dimension: &str) -> Function;
    #[wasm_bindgen(js_name = startPipelines)]
    fn start_pipelines(device: &JsValue, started: &Array) -> Function;
    #[wasm_bindgen(js_name = returnPipeline)]
    fn return_pipeline(device: &JsValue, pipeline: &JsValue) -> Function;
    #[wasm_bindgen(js_name = webGlCanvas)]
    fn webgl_canvas(given: Option<HtmlCanvasElement>) -> Promise;
    #[wasm_bindgen(js_name = queryItem)]
    fn query_item(name: &str) -> Option<String>;
    #[wasm_bindgen(js_name = nextTask)]
    fn next_task() -> Promise;

    #[derive(Clone, Debug)]
    type WebGl;
    #[wasm_bindgen(constructor)]
    fn new(canvas: &HtmlCanvasElement) -> WebGl;
    #[wasm_bindgen(method, js_name = isLost)]
    fn is_lost(this: &WebGl) -> bool;
    #[wasm_bindgen(method, js_name = linksInBackground)]
    fn links_in_background(this: &WebGl) -> bool;
    #[wasm_bindgen(method, js_name = startProgram)]
    fn start_program(this: &WebGl, started: &Array) -> Function;
    #[wasm_bindgen(method, js_name = returnProgram)]
    fn return_program(this: &WebGl, program: &JsValue) -> Function;
    #[wasm_bindgen(method, js_name = prepareToPresent)]
    fn prepare_to_present(this: &WebGl);
}

/// A canvas to draw to. Outside a browser, a window from any library that implements `raw-window-handle`.
pub trait WindowHandle: Debug + 'static {
    /// The canvas element that is drawn to.
    fn canvas(&self) -> HtmlCanvasElement;
}

impl WindowHandle for HtmlCanvasElement {
    fn canvas(&self) -> HtmlCanvasElement {
        self.clone()
    }
}

/// Reads the query parameter `name` of the page's URL or, outside a browser, the environment variable `name`.
pub fn setting(name: &str) -> Option<String> {
    query_item(name)
}

/// The browser's `GPUDevice`, unless the backend is WebGL2.
#[cfg(not(engine_backend = "webgl2"))]
pub(crate) fn raw_device(device: &wgpu::Device) -> Option<&JsValue> {
    device.as_webgpu().map(|raw| raw as &JsValue)
}

#[cfg(engine_backend = "webgl2")]
pub(crate) fn raw_device(_: &wgpu::Device) -> Option<&JsValue> {
    None
}

/// Runs `call` while `browser.js` has replaced one of the browser's methods, then restores the method.
fn shadowed<T>(restore: Function, call: impl FnOnce() -> T) -> T {
    let result = call();
    _ = restore.call0(&JsValue::UNDEFINED);
    result
}

/// The WebGL2 context, if any, for the work that wgpu omits: detecting a loss, and resetting state to
/// present.
#[derive(Clone, Debug)]
pub(crate) struct Context(Option<WebGl>);

impl Context {
    pub(crate) fn is_lost(&self) -> bool {
        self.0.as_ref().is_some_and(WebGl::is_lost)
    }

    pub(crate) fn prepare_to_present(&self) {
        self.0.iter().for_each(WebGl::prepare_to_present);
    }
}

/// The browser's object that compiles a pipeline.
enum Compiler {
    WebGpu(JsValue),
    WebGl(WebGl),
}

impl Compiler {
    fn start(&self, started: &Array) -> Function {
        match self {
            Self::WebGpu(device) => start_pipelines(device, started),
            Self::WebGl(gl) => gl.start_program(started),
        }
    }

    fn finish(&self, compiled: &JsValue) -> Function {
        match self {
            Self::WebGpu(device) => return_pipeline(device, compiled),
            Self::WebGl(gl) => gl.return_program(compiled),
        }
    }
}

/// Background compilation in a browser. A page has no threads, but WebGPU compiles pipelines asynchronously, and
/// WebGL2 may link programs so.
#[derive(Debug, Default)]
pub(crate) struct Workers {}

impl Workers {
    pub(crate) fn begin<T>(
        &self,
        _device: Option<wgpu::Device>,
        _work: impl FnOnce(Option<&wgpu::Device>) -> Option<T>,
    ) -> Option<Task<T>> {
        None
    }

    /// Compiles a pipeline asynchronously. `create` is called twice: to start the browser's compilation, and then to
    /// wrap its result.
    pub(crate) fn begin_pipeline(
        &self,
        device: &wgpu::Device,
        context: &Context,
        create: impl Fn(&wgpu::Device) -> wgpu::RenderPipeline + 'static,
    ) -> Option<Task<wgpu::RenderPipeline>> {
        let compiler = match &context.0 {
            Some(gl) => gl.links_in_background().then(|| Compiler::WebGl(gl.clone()))?,
            None => Compiler::WebGpu(raw_device(device)?.clone()),
        };
        let (device, started, task) = (device.clone(), Array::new(), Task(Arc::default()));
        let at_once =
            shadowed(compiler.start(&started), || Some(create(&device)).filter(|_| started.length() == 0));
        if at_once.is_some() {
            _ = task.0.set(at_once);
            return Some(task);
        }
        let outcome = task.0.clone();
        wasm_bindgen_futures::spawn_local(async move {
            let compiled = JsFuture::from(started.pop().unchecked_into::<Promise>()).await.ok();
            _ = outcome
                .set(compiled.map(|compiled| shadowed(compiler.finish(&compiled), || create(&device))));
        });
        Some(task)
    }

    pub(crate) fn wait(&self) {}
}

/// Always false: WebGL2 is at the fallback level, which is never granted float32 filtering anyway.
pub(crate) fn lacks_float32_filtering(_adapter: &wgpu::Adapter) -> bool {
    false
}

pub(crate) async fn adapters(
    descriptor: wgpu::InstanceDescriptor,
    backend: Backend,
    window: Option<&Arc<dyn WindowHandle>>,
) -> (wgpu::Instance, Context, Vec<wgpu::Adapter>) {
    let instance = wgpu::Instance::new(descriptor);
    let mut options = wgpu::RequestAdapterOptions {
        power_preference: wgpu::PowerPreference::HighPerformance,
        ..Default::default()
    };
    if backend == Backend::WebGpu {
        let adapter = shadowed(ask_for_compatibility(), || instance.request_adapter(&options)).await;
        return (instance, Context(None), adapter.into_iter().collect());
    }
    // WebGL2 has no adapter without a canvas.
    let Ok(canvas) = JsFuture::from(webgl_canvas(window.map(|window| window.canvas()))).await else {
        return (instance, Context(None), Vec::new());
    };
    let canvas: HtmlCanvasElement = canvas.unchecked_into();
    let context = Context(Some(WebGl::new(&canvas)));
    let surface = instance.create_surface(SurfaceTarget::Canvas(canvas)).ok();
    options.compatible_surface = surface.as_ref();
    let adapter = instance.request_adapter(&options).await;
    (instance, context, adapter.into_iter().collect())
}

/// A canvas like a window's, which is not in the page.
#[allow(clippy::arc_with_non_send_sync, reason = "a window is shared by threads on other platforms")]
pub(crate) fn stand_in(window: &Arc<dyn WindowHandle>) -> Arc<dyn WindowHandle> {
    window
        .canvas()
        .clone_node()
        .map_or(window.clone(), |copy| Arc::new(copy.unchecked_into::<HtmlCanvasElement>()))
}

pub(crate) fn create_surface(
    instance: &wgpu::Instance,
    window: &Arc<dyn WindowHandle>,
) -> Result<wgpu::Surface<'static>, wgpu::CreateSurfaceError> {
    instance.create_surface(SurfaceTarget::Canvas(window.canvas()))
}

pub(crate) async fn request_device(
    adapter: &wgpu::Adapter,
    descriptor: &wgpu::DeviceDescriptor<'_>,
) -> Result<(wgpu::Device, wgpu::Queue), wgpu::RequestDeviceError> {
    let limits = &descriptor.required_limits;
    let restore = ask_for_stage_limits(
        limits.max_storage_buffers_in_vertex_stage,
        limits.max_storage_buffers_in_fragment_stage,
        limits.max_storage_textures_in_vertex_stage,
        limits.max_storage_textures_in_fragment_stage,
    );
    shadowed(restore, || adapter.request_device(descriptor)).await
}

pub(crate) fn create_texture(device: &wgpu::Device, descriptor: &wgpu::TextureDescriptor) -> wgpu::Texture {
    let create = || device.create_texture(descriptor);
    // The browser infers every other binding dimension correctly.
    match (raw_device(device), descriptor.texture_binding_view_dimension) {
        (Some(raw), Some(TextureViewDimension::Cube)) => shadowed(bind_textures_as(raw, "cube"), create),
        (Some(raw), Some(TextureViewDimension::D2Array)) => {
            shadowed(bind_textures_as(raw, "2d-array"), create)
        }
        _ => create(),
    }
}

/// Yields to the page's event loop, since GPU results arrive only between a page's tasks.
pub(crate) async fn wait_or_yield<E>(_poll: impl Fn(wgpu::PollType) -> Result<(), E>) -> Result<(), E> {
    _ = JsFuture::from(next_task()).await;
    Ok(())
}
