//! Chooses an exposure for a file whose own lights would burn it out, as lamps in real units do.

use std::f32::consts::PI;

use anyhow::Result;
use engine_core::{prelude::*, scene::LightKind};

/// About how many points of the surface are looked at.
const SAMPLES: usize = 4096;
/// The share of the lit surface that may be brighter than what is judged, such as a lamp's own shade.
const BRIGHTEST_SHARE: f32 = 0.1;
/// The radiance of white paint that every tone curve shows as nearly white, and that which is aimed for instead.
const BURNT: f32 = 4.0;
const AIM: f32 = 1.2;

/// In lux, with no shadows.
fn illuminance(light: &Light, placement: &Transform, point: Vec3, normal: Vec3) -> f32 {
    let (axis, offset) = (placement.rotation * Vec3::NEG_Z, point - placement.translation);
    let power = (light.color * light.intensity).max_element();
    if light.kind == LightKind::Directional {
        return power * normal.dot(-axis).max(0.0);
    }
    let reach = light.range.map_or(0.0, |range| (offset.length() / range).min(1.0));
    let (direction, fade) = (offset.normalize_or_zero(), (1.0 - reach.powi(4)).powi(2));
    let is_in_cone =
        !matches!(light.kind, LightKind::Spot { outer_angle, .. } if axis.dot(direction) < outer_angle.cos());
    power * fade * f32::from(is_in_cone) * normal.dot(-direction).max(0.0) / offset.length_squared().max(1e-4)
}

/// Points and their normals, spread evenly by area.
fn surface_points(triangles: &[[Vec3; 3]]) -> Vec<(Vec3, Vec3)> {
    let normal = |[a, b, c]: &[Vec3; 3]| (*b - *a).cross(*c - *a);
    let spacing =
        triangles.iter().map(|triangle| f64::from(normal(triangle).length())).sum::<f64>() / SAMPLES as f64;
    let (mut points, mut area) = (Vec::new(), 0.0);
    for triangle @ &[a, b, c] in triangles {
        area += f64::from(normal(triangle).length());
        while points.len() < SAMPLES && (points.len() as f64 + 0.5) * spacing < area {
            let [u, v] = [0.754_877_7, 0.569_840_3].map(|step| (0.5 + points.len() as f32 * step).fract());
            points.push((a.lerp(b.lerp(c, v), u.sqrt()), normal(triangle).normalize_or_zero()));
        }
    }
    points
}

pub(crate) fn for_own_lights(scene: &mut Scene, root: NodeId) -> Result<f32> {
    let is_shown = |node| scene.ancestors(node).all(|node| scene.is_visible(node) == Ok(true));
    let shining = scene.lights().filter(|&(node, _)| is_shown(node));
    let lights = shining
        .map(|(node, &light)| Ok((light, scene.world_transform(node)?.into())))
        .collect::<Result<Vec<(_, Transform)>>>()?;
    if lights.is_empty() {
        return Ok(1.0);
    }
    let white = |(point, normal)| {
        lights.iter().map(|(light, placement)| illuminance(light, placement, point, normal)).sum::<f32>() / PI
    };
    let mut lit: Vec<_> = surface_points(&scene.triangles(root)?)
        .into_iter()
        .map(white)
        .filter(|radiance| radiance.is_normal())
        .collect();
    lit.sort_by(|a, b| b.total_cmp(a));
    let bright = lit.get((lit.len() as f32 * BRIGHTEST_SHARE) as usize).copied().unwrap_or(0.0);
    Ok(if bright > BURNT { AIM / bright } else { 1.0 })
}
