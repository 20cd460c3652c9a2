//! The native platform layer. `browser.rs` has the same items for the web.

#[path = "threads.rs"]
mod threads;

use std::{
    fmt::Debug,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};

use futures_util::FutureExt;
pub(crate) use threads::Workers;
use wgpu::{
    DeviceType, PowerPreference,
    rwh::{HasDisplayHandle, HasWindowHandle},
};

use crate::{Backend, RawDevice};

/// A window from any library that implements `raw-window-handle`. In a browser, a canvas.
pub trait WindowHandle: HasWindowHandle + HasDisplayHandle + Debug + Send + Sync + 'static {}

impl<T: HasWindowHandle + HasDisplayHandle + Debug + Send + Sync + 'static> WindowHandle for T {}

/// Reads the environment variable `name` or, in a browser, the query parameter `name` of the page's URL.
pub fn setting(name: &str) -> Option<String> {
    std::env::var_os(name).map(|value| value.to_string_lossy().into_owned()).filter(|value| !value.is_empty())
}

/// The GL context, if any. Detects a context loss, which wgpu does not notice.
#[derive(Clone, Debug, Default)]
pub(crate) struct Context(Option<Arc<GlContext>>);

#[derive(Debug)]
#[cfg_attr(
    not(any(target_os = "linux", target_os = "android")),
    allow(dead_code, reason = "only EGL is asked")
)]
struct GlContext {
    adapter: wgpu::Adapter,
    was_lost: AtomicBool,
}

impl Context {
    /// Whether the GL context was ever lost. A loss is permanent.
    pub(crate) fn is_lost(&self) -> bool {
        let Some(gl) = &self.0 else { return false };
        #[cfg(any(target_os = "linux", target_os = "android"))]
        if !gl.was_lost.load(Relaxed) && crate::gl_context::free_if_lost(&gl.adapter) {
            gl.was_lost.store(true, Relaxed);
        }
        gl.was_lost.load(Relaxed)
    }

    pub(crate) fn prepare_to_present(&self) {
        #[cfg(windows)]
        self.0.iter().for_each(|gl| crate::gl_context::disable_scissor(&gl.adapter));
    }
}

#[cfg(any(target_os = "linux", target_os = "android", windows))]
pub(crate) use crate::gl_context::lacks_float32_filtering;

#[cfg(not(any(target_os = "linux", target_os = "android", windows)))]
pub(crate) fn lacks_float32_filtering(_adapter: &wgpu::Adapter) -> bool {
    false
}

/// A device on wgpu's no-op backend.
pub(crate) fn idle_device() -> Option<RawDevice> {
    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
    (descriptor.backends, descriptor.flags) = (wgpu::Backends::NOOP, wgpu::InstanceFlags::empty());
    descriptor.backend_options.noop.enable = true;
    let instance = wgpu::Instance::new(descriptor);
    let adapter = instance.request_adapter(&Default::default()).now_or_never()?.ok()?;
    let (device, queue) = adapter.request_device(&Default::default()).now_or_never()?.ok()?;
    Some(RawDevice { instance, adapter, device, queue })
}

pub(crate) async fn adapters(
    mut descriptor: wgpu::InstanceDescriptor,
    backend: Backend,
    window: Option<&Arc<dyn WindowHandle>>,
) -> (wgpu::Instance, Context, Vec<wgpu::Adapter>) {
    if let Some(window) = window {
        descriptor = descriptor.with_display_handle(Box::new(window.clone()));
    }
    let instance = wgpu::Instance::new(descriptor);
    let mut adapters = instance.enumerate_adapters(backend.to_wgpu()).await;
    let first = match PowerPreference::from_env() {
        Some(PowerPreference::LowPower) => DeviceType::IntegratedGpu,
        _ => DeviceType::DiscreteGpu,
    };
    adapters.sort_by_key(|adapter| adapter.get_info().device_type != first);
    let gl = adapters.first().filter(|_| backend == Backend::Gl).cloned();
    (instance, Context(gl.map(|adapter| Arc::new(GlContext { adapter, was_lost: false.into() }))), adapters)
}

/// Only a canvas is ever left unclaimed.
pub(crate) fn stand_in(window: &Arc<dyn WindowHandle>) -> Arc<dyn WindowHandle> {
    window.clone()
}

pub(crate) fn create_surface(
    instance: &wgpu::Instance,
    window: &Arc<dyn WindowHandle>,
) -> Result<wgpu::Surface<'static>, wgpu::CreateSurfaceError> {
    instance.create_surface(window.clone())
}

pub(crate) async fn request_device(
    adapter: &wgpu::Adapter,
    descriptor: &wgpu::DeviceDescriptor<'_>,
) -> Result<(wgpu::Device, wgpu::Queue), wgpu::RequestDeviceError> {
    adapter.request_device(descriptor).await
}

pub(crate) fn create_texture(device: &wgpu::Device, descriptor: &wgpu::TextureDescriptor) -> wgpu::Texture {
    device.create_texture(descriptor)
}

pub(crate) async fn wait_or_yield<E>(poll: impl Fn(wgpu::PollType) -> Result<(), E>) -> Result<(), E> {
    poll(wgpu::PollType::wait_indefinitely())
}
