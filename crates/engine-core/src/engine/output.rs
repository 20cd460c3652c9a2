//! The target of each frame: a window's surface, or an offscreen texture.

use std::sync::Arc;

use engine_device::{Surface, SurfaceFrame, WindowHandle};
use engine_resources::{Gpu, Texture, TextureDesc, TextureFormat, fit_within};

use crate::Result;

/// The offscreen texture's format. Like most windows' formats it is not sRGB, so that tone mapping encodes a
/// screenshot in the same way.
const TEXTURE_FORMAT: TextureFormat = TextureFormat::Rgba8Unorm;

pub(super) struct Output {
    pub(super) surface: Option<Surface>,
    pub(super) window: Option<Arc<dyn WindowHandle>>,
    texture: Option<Texture>,
    pub(super) size: [u32; 2],
    pub(super) pixel_ratio: f32,
    pub(super) has_vsync: bool,
    pub(super) is_suspended: bool,
}

impl Output {
    pub(super) fn new(size: [u32; 2], window: Option<Arc<dyn WindowHandle>>) -> Self {
        Self {
            surface: None,
            window,
            texture: None,
            size,
            pixel_ratio: 1.0,
            has_vsync: true,
            is_suspended: false,
        }
    }

    /// Drops the surface and the offscreen texture. Each is created again when it is next needed.
    pub(super) fn release(&mut self) {
        (self.surface, self.texture) = (None, None);
    }

    pub(super) fn is_window(&self, picture: &Texture) -> bool {
        self.window.is_some() && self.texture.as_ref() != Some(picture)
    }

    pub(super) fn format(&self) -> TextureFormat {
        self.surface.as_ref().map_or(TEXTURE_FORMAT, Surface::format)
    }

    pub(super) fn texture(&mut self, gpu: &Gpu) -> Result<Texture> {
        // A game chooses a headless size, so too large a size is an error. The user chooses a window's size,
        // so that is scaled down to fit.
        let limit = if self.window.is_some() { gpu.profile().max_texture_size() } else { u32::MAX };
        let [width, height] = fit_within(self.size, limit);
        let desc = TextureDesc::d2("picture", TEXTURE_FORMAT, width, height);
        let texture = match self.texture.take().filter(|texture| *texture.desc() == desc) {
            Some(texture) => texture,
            None => gpu.texture(&desc)?,
        };
        Ok(self.texture.insert(texture).clone())
    }

    /// The texture that the next frame is drawn to, and the surface image to present afterwards. `None` skips
    /// the frame.
    pub(super) fn acquire(&mut self, gpu: &Gpu) -> Result<Option<(Texture, Option<SurfaceFrame>)>> {
        if self.is_suspended || self.size.contains(&0) {
            return Ok(None);
        }
        let surface = match (&mut self.surface, &self.window) {
            (_, None) => return Ok(Some((self.texture(gpu)?, None))),
            (Some(surface), _) => surface,
            (absent, Some(window)) => absent.insert(Surface::new(gpu.device(), window.clone())?),
        };
        surface.set_vsync(self.has_vsync);
        Ok(surface
            .acquire(gpu.device(), self.size[0], self.size[1])?
            .map(|image| (gpu.surface_texture(&image), Some(image))))
    }
}
