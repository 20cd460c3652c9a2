mod custom;
mod linking;
mod parameter;
mod shader_file;
mod texture_slot;

use std::collections::BTreeMap;

pub use custom::CustomMaterial;
use glam::{Vec2, Vec3, Vec4};
pub(crate) use linking::note_custom_code;
pub use linking::uses_custom_code;
pub use parameter::{Global, Parameter, ParameterValue};
pub use shader_file::ShaderFile;
pub use texture_slot::{Filter, Sampling, TextureRole, TextureSlot, UvSet, Wrap};

use crate::{
    Label, MaterialProperty, SceneError,
    error::{Result, ensure},
};

/// How a surface is blended with what is behind it. All modes but `Opaque` and `Mask` are drawn from far to near, and
/// cast no shadow.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum AlphaMode {
    /// The surface hides what is behind it.
    #[default]
    Opaque,
    /// The surface is cut away where its alpha is below this cutoff.
    Mask(f32),
    /// The surface is mixed with what is behind it, by its alpha.
    Blend,
    /// Premultiplied alpha: alpha dims what is behind, and the colour is added whole.
    Premultiplied,
    /// The surface's colour times its alpha is added to what is behind it.
    Additive,
    /// The surface's colour multiplies what is behind it, to the degree of its alpha.
    Multiply,
}

/// Which faces are drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs, reason = "the names say it")]
pub enum Sides {
    #[default]
    Front,
    Back,
    Both,
}

/// glTF's metallic-roughness material, with its extensions. Each texture multiplies its factor. Materials that differ
/// only in numbers share a draw call.
///
/// ```
/// # use engine_scene::{Material, Sides};
/// # use glam::{Vec3, vec3};
/// let gold = Material::metal(vec3(1.0, 0.77, 0.34), 0.3);
/// let lampshade = Material::dielectric(Vec3::ONE, 0.8).emissive(Vec3::splat(2.0)).sides(Sides::Both);
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Material {
    /// The material's name and extras in its file.
    pub label: Label,
    /// The base colour and the alpha.
    pub base_color: Vec4,
    /// Metalness, from 0 to 1.
    pub metallic: f32,
    /// Perceptual roughness, from 0 to 1.
    pub roughness: f32,
    /// Emitted radiance.
    pub emissive: Vec3,
    /// Multiplies `emissive`. A file's strength is part of `emissive` already, unless the file animates either.
    pub emissive_strength: f32,
    /// Scales the normal texture's slopes.
    pub normal_scale: f32,
    /// How much of the occlusion texture applies.
    pub occlusion_strength: f32,
    /// The index of refraction, which sets how much a dielectric reflects head-on.
    pub ior: f32,
    /// Scales all of a dielectric's reflection, from 0 to 1.
    pub specular: f32,
    /// Tints what a dielectric reflects head-on.
    pub specular_color: Vec3,
    /// The strength of the clearcoat layer, from 0 to 1.
    pub clearcoat: f32,
    /// The clearcoat's perceptual roughness.
    pub clearcoat_roughness: f32,
    /// Scales the slopes of the clearcoat's normal texture.
    pub clearcoat_normal_scale: f32,
    /// The colour of the sheen, as on cloth. Black switches sheen off.
    pub sheen_color: Vec3,
    /// The sheen's perceptual roughness.
    pub sheen_roughness: f32,
    /// The share of diffuse light that passes through instead, as in glass.
    pub transmission: f32,
    /// The thickness of the volume, in the mesh's units. At 0 the surface is thin-walled, and does not refract.
    pub thickness: f32,
    /// The colour that white light has after it travels the attenuation distance through the volume.
    pub attenuation_color: Vec3,
    /// The distance in the volume at which white light has the attenuation colour, in metres. It may be infinite.
    pub attenuation_distance: f32,
    /// The strength of chromatic dispersion: 20 over the Abbe number.
    pub dispersion: f32,
    /// The share of diffuse light that leaves by the other side, as in a leaf.
    pub diffuse_transmission: f32,
    /// The colour of diffusely transmitted light, in place of the base colour.
    pub diffuse_transmission_color: Vec3,
    /// The strength of thin-film iridescence, from 0 to 1.
    pub iridescence: f32,
    /// The thin film's index of refraction.
    pub iridescence_ior: f32,
    /// The thin film's thickness in nanometres, where its texture is 0 and 1. With no texture it is the second.
    pub iridescence_thickness: [f32; 2],
    /// How far highlights stretch, as on brushed metal, from 0 to 1.
    pub anisotropy: f32,
    /// The direction in which highlights stretch, in radians counter-clockwise from the tangent.
    pub anisotropy_rotation: f32,
    /// Whether the surface ignores light, and emits its base colour.
    pub unlit: bool,
    /// How the surface is blended with what is behind it.
    pub alpha_mode: AlphaMode,
    /// Which faces are drawn.
    pub sides: Sides,
    /// Whether nearer surfaces hide this one.
    pub depth_test: bool,
    /// Whether the surface writes depth, and so hides what is drawn later. By default, surfaces that are not blended
    /// do, and blended ones where their alpha is 1.
    pub depth_write: Option<bool>,
    /// The surface is depth-tested as if it were this many metres nearer.
    pub depth_bias: f32,
    /// A surface whose order is not 0 is drawn with the blended ones: lowest first, and then from far to near.
    pub draw_order: i8,
    /// The material's textures, by role.
    pub textures: BTreeMap<TextureRole, TextureSlot>,
    /// A game's own shader code, which starts from the surface that all of the above make.
    pub custom: Option<CustomMaterial>,
}

