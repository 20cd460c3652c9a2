//! The Earth's atmosphere, with the constants of Hillaire, "A Scalable and Production Ready Sky and Atmosphere Rendering
//! Technique", 2020. Lengths are in kilometres, and light is for a sun of 1 lux.

use std::f32::consts::{FRAC_PI_2, PI};

use glam::Vec3;

const GROUND_RADIUS: f32 = 6360.0;
const TOP_RADIUS: f32 = GROUND_RADIUS + 80.0;
const EYE_RADIUS: f32 = GROUND_RADIUS + 0.1;

/// The scattering coefficients at the ground, and the scale heights over which they fall by a factor of e.
const RAYLEIGH: Vec3 = Vec3::new(5.802e-3, 13.558e-3, 33.1e-3);
const RAYLEIGH_HEIGHT: f32 = 8.0;
const MIE: f32 = 3.996e-3;
const MIE_HEIGHT: f32 = 1.2;
const MIE_EXTINCTION: f32 = 4.4e-3;
/// `ASYMMETRY` in `atmosphere.wesl`.
const ASYMMETRY: f32 = 0.8;

/// The ozone layer's whole vertical optical depth, and the radius at which the layer lies.
const OZONE: Vec3 = Vec3::new(0.65e-3 * 15.0, 1.881e-3 * 15.0, 0.085e-3 * 15.0);
const OZONE_LAYER: f32 = GROUND_RADIUS + 25.0;

/// The lookup table's size. Its columns run in azimuth from the sun, and its rows in elevation from the horizon.
pub(super) const COLUMNS: usize = 6;
pub(super) const ROWS: usize = 20;
const STEPS: u8 = 16;

/// The air mass along an endless ray, in kilometres at the ground's density: the Chapman function, fitted by Schüler,
/// 2012.
fn air_mass(radius: f32, sin_elevation: f32, height: f32) -> f32 {
    let (level, density) = ((FRAC_PI_2 * radius / height).sqrt(), ((GROUND_RADIUS - radius) / height).exp());
    let upward = height * density * level / ((level - 1.0) * sin_elevation.abs() + 1.0);
    if sin_elevation >= 0.0 {
        return upward;
    }
    let lowest = radius * (1.0 - sin_elevation * sin_elevation).sqrt();
    2.0 * height * ((GROUND_RADIUS - lowest) / height).min(30.0).exp() * level - upward
}

#[derive(Clone, Copy)]
pub(super) struct AtmosphereModel {
    /// A multiplier on the aerosols' density.
    pub(super) haze: f32,
}

/// The in-scattered light that reaches the eye from one direction.
#[derive(Clone, Copy, Default)]
pub(super) struct Scattered {
    /// The single scattering of sunlight, before the phase functions.
    pub(super) rayleigh: Vec3,
    pub(super) mie: Vec3,
    /// The fraction of uniform ambient light that is scattered towards the eye.
    pub(super) of_ambient: Vec3,
}

impl Scattered {
    /// The total radiance. `cosine` is that of the angle to the sun.
    pub(super) fn radiance(&self, cosine: f32, ambient: Vec3) -> Vec3 {
        let g = ASYMMETRY;
        let mie_phase = (1.0 - g * g) / (4.0 * PI * (1.0 + g * g - 2.0 * g * cosine).powf(1.5));
        self.rayleigh * (3.0 / (16.0 * PI) * (1.0 + cosine * cosine))
            + self.mie * mie_phase
            + self.of_ambient * ambient
    }
}

impl AtmosphereModel {
    /// The transmittance of sunlight to a radius. `sin_elevation` is the sine of the sun's elevation there.
    fn sun_transmittance(self, radius: f32, sin_elevation: f32) -> Vec3 {
        let lowest = radius * (1.0 - sin_elevation * sin_elevation).max(0.0).sqrt();
        let through_ozone = (1.0 - (lowest / OZONE_LAYER).powi(2)).max(3e-3).sqrt().recip();
        let crossings = if radius < OZONE_LAYER {
            1.0
        } else {
            2.0 * f32::from(sin_elevation < 0.0 && lowest < OZONE_LAYER)
        };
        let depth = RAYLEIGH * air_mass(radius, sin_elevation, RAYLEIGH_HEIGHT)
            + MIE_EXTINCTION * self.haze * air_mass(radius, sin_elevation, MIE_HEIGHT)
            + OZONE * through_ozone * crossings;
        (-depth).exp()
    }

