//! A cascade covers the sphere around a slice of the view, and moves in large steps of whole texels. So its shadows
//! neither swim when the camera turns nor crawl when it moves, and it is seldom drawn again. Where all of the scene is
//! smaller than that sphere, the cascade covers the scene, and is the last.

use std::ops::Range;

use engine_scene::{Bounds, Camera, Projection, Transform, ViewCamera};
use glam::{Affine3A, Vec2, Vec3};

use super::map::{Coverage, FILTER_REACH, Map};
use engine_render::{Result, View};

/// The share of a cascade's distance over which it gives way to the next.
const OVERLAP: f32 = 0.2;

/// The least and the greatest ratio between the far distances of one fitted cascade and the one before.
const RATIOS: [f32; 2] = [2.0, 4.0];

/// However far the view reaches, the first cascade ends within this many metres, or near planes if that is more. The
/// rest are then up to `WIDEST_RATIO` apart, and shadows end with the last.
const FIRST_END: [f32; 2] = [16.0, 160.0];
const WIDEST_RATIO: f32 = 8.0;

/// A cascade moves in steps of its side over this number.
const STEPS: u32 = 16;

/// In texels, how far from a point its shadow is read: the offset along the normal, and PCF's corner.
const LOOKUP_REACH: f32 = 2.0 + 2.0 * FILTER_REACH;

/// Rounds to a scale with four steps in each doubling, so that most frames give the same cascades.
fn stepped(distance: f32, round: fn(f32) -> f32) -> f32 {
    (round(distance.log2() * 4.0) / 4.0).exp2()
}

fn fading_to(end: f32) -> [f32; 2] {
    [end * (1.0 - OVERLAP), end]
}

/// Where the first cascade starts, and the distances over which each fades out. The last does so beyond what is seen.
fn fitted(projection: Projection, seen: &Range<f32>, most: u8) -> (f32, Vec<[f32; 2]>) {
    let (near, most) = (projection.near(), i32::from(most.clamp(1, 4)));
    if seen.end <= near {
        return (near, Vec::new());
    }
    if let Projection::Orthographic { height, .. } = projection {
        // All distances are seen at one size, so the slices are even.
        let step = height / 4.0;
        let (start, end) =
            ((seen.start.max(near) / step).floor() * step, (seen.end / step + 1.0).floor() * step);
        let count = (((end - start) / (2.0 * height)) as i32).clamp(1, most);
        let length = (end - start) / (count as f32 - OVERLAP);
        return (
            start,
            (1..=count)
                .map(|index| fading_to(length).map(|within| start + (index - 1) as f32 * length + within))
                .collect(),
        );
    }
    let start = if seen.start > near { stepped(seen.start, f32::floor) } else { near };
    let end = stepped(seen.end / (1.0 - OVERLAP), f32::ceil);
    let count = ((end / start).log(RATIOS[0]) as i32).clamp(1, most);
    let first = end / (end / start).powf(1.0 / count as f32).min(RATIOS[1]).powi(count - 1);
    let farthest_first = FIRST_END[0].max(near * FIRST_END[1]).max(start * RATIOS[1]);
    let first = first.min(if count == 1 { farthest_first * RATIOS[1] } else { farthest_first });
    let ratio = (end / first).powf(1.0 / (count - 1).max(1) as f32).min(WIDEST_RATIO);
    (start, (0..count).map(|index| fading_to(first * ratio.powi(index))).collect())
}

/// The bounding sphere of a slice of the view: the centre in view space, and the radius. Neither depends on where the
/// camera is or looks.
fn sphere_around(camera: &ViewCamera, start: f32, end: f32) -> (Vec3, f32) {
    let (clip_to_view, corners) = (
        camera.view_to_clip.inverse(),
        [Vec2::ONE, Vec2::NEG_ONE, Vec2::new(1.0, -1.0), Vec2::new(-1.0, 1.0)],
    );
    let [near, far] = [start, end].map(|distance| {
        corners.map(|corner| {
            // Without the division by w, this holds for a ray that never meets an oblique near plane.
            let point = (clip_to_view * corner.extend(1.0).extend(1.0)).truncate();
            if camera.is_orthographic() { point.with_z(-distance) } else { point * (distance / -point.z) }
        })
    });
    let [(near_center, near_radius), (far_center, far_radius)] =
        [near, far].map(|corners| Bounds::around(corners).sphere());
    let share =
        0.5 + (far_radius.powi(2) - near_radius.powi(2)) / (2.0 * near_center.distance_squared(far_center));
    let center = near_center.lerp(far_center, share.clamp(0.0, 1.0));
    (center, near.into_iter().chain(far).map(|corner| corner.distance(center)).fold(0.0, f32::max))
}

/// A sun's cascades. With no `ends`, up to `most` cascades are fitted to what is visible.
pub(super) fn fit(
    view: &View,
    (most, ends): (u8, &[f32]),
    direction: Vec3,
    side: u32,
    first_layer: u32,
) -> Result<Vec<Map>> {
    let (camera, rotation) =
        (view.camera().shifted(-view.origin()), Transform::IDENTITY.looking_along(direction).rotation);
    let near = camera.camera.projection.near();
    let (mut start, fades) = match ends {
        [] => fitted(camera.camera.projection, &view.visible().distances, most),
        _ => (near, ends.iter().copied().filter(|&end| end > near).take(4).map(fading_to).collect()),
    };
    let to_light = Affine3A::from_quat(rotation.inverse());
    let (Bounds { min, max }, origin) = (view.scene_bounds(), view.origin().as_vec3());
    let rounding = origin.abs() * f32::EPSILON;
    let scene = Bounds { min: min - origin - rounding, max: max - origin + rounding }.transformed(&to_light);
    let scene_radius = stepped(scene.half_size().truncate().max_element(), f32::ceil);
    let mut maps = Vec::new();
    for &fade in &fades {
        let (center, radius) = sphere_around(&camera, start, fade[1]);
        let center = to_light.transform_point3(camera.view_to_world.transform_point3(center));
        let covers_scene = scene_radius.is_normal() && scene_radius < radius;
        // Casters between the sun and the sphere count too.
        let (center, radius, depths) = if covers_scene {
            (
                scene.center(),
                scene_radius,
                scene.min.z - scene_radius..scene.max.z + scene_radius / STEPS as f32,
            )
        } else {
            (center, radius, center.z - radius..scene.max.z.max(center.z + radius))
        };
        let is_last = covers_scene && ends.is_empty();
        let fade = if is_last { fades[fades.len() - 1] } else { fade };
        let distances = std::mem::replace(&mut start, fade[0])..fade[1];
        let texel = 2.0 * radius / ((side - side / STEPS) as f32 - 4.0 * FILTER_REACH);
        let (height, step) = (texel * side as f32, texel * (side / STEPS) as f32);
        let [top, bottom] = [(depths.end / radius).ceil() * radius, (depths.start / radius).floor() * radius];
        let eye = ((center.truncate() / step).round() * step).extend(top);
        let lens = Camera::new(Projection::Orthographic { height, near: 0.0, far: top - bottom });
        let placement = Affine3A::from_rotation_translation(rotation, rotation * eye);
        if placement.is_finite() && texel.is_normal() {
            maps.push(Map {
                camera: ViewCamera::new(lens.layers(camera.camera.layers), &placement, [side; 2])?
                    .shifted(view.origin()),
                layer: first_layer + maps.len() as u32,
                corner: [0; 2],
                fade,
                coverage: Coverage::Slice { distances, margin: texel * LOOKUP_REACH },
            });
        }
        if is_last {
            break;
        }
    }
    Ok(maps)
}
