//! What differs in a browser, as it is everywhere else. `browser.rs` has the same items.

use std::{fmt::Debug, sync::Arc};

use wgpu::{
    DeviceType, PowerPreference,
    rwh::{HasDisplayHandle, HasWindowHandle},
};

use crate::Backend;

/// A window from any library that implements `raw-window-handle`. In a browser it is a canvas.
pub trait WindowHandle: HasWindowHandle + HasDisplayHandle + Debug + Send + Sync + 'static {}

impl<T: HasWindowHandle + HasDisplayHandle + Debug + Send + Sync + 'static> WindowHandle for T {}

/// An environment variable or, in a browser, the item of that name in the page's query.
pub fn setting(name: &str) -> Option<String> {
    std::env::var_os(name).map(|value| value.to_string_lossy().into_owned()).filter(|value| !value.is_empty())
}

/// Only WebGL2 is lost without wgpu noticing.
#[derive(Clone, Debug)]
pub(crate) struct Context;

impl Context {
    pub(crate) fn is_lost(&self) -> bool {
        false
    }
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
    (instance, Context, adapters)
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

pub(crate) async fn let_work_end<E>(poll: impl Fn(wgpu::PollType) -> Result<(), E>) -> Result<(), E> {
    poll(wgpu::PollType::wait_indefinitely())
}
