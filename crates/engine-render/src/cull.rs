//! Frustum culling over flat arrays of bounding spheres.

use engine_scene::{Bounds, Projection, ViewCamera};
use glam::{Mat4, Vec4};

/// Consecutive objects share a box in runs of this many. Things that are made together tend to lie together.
const RUN: usize = 64;

/// A radius that no test passes.
const NOWHERE: Vec4 = Vec4::new(0.0, 0.0, 0.0, f32::NEG_INFINITY);

pub(crate) struct Frustum {
    /// The four side planes, transposed so that one product tests them all.
    sides: Mat4,
    /// The plane whose distance is the distance in front of the camera.
    ahead: Vec4,
    near: f32,
    far: f32,
}

impl Frustum {
    pub(crate) const EVERYTHING: Self =
        Self { sides: Mat4::ZERO, ahead: Vec4::ZERO, near: 0.0, far: f32::INFINITY };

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

    /// How far ahead a sphere's centre is, if any of the sphere may be seen. The radius is in w.
    #[inline]
    pub(crate) fn distance_if_seen(&self, sphere: Vec4) -> Option<f32> {
        let (center, radius) = (sphere.with_w(1.0), sphere.w);
        let distance = self.ahead.dot(center);
        let is_within_sides = (self.sides * center + radius).cmpge(Vec4::ZERO).all();
        (is_within_sides & (distance + radius >= self.near) & (distance - radius <= self.far))
            .then_some(distance)
    }

    pub(crate) fn may_see(&self, bounds: &Bounds) -> bool {
        let reach = self.sides.abs() * bounds.half_size().extend(0.0);
        !bounds.is_empty() && !(self.sides * bounds.center().extend(1.0) + reach).cmplt(Vec4::ZERO).any()
    }
}

/// A bounding sphere for each object's slot.
#[derive(Default)]
pub(crate) struct Spheres {
    spheres: Vec<Vec4>,
    runs: Vec<Bounds>,
    changed_runs: Vec<usize>,
}

impl Spheres {
    pub(crate) fn resize(&mut self, slots: usize) {
        self.spheres.resize(slots, NOWHERE);
        self.runs.resize(slots.div_ceil(RUN), Bounds::EMPTY);
    }

    /// The radius is in w.
    #[inline]
    pub(crate) fn set(&mut self, slot: usize, sphere: Option<Vec4>) {
        self.spheres[slot] = sphere.unwrap_or(NOWHERE);
        if self.changed_runs.last() != Some(&(slot / RUN)) {
            self.changed_runs.push(slot / RUN);
        }
    }

    pub(crate) fn refit(&mut self) {
        for run in self.changed_runs.drain(..) {
            let spheres = self.spheres[run * RUN..].iter().take(RUN);
            let (min, max) = spheres.fold((Vec4::INFINITY, Vec4::NEG_INFINITY), |(min, max), &sphere| {
                (min.min(sphere - sphere.w), max.max(sphere + sphere.w))
            });
            self.runs[run] = Bounds { min: min.truncate(), max: max.truncate() };
        }
    }

    pub(crate) fn bounds(&self) -> Bounds {
        self.runs.iter().copied().fold(Bounds::EMPTY, Bounds::union)
    }

    /// Visits the slot, the distance and the radius of each sphere that may be seen.
    pub(crate) fn for_each_seen(&self, frustum: &Frustum, mut visit: impl FnMut(usize, f32, f32)) {
        for (run, spheres) in
            self.spheres.chunks(RUN).enumerate().filter(|&(run, _)| frustum.may_see(&self.runs[run]))
        {
            for (index, &sphere) in spheres.iter().enumerate() {
                if let Some(distance) = frustum.distance_if_seen(sphere) {
                    visit(run * RUN + index, distance, sphere.w);
                }
            }
        }
    }
}
