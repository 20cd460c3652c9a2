use std::{borrow::Cow, fmt};

use engine_compat::{Profile, Rule};
use wgpu::{TextureFormat, TextureFormatFeatures, TextureUsages, TextureViewDimension};

/// The description of a texture. Its dimension is WebGPU's `textureBindingViewDimension`: below core, shaders
/// may bind the texture only with that dimension.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TextureDesc {
    pub(crate) label: Cow<'static, str>,
    pub(crate) dimension: TextureViewDimension,
    pub(crate) format: TextureFormat,
    pub(crate) size: [u32; 3],
    pub(crate) mips: u32,
    pub(crate) samples: u32,
    pub(crate) usage: Option<TextureUsages>,
    pub(crate) view_format: Option<TextureFormat>,
}

impl TextureDesc {
    /// A texture of any dimension. `size` is the width, the height, and the layer count or the depth.
    pub fn new(
        label: impl Into<Cow<'static, str>>,
        format: TextureFormat,
        dimension: TextureViewDimension,
        size: [u32; 3],
    ) -> Self {
        Self {
            label: label.into(),
            dimension,
            format,
            size,
            mips: 1,
            samples: 1,
            usage: None,
            view_format: None,
        }
    }

    /// A `texture_2d`.
    pub fn d2(label: impl Into<Cow<'static, str>>, format: TextureFormat, width: u32, height: u32) -> Self {
        Self::new(label, format, TextureViewDimension::D2, [width, height, 1])
    }

    /// A `texture_2d_array`, even with one layer or six.
    pub fn d2_array(
        label: impl Into<Cow<'static, str>>,
        format: TextureFormat,
        width: u32,
        height: u32,
        layers: u32,
    ) -> Self {
        Self::new(label, format, TextureViewDimension::D2Array, [width, height, layers])
    }

    /// A `texture_cube`. Its layers are +X, -X, +Y, -Y, +Z and -Z.
    pub fn cube(label: impl Into<Cow<'static, str>>, format: TextureFormat, side: u32) -> Self {
        Self::new(label, format, TextureViewDimension::Cube, [side, side, 6])
    }

    /// A `texture_3d`.
    pub fn d3(
        label: impl Into<Cow<'static, str>>,
        format: TextureFormat,
        width: u32,
        height: u32,
        depth: u32,
    ) -> Self {
        Self::new(label, format, TextureViewDimension::D3, [width, height, depth])
    }

    /// Sets the number of mip levels, counting the base level.
    pub fn mips(self, mips: u32) -> Self {
        Self { mips, ..self }
    }

    /// Gives the texture a full mip chain, down to one texel.
    pub fn all_mips(self) -> Self {
        Self { mips: self.max_mips(), ..self }
    }

    /// Sets the MSAA sample count. WebGPU has 1 or 4 samples.
    pub fn samples(self, samples: u32) -> Self {
        Self { samples, ..self }
    }

    /// Sets the usage flags. By default a texture can be sampled, copied and drawn to, as far as its format
    /// allows.
    pub fn usage(self, usage: TextureUsages) -> Self {
        Self { usage: Some(usage), ..self }
    }

    /// Lets views reinterpret the texture in the sRGB or non-sRGB variant of its format. Only core allows
    /// this.
    pub fn view_format(self, format: TextureFormat) -> Self {
        Self { view_format: Some(format).filter(|&format| format != self.format), ..self }
    }

    /// Marks the texture as a transient attachment, used by one pass only, so that a tile-based GPU need not
    /// allocate memory for it. This has no effect on a texture with layers or mips.
    pub fn memoryless(self) -> Self {
        // Browsers refuse a usage that they do not know yet.
        let on_chip = if cfg!(target_arch = "wasm32") {
            TextureUsages::empty()
        } else {
            TextureUsages::TRANSIENT_ATTACHMENT
        };
        let is_plain = self.dimension == TextureViewDimension::D2
            && self.mips == 1
            && self.usage.is_none()
            && self.view_format.is_none();
        if is_plain { self.usage(TextureUsages::RENDER_ATTACHMENT | on_chip) } else { self }
    }

