mod desc;
mod gles;
mod mips;
mod readback;
mod region;
mod rules;
mod view;

use std::{cell::RefCell, fmt, rc::Rc};

pub use desc::TextureDesc;
pub(crate) use desc::{dimension_name, is_float32};
use engine_compat::{Level, Profile};
use engine_device::{ContextGuarded, SurfaceFrame};
pub(crate) use gles::is_read_everywhere;
pub use readback::{Pixels, Readback};
pub use region::Region;
use rustc_hash::FxHashMap;
pub use view::{Attachment, TextureView, ViewDesc};
use wgpu::{TextureDimension, TextureFormat, TextureUsages, TextureViewDimension};

use crate::{
    Gpu,
    error::{Result, ensure},
    id::{Id, by_identity},
    memory::Counted,
};

/// A GPU texture. Binding a `Texture` binds all of its layers and mips, with the dimension that it was
/// created with.
#[derive(Clone, Debug)]
pub struct Texture(pub(crate) Rc<Inner>);

#[derive(Debug)]
pub(crate) struct Inner {
    id: Id,
    pub(crate) desc: TextureDesc,
    pub(crate) raw: ContextGuarded<wgpu::Texture>,
    profile: Rc<Profile>,
    views: RefCell<FxHashMap<view::Subresources, wgpu::TextureView>>,
    _counted: Counted,
}

by_identity!(Texture);

impl Texture {
    /// Whether another handle keeps the texture alive.
    #[doc(hidden)]
    pub fn is_shared(&self) -> bool {
        Rc::strong_count(&self.0) > 1
    }

    /// The description that the texture was created from.
    pub fn desc(&self) -> &TextureDesc {
        &self.0.desc
    }

    /// The texel format.
    pub fn format(&self) -> TextureFormat {
        self.0.desc.format
    }

    /// The view dimension that shaders bind the texture with.
    pub fn dimension(&self) -> TextureViewDimension {
        self.0.desc.dimension
    }

    /// The width of the first mip.
    pub fn width(&self) -> u32 {
        self.0.desc.size[0]
    }

    /// The height of the first mip.
    pub fn height(&self) -> u32 {
        self.0.desc.size[1]
    }

    /// The number of array layers or cube faces. A 3d texture has one layer.
    pub fn layers(&self) -> u32 {
        self.0.desc.layers()
    }

    /// The number of mip levels, counting the base level.
    pub fn mips(&self) -> u32 {
        self.0.desc.mips
    }

    /// The underlying wgpu texture. Its use is not checked against the rules.
    #[cfg(feature = "unchecked-wgpu")]
    pub fn unchecked_wgpu(&self) -> &wgpu::Texture {
        &self.0.raw
    }

    pub(crate) fn expect_usage(&self, usage: TextureUsages) -> Result<()> {
        ensure!(
            self.0.raw.usage().contains(usage),
            self,
            "was not created with {usage:?}, or its format does not allow that"
        );
        Ok(())
    }
}

impl fmt::Display for Texture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.desc.fmt(f)
    }
}

impl Gpu {
    /// Creates a texture, filled with zeros.
    pub fn texture(&self, desc: &TextureDesc) -> Result<Texture> {
        rules::check(desc, self.profile())?;
        let [width, height, depth_or_array_layers] = desc.size;
        // GL 3.3 draws to a later mip only if the mip chain is complete. Views never reach the extra mips.
        let needs_every_mip = desc.mips > 1 && self.profile().level == Level::Fallback;
        let mut usage = desc.resolved_usage(self.profile());
        // wgpu lets no pass store a transient attachment.
        if desc.samples > 1 && self.device().must_store_resolved_samples() {
            usage -= wgpu::TextureUsages::TRANSIENT_ATTACHMENT;
        }
        let raw = self.call(|| {
            self.device().texture(&wgpu::TextureDescriptor {
                label: Some(&desc.label),
                size: wgpu::Extent3d { width, height, depth_or_array_layers },
                mip_level_count: if needs_every_mip { desc.max_mips() } else { desc.mips },
                sample_count: desc.samples,
                dimension: match desc.dimension {
                    TextureViewDimension::D1 => TextureDimension::D1,
                    TextureViewDimension::D3 => TextureDimension::D3,
                    _ => TextureDimension::D2,
                },
                format: desc.format,
                usage,
                view_formats: desc.view_format.as_slice(),
                texture_binding_view_dimension: (self.profile().level < Level::Core)
                    .then_some(desc.dimension),
            })
        })?;
        self.count(|counters| counters.textures_created += 1);
        Ok(self.wrap_texture(desc.clone(), raw))
    }

    /// Wraps a window's surface image as a texture to draw to.
    #[doc(hidden)]
    pub fn surface_texture(&self, frame: &SurfaceFrame) -> Texture {
        let raw = frame.raw();
        self.wrap_texture(
            TextureDesc::d2("window", raw.format(), raw.width(), raw.height()).usage(raw.usage()),
            raw.clone(),
        )
    }

    fn wrap_texture(&self, desc: TextureDesc, raw: wgpu::Texture) -> Texture {
        let bytes = desc.clone().mips(raw.mip_level_count()).bytes();
        Texture(Rc::new(Inner {
            id: Id::new(),
            _counted: self.0.textures.add(bytes),
            desc,
            raw: self.device().guard(raw),
            profile: self.0.profile.clone(),
            views: RefCell::default(),
        }))
    }
}
