use std::sync::Arc;

use engine_compat::fit_within;
use wgpu::{CompositeAlphaMode, CurrentSurfaceTexture, TextureFormat};

use crate::{Backend, ContextGuarded, Device, DeviceError, WindowHandle, platform};

/// The preferred surface formats, which are not sRGB: compat has no `bgra8unorm-srgb`, and a canvas has no
/// sRGB format at all. The last pass encodes sRGB itself.
const PLAIN_FORMATS: [TextureFormat; 2] = [TextureFormat::Bgra8Unorm, TextureFormat::Rgba8Unorm];

/// A window's surface (its swapchain), which frames are drawn to and presented from.
#[derive(Debug)]
#[doc(hidden)]
pub struct Surface {
    /// `None` until a canvas is claimed, and after the surface is lost. The old surface must be dropped before the next is created.
    raw: Option<ContextGuarded<wgpu::Surface<'static>>>,
    window: Arc<dyn WindowHandle>,
    config: wgpu::SurfaceConfiguration,
    is_stale: bool,
    has_failed: bool,
}

/// One image of a [`Surface`], acquired and not yet presented.
#[derive(Debug)]
#[doc(hidden)]
pub struct SurfaceFrame(wgpu::SurfaceTexture);

impl Surface {
    /// Creates a new surface for the window that the device was negotiated for, as after a suspension. The
    /// previous surface must have been dropped.
    pub fn new(device: &Device, window: Arc<dyn WindowHandle>) -> Result<Self, DeviceError> {
        let raw = create(device, &window)?;
        Self::with_raw(device, window, Some(raw))
    }

    /// With no `raw`, a canvas is left unclaimed, and another tells the formats.
    pub(crate) fn with_raw(
        device: &Device,
        window: Arc<dyn WindowHandle>,
        raw: Option<wgpu::Surface<'static>>,
    ) -> Result<Self, DeviceError> {
        let is_claimed = raw.is_some();
        let raw = raw.map_or_else(|| create(device, &platform::stand_in(&window)), Ok)?;
        let adapter = &device.raw().adapter;
        let offered = raw.get_capabilities(adapter).formats;
        let plain = offered.iter().copied().find(|format| PLAIN_FORMATS.contains(format));
        let format = plain.or(Some(TextureFormat::Rgba8UnormSrgb).filter(|format| offered.contains(format)));
        let (Some(format), Some(config)) = (format, raw.get_default_config(adapter, 0, 0)) else {
            return Err(DeviceError::Surface(format!("it offers only {offered:?}")));
        };
        // The page shows through a canvas's transparent pixels, as it always does with WebGL2.
        let is_webgpu = device.capabilities().adapter.backend == Backend::WebGpu;
        let alpha_mode = if is_webgpu { CompositeAlphaMode::PreMultiplied } else { config.alpha_mode };
        let config = wgpu::SurfaceConfiguration {
            format,
            alpha_mode,
            present_mode: wgpu::PresentMode::AutoVsync,
            ..config
        };
        Ok(Self {
            raw: is_claimed.then(|| device.guard(raw)),
            window,
            config,
            is_stale: true,
            has_failed: false,
        })
    }

    /// Takes the window for a device. A canvas then keeps that kind of context.
    pub fn claim(&mut self, device: &Device) -> Result<(), DeviceError> {
        if self.raw.is_none() {
            self.raw = Some(device.guard(create(device, &self.window)?));
        }
        Ok(())
    }

    /// The texture format of the surface's images.
    pub fn format(&self) -> TextureFormat {
        self.config.format
    }

    /// Turns vsync on or off. Vsync stays on where the driver has no other present mode.
    pub fn set_vsync(&mut self, is_on: bool) {
        let mode = if is_on { wgpu::PresentMode::AutoVsync } else { wgpu::PresentMode::AutoNoVsync };
        self.is_stale |= std::mem::replace(&mut self.config.present_mode, mode) != mode;
    }

    /// The next image to draw into, or `None` when this frame should be skipped: the window is hidden, has no
    /// area, or is changing. If the window exceeds the adapter's texture limit, the image is smaller, with
    /// the same aspect ratio.
    pub fn acquire(
        &mut self,
        device: &Device,
        width: u32,
        height: u32,
    ) -> Result<Option<SurfaceFrame>, DeviceError> {
        if width == 0 || height == 0 {
            return Ok(None);
        }
        let size = fit_within([width, height], device.raw().device.limits().max_texture_dimension_2d).into();
        self.claim(device)?;
        let Some(raw) = &self.raw else { return Ok(None) };
        if self.is_stale || size != (self.config.width, self.config.height) {
            (self.config.width, self.config.height) = size;
            let configured = device.unless_lost(|| raw.configure(&device.raw().device, &self.config));
            // wgpu reports a surface that was lost meanwhile like any other error, so every error gets one
            // retry.
            if let Err(error) = configured.and_then(|()| device.check()) {
                (self.raw, self.is_stale) = (None, true);
                let is_final = std::mem::replace(&mut self.has_failed, true);
                return if is_final { Err(DeviceError::Surface(error.to_string())) } else { Ok(None) };
            }
            (self.is_stale, self.has_failed) = (false, false);
        }
        match raw.get_current_texture() {
            CurrentSurfaceTexture::Success(texture) => return Ok(Some(SurfaceFrame(texture))),
            CurrentSurfaceTexture::Suboptimal(texture) => {
                self.is_stale = true;
                return Ok(Some(SurfaceFrame(texture)));
            }
            CurrentSurfaceTexture::Occluded => {}
            // Vulkan never gets back the image of a frame that failed, and times out when no image is left.
            CurrentSurfaceTexture::Outdated | CurrentSurfaceTexture::Timeout => self.is_stale = true,
            CurrentSurfaceTexture::Lost => (self.raw, self.is_stale) = (None, true),
            CurrentSurfaceTexture::Validation => {
                device.check().map_err(|error| DeviceError::Surface(error.to_string()))?;
            }
        }
        Ok(None)
    }
}

fn create(device: &Device, window: &Arc<dyn WindowHandle>) -> Result<wgpu::Surface<'static>, DeviceError> {
    let created = platform::create_surface(&device.raw().instance, window);
    created.map_err(|error| DeviceError::Surface(error.to_string()))
}

impl SurfaceFrame {
    /// Presents the image in the window.
    pub fn present(self, device: &Device) {
        device.context.prepare_to_present();
        // The next frame finds the loss.
        _ = device.unless_lost(|| device.raw().queue.present(self.0));
    }

    #[doc(hidden)]
    pub fn raw(&self) -> &wgpu::Texture {
        &self.0.texture
    }
}