impl Default for Material {
    /// White plastic.
    fn default() -> Self {
        Self {
            label: Label::default(),
            base_color: Vec4::ONE,
            metallic: 0.0,
            roughness: 0.5,
            emissive: Vec3::ZERO,
            emissive_strength: 1.0,
            normal_scale: 1.0,
            occlusion_strength: 1.0,
            ior: 1.5,
            specular: 1.0,
            specular_color: Vec3::ONE,
            clearcoat: 0.0,
            clearcoat_roughness: 0.0,
            clearcoat_normal_scale: 1.0,
            sheen_color: Vec3::ZERO,
            sheen_roughness: 0.0,
            transmission: 0.0,
            thickness: 0.0,
            attenuation_color: Vec3::ONE,
            attenuation_distance: f32::INFINITY,
            dispersion: 0.0,
            diffuse_transmission: 0.0,
            diffuse_transmission_color: Vec3::ONE,
            iridescence: 0.0,
            iridescence_ior: 1.3,
            iridescence_thickness: [100.0, 400.0],
            anisotropy: 0.0,
            anisotropy_rotation: 0.0,
            unlit: false,
            alpha_mode: AlphaMode::Opaque,
            sides: Sides::Front,
            depth_test: true,
            depth_write: None,
            depth_bias: 0.0,
            draw_order: 0,
            textures: BTreeMap::new(),
            custom: None,
        }
    }
}

impl Material {
    /// The most textures that a material can draw with, at every level.
    pub const MAX_TEXTURES: usize = 8;

    /// A dielectric: a material that is not metal.
    pub fn dielectric(color: Vec3, roughness: f32) -> Self {
        Self { base_color: color.extend(1.0), roughness, ..Self::default() }
    }

    /// Bare metal.
    pub fn metal(color: Vec3, roughness: f32) -> Self {
        Self { metallic: 1.0, ..Self::dielectric(color, roughness) }
    }

    /// Solid glass, through which light goes `thickness` of the mesh's units.
    pub fn glass(color: Vec3, roughness: f32, thickness: f32) -> Self {
        Self { transmission: 1.0, thickness, ..Self::dielectric(color, roughness) }
    }

