//! How far a point or spot light with no range of its own must reach.

use std::f32::consts::PI;

use engine_scene::{LightKind, Material, Scene, TextureRole};

/// The exposed illuminance that no picture shows, whatever else lights it: a tenth of a step of 8-bit sRGB, on black.
pub(crate) const FAINTEST: f32 = 1e-4;

/// The share of the ambient light that is taken to reach a crease or an occluded corner.
const LEAST_OPEN: f32 = 0.5;

/// About how many times brighter than white paint a material's highlight is: the peak of GGX, head-on.
pub(crate) fn highlight_gain(material: &Material) -> f32 {
    // A texture only lowers the factor, and is taken to halve it somewhere.
    let is_mapped = material.textures.contains_key(&TextureRole::MetallicRoughness);
    let peak = |reflectance: f32, roughness: f32| reflectance / (4.0 * roughness.max(0.01).powi(4));
    let reflectance = material.metallic.max(0.04 * material.specular);
    let base = peak(reflectance, material.roughness * if is_mapped { 0.5 } else { 1.0 });
    if material.unlit { 0.0 } else { base.max(peak(0.04 * material.clearcoat, material.clearcoat_roughness)) }
}

/// The exposed illuminance that a light may lose unseen, where at least an exposed radiance of `ambient` arrives from all
/// around. That is half of a step of 8-bit sRGB on white paint or in the brightest highlight, which all the lights with no range share.
pub(super) fn faintest_seen(scene: &Scene, ambient: f32, highlight_gain: f32) -> f32 {
    let sharing =
        scene.lights().filter(|(_, light)| light.range.is_none() && light.kind != LightKind::Directional);
    // The slope of sRGB's decoding.
    let step = 2.4 / 1.055 * (ambient * LEAST_OPEN).clamp(0.0, 1.0).powf(1.0 - 1.0 / 2.4) / 255.0;
    // Few lights end at one place, so their losses add up as noise does.
    let share = PI * step / 2.0 / highlight_gain.max(1.0) / (sharing.count().max(1) as f32).sqrt();
    // It goes in halvings, so that shadow maps last while the daylight changes.
    share.log2().floor().exp2().max(FAINTEST)
}
