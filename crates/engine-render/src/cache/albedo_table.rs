//! How much the GGX and sheen lobes reflect in all, for image-based light. It is worked out on the CPU, so every device
//! has the same table.

use std::{f32::consts::TAU, sync::LazyLock};

use engine_resources::{Gpu, Texture};
use glam::{Vec2, Vec3};
use half::f16;

use crate::Result;

/// `ALBEDO_TABLE_SIDE` in `modules/tables.wesl`.
pub(super) const SIDE: u32 = 32;
const SAMPLES: u32 = 256;

/// `MIN_SHEEN_ALPHA` in `modules/brdf.wesl`.
const MIN_SHEEN_ALPHA: f32 = 0.05;

/// Writes it into the corner of a texture's first layer.
pub(super) fn write(gpu: &Gpu, tables: &Texture) -> Result<()> {
    static TABLE: LazyLock<Vec<[f16; 4]>> = LazyLock::new(|| {
        let turns =
            (0..SAMPLES).map(|index| Vec2::from_angle(index.reverse_bits() as f32 / 2_f32.powi(32) * TAU));
        let turns: Vec<_> = turns.collect();
        let squared = |step: u32| (step as f32 / (SIDE - 1) as f32).powi(2);
        let texel = |index| {
            let (n_dot_v, alpha) = (squared(index % SIDE).max(1e-3), squared(index / SIDE).max(1e-4));
            lobe_albedo(n_dot_v, alpha, &turns).extend(sheen_albedo(n_dot_v, alpha, &turns)).extend(0.0)
        };
        (0..SIDE * SIDE).map(|index| texel(index).to_array().map(f16::from_f32)).collect()
    });
    Ok(gpu.write_texture(&tables.region().layer(0).rect(0, 0, SIDE, SIDE), &TABLE)?)
}

/// The lobe is wide, so directions are spread evenly over the hemisphere.
fn sheen_albedo(n_dot_v: f32, alpha: f32, turns: &[Vec2]) -> f32 {
    let (viewer, exponent) =
        (Vec3::new((1.0 - n_dot_v * n_dot_v).sqrt(), 0.0, n_dot_v), 1.0 / alpha.max(MIN_SHEEN_ALPHA));
    let sample = |(index, turn): (usize, &Vec2)| {
        let n_dot_l = (index as f32 + 0.5) / turns.len() as f32;
        let halfway = ((turn * (1.0 - n_dot_l * n_dot_l).sqrt()).extend(n_dot_l) + viewer).normalize();
        let distribution = (2.0 + exponent) * (1.0 - halfway.z * halfway.z).max(0.0).powf(exponent / 2.0);
        distribution * n_dot_l / (4.0 * (n_dot_l + n_dot_v - n_dot_l * n_dot_v))
    };
    (turns.iter().enumerate().map(sample).sum::<f32>() / turns.len() as f32).min(1.0)
}

/// The albedo is `f0 * x + y`. Normals are drawn from the visible ones, as spherical caps (Dupuy and Benyoub, 2023).
fn lobe_albedo(n_dot_v: f32, alpha: f32, turns: &[Vec2]) -> Vec2 {
    let viewer = Vec3::new((1.0 - n_dot_v * n_dot_v).sqrt(), 0.0, n_dot_v);
    let stretch = Vec3::new(alpha, alpha, 1.0);
    let stretched = (viewer * stretch).normalize();
    let lambda = |cos: f32| ((1.0 + alpha * alpha * (1.0 / (cos * cos) - 1.0)).sqrt() - 1.0) / 2.0;
    let unmasked = 1.0 + lambda(n_dot_v);
    let sample = |(index, turn): (usize, &Vec2)| {
        let height = (index as f32 + 0.5) / turns.len() as f32 * (1.0 + stretched.z) - stretched.z;
        let halfway =
            (((turn * (1.0 - height * height).sqrt()).extend(height) + stretched) * stretch).normalize();
        let v_dot_h = viewer.dot(halfway);
        let n_dot_l = 2.0 * v_dot_h * halfway.z - n_dot_v;
        let weight = if n_dot_l > 0.0 { unmasked / (unmasked + lambda(n_dot_l)) } else { 0.0 };
        let fresnel = (1.0 - v_dot_h).powi(5);
        Vec2::new(1.0 - fresnel, fresnel) * weight
    };
    turns.iter().enumerate().map(sample).sum::<Vec2>() / turns.len() as f32
}