    /// An unlit material, whose colour light does not change.
    pub fn unlit(color: Vec3) -> Self {
        Self { unlit: true, ..Self::dielectric(color, 1.0) }
    }

    /// Sets the emitted radiance.
    pub fn emissive(self, emissive: Vec3) -> Self {
        Self { emissive, ..self }
    }

    /// Makes the material alpha-blended, with this alpha.
    pub fn blended(self, alpha: f32) -> Self {
        Self { base_color: self.base_color.with_w(alpha), alpha_mode: AlphaMode::Blend, ..self }
    }

    /// Sets how the surface is blended with what is behind it.
    pub fn alpha_mode(self, alpha_mode: AlphaMode) -> Self {
        Self { alpha_mode, ..self }
    }

    /// Sets which faces are drawn.
    pub fn sides(self, sides: Sides) -> Self {
        Self { sides, ..self }
    }

    /// Adds a clearcoat layer at full strength.
    pub fn clearcoat(self, roughness: f32) -> Self {
        Self { clearcoat: 1.0, clearcoat_roughness: roughness, ..self }
    }

    /// Adds sheen, as on cloth.
    pub fn sheen(self, color: Vec3, roughness: f32) -> Self {
        Self { sheen_color: color, sheen_roughness: roughness, ..self }
    }

    /// Lets a share of diffuse light through, in a colour.
    pub fn diffuse_transmission(self, share: f32, color: Vec3) -> Self {
        Self { diffuse_transmission: share, diffuse_transmission_color: color, ..self }
    }

    /// Sets the texture for a role.
    pub fn texture(mut self, role: TextureRole, slot: impl Into<TextureSlot>) -> Self {
        self.textures.insert(role, slot.into());
        self
    }

    /// Gives the material a game's own shader code.
    pub fn custom(self, custom: CustomMaterial) -> Self {
        Self { custom: Some(custom), ..self }
    }

    /// Sets a property from as many numbers as it has, unless it is part of a texture's transform.
    #[doc(hidden)]
    pub fn set(&mut self, property: MaterialProperty, numbers: &[f32]) {
        property.set(self, |_| numbers);
    }

    pub(crate) fn slots(&self) -> impl Iterator<Item = &TextureSlot> {
        self.textures.values().chain(self.custom.iter().flat_map(|custom| custom.textures.values()))
    }

    pub(crate) fn slots_mut(&mut self) -> impl Iterator<Item = &mut TextureSlot> {
        self.textures
            .values_mut()
            .chain(self.custom.iter_mut().flat_map(|custom| custom.textures.values_mut()))
    }

    pub(crate) fn check(&self) -> Result<()> {
        let vectors = [
            self.base_color,
            self.emissive.extend(self.depth_bias),
            self.specular_color.extend(self.specular),
            self.sheen_color.extend(self.sheen_roughness),
            self.attenuation_color.extend(self.thickness),
            self.diffuse_transmission_color.extend(self.diffuse_transmission),
            Vec2::from(self.iridescence_thickness).extend(self.iridescence).extend(self.iridescence_ior),
            Vec4::new(self.anisotropy, self.anisotropy_rotation, self.dispersion, self.emissive_strength),
            Vec4::new(self.metallic, self.roughness, self.normal_scale, self.occlusion_strength),
            Vec4::new(
                self.clearcoat,
                self.clearcoat_roughness,
                self.clearcoat_normal_scale,
                self.transmission,
            ),
        ];
        let is_finite = self.ior.is_finite() && vectors.iter().all(|vector| vector.is_finite());
        ensure(
            is_finite && self.slots().all(|slot| slot.transform.is_finite()),
            SceneError::NotFinite("a material's numbers"),
        )?;
        let is_physical = self.ior >= 1.0 && self.attenuation_distance > 0.0;
        ensure(
            is_physical,
            SceneError::OutOfRange(
                "a material needs an ior of at least 1, and an attenuation distance above 0",
            ),
        )
    }
}
