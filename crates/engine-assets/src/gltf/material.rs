use engine_scene::{AlphaMode, Material, MaterialId, Sides, TextureRole, UvSet};
use glam::{Vec3, Vec4};
use gltf::json::{self, Index, material::NormalTexture, mesh::Primitive, texture::Info};
use serde::Deserialize;

use super::{
    Loader,
    document::{Document, get, valid},
    extension::{self, others},
    label,
    texture::TextureUse,
};
use crate::{Problem, error::Context};

/// The parser has three types for a material's use of a texture, with no trait in common.
macro_rules! texture_use {
    ($info:expr) => {
        $info.as_ref().map(|info| TextureUse {
            texture: info.index,
            uv_set: info.tex_coord,
            extensions: others!(info),
        })
    };
}

/// Any of the material extensions. No two share a property's name but for `specularFactor`.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Properties<Specular> {
    ior: Option<f32>,
    specular_factor: Option<Specular>,
    specular_texture: Option<Info>,
    specular_color_factor: Option<[f32; 3]>,
    specular_color_texture: Option<Info>,
    clearcoat_factor: f32,
    clearcoat_texture: Option<Info>,
    clearcoat_roughness_factor: f32,
    clearcoat_roughness_texture: Option<Info>,
    clearcoat_normal_texture: Option<NormalTexture>,
    sheen_color_factor: [f32; 3],
    sheen_color_texture: Option<Info>,
    sheen_roughness_factor: f32,
    sheen_roughness_texture: Option<Info>,
    transmission_factor: f32,
    transmission_texture: Option<Info>,
    thickness_factor: f32,
    thickness_texture: Option<Info>,
    attenuation_distance: Option<f32>,
    attenuation_color: Option<[f32; 3]>,
    diffuse_factor: Option<[f32; 4]>,
    diffuse_texture: Option<Info>,
    glossiness_factor: Option<f32>,
    specular_glossiness_texture: Option<Info>,
}

fn properties(written: &json::Material, name: &str) -> Result<Properties<f32>, Problem> {
    Ok(extension::parse(others!(written), name)?.unwrap_or_default())
}

/// So high that the reflection head-on is the specular colour itself. glTF writes it as an index of 0.
const MIRROR_IOR: f32 = 1e6;

/// The coordinates that a primitive's normals are mapped with, if they are.
pub(super) fn normal_uv_set(document: &Document, primitive: &Primitive) -> Option<UvSet> {
    let written = document.root.materials.get(primitive.material?.value())?;
    let coat = properties(written, "KHR_materials_clearcoat").ok()?.clearcoat_normal_texture;
    let used = texture_use!(written.normal_texture).or(texture_use!(coat))?;
    Some(if used.uv_set() == 1 { UvSet::Second } else { UvSet::First })
}

