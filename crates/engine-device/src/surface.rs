use std::sync::Arc;

use engine_compat::fit_within;
use wgpu::{CompositeAlphaMode, CurrentSurfaceTexture, TextureFormat};

use crate::{Backend, Device, DeviceError, WindowHandle, platform};

/// Compat has no `bgra8unorm-srgb` and a canvas has no sRGB format at all, so plain formats are the main path, and
/// the last pass encodes sRGB itself.
const PLAIN_FORMATS: [TextureFormat; 2] = [TextureFormat::Bgra8Unorm, TextureFormat::Rgba8Unorm];

/// The part of a window that is drawn to.
#[derive(Debug)]
pub struct Surface {
    raw: wgpu::Surface<'static>,
    window: Arc<dyn WindowHandle>,
    config: wgpu::SurfaceConfiguration,
    is_stale: bool,
}

/// One image of a [`Surface`], between being acquired and being shown.
#[derive(Debug)]
pub struct SurfaceFrame(wgpu::SurfaceTexture);

impl Surface {
    /// Another surface of the window that a device was negotiated for, as after a suspension. The earlier one
    /// must have been dropped.
    pub fn new(device: &Device, window: Arc<dyn WindowHandle>) -> Result<Self, DeviceError> {
        Self::with_raw(device, window, None)
    }

    pub(crate) fn with_raw(
        device: &Device,
        window: Arc<dyn WindowHandle>,
        raw: Option<wgpu::Surface<'static>>,
    ) -> Result<Self, DeviceError> {
        let raw = raw.map_or_else(|| create(device, &window), Ok)?;
        let adapter = &device.unchecked_wgpu().adapter;
        let offered = raw.get_capabilities(adapter).formats;
        let plain = offered.iter().copied().find(|format| PLAIN_FORMATS.contains(format));
        let format = plain.or(Some(TextureFormat::Rgba8UnormSrgb).filter(|format| offered.contains(format)));
        let (Some(format), Some(config)) = (format, raw.get_default_config(adapter, 0, 0)) else {
            return Err(DeviceError::Surface(format!("it offers only {offered:?}")));
        };
        // The page shows through a canvas, as it always does with WebGL2.
        let is_webgpu = device.capabilities().adapter.backend == Backend::WebGpu;
        let alpha_mode = if is_webgpu { CompositeAlphaMode::PreMultiplied } else { config.alpha_mode };
        let config = wgpu::SurfaceConfiguration {
            format,
            alpha_mode,
            present_mode: wgpu::PresentMode::AutoVsync,
            ..config
        };
        Ok(Self { raw, window, config, is_stale: true })
    }

    /// The format of its images.
    pub fn format(&self) -> TextureFormat {
        self.config.format
    }

    /// Whether frames wait for the display. Where the driver allows nothing else, they always do.
    pub fn set_vsync(&mut self, is_on: bool) {
        let mode = if is_on { wgpu::PresentMode::AutoVsync } else { wgpu::PresentMode::AutoNoVsync };
        self.is_stale |= std::mem::replace(&mut self.config.present_mode, mode) != mode;
    }

    /// The next image to draw into, or `None` when this frame should be skipped: the window is hidden,
    /// has no area, or is changing. Beyond what the adapter allows, it is smaller than the window, and of the same shape.
    pub fn acquire(
        &mut self,
        device: &Device,
        width: u32,
        height: u32,
    ) -> Result<Option<SurfaceFrame>, DeviceError> {
        if width == 0 || height == 0 {
            return Ok(None);
        }
        let size =
            fit_within([width, height], device.unchecked_wgpu().device.limits().max_texture_dimension_2d)
                .into();
        if self.is_stale || size != (self.config.width, self.config.height) {
            (self.config.width, self.config.height) = size;
            self.raw.configure(&device.unchecked_wgpu().device, &self.config);
            device.check().map_err(|fault| DeviceError::Surface(fault.to_string()))?;
            self.is_stale = false;
        }
        match self.raw.get_current_texture() {
            CurrentSurfaceTexture::Success(texture) => return Ok(Some(SurfaceFrame(texture))),
            CurrentSurfaceTexture::Suboptimal(texture) => {
                self.is_stale = true;
                return Ok(Some(SurfaceFrame(texture)));
            }
            CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Occluded => {}
            CurrentSurfaceTexture::Outdated => self.is_stale = true,
            CurrentSurfaceTexture::Lost => {
                self.raw = create(device, &self.window)?;
                self.is_stale = true;
            }
            CurrentSurfaceTexture::Validation => {
                device.check().map_err(|fault| DeviceError::Surface(fault.to_string()))?;
            }
        }
        Ok(None)
    }
}

fn create(device: &Device, window: &Arc<dyn WindowHandle>) -> Result<wgpu::Surface<'static>, DeviceError> {
    let created = platform::create_surface(&device.unchecked_wgpu().instance, window);
    created.map_err(|error| DeviceError::Surface(error.to_string()))
}

impl SurfaceFrame {
    /// Shows the image.
    pub fn present(self, device: &Device) {
        device.unchecked_wgpu().queue.present(self.0);
    }

    /// The way out to wgpu.
    pub fn unchecked_wgpu(&self) -> &wgpu::Texture {
        &self.0.texture
    }
}
