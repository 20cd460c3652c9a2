//! The sky's light at one time of day.

use std::f32::consts::PI;

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec4};
use half::f16;

use super::{
    Daylight,
    atmosphere::{AtmosphereModel, COLUMNS, ROWS, direction},
};

const MOONLIGHT: Vec3 = Vec3::new(0.55, 0.7, 1.0);
/// The ambient radiance with which the night lights the air, for each lux of the moon.
const NIGHT_GLOW: Vec3 = Vec3::new(0.1, 0.1, 0.12);
/// The sine of the sun's angle below the horizon by which the moon has taken over.
const DUSK: f32 = 0.1;

/// The scene's directional light: the sun, or the moon once the sun has set.
#[derive(Clone, Copy, Debug)]
pub(super) struct KeyLight {
    pub(super) towards: Vec3,
    pub(super) illuminance: Vec3,
}

/// `Sky` in `atmosphere.wesl`. Its radiances and illuminances are divided by `brightness`.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct SkyUniform {
    sun: Vec3,
    /// About the sky's mean radiance. Textures hold light divided by this, so their values change slowly even at dusk.
    pub(super) brightness: f32,
    sunlight: Vec4,
    moon: Vec3,
    stars: f32,
    moonlight: Vec4,
    ground: Vec4,
    world_to_stars: Vec4,
}

#[derive(Debug)]
pub(super) struct SkyLight {
    pub(super) daylight: Daylight,
    pub(super) key_light: KeyLight,
    /// The mean radiance around the horizon.
    pub(super) horizon: Vec3,

    /// The lookup table, in three blocks of rows: Rayleigh and Mie scattering before their phase functions, and
    /// scattered ambient light.
    pub(super) table: Vec<[f16; 4]>,
    pub(super) uniform: SkyUniform,
}

/// The weighted mean over a hemisphere or a ring of the table, from each texel's value and its row's weight.
fn mean(values: impl Iterator<Item = Vec3>, weight_of_row: impl Fn(f32) -> f32) -> Vec3 {
    let sum: Vec4 = values
        .enumerate()
        .map(|(texel, value)| {
            let is_end = [0, COLUMNS - 1].contains(&(texel % COLUMNS));
            value.extend(1.0)
                * weight_of_row((texel / COLUMNS) as f32 / (ROWS - 1) as f32)
                * if is_end { 0.5 } else { 1.0 }
        })
        .sum();
    sum.truncate() / sum.w
}

impl SkyLight {
    pub(super) fn new(daylight: Daylight) -> Self {
        let (model, sun) = (AtmosphereModel { haze: daylight.haze }, daylight.towards_sun());
        let in_table = Vec3::new(sun.with_y(0.0).length(), sun.y, 0.0);
        let directions = (0..ROWS * COLUMNS).map(|texel| direction(texel % COLUMNS, texel / COLUMNS));
        let texels = Vec::from_iter(
            directions.map(|toward| (model.scattered(toward, in_table), toward.dot(in_table))),
        );
        // The angle to the sun is clamped: the table is too coarse for the glare around the sun, which would flicker.
        let radiances =
            |ambient| texels.iter().map(move |(texel, cosine)| texel.radiance(cosine.min(0.9), ambient));

        let above = (sun.y / 0.01 + 1.0).clamp(0.0, 1.0);
        let sunlight = model.sun_transmittance_at_eye(sun.y.max(0.0)) * above;
        // The moon is opposite the sun, but raised so that it is up at dusk.
        let (moon, dark) = ((Vec3::Y * 0.5 - sun).normalize(), ((-sun.y - 0.01) / DUSK).clamp(0.0, 1.0));
        let moonlight = MOONLIGHT * daylight.night * dark;
        let direct = sunlight * sun.y.max(0.0) + moonlight * moon.y.max(0.0);
        let ground = |ambient| daylight.ground * (direct / PI + mean(radiances(ambient), |row| row.powi(3)));
        // Multiple scattering: each iteration scatters the last one's light once more, as if it came evenly from all
        // around.
        let ambient = (0..4).fold(Vec3::ZERO, |ambient, _| {
            (mean(radiances(ambient), |row| row) + ground(ambient)) / 2.0
                + NIGHT_GLOW * MOONLIGHT * daylight.night
        });
        let brightness = mean(radiances(ambient), |row| row).max_element().max(1e-12);

        let stored = |light: Vec3| (light / brightness).min(Vec3::splat(6e4)).extend(1.0);
        let parts = [0, 1, 2].map(|part| {
            texels.iter().map(move |(texel, _)| [texel.rayleigh, texel.mie, texel.of_ambient * ambient][part])
        });
        let (towards, illuminance) = if above > 0.0 { (sun, sunlight) } else { (moon, moonlight) };
        Self {
            daylight,
            key_light: KeyLight { towards, illuminance: illuminance * daylight.sun },
            horizon: mean(radiances(ambient), |row| f32::from(row < 0.2)) * daylight.sun,
            table: parts
                .into_iter()
                .flatten()
                .map(|light| stored(light).to_array().map(f16::from_f32))
                .collect(),
            uniform: SkyUniform {
                sun,
                brightness: brightness * daylight.sun,
                sunlight: stored(sunlight),
                moon,
                stars: dark * daylight.night / brightness,
                moonlight: stored(moonlight),
                ground: stored(ground(ambient)),
                world_to_stars: daylight.stars_to_world().conjugate().into(),
            },
        }
    }
}
