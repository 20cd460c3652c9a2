//! Frustum culling over flat arrays of bounding spheres.

use std::ops::Range;

use engine_scene::{Bounds, Projection, ViewCamera};
use glam::{BVec4A, Mat4, Vec3, Vec4};
use rayon::prelude::*;

/// Consecutive objects share a box in runs of this many. Things that are made together tend to lie together.
pub(crate) const RUN: usize = 64;

pub(crate) struct Frustum {
    /// The four side planes, transposed so that one product tests them all.
    sides: Mat4,
    /// The plane whose distance is the distance in front of the camera.
    ahead: Vec4,
    near: f32,
    far: f32,
}

impl Frustum {
    pub(crate) fn of(camera: &ViewCamera) -> Self {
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

    pub(crate) fn within(self, distance: f32) -> Self {
        Self { far: self.far.min(distance), ..self }
    }

    /// Where things lie that come within `margin` of a slice of this frustum as they move along `travel`.
    pub(crate) fn upstream(self, slice: Range<f32>, travel: Vec3, margin: f32) -> Self {
        let (inward, onward) = (self.sides * travel.extend(0.0), self.ahead.truncate().dot(travel));
        Self {
            sides: self.sides
                + Mat4::from_cols(Vec4::ZERO, Vec4::ZERO, Vec4::ZERO, inward.max(Vec4::ZERO) + margin),
            near: slice.start - onward.max(0.0) - margin,
            far: slice.end - onward.min(0.0) + margin,
            ..self
        }
    }

    /// How far ahead a sphere's centre is, if any of the sphere may be seen. The radius is in w.
    #[inline]
    pub(crate) fn distance_if_seen(&self, sphere: Vec4) -> Option<f32> {
        let (center, radius) = (sphere.with_w(1.0), sphere.w);
        let distance = self.ahead.dot(center);
        let is_within_sides = (self.sides * center + radius).cmpge(Vec4::ZERO).all();
        (is_within_sides & (distance + radius >= self.near) & (distance - radius <= self.far))
            .then_some(distance)
    }

    /// The distances between which the part of a box that is in view lies. `camera` is the one that this was made of.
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

    pub(crate) fn may_see(&self, bounds: &Bounds) -> bool {
        let reach = self.sides.abs() * bounds.half_size().extend(0.0);
        !bounds.is_empty() && !(self.sides * bounds.center().extend(1.0) + reach).cmplt(Vec4::ZERO).any()
    }
}

/// Four spheres, as their x, y, z and radii.
type Quad = [Vec4; 4];

/// No test passes this radius.
const NOWHERE: Quad = [Vec4::ZERO, Vec4::ZERO, Vec4::ZERO, Vec4::NEG_INFINITY];

/// A frustum with each number in every lane.
struct WideFrustum {
    sides: [Quad; 4],
    ahead: Quad,
    near: Vec4,
    far: Vec4,
}

impl WideFrustum {
    fn new(frustum: &Frustum) -> Self {
        let spread = |plane: Vec4| plane.to_array().map(Vec4::splat);
        Self {
            sides: [0, 1, 2, 3].map(|side| spread(frustum.sides.row(side))),
            ahead: spread(frustum.ahead),
            near: Vec4::splat(frustum.near),
            far: Vec4::splat(frustum.far),
        }
    }

    /// Which spheres may be seen, and how far ahead they are.
    #[inline(always)]
    fn sees(&self, &[x, y, z, radii]: &Quad) -> (BVec4A, Vec4) {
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

/// A bounding sphere for each object's slot.
#[derive(Default)]
pub(crate) struct Spheres {
    runs: Vec<[Quad; RUN / 4]>,
    boxes: Vec<Bounds>,
}

/// Up to 64 runs, for one thread to change.
pub(crate) struct SphereBlock<'b> {
    runs: &'b mut [[Quad; RUN / 4]],
    boxes: &'b mut [Bounds],
    /// A bit for each run.
    changed: u64,
}

impl SphereBlock<'_> {
    /// The radius is in w.
    #[inline]
    pub(crate) fn set(&mut self, index: usize, sphere: Option<Vec4>) {
        let sphere = sphere.unwrap_or(Vec4::ZERO.with_w(f32::NEG_INFINITY));
        let quad = &mut self.runs[index / RUN][index % RUN / 4];
        (0..4).for_each(|part| quad[part][index % 4] = sphere[part]);
        self.changed |= 1 << (index / RUN);
    }

    #[inline]
    pub(crate) fn has(&self, index: usize) -> bool {
        self.runs[index / RUN][index % RUN / 4][3][index % 4] >= 0.0
    }

    pub(crate) fn refit(&mut self) {
        for run in (0..self.runs.len()).filter(|run| self.changed >> run & 1 == 1) {
            let quads = &self.runs[run];
            let low = |axis: usize| {
                quads.iter().fold(Vec4::INFINITY, |low, quad| low.min(quad[axis] - quad[3])).min_element()
            };
            let high = |axis: usize| {
                quads
                    .iter()
                    .fold(Vec4::NEG_INFINITY, |high, quad| high.max(quad[axis] + quad[3]))
                    .max_element()
            };
            self.boxes[run] = Bounds { min: [0, 1, 2].map(low).into(), max: [0, 1, 2].map(high).into() };
        }
    }
}

impl Spheres {
    pub(crate) fn resize(&mut self, slots: usize) {
        self.runs.resize(slots.div_ceil(RUN), [NOWHERE; RUN / 4]);
        self.boxes.resize(slots.div_ceil(RUN), Bounds::EMPTY);
    }

    pub(crate) fn par_blocks(
        &mut self,
        slots: usize,
    ) -> impl IndexedParallelIterator<Item = SphereBlock<'_>> {
        let pieces = self.runs.par_chunks_mut(slots / RUN).zip(self.boxes.par_chunks_mut(slots / RUN));
        pieces.map(|(runs, boxes)| SphereBlock { runs, boxes, changed: 0 })
    }

    #[inline]
    pub(crate) fn get(&self, slot: usize) -> Vec4 {
        self.runs[slot / RUN][slot % RUN / 4].map(|part| part[slot % 4]).into()
    }

    pub(crate) fn bounds(&self) -> Bounds {
        self.boxes.iter().copied().fold(Bounds::EMPTY, Bounds::union)
    }

    /// Visits the slot, the distance and the radius of each sphere that may be seen, and that reaches into `also`.
    #[inline]
    pub(crate) fn for_each_seen(
        &self,
        frustum: &Frustum,
        also: Option<&Frustum>,
        mut visit: impl FnMut(usize, f32, f32),
    ) {
        let (wide, wide_also) = (WideFrustum::new(frustum), also.map(WideFrustum::new));
        let may_see = |bounds| frustum.may_see(bounds) && also.is_none_or(|also| also.may_see(bounds));
        for (run, quads) in self.runs.iter().enumerate().filter(|&(run, _)| may_see(&self.boxes[run])) {
            for (index, quad) in quads.iter().enumerate() {
                let (is_seen, distances) = wide.sees(quad);
                let mut lanes =
                    wide_also.as_ref().map_or(is_seen, |also| is_seen & also.sees(quad).0).bitmask();
                let (distances, radii) = (distances.to_array(), quad[3].to_array());
                while lanes != 0 {
                    let lane = lanes.trailing_zeros() as usize % 4;
                    visit(run * RUN + index * 4 + lane, distances[lane], radii[lane]);
                    lanes &= lanes - 1;
                }
            }
        }
    }
}
