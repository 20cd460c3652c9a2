//! A cascade covers the sphere around a slice of the view, and moves in whole texels, so that its shadows neither
//! swim when the camera turns nor crawl when it moves.

use engine_scene::{Bounds, Camera, Projection, Transform, ViewCamera};
use glam::{Affine3A, Vec2, Vec3};

use super::{FILTER_REACH, Map, Reach, Shadows};
use crate::{Result, View};

/// The share of a cascade's distance over which it gives way to the next.
const OVERLAP: f32 = 0.2;

/// Fitted cascades end at most this many times as far away as the view begins, since depth itself is too coarse beyond.
const MAX_DEPTH_RATIO: f32 = 16_384.0;

/// Each fitted cascade ends between these many times as far away as the one before.
const RATIOS: [f32; 2] = [2.0, 4.0];

/// In texels, how far from a point its shadow is read: the offset along the normal, and the filter's corner.
const LOOKUP_REACH: f32 = 2.0 + 2.0 * FILTER_REACH;

/// Rounds to a scale with four steps in each doubling, so that most frames give the same cascades.
fn stepped(distance: f32, round: fn(f32) -> f32) -> f32 {
    (round(distance.log2() * 4.0) / 4.0).exp2()
}

/// Where the first cascade starts, and where each ends.
fn distances(settings: &Shadows, view: &View) -> (f32, Vec<f32>) {
    let (near, seen) = (view.camera().camera.projection.near(), &view.visible().distances);
    if !settings.cascade_ends.is_empty() {
        return (near, settings.cascade_ends.iter().copied().filter(|&end| end > near).take(4).collect());
    }
    if seen.end <= near.max(0.0) {
        return (near, Vec::new());
    }
    let start = if seen.start > near.max(0.0) { stepped(seen.start, f32::floor) } else { near };
    // The last cascade fades out beyond all that is seen.
    let end = stepped(seen.end / (1.0 - OVERLAP), f32::ceil);
    if view.camera().is_orthographic() {
        return (start, vec![end]);
    }
    let end = end.min(start * MAX_DEPTH_RATIO);
    let count = ((end / start).log(RATIOS[0]) as i32).clamp(1, settings.cascades.clamp(1, 4).into());
    let ratio = (end / start).powf(1.0 / count as f32).min(RATIOS[1]);
    (start, (0..count).rev().map(|index| end / ratio.powi(index)).collect())
}

/// The centre in view space, and the radius. They do not depend on where the camera is or looks.
fn sphere_around(camera: &ViewCamera, start: f32, end: f32) -> (Vec3, f32) {
    let (clip_to_view, corners) = (
        camera.view_to_clip.inverse(),
        [Vec2::ONE, Vec2::NEG_ONE, Vec2::new(1.0, -1.0), Vec2::new(-1.0, 1.0)],
    );
    let [near, far] = [start, end].map(|distance| {
        corners.map(|corner| {
            let [a, b] = [1.0, 0.5].map(|depth| clip_to_view.project_point3(corner.extend(depth)));
            a.lerp(b, (-distance - a.z) / (b.z - a.z))
        })
    });
    let [(near_center, near_radius), (far_center, far_radius)] =
        [near, far].map(|corners| Bounds::around(corners).sphere());
    let share =
        0.5 + (far_radius.powi(2) - near_radius.powi(2)) / (2.0 * near_center.distance_squared(far_center));
    let center = near_center.lerp(far_center, share.clamp(0.0, 1.0));
    (center, near.into_iter().chain(far).map(|corner| corner.distance(center)).fold(0.0, f32::max))
}

pub(super) fn fit(
    settings: &Shadows,
    view: &View,
    direction: Vec3,
    side: u32,
    first_layer: u32,
) -> Result<Vec<Map>> {
    let (rotation, (mut start, ends)) =
        (Transform::IDENTITY.looking_along(direction).rotation, distances(settings, view));
    let scene = view.scene_bounds().transformed(&Affine3A::from_quat(rotation.inverse()));
    let mut maps = Vec::new();
    for (layer, end) in (first_layer..).zip(ends) {
        let fade = [end * (1.0 - OVERLAP), end];
        let distances = std::mem::replace(&mut start, fade[0])..end;
        let (center, radius) = sphere_around(view.camera(), distances.start, end);
        let texel = 2.0 * radius / (side as f32 - 4.0 * FILTER_REACH);
        let center = rotation.inverse() * view.camera().view_to_world.transform_point3(center);
        // Casters between the sun and the sphere count too.
        let top = scene.max.z.max(center.z + radius);
        let eye = ((center.truncate() / texel).round() * texel).extend(top);
        let lens = Camera::new(Projection::Orthographic {
            height: texel * side as f32,
            near: 0.0,
            far: top - center.z + radius,
        });
        let placement = Affine3A::from_rotation_translation(rotation, rotation * eye);
        if placement.is_finite() && texel.is_normal() {
            maps.push(Map {
                camera: ViewCamera::new(lens.layers(view.camera().camera.layers), &placement, [side; 2])?,
                layer,
                corner: [0; 2],
                fade,
                reach: Reach::Slice { distances, margin: texel * LOOKUP_REACH },
            });
        }
    }
    Ok(maps)
}
