//! Tests of spheres and boxes against a frustum.

use std::ops::Range;

use engine_scene::{Bounds, Projection, ViewCamera};
use glam::{BVec4A, Mat4, Vec3, Vec4};

/// A camera's view frustum.
pub struct Frustum {
    /// The four side planes, transposed so that one product tests them all.
    sides: Mat4,
    /// The plane whose distance is the distance in front of the camera.
    ahead: Vec4,
    near: f32,
    far: f32,
}

impl Frustum {
    /// A camera's frustum. A perspective one has no far plane.
    pub fn of(camera: &ViewCamera) -> Self {
        let rows = camera.world_to_clip().transpose();
        let [x, y, w] = [rows.x_axis, rows.y_axis, rows.w_axis];
        let [left, right, bottom, top] =
            [w + x, w - x, w + y, w - y].map(|plane| plane / plane.truncate().length());
        let projection = camera.camera.projection;
        Self {
            sides: Mat4::from_cols(left, right, bottom, top).transpose(),
            ahead: -camera.world_to_view.row(2),
            near: projection.near(),
            far: if let Projection::Orthographic { far, .. } = projection { far } else { f32::INFINITY },
        }
    }

    /// The frustum, cut off at a distance.
    pub fn within(self, distance: f32) -> Self {
        Self { far: self.far.min(distance), ..self }
    }

    /// The volume of all points that come within `margin` of a slice of this frustum as they move along `travel`.
    /// Shadow casters lie in it.
    pub fn upstream(self, slice: Range<f32>, travel: Vec3, margin: f32) -> Self {
        let (inward, onward) = (self.sides * travel.extend(0.0), self.ahead.truncate().dot(travel));
        Self {
            sides: self.sides
                + Mat4::from_cols(Vec4::ZERO, Vec4::ZERO, Vec4::ZERO, inward.max(Vec4::ZERO) + margin),
            near: slice.start - onward.max(0.0) - margin,
            far: slice.end - onward.min(0.0) + margin,
            ..self
        }
    }

    /// How far ahead a sphere's centre is, if any of the sphere may be in the frustum. The radius is in w.
    #[inline]
    pub fn distance_if_seen(&self, sphere: Vec4) -> Option<f32> {
        let (center, radius) = (sphere.with_w(1.0), sphere.w);
        let distance = self.ahead.dot(center);
        let is_within_sides = (self.sides * center + radius).cmpge(Vec4::ZERO).all();
        (is_within_sides & (distance + radius >= self.near) & (distance - radius <= self.far))
            .then_some(distance)
    }

    /// The range of distances of the part of a box that is in view. `camera` is the one that this frustum was made
    /// from.
    pub(crate) fn distances_of(&self, bounds: &Bounds, camera: &ViewCamera) -> Range<f32> {
        let planes = [0, 1, 2, 3]
            .map(|side| self.sides.row(side))
            .into_iter()
            .chain([self.ahead - Vec4::W * self.near]);
        let on_near_plane = camera.ray(glam::Vec2::ZERO).origin;
        let is_inside = on_near_plane == on_near_plane.max(bounds.min).min(bounds.max);
        let (mut nearest, mut farthest) =
            (if is_inside { self.near } else { f32::INFINITY }, f32::NEG_INFINITY);
        let (mut polygon, mut clipped) = (Vec::new(), Vec::new());
        for (axis, is_high) in (0..3).flat_map(|axis| [(axis, false), (axis, true)]) {
            polygon.extend([[false, false], [true, false], [true, true], [false, true]].map(|[u, v]| {
                let mut is_high = [is_high, u, v];
                is_high.rotate_right(axis);
                Vec3::select(is_high.into(), bounds.max, bounds.min).extend(1.0)
            }));
            for plane in planes.clone() {
                for (&from, &to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
                    let [before, after] = [from, to].map(|corner| plane.dot(corner));
                    clipped.extend((before >= 0.0).then_some(from));
                    clipped.extend(
                        ((before >= 0.0) != (after >= 0.0)).then(|| from.lerp(to, before / (before - after))),
                    );
                }
                polygon.clear();
                std::mem::swap(&mut polygon, &mut clipped);
            }
            for distance in polygon.drain(..).map(|corner| self.ahead.dot(corner)) {
                (nearest, farthest) = (nearest.min(distance), farthest.max(distance));
            }
        }
        nearest..farthest.min(self.far)
    }

    /// Whether a box reaches inside the frustum's four side planes.
    pub fn may_see(&self, bounds: &Bounds) -> bool {
        let reach = self.sides.abs() * bounds.half_size().extend(0.0);
        !bounds.is_empty() && !(self.sides * bounds.center().extend(1.0) + reach).cmplt(Vec4::ZERO).any()
    }
}

/// Four spheres, as their x, y, z and radii.
pub(crate) type Quad = [Vec4; 4];

/// A frustum with each number in every SIMD lane, to test four spheres at once.
pub(crate) struct WideFrustum {
    sides: [Quad; 4],
    ahead: Quad,
    near: Vec4,
    far: Vec4,
}

impl WideFrustum {
    pub(crate) fn new(frustum: &Frustum) -> Self {
        let spread = |plane: Vec4| plane.to_array().map(Vec4::splat);
        Self {
            sides: [0, 1, 2, 3].map(|side| spread(frustum.sides.row(side))),
            ahead: spread(frustum.ahead),
            near: Vec4::splat(frustum.near),
            far: Vec4::splat(frustum.far),
        }
    }

    /// Which of four spheres may be in the frustum, and how far ahead they are.
    #[inline(always)]
    pub(crate) fn sees(&self, &[x, y, z, radii]: &Quad) -> (BVec4A, Vec4) {
        let above = |plane: &Quad| plane[0] * x + plane[1] * y + plane[2] * z + plane[3];
        let [left, right, bottom, top] = &self.sides;
        let (within, distances) =
            (above(left).min(above(right)).min(above(bottom).min(above(top))), above(&self.ahead));
        let is_seen = (within + radii).cmpge(Vec4::ZERO)
            & (distances + radii).cmpge(self.near)
            & (distances - radii).cmple(self.far);
        (is_seen, distances)
    }
}
