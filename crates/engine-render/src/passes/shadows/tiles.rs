//! The shadow atlas: shares layers among point and spot lights, as square tiles whose sides are powers of two.

use std::f32::consts::FRAC_PI_4;

use engine_scene::{Camera, LightKind, Transform, ViewCamera};
use glam::Vec3;

use super::map::{Coverage, FILTER_REACH, Map};
use engine_render::{Result, ViewLight};

const CUBE_FACES: [Vec3; 6] = [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y, Vec3::Z, Vec3::NEG_Z];

/// The widest spot cone that gets one map. A wider one would waste most of the map on its rim, so it gets a cube.
const WIDEST_CONE: f32 = 1.1;

/// A layer's side over the smallest tile's. At that size, every light fits in one layer.
const SMALLEST_SHARE: u32 = 16;

/// Things nearer to a light than this share of its reach cast no shadow. GL's depth needs it to be no less.
const NEAR_SHARE: f32 = 1.0 / 1024.0;

/// How many tiles of the largest size a layer holds.
pub(super) const LARGEST_IN_LAYER: usize = 4;

pub(super) fn face_count(kind: LightKind) -> usize {
    match kind {
        LightKind::Directional => 0,
        LightKind::Spot { outer_angle, .. } if outer_angle < WIDEST_CONE => 1,
        _ => CUBE_FACES.len(),
    }
}

/// The directions of a light's maps, and half of their field of view.
fn faces(light: &ViewLight) -> (&[Vec3], f32) {
    match light.light.kind {
        kind @ LightKind::Spot { outer_angle, .. } if face_count(kind) == 1 => {
            (std::slice::from_ref(&light.direction), outer_angle.max(1e-3))
        }
        _ => (&CUBE_FACES, FRAC_PI_4),
    }
}

/// Halves the tiles that are largest for their light's importance, until all fit.
fn tile_sides(lights: &[ViewLight], layer_side: u32, layers: usize) -> Vec<u32> {
    let mut sides = vec![layer_side / 2; lights.len()];
    let area = |sides: &[u32]| {
        lights
            .iter()
            .zip(sides)
            .map(|(light, &side)| faces(light).0.len() * (side as usize).pow(2))
            .sum::<usize>()
    };
    while area(&sides) > layers * (layer_side as usize).pow(2) {
        let excess = |index: usize| sides[index] as f32 / lights[index].importance.sqrt();
        let halvable = (0..lights.len()).filter(|&index| sides[index] > layer_side / SMALLEST_SHARE);
        let Some(index) = halvable.max_by(|&a, &b| excess(a).total_cmp(&excess(b))) else { break };
        sides[index] /= 2;
    }
    sides
}

/// Each light's maps. Tiles are laid largest first along a Z curve, which leaves no gaps.
pub(super) fn share(
    lights: &[ViewLight],
    view: &ViewCamera,
    layer_side: u32,
    layers: u32,
) -> Result<Vec<Vec<Map>>> {
    let sides = tile_sides(lights, layer_side, layers as usize);
    let sides = &sides;
    let with_side = |side| (0..lights.len()).filter(move |&index| sides[index] == side);
    let largest_first = (1..=SMALLEST_SHARE.ilog2()).flat_map(|halvings| with_side(layer_side >> halvings));
    let (mut maps, mut used_texels): (Vec<_>, u64) = (lights.iter().map(|_| Vec::new()).collect(), 0);
    for index in largest_first {
        let (light, side) = (&lights[index], sides[index]);
        let (directions, half_angle) = faces(light);
        let with_margin = (half_angle.tan() * side as f32 / (side as f32 - 4.0 * FILTER_REACH)).atan();
        // A light with no range reaches far beyond the scene, so the view says what size things are.
        // The size goes in doublings, so that a map lasts while the camera moves.
        let distance = view.exact_position().distance(light.exact_position) as f32;
        let reach = light
            .range
            .min(4.0 * distance.max(view.camera.projection.near().abs() * 64.0).log2().round().exp2());
        let lens = Camera::perspective(2.0 * with_margin, reach * NEAR_SHARE).layers(view.camera.layers);
        for &direction in directions {
            let (layer, within) =
                (used_texels / u64::from(layer_side).pow(2), used_texels % u64::from(layer_side).pow(2));
            let corner =
                [0, 1].map(|axis| (0..16).map(|bit| ((within >> (2 * bit + axis) & 1) as u32) << bit).sum());
            let camera =
                ViewCamera::new(lens, &Transform::IDENTITY.looking_along(direction).to_affine(), [side; 2])?
                    .shifted(light.exact_position);
            maps[index].push(Map {
                camera,
                layer: layer as u32,
                corner,
                fade: [0.0; 2],
                coverage: Coverage::Range(light.range),
            });
            used_texels += u64::from(side).pow(2);
        }
    }
    Ok(maps)
}
