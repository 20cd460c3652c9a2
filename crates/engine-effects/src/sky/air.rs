//! The Earth's atmosphere, with the constants of Hillaire, "A Scalable and Production Ready Sky and Atmosphere Rendering
//! Technique", 2020. Lengths are in kilometres, and light is for a sun of 1 lux.

use std::f32::consts::{FRAC_PI_2, PI};

use glam::Vec3;

const GROUND: f32 = 6360.0;
const TOP: f32 = GROUND + 80.0;
const EYE: f32 = GROUND + 0.1;

/// Scattering at the ground, and the heights over which it falls by e.
const RAYLEIGH: Vec3 = Vec3::new(5.802e-3, 13.558e-3, 33.1e-3);
const RAYLEIGH_HEIGHT: f32 = 8.0;
const MIE: f32 = 3.996e-3;
const MIE_HEIGHT: f32 = 1.2;
const MIE_EXTINCTION: f32 = 4.4e-3;
/// `ASYMMETRY` in `air.wesl`.
const ASYMMETRY: f32 = 0.8;

/// The absorption of the whole layer from below, and the radius at which it lies.
const OZONE: Vec3 = Vec3::new(0.65e-3 * 15.0, 1.881e-3 * 15.0, 0.085e-3 * 15.0);
const OZONE_LAYER: f32 = GROUND + 25.0;

/// The table's columns run around from the sun, and its rows up from the horizon.
pub(super) const COLUMNS: usize = 6;
pub(super) const ROWS: usize = 20;
const STEPS: u8 = 16;

/// The air along an endless ray, in kilometres at the ground's density: the Chapman function, fitted by Schüler, 2012.
fn column(radius: f32, rise: f32, height: f32) -> f32 {
    let (level, density) = ((FRAC_PI_2 * radius / height).sqrt(), ((GROUND - radius) / height).exp());
    let upward = height * density * level / ((level - 1.0) * rise.abs() + 1.0);
    if rise >= 0.0 {
        return upward;
    }
    let lowest = radius * (1.0 - rise * rise).sqrt();
    2.0 * height * ((GROUND - lowest) / height).min(30.0).exp() * level - upward
}

#[derive(Clone, Copy)]
pub(super) struct Air {
    /// Multiplies the aerosols.
    pub(super) haze: f32,
}

/// What reaches the eye from one direction.
#[derive(Clone, Copy, Default)]
pub(super) struct Scattered {
    /// The sun's light that was scattered once, before the phase functions.
    pub(super) rayleigh: Vec3,
    pub(super) mie: Vec3,
    /// The share of light from all around that is scattered this way.
    pub(super) of_ambient: Vec3,
}

impl Scattered {
    /// `cosine` is of the angle to the sun.
    pub(super) fn radiance(&self, cosine: f32, ambient: Vec3) -> Vec3 {
        let g = ASYMMETRY;
        let mie_phase = (1.0 - g * g) / (4.0 * PI * (1.0 + g * g - 2.0 * g * cosine).powf(1.5));
        self.rayleigh * (3.0 / (16.0 * PI) * (1.0 + cosine * cosine))
            + self.mie * mie_phase
            + self.of_ambient * ambient
    }
}

impl Air {
    /// The share of sunlight that gets to a radius. `rise` is the sine of the sun's height there.
    fn sunlight(self, radius: f32, rise: f32) -> Vec3 {
        let lowest = radius * (1.0 - rise * rise).max(0.0).sqrt();
        let through_ozone = (1.0 - (lowest / OZONE_LAYER).powi(2)).max(3e-3).sqrt().recip();
        let crossings =
            if radius < OZONE_LAYER { 1.0 } else { 2.0 * f32::from(rise < 0.0 && lowest < OZONE_LAYER) };
        let depth = RAYLEIGH * column(radius, rise, RAYLEIGH_HEIGHT)
            + MIE_EXTINCTION * self.haze * column(radius, rise, MIE_HEIGHT)
            + OZONE * through_ozone * crossings;
        (-depth).exp()
    }

    pub(super) fn sunlight_at_eye(self, rise: f32) -> Vec3 {
        self.sunlight(EYE, rise)
    }

    /// `toward` is a unit vector at or above the horizon.
    pub(super) fn scattered(self, toward: Vec3, sun: Vec3) -> Scattered {
        let span = ((EYE * toward.y).powi(2) + TOP * TOP - EYE * EYE).sqrt() - EYE * toward.y;
        let (mut sum, mut clear) = (Scattered::default(), Vec3::ONE);
        for step in 0..STEPS {
            // Steps are short where the air is dense.
            let [near, far] =
                [step, step + 1].map(|step| span * (f32::from(step) / f32::from(STEPS)).powi(3));
            let point = Vec3::Y * EYE + toward * near.midpoint(far);
            let radius = point.length();
            let rayleigh = RAYLEIGH * ((GROUND - radius) / RAYLEIGH_HEIGHT).exp();
            let aerosols = self.haze * ((GROUND - radius) / MIE_HEIGHT).exp();
            let depth = (rayleigh + MIE_EXTINCTION * aerosols) * (far - near);
            let seen = clear
                * (depth / -2.0).exp()
                * (far - near)
                * (1.0 + depth * depth / 24.0).min(Vec3::splat(4.0));
            let lit = seen * self.sunlight(radius, point.dot(sun) / radius);
            sum.rayleigh += lit * rayleigh;
            sum.mie += lit * MIE * aerosols;
            sum.of_ambient += seen * (rayleigh + MIE * aerosols);
            clear *= (-depth).exp();
        }
        sum
    }
}

/// The direction of a texel of the table, with the sun towards +X. Rows crowd at the horizon.
pub(super) fn direction(column: usize, row: usize) -> Vec3 {
    let (turn, rise) = (PI * column as f32 / (COLUMNS - 1) as f32, (row as f32 / (ROWS - 1) as f32).powi(2));
    let level = (1.0 - rise * rise).sqrt();
    Vec3::new(turn.cos() * level, rise, turn.sin() * level)
}

#[cfg(test)]
mod tests {
    use super::*;

    const CLEAR: Air = Air { haze: 1.0 };

    #[test]
    fn an_overhead_sun_loses_each_layer_once() {
        // Green, from 100 m up: 13.558e-3 * 8 * 0.9876 + 4.4e-3 * 1.2 * 0.92 + 1.881e-3 * 15.
        assert!((CLEAR.sunlight_at_eye(1.0).y.ln() + 0.1402).abs() < 1e-3);
    }

    #[test]
    fn the_air_on_a_slant_is_near_to_a_fine_sum() {
        for (radius, rise) in [(EYE, 0.5), (EYE, 0.1), (EYE, 0.0), (GROUND + 20.0, -0.05)] {
            let height = |way: f64| {
                (f64::from(radius).powi(2) + way * way + 2.0 * way * f64::from(radius * rise)).sqrt()
                    - f64::from(GROUND)
            };
            let sum: f64 =
                (0..20_000).map(|step| (-height((f64::from(step) + 0.5) * 0.1) / 8.0).exp() * 0.1).sum();
            let ratio = f64::from(column(radius, rise, RAYLEIGH_HEIGHT)) / sum;
            assert!((0.8..1.1).contains(&ratio), "{rise}: {ratio}");
        }
    }
}
