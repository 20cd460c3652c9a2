//! Generated skies: a gradient, a glow around the sun, and a layer of clouds.

use std::f32::consts::{PI, TAU};

use engine_core::{prelude::*, scene::Image};

use super::Result;

const WIDTH: u32 = 768;

pub(super) struct Sky {
    pub(super) towards_sun: Vec3,
    pub(super) zenith: Vec3,
    pub(super) horizon: Vec3,
    pub(super) glow: Vec3,
    pub(super) clouds: Vec3,
    pub(super) ground: Vec3,
}

/// Even, nearly white light, in which a model's own colours show.
pub(crate) fn daylight() -> Result<Environment> {
    let sky = Sky {
        towards_sun: vec3(0.5, 0.7, 0.6).normalize(),
        zenith: vec3(0.5, 0.68, 1.05),
        horizon: vec3(1.15, 1.2, 1.25),
        glow: vec3(4.0, 3.7, 3.2),
        clouds: Vec3::splat(1.6),
        ground: vec3(0.42, 0.4, 0.38),
    };
    sky.environment()
}

fn smooth(from: f32, to: f32, value: f32) -> f32 {
    let t = ((value - from) / (to - from)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

/// Smooth noise from 0 to 1, with features one unit wide.
fn noise(point: Vec2) -> f32 {
    let at = |x: f32, y: f32| {
        let corner = (point.floor() + vec2(x, y)).as_ivec2().as_uvec2();
        let mixed = corner.x.wrapping_mul(0x9e37_79b1) ^ corner.y.wrapping_mul(0x85eb_ca6b);
        (mixed ^ mixed >> 15).wrapping_mul(0x2c1b_3c6d) as f32 / u32::MAX as f32
    };
    let blend = (point - point.floor()).map(|t| smooth(0.0, 1.0, t));
    let [left, right] = [0.0, 1.0].map(|x| at(x, 0.0) + (at(x, 1.0) - at(x, 0.0)) * blend.y);
    left + (right - left) * blend.x
}

impl Sky {
    pub(super) fn environment(&self) -> Result<Environment> {
        let image = Image::hdr(WIDTH, WIDTH / 2, |x, y| {
            let (around, down) =
                (((x as f32 + 0.5) / WIDTH as f32 - 0.5) * TAU, (y as f32 + 0.5) / WIDTH as f32 * 2.0 * PI);
            self.radiance(vec3(around.cos() * down.sin(), down.cos(), around.sin() * down.sin())).into()
        });
        Ok(Environment::equirectangular(image?))
    }

    fn radiance(&self, direction: Vec3) -> Vec3 {
        let (height, nearness) = (direction.y.max(0.0), direction.dot(self.towards_sun) * 0.5 + 0.5);
        let glow = self.glow * (0.25 * nearness.powi(6) + nearness.powi(80));
        let clear = self.zenith.lerp(self.horizon, (1.0 - height).powi(5)) + glow;

        let overhead = vec2(direction.x, direction.z) / (height + 0.12) * 1.3;
        // No cloud lies below the horizon.
        let octaves = if height > 0.0 { 4 } else { 0 };
        let density: f32 = (0..octaves)
            .map(|octave| noise(overhead * 2.1_f32.powi(octave) + 17.0) / 2_f32.powi(octave + 1))
            .sum();
        let cover = smooth(0.48, 0.75, density) * smooth(0.02, 0.2, height) * 0.85;
        clear.lerp(self.clouds + glow * 1.2, cover).lerp(self.ground, smooth(0.0, -0.12, direction.y))
    }
}
