use glam::Affine2;

use crate::TextureId;

/// What a material does with a texture. A material draws with at most 8, and keeps those that come first here.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum TextureRole {
    /// Colour and alpha.
    BaseColor,
    /// Tangent-space normals, with green pointing up the image.
    Normal,
    /// Roughness in green, and metalness in blue.
    MetallicRoughness,
    /// Emitted colour.
    Emissive,
    /// What a white, matt surface would reflect. It replaces the diffuse light of the environment.
    Lightmap,
    /// In red.
    Transmission,
    /// In red, the share of ambient light that arrives.
    Occlusion,
    /// In red.
    Clearcoat,
    /// A colour.
    SheenColor,
    /// A colour.
    SpecularColor,
    /// In alpha.
    Specular,
    /// In green.
    ClearcoatRoughness,
    /// The coat's own normals.
    ClearcoatNormal,
    /// In alpha.
    SheenRoughness,
    /// In green.
    Thickness,
    /// In red.
    Iridescence,
    /// In green, from the film's first thickness to its second.
    IridescenceThickness,
    /// A direction in tangent space in red and green, from -1 to 1, and the strength in blue.
    Anisotropy,
    /// In alpha.
    DiffuseTransmission,
    /// A colour.
    DiffuseTransmissionColor,
}

/// What lies beyond a texture's edge.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the names say it")]
pub enum Wrap {
    #[default]
    Repeat,
    Mirror,
    Clamp,
}

/// How texels are combined.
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
    /// For u and v.
    pub wrap: [Wrap; 2],
    /// When a texel covers more than a pixel.
    pub magnify: Filter,
    /// When it covers less.
    pub minify: Filter,
    /// Between mips. With none, only the full-size image is used.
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

    /// Sets the three filters.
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
    /// All of them, in order.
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
    /// From the mesh's coordinates to the texture's.
    pub transform: Affine2,
}

impl From<TextureId> for TextureSlot {
    fn from(texture: TextureId) -> Self {
        Self { texture, sampling: Sampling::default(), uv_set: UvSet::First, transform: Affine2::IDENTITY }
    }
}

impl TextureSlot {
    /// Chooses how it is sampled.
    pub fn sampling(self, sampling: Sampling) -> Self {
        Self { sampling, ..self }
    }

    /// Moves, turns or scales the coordinates.
    pub fn transform(self, transform: Affine2) -> Self {
        Self { transform, ..self }
    }

    /// Chooses the mesh's coordinates.
    pub fn uv_set(self, uv_set: UvSet) -> Self {
        Self { uv_set, ..self }
    }
}