    /// Sets the number of layers.
    pub fn with_layers(self, layers: u32) -> Self {
        Self { size: [self.size[0], self.size[1], layers], ..self }
    }

    /// Sets the label, which names the texture in errors.
    pub fn label(self, label: impl Into<Cow<'static, str>>) -> Self {
        Self { label: label.into(), ..self }
    }

    /// The texel format.
    pub fn format(&self) -> TextureFormat {
        self.format
    }

    /// The width, the height, and the layers or the depth.
    pub fn size(&self) -> [u32; 3] {
        self.size
    }

    /// The number of mip levels.
    pub fn mip_count(&self) -> u32 {
        self.mips
    }

    /// The texture's memory in bytes, without the driver's padding.
    pub fn bytes(&self) -> u64 {
        let of_mip = |mip| {
            let [width, height, depth_or_array_layers] = self.mip_size(mip);
            self.format.theoretical_memory_footprint(wgpu::Extent3d { width, height, depth_or_array_layers })
        };
        (0..self.mips.min(self.max_mips()))
            .map(of_mip)
            .fold(0, u64::saturating_add)
            .saturating_mul(self.samples.into())
    }

    pub(crate) fn is_3d(&self) -> bool {
        self.dimension == TextureViewDimension::D3
    }

    pub(crate) fn layers(&self) -> u32 {
        if self.is_3d() { 1 } else { self.size[2] }
    }

    pub(crate) fn max_mips(&self) -> u32 {
        let [width, height, depth] = self.size;
        width.max(height).max(if self.is_3d() { depth } else { 1 }).max(1).ilog2() + 1
    }

    pub(crate) fn mip_size(&self, mip: u32) -> [u32; 3] {
        let halved = |length: u32| length.checked_shr(mip).unwrap_or(0).max(1);
        let [width, height, depth] = self.size;
        [halved(width), halved(height), if self.is_3d() { halved(depth) } else { depth }]
    }

    /// The format capabilities that WebGPU guarantees with the granted features, even if this GPU has more.
    pub(crate) fn abilities(&self, profile: &Profile) -> TextureFormatFeatures {
        self.format
            .guaranteed_format_features(profile.wgpu_features() | wgpu::Features::CORE_FEATURES_AND_LIMITS)
    }

    pub(crate) fn is_renderable(&self, profile: &Profile) -> bool {
        self.abilities(profile).allowed_usages.contains(TextureUsages::RENDER_ATTACHMENT)
    }

    pub(crate) fn resolved_usage(&self, profile: &Profile) -> TextureUsages {
        let sampled = TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_SRC | TextureUsages::COPY_DST;
        let natural = match () {
            () if self.samples > 1 => TextureUsages::RENDER_ATTACHMENT,
            () if self.dimension == TextureViewDimension::D1 => sampled,
            () => sampled | TextureUsages::RENDER_ATTACHMENT,
        };
        let usage = self.usage.unwrap_or(natural & self.abilities(profile).allowed_usages);
        // Multisampled copies are refused anyway, and GL cannot create a multisampled texture that allows
        // them.
        let is_never_copied = self.samples > 1 && profile.enforces(Rule::MultisampledCopy);
        if is_never_copied { usage - TextureUsages::COPY_SRC - TextureUsages::COPY_DST } else { usage }
    }
}

impl fmt::Display for TextureDesc {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "texture {:?}", self.label)
    }
}

pub(crate) fn is_float32(format: TextureFormat) -> bool {
    matches!(format, TextureFormat::R32Float | TextureFormat::Rg32Float | TextureFormat::Rgba32Float)
}

/// A view dimension as WebGPU spells it.
pub(crate) fn dimension_name(dimension: TextureViewDimension) -> &'static str {
    match dimension {
        TextureViewDimension::D1 => "1d",
        TextureViewDimension::D2 => "2d",
        TextureViewDimension::D2Array => "2d-array",
        TextureViewDimension::Cube => "cube",
        TextureViewDimension::CubeArray => "cube-array",
        TextureViewDimension::D3 => "3d",
    }
}
