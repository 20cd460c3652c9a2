use std::rc::Rc;

use engine_device::ContextGuarded;
use wgpu::{AddressMode, CompareFunction, FilterMode, MipmapFilterMode};

use crate::id::{Id, by_identity};

/// How a texture is sampled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct SamplerDesc {
    /// The address (wrap) modes for u, v and w.
    pub address: [AddressMode; 3],
    /// The magnification filter, used when a texel covers more than a pixel.
    pub magnify: FilterMode,
    /// The minification filter, used when a texel covers less than a pixel.
    pub minify: FilterMode,
    /// The filter between mip levels. With `None`, only the first mip is used.
    pub mips: Option<FilterMode>,
    /// The maximum anisotropy, which applies only when every filter is linear.
    pub anisotropy: u16,
    /// The comparison function, which makes the sampler a `sampler_comparison`.
    pub compare: Option<CompareFunction>,
}

impl SamplerDesc {
    /// No filtering, clamped to the edges.
    pub const NEAREST: Self = Self::filtered(FilterMode::Nearest);
    /// Trilinear filtering, clamped to the edges.
    pub const LINEAR: Self = Self::filtered(FilterMode::Linear);

    const fn filtered(filter: FilterMode) -> Self {
        let address = [AddressMode::ClampToEdge; 3];
        Self { address, magnify: filter, minify: filter, mips: Some(filter), anisotropy: 1, compare: None }
    }

    /// Sets the address (wrap) mode of all three axes.
    pub fn address(self, mode: AddressMode) -> Self {
        Self { address: [mode; 3], ..self }
    }

    /// Sets the comparison function, which makes the sampler a `sampler_comparison`.
    pub fn compare(self, function: CompareFunction) -> Self {
        Self { compare: Some(function), ..self }
    }

    pub(crate) fn raw(self) -> wgpu::SamplerDescriptor<'static> {
        let is_trilinear =
            [Some(self.magnify), Some(self.minify), self.mips] == [Some(FilterMode::Linear); 3];
        wgpu::SamplerDescriptor {
            address_mode_u: self.address[0],
            address_mode_v: self.address[1],
            address_mode_w: self.address[2],
            mag_filter: self.magnify,
            min_filter: self.minify,
            mipmap_filter: match self.mips {
                Some(FilterMode::Linear) => MipmapFilterMode::Linear,
                _ => MipmapFilterMode::Nearest,
            },
            // A clamp of exactly 0 would make every sample a magnification.
            lod_max_clamp: if self.mips.is_some() { 32.0 } else { 0.25 },
            anisotropy_clamp: if is_trilinear { self.anisotropy.clamp(1, 16) } else { 1 },
            compare: self.compare,
            ..Default::default()
        }
    }
}

/// A texture sampler. Equal descriptions give the same sampler.
#[derive(Clone, Debug)]
pub struct Sampler(pub(crate) Rc<Inner>);

#[derive(Debug)]
pub(crate) struct Inner {
    id: Id,
    pub(crate) raw: ContextGuarded<wgpu::Sampler>,
}

by_identity!(Sampler);

impl Sampler {
    pub(crate) fn new(raw: ContextGuarded<wgpu::Sampler>) -> Self {
        Self(Rc::new(Inner { id: Id::new(), raw }))
    }
}
