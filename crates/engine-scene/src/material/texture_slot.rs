use glam::Affine2;

use crate::TextureId;

/// What a material does with a texture. A material draws with at most 8, and keeps those that come first here.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum TextureRole {
    /// The base colour and alpha.
    BaseColor,
    /// Tangent-space normals, with green pointing up the image.
    Normal,
    /// Roughness in green, and metalness in blue.
    MetallicRoughness,
    /// Emitted colour.
    Emissive,
    /// Baked light: what a white, matt surface would reflect. It replaces the diffuse light of the environment.
    Lightmap,
    /// Transmission, in the red channel.
    Transmission,
    /// Ambient occlusion, in the red channel: the share of ambient light that arrives.
    Occlusion,
    /// The clearcoat's strength, in the red channel.
    Clearcoat,
    /// The sheen's colour.
    SheenColor,
    /// The tint of a dielectric's specular reflection.
    SpecularColor,
    /// The strength of a dielectric's specular reflection, in the alpha channel.
    Specular,
    /// The clearcoat's roughness, in the green channel.
    ClearcoatRoughness,
    /// The clearcoat's own normals.
    ClearcoatNormal,
    /// The sheen's roughness, in the alpha channel.
    SheenRoughness,
    /// The volume's thickness, in the green channel.
    Thickness,
    /// The strength of iridescence, in the red channel.
    Iridescence,
    /// The thin film's thickness, in the green channel: from the material's first thickness to its second.
    IridescenceThickness,
    /// The anisotropy's direction in tangent space in red and green, from -1 to 1, and the strength in blue.
    Anisotropy,
    /// Diffuse transmission, in the alpha channel.
    DiffuseTransmission,
    /// The colour of diffusely transmitted light.
    DiffuseTransmissionColor,
}

/// The wrap mode: how coordinates beyond a texture's edge are treated.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the names say it")]
pub enum Wrap {
    #[default]
    Repeat,
    Mirror,
    Clamp,
}

/// How texels are filtered.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the names say it")]
pub enum Filter {
    Nearest,
    #[default]
    Linear,
}

/// How a material samples a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Sampling {
    /// The wrap modes for u and v.
    pub wrap: [Wrap; 2],
    /// The magnification filter, for when a texel covers more than a pixel.
    pub magnify: Filter,
    /// The minification filter, for when a texel covers less than a pixel.
    pub minify: Filter,
    /// The filter between mip levels. With none, only the full-size image is used.
    pub mips: Option<Filter>,
}

impl Default for Sampling {
    fn default() -> Self {
        Self {
            wrap: [Wrap::Repeat; 2],
            magnify: Filter::Linear,
            minify: Filter::Linear,
            mips: Some(Filter::Linear),
        }
    }
}

impl Sampling {
    /// Sets the wrapping of u and v.
    pub fn wrap(self, wrap: [Wrap; 2]) -> Self {
        Self { wrap, ..self }
    }

    /// Sets the magnification, minification and mip filters.
    pub fn filters(self, magnify: Filter, minify: Filter, mips: Option<Filter>) -> Self {
        Self { magnify, minify, mips, ..self }
    }
}

/// One of a mesh's sets of texture coordinates.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it")]
#[non_exhaustive]
pub enum UvSet {
    #[default]
    First,
    Second,
    Third,
    Fourth,
}

impl UvSet {
    /// Every set, in order.
    #[doc(hidden)]
    pub const ALL: [Self; 4] = [Self::First, Self::Second, Self::Third, Self::Fourth];
}

/// A material's use of a texture.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the types say it")]
pub struct TextureSlot {
    pub texture: TextureId,
    pub sampling: Sampling,
    pub uv_set: UvSet,
    /// The UV transform, from the mesh's coordinates to the texture's.
    pub transform: Affine2,
}

impl From<TextureId> for TextureSlot {
    fn from(texture: TextureId) -> Self {
        Self { texture, sampling: Sampling::default(), uv_set: UvSet::First, transform: Affine2::IDENTITY }
    }
}

impl TextureSlot {
    /// Sets how the texture is sampled.
    pub fn sampling(self, sampling: Sampling) -> Self {
        Self { sampling, ..self }
    }

    /// Sets the UV transform, which moves, rotates or scales the coordinates.
    pub fn transform(self, transform: Affine2) -> Self {
        Self { transform, ..self }
    }

    /// Sets which of the mesh's sets of texture coordinates is used.
    pub fn uv_set(self, uv_set: UvSet) -> Self {
        Self { uv_set, ..self }
    }
}