impl Loader<'_> {
    pub(super) fn material(&mut self, index: Option<Index<json::Material>>) -> Result<MaterialId, Problem> {
        let key = index.map(|index| index.value());
        if let Some(&known) = self.materials.get(&key) {
            return Ok(known);
        }
        let id = match index {
            Some(index) => {
                let material = self.convert(get(&self.document.root.materials, index, "material")?);
                material
                    .and_then(|material| Ok(self.parts.scene.add_material(material)?))
                    .in_part(format_args!("material {index}"))?
            }
            None => self.parts.scene.add_material(Material::metal(Vec3::ONE, 1.0))?,
        };
        self.materials.insert(key, id);
        Ok(id)
    }

    fn attach<const N: usize>(
        &mut self,
        material: &mut Material,
        uses: [(TextureRole, Option<TextureUse>); N],
    ) -> Result<(), Problem> {
        for (role, used) in uses {
            let slot = used.map(|used| self.slot(used, role)).transpose()?.flatten();
            material.textures.extend(slot.map(|slot| (role, slot)));
        }
        Ok(())
    }

    fn convert(&mut self, written: &json::Material) -> Result<Material, Problem> {
        let strength =
            written.extensions.as_ref().and_then(|extensions| extensions.emissive_strength.as_ref());
        let mut material = Material::default();
        material.label = label(&written.name, &written.extras);
        material.emissive = Vec3::from(written.emissive_factor.0)
            * strength.map_or(1.0, |strength| strength.emissive_strength.0);
        material.sides = if written.double_sided { Sides::Both } else { Sides::Front };
        material.alpha_mode = match valid(&written.alpha_mode, "alpha mode")? {
            json::material::AlphaMode::Opaque => AlphaMode::Opaque,
            json::material::AlphaMode::Mask => AlphaMode::Mask(written.alpha_cutoff.unwrap_or_default().0),
            json::material::AlphaMode::Blend => AlphaMode::Blend,
        };
        material.unlit = others!(written).is_some_and(|all| all.contains_key("KHR_materials_unlit"));
        material.normal_scale = written.normal_texture.as_ref().map_or(1.0, |info| info.scale);
        material.occlusion_strength = written.occlusion_texture.as_ref().map_or(1.0, |info| info.strength.0);
        let common = [
            (TextureRole::Emissive, texture_use!(written.emissive_texture)),
            (TextureRole::Normal, texture_use!(written.normal_texture)),
            (TextureRole::Occlusion, texture_use!(written.occlusion_texture)),
        ];
        self.attach(&mut material, common)?;
        match extension::parse(others!(written), "KHR_materials_pbrSpecularGlossiness")? {
            Some(glossy) => self.specular_glossiness(&mut material, &glossy)?,
            None => self.metal_rough(&mut material, written)?,
        }
        self.layers(&mut material, written)?;
        // `doubleSided` has no effect on the boundary of a volume.
        if material.transmission > 0.0 && material.thickness > 0.0 {
            material.sides = Sides::Front;
        }
        // A glow's number alone would light up the whole surface.
        if material.unlit
            || (written.emissive_texture.is_some() && !material.textures.contains_key(&TextureRole::Emissive))
        {
            material.emissive = Vec3::ZERO;
        }
        Ok(material)
    }

    fn metal_rough(&mut self, material: &mut Material, written: &json::Material) -> Result<(), Problem> {
        let (pbr, specular) =
            (&written.pbr_metallic_roughness, properties(written, "KHR_materials_specular")?);
        (material.base_color, material.metallic, material.roughness) =
            (pbr.base_color_factor.0.into(), pbr.metallic_factor.0, pbr.roughness_factor.0);
        material.ior = properties(written, "KHR_materials_ior")?
            .ior
            .map_or(1.5, |ior| if ior == 0.0 { MIRROR_IOR } else { ior.max(1.0) });
        material.specular = specular.specular_factor.unwrap_or(1.0);
        material.specular_color = specular.specular_color_factor.map_or(Vec3::ONE, Vec3::from);
        let uses = [
            (TextureRole::BaseColor, texture_use!(pbr.base_color_texture)),
            (TextureRole::MetallicRoughness, texture_use!(pbr.metallic_roughness_texture)),
            (TextureRole::Specular, texture_use!(specular.specular_texture)),
            (TextureRole::SpecularColor, texture_use!(specular.specular_color_texture)),
        ];
        self.attach(material, uses)
    }

    /// It is exactly a dielectric whose reflection head-on is its specular colour.
    fn specular_glossiness(
        &mut self,
        material: &mut Material,
        written: &Properties<[f32; 3]>,
    ) -> Result<(), Problem> {
        let (glossiness, used) =
            (written.glossiness_factor.unwrap_or(1.0), texture_use!(written.specular_glossiness_texture));
        (material.base_color, material.ior) =
            (written.diffuse_factor.map_or(Vec4::ONE, Vec4::from), MIRROR_IOR);
        material.specular_color = written.specular_factor.map_or(Vec3::ONE, Vec3::from);
        let roughness = used.map(|used| self.roughness_slot(used, glossiness)).transpose()?.flatten();
        material.roughness = if roughness.is_some() { 1.0 } else { 1.0 - glossiness };
        material.textures.extend(roughness.map(|slot| (TextureRole::MetallicRoughness, slot)));
        self.attach(
            material,
            [
                (TextureRole::BaseColor, texture_use!(written.diffuse_texture)),
                (TextureRole::SpecularColor, used),
            ],
        )
    }

    fn layers(&mut self, material: &mut Material, written: &json::Material) -> Result<(), Problem> {
        let (coat, sheen) =
            (properties(written, "KHR_materials_clearcoat")?, properties(written, "KHR_materials_sheen")?);
        let (glass, volume) = (
            properties(written, "KHR_materials_transmission")?,
            properties(written, "KHR_materials_volume")?,
        );
        (material.clearcoat, material.clearcoat_roughness) =
            (coat.clearcoat_factor, coat.clearcoat_roughness_factor);
        material.clearcoat_normal_scale =
            coat.clearcoat_normal_texture.as_ref().map_or(1.0, |info| info.scale);
        (material.sheen_color, material.sheen_roughness) =
            (sheen.sheen_color_factor.into(), sheen.sheen_roughness_factor);
        (material.transmission, material.thickness) = (glass.transmission_factor, volume.thickness_factor);
        material.attenuation_color = volume.attenuation_color.map_or(Vec3::ONE, Vec3::from);
        material.attenuation_distance =
            volume.attenuation_distance.filter(|&distance| distance > 0.0).unwrap_or(f32::INFINITY);
        let uses = [
            (TextureRole::Clearcoat, texture_use!(coat.clearcoat_texture)),
            (TextureRole::ClearcoatRoughness, texture_use!(coat.clearcoat_roughness_texture)),
            (TextureRole::ClearcoatNormal, texture_use!(coat.clearcoat_normal_texture)),
            (TextureRole::SheenColor, texture_use!(sheen.sheen_color_texture)),
            (TextureRole::SheenRoughness, texture_use!(sheen.sheen_roughness_texture)),
            (TextureRole::Transmission, texture_use!(glass.transmission_texture)),
            (TextureRole::Thickness, texture_use!(volume.thickness_texture)),
        ];
        self.attach(material, uses)
    }
}
