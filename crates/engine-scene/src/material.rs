use glam::{Vec3, Vec4};

use crate::{
    SceneError, TextureId,
    error::{Result, ensure},
};

/// What a material's alpha does.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum AlphaMode {
    /// Nothing.
    #[default]
    Opaque,
    /// The surface is cut away where alpha is below this.
    Mask(f32),
    /// The surface is blended over what is behind it. Such objects are drawn from far to near.
    Blend,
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

/// One of a mesh's sets of texture coordinates.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it")]
pub enum UvSet {
    #[default]
    First,
    Second,
}

/// A material's use of a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the types say it")]
pub struct TextureSlot {
    pub texture: TextureId,
    pub sampling: Sampling,
    pub uv_set: UvSet,
}

impl From<TextureId> for TextureSlot {
    fn from(texture: TextureId) -> Self {
        Self { texture, sampling: Sampling::default(), uv_set: UvSet::First }
    }
}

/// glTF's metal/rough material. Each texture multiplies its number. Materials that differ only in numbers share
/// a draw call.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Material {
    /// The colour and the alpha.
    pub base_color: Vec4,
    /// From 0 to 1.
    pub metallic: f32,
    /// Perceptual roughness, from 0 to 1.
    pub roughness: f32,
    /// Emitted radiance.
    pub emissive: Vec3,
    /// Scales the normal texture's slopes.
    pub normal_scale: f32,
    /// How much of the occlusion texture applies.
    pub occlusion_strength: f32,
    /// What alpha does.
    pub alpha_mode: AlphaMode,
    /// Whether back faces are drawn.
    pub double_sided: bool,
    /// Colour and alpha.
    pub base_color_texture: Option<TextureSlot>,
    /// Roughness in green, and metalness in blue.
    pub metallic_roughness_texture: Option<TextureSlot>,
    /// Tangent-space normals, with green pointing up the image.
    pub normal_texture: Option<TextureSlot>,
    /// In red, the share of ambient light that arrives.
    pub occlusion_texture: Option<TextureSlot>,
    /// Emitted colour.
    pub emissive_texture: Option<TextureSlot>,
}

impl Default for Material {
    /// White plastic.
    fn default() -> Self {
        Self {
            base_color: Vec4::ONE,
            metallic: 0.0,
            roughness: 0.5,
            emissive: Vec3::ZERO,
            normal_scale: 1.0,
            occlusion_strength: 1.0,
            alpha_mode: AlphaMode::Opaque,
            double_sided: false,
            base_color_texture: None,
            metallic_roughness_texture: None,
            normal_texture: None,
            occlusion_texture: None,
            emissive_texture: None,
        }
    }
}

impl Material {
    /// Anything but metal.
    pub fn dielectric(color: Vec3, roughness: f32) -> Self {
        Self { base_color: color.extend(1.0), roughness, ..Self::default() }
    }

    /// Bare metal.
    pub fn metal(color: Vec3, roughness: f32) -> Self {
        Self { metallic: 1.0, ..Self::dielectric(color, roughness) }
    }

    /// Makes it glow.
    pub fn emissive(self, emissive: Vec3) -> Self {
        Self { emissive, ..self }
    }

    /// Makes it see-through.
    pub fn blended(self, alpha: f32) -> Self {
        Self { base_color: self.base_color.with_w(alpha), alpha_mode: AlphaMode::Blend, ..self }
    }

    /// The texture slots, in the order of the fields.
    pub fn textures(&self) -> [Option<TextureSlot>; 5] {
        [
            self.base_color_texture,
            self.metallic_roughness_texture,
            self.normal_texture,
            self.occlusion_texture,
            self.emissive_texture,
        ]
    }

    pub(crate) fn textures_mut(&mut self) -> impl Iterator<Item = &mut TextureSlot> {
        let Self {
            base_color_texture,
            metallic_roughness_texture,
            normal_texture,
            occlusion_texture,
            emissive_texture,
            ..
        } = self;
        [base_color_texture, metallic_roughness_texture, normal_texture, occlusion_texture, emissive_texture]
            .into_iter()
            .flatten()
    }

    pub(crate) fn check(&self) -> Result<()> {
        let scalars = Vec4::new(self.metallic, self.roughness, self.normal_scale, self.occlusion_strength);
        let is_finite = self.base_color.is_finite() && self.emissive.is_finite() && scalars.is_finite();
        ensure(is_finite, SceneError::NotFinite("a material's numbers"))
    }
}