    pub(super) fn sun_transmittance_at_eye(self, sin_elevation: f32) -> Vec3 {
        self.sun_transmittance(EYE_RADIUS, sin_elevation)
    }

    /// Integrates the in-scattering along `toward`, a unit vector at or above the horizon.
    pub(super) fn scattered(self, toward: Vec3, sun: Vec3) -> Scattered {
        let span = ((EYE_RADIUS * toward.y).powi(2) + TOP_RADIUS * TOP_RADIUS - EYE_RADIUS * EYE_RADIUS)
            .sqrt()
            - EYE_RADIUS * toward.y;
        let (mut sum, mut transmittance) = (Scattered::default(), Vec3::ONE);
        for step in 0..STEPS {
            // Steps are short where the air is dense.
            let [near, far] =
                [step, step + 1].map(|step| span * (f32::from(step) / f32::from(STEPS)).powi(3));
            let point = Vec3::Y * EYE_RADIUS + toward * near.midpoint(far);
            let radius = point.length();
            let rayleigh = RAYLEIGH * ((GROUND_RADIUS - radius) / RAYLEIGH_HEIGHT).exp();
            let aerosols = self.haze * ((GROUND_RADIUS - radius) / MIE_HEIGHT).exp();
            let depth = (rayleigh + MIE_EXTINCTION * aerosols) * (far - near);
            let seen = transmittance
                * (depth / -2.0).exp()
                * (far - near)
                * (1.0 + depth * depth / 24.0).min(Vec3::splat(4.0));
            let lit = seen * self.sun_transmittance(radius, point.dot(sun) / radius);
            sum.rayleigh += lit * rayleigh;
            sum.mie += lit * MIE * aerosols;
            sum.of_ambient += seen * (rayleigh + MIE * aerosols);
            transmittance *= (-depth).exp();
        }
        sum
    }
}

/// The direction of a texel of the lookup table, with the sun towards +X. Rows are densest at the horizon.
pub(super) fn direction(column: usize, row: usize) -> Vec3 {
    let (azimuth, sin_elevation) =
        (PI * column as f32 / (COLUMNS - 1) as f32, (row as f32 / (ROWS - 1) as f32).powi(2));
    let level = (1.0 - sin_elevation * sin_elevation).sqrt();
    Vec3::new(azimuth.cos() * level, sin_elevation, azimuth.sin() * level)
}

#[cfg(test)]
mod tests {
    use super::*;

    const CLEAR: AtmosphereModel = AtmosphereModel { haze: 1.0 };

    #[test]
    fn an_overhead_sun_loses_each_layer_once() {
        // Green, from 100 m up: 13.558e-3 * 8 * 0.9876 + 4.4e-3 * 1.2 * 0.92 + 1.881e-3 * 15.
        assert!((CLEAR.sun_transmittance_at_eye(1.0).y.ln() + 0.1402).abs() < 1e-3);
    }

    #[test]
    fn the_air_on_a_slant_is_near_to_a_fine_sum() {
        for (radius, sin_elevation) in
            [(EYE_RADIUS, 0.5), (EYE_RADIUS, 0.1), (EYE_RADIUS, 0.0), (GROUND_RADIUS + 20.0, -0.05)]
        {
            let height = |distance: f64| {
                (f64::from(radius).powi(2)
                    + distance * distance
                    + 2.0 * distance * f64::from(radius * sin_elevation))
                .sqrt()
                    - f64::from(GROUND_RADIUS)
            };
            let sum: f64 =
                (0..20_000).map(|step| (-height((f64::from(step) + 0.5) * 0.1) / 8.0).exp() * 0.1).sum();
            let ratio = f64::from(air_mass(radius, sin_elevation, RAYLEIGH_HEIGHT)) / sum;
            assert!((0.8..1.1).contains(&ratio), "{sin_elevation}: {ratio}");
        }
    }
}
