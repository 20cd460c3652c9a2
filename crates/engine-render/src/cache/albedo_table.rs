//! How much the GGX lobe reflects in all, for image-based light. It is worked out on the CPU, so every device
//! has the same table.

use std::{f32::consts::TAU, sync::LazyLock};

use engine_resources::{Gpu, Texture, TextureDesc, TextureFormat};
use glam::{Vec2, Vec3};
use half::f16;

use crate::Result;

const SIDE: u32 = 32;
const SAMPLES: u32 = 256;

pub(super) fn upload(gpu: &Gpu) -> Result<Texture> {
    static TABLE: LazyLock<Vec<[f16; 2]>> = LazyLock::new(|| {
        let turns =
            (0..SAMPLES).map(|index| Vec2::from_angle(index.reverse_bits() as f32 / 2_f32.powi(32) * TAU));
        let turns: Vec<_> = turns.collect();
        let fraction = |step: u32| step as f32 / (SIDE - 1) as f32;
        let texel = |index| {
            lobe_albedo(
                fraction(index % SIDE).powi(2).max(1e-3),
                fraction(index / SIDE).powi(2).max(1e-4),
                &turns,
            )
        };
        (0..SIDE * SIDE).map(|index| texel(index).to_array().map(f16::from_f32)).collect()
    });
    let texture = gpu.texture(&TextureDesc::d2("albedo table", TextureFormat::Rg16Float, SIDE, SIDE))?;
    gpu.write_texture(&texture.region(), &TABLE)?;
    Ok(texture)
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
