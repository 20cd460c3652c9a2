//! A material's numbers, as `modules/material_record.wesl` lays them out.

use engine_scene::{AlphaMode, BlockFormat, Material, Scene, Texels, TextureRole, TextureSlot};
use glam::{Mat3, Vec2, Vec3, Vec4};

use super::{
    alpha_use::AlphaUse,
    layers::{Layer, LayerSet},
    textures::Textures,
};

/// `SOLID_ALPHA` in the shader.
const SOLID_ALPHA: f32 = 0.99;

/// Whether the pixels whose alpha is 1 are drawn first, with depth. A game that has chosen an order or a depth state keeps it.
pub(super) fn has_solid_part(material: &Material) -> bool {
    matches!(material.alpha_mode, AlphaMode::Blend | AlphaMode::Premultiplied)
        && (material.base_color.w >= SOLID_ALPHA || material.custom.is_some())
        && (material.depth_test, material.depth_write, material.draw_order) == (true, None, 0)
}

/// The shader's options, from the lowest bit.
pub(super) fn options(material: &Material, is_partly_solid: bool, scene: &Scene, textures: &Textures) -> f32 {
    let base = material.textures.get(&TextureRole::BaseColor);
    let alpha = base.map_or(AlphaUse::Data, |slot| textures.alpha_use(slot.texture));
    let texels = base.and_then(|slot| scene.texture(slot.texture).ok()).map(|texture| texture.image.texels());
    let options = [
        material.alpha_mode == AlphaMode::Premultiplied,
        material.alpha_mode == AlphaMode::Additive,
        is_partly_solid,
        alpha != AlphaUse::Data,
        matches!(alpha, AlphaUse::Cutoff(_)),
        base.is_some_and(|slot| slot.sampling.mips.is_some() && textures.mips(slot.texture) > Some(1)),
        matches!(texels, Some(Texels::Blocks { format: BlockFormat::Bc1Rgb, .. })),
    ];
    options.into_iter().rfold(0.0, |bits, is_on| bits * 2.0 + f32::from(is_on))
}

/// Whether a texture is one that is often baked to a set of UVs of its own.
fn is_baked(role: TextureRole) -> bool {
    matches!(role, TextureRole::Occlusion | TextureRole::Lightmap)
}

/// The textures whose mappings stand for those that are not baked, and for those that are.
fn shared_mappings<'m>(kept: &[(TextureRole, &'m TextureSlot)]) -> Option<[&'m TextureSlot; 2]> {
    let first = kept.first()?;
    Some([false, true].map(|baked| kept.iter().find(|(role, _)| is_baked(*role) == baked).unwrap_or(first).1))
}

/// Whether a material has textures, and the two shared mappings serve them all.
pub(super) fn shares_mappings(kept: &[(TextureRole, &TextureSlot)]) -> bool {
    shared_mappings(kept).is_some_and(|shared| {
        kept.iter().all(|&(role, slot)| {
            let shared = shared[usize::from(is_baked(role))];
            (slot.uv_set, slot.transform) == (shared.uv_set, shared.transform)
        })
    })
}

/// The texels that a record starts with.
pub(super) fn parameters(material: &Material) -> impl Iterator<Item = Vec4> {
    material.custom.iter().flat_map(|custom| custom.parameters.values()).map(|value| value.numbers().0)
}

pub(super) fn record(
    material: &Material,
    kept: &[(TextureRole, &TextureSlot)],
    textures: &Textures,
    options: f32,
) -> Vec<Vec4> {
    let reflectance = ((material.ior - 1.0) / (material.ior + 1.0)).powi(2) * material.specular_color;
    let absorption =
        -material.attenuation_color.clamp(Vec3::splat(1e-6), Vec3::ONE).ln() / material.attenuation_distance;
    let cutoff = if let AlphaMode::Mask(cutoff) = material.alpha_mode { cutoff } else { 0.0 };
    let numbers = [
        material.base_color,
        (material.emissive * material.emissive_strength).min(Vec3::MAX).extend(cutoff),
        Vec4::new(material.metallic, material.roughness, material.normal_scale, material.occlusion_strength),
        reflectance.extend(material.specular),
        Vec4::new(
            material.clearcoat,
            material.clearcoat_roughness,
            material.clearcoat_normal_scale,
            material.ior,
        ),
        material.sheen_color.extend(material.sheen_roughness),
        Vec4::new(material.transmission, material.thickness.max(0.0), material.depth_bias, options),
        absorption.min(Vec3::splat(1e12)).extend(material.dispersion),
        Vec4::from((
            Vec2::new(material.iridescence, material.iridescence_ior),
            Vec2::from(material.iridescence_thickness),
        )),
        Vec4::from((Vec2::from_angle(material.anisotropy_rotation), material.anisotropy, 0.0)),
        material.diffuse_transmission_color.extend(material.diffuse_transmission),
    ];
    let length = numbers.len()
        - if LayerSet::of(material).has_any(Layer::IN_LONG_RECORD) { 0 } else { Layer::IN_LONG_RECORD.len() };
    let shared = shared_mappings(kept).into_iter().flatten();
    let mappings = shared.chain(kept.iter().map(|&(_, slot)| slot)).flat_map(|slot| {
        let (rows, layer) = (
            Mat3::from(slot.transform).transpose(),
            textures.array_layer(slot.texture).map_or(0, |(_, layer)| layer),
        );
        [rows.x_axis.extend(f32::from(slot.uv_set as u8)), rows.y_axis.extend(layer as f32)]
    });
    parameters(material).chain(numbers.into_iter().take(length)).chain(mappings).collect()
}
