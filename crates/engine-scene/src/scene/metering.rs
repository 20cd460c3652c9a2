//! Finds an exposure for models whose own lights would overexpose them, as lamps in real units do.

use std::f32::consts::PI;

use glam::Vec3;

use super::{Scene, surface_samples::SurfaceSample};
use crate::{Light, LightKind, Transform};

/// How many points of the surfaces are metered. With over a thousand lights they are fewer, to bound the time.
const MAX_SAMPLES: usize = 4096;
const MIN_SAMPLES: usize = 256;
const MAX_LIGHT_EVALUATIONS: usize = MAX_SAMPLES * 1024;

/// The share of the lit area that may be brighter than the metered radiance, such as a lamp's own shade.
const HIGHLIGHT_SHARE: f32 = 0.1;

/// The radiance that every tone curve shows as nearly white.
const OVEREXPOSED_RADIANCE: f32 = 4.0;

/// What the exposure brings the metered radiance to, if that is overexposed.
const TARGET_RADIANCE: f32 = 1.2;

/// A light, relative to the scene's origin.
struct PlacedLight {
    light: Light,
    position: Vec3,
    axis: Vec3,
    /// The cosine of a spot light's outer angle.
    cone_cos: Option<f32>,
}

impl PlacedLight {
    fn new(light: Light, placement: Transform) -> Self {
        let cone_cos =
            if let LightKind::Spot { outer_angle, .. } = light.kind { Some(outer_angle.cos()) } else { None };
        Self { light, position: placement.translation, axis: placement.rotation * Vec3::NEG_Z, cone_cos }
    }

    /// The illuminance in the light's brightest channel, in lux and with no shadows.
    fn illuminance(&self, &SurfaceSample { position, normal }: &SurfaceSample) -> f32 {
        let intensity = (self.light.color * self.light.intensity).max_element();
        if self.light.kind == LightKind::Directional {
            return intensity * normal.dot(-self.axis).max(0.0);
        }
        let offset = position - self.position;
        let direction = offset.normalize_or_zero();
        if self.cone_cos.is_some_and(|cos| self.axis.dot(direction) < cos) {
            return 0.0;
        }
        let range_share = self.light.range.map_or(0.0, |range| (offset.length() / range).min(1.0));
        let window = (1.0 - range_share.powi(4)).powi(2);
        intensity * window * normal.dot(-direction).max(0.0) / offset.length_squared().max(1e-4)
    }
}

impl Scene {
    /// The exposure that suits the lights that spawned models came with. It is 1, unless they would overexpose white paint
    /// on more than a tenth of the area that they light, as lamps in real units do.
    ///
    /// All spawned models are metered together, as they are posed now and with no shadows. Hidden nodes do not count, nor
    /// do lights and meshes that the game has added itself.
    pub fn exposure_for_model_lights(&mut self) -> f32 {
        self.update_objects();
        let lights = Vec::from_iter(self.lights().filter_map(|(id, &light)| {
            let object =
                self.object(id).filter(|object| object.is_visible && self.nodes[id].has_model_light)?;
            Some(PlacedLight::new(light, object.world.into()))
        }));
        if lights.is_empty() {
            return 1.0;
        }
        let samples = self
            .sample_model_surfaces((MAX_LIGHT_EVALUATIONS / lights.len()).clamp(MIN_SAMPLES, MAX_SAMPLES));
        let radiance_of_white =
            |sample| lights.iter().map(|light| light.illuminance(sample)).sum::<f32>() / PI;
        let lit =
            Vec::from_iter(samples.iter().map(radiance_of_white).filter(|radiance| radiance.is_normal()));
        let metered = nth_largest(&lit, (lit.len() as f32 * HIGHLIGHT_SHARE) as usize);
        if metered > OVEREXPOSED_RADIANCE { TARGET_RADIANCE / metered } else { 1.0 }
    }
}

/// The value at index `n` if positive `values` were sorted from the largest, or 0 if they are too few. Positive floats order
/// as their bits do, so it is found bit by bit, which saves the several kB of download that a sort takes.
fn nth_largest(values: &[f32], n: usize) -> f32 {
    let mut found = 0;
    for bit in (0..31).rev() {
        let candidate = found | 1 << bit;
        if values.iter().filter(|value| value.to_bits() >= candidate).count() > n {
            found = candidate;
        }
    }
    f32::from_bits(found)
}
