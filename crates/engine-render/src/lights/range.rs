//! How far a point or spot light with no range of its own must reach.

use std::f32::consts::PI;

use engine_scene::{LightKind, Scene};

/// The exposed illuminance that no picture shows, whatever else lights it: a tenth of a step of 8-bit sRGB, on black.
pub(crate) const FAINTEST: f32 = 1e-4;

/// The share of the ambient light that is taken to reach a crease or an occluded corner.
const LEAST_OPEN: f32 = 0.5;

/// The exposed illuminance that a light may lose unseen, where at least an exposed radiance of `ambient` arrives from all
/// around. That is half of a step of 8-bit sRGB on a white surface, which all the lights with no range share.
pub(super) fn faintest_seen(scene: &Scene, ambient: f32) -> f32 {
    let sharing =
        scene.lights().filter(|(_, light)| light.range.is_none() && light.kind != LightKind::Directional);
    // The slope of sRGB's decoding.
    let step = 2.4 / 1.055 * (ambient * LEAST_OPEN).clamp(0.0, 1.0).powf(1.0 - 1.0 / 2.4) / 255.0;
    // Few lights end at one place, so their losses add up as noise does.
    let share = PI * step / 2.0 / (sharing.count().max(1) as f32).sqrt();
    // It goes in halvings, so that shadow maps last while the daylight changes.
    share.log2().floor().exp2().max(FAINTEST)
}
