//! Flat arrays of bounding spheres.

use engine_scene::Bounds;
use glam::Vec4;

use crate::frustum::{Frustum, Quad, WideFrustum};

/// Consecutive objects share a bounding box in runs of this many. Objects that are made together tend to lie together.
pub(crate) const RUN: usize = 64;

/// Four empty spheres, whose radius passes no test.
const NOWHERE: Quad = [Vec4::ZERO, Vec4::ZERO, Vec4::ZERO, Vec4::NEG_INFINITY];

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
    /// A bit for each run that has changed.
    changed: u64,
}

impl SphereBlock<'_> {
    /// Sets a slot's sphere, whose radius is in w.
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

    #[inline(never)]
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

    pub(crate) fn blocks(&mut self, slots: usize) -> impl Iterator<Item = SphereBlock<'_>> {
        let pieces = self.runs.chunks_mut(slots / RUN).zip(self.boxes.chunks_mut(slots / RUN));
        pieces.map(|(runs, boxes)| SphereBlock { runs, boxes, changed: 0 })
    }

    /// The box of the run that a slot is in.
    pub(crate) fn box_around(&self, slot: usize) -> &Bounds {
        &self.boxes[slot / RUN]
    }

    #[inline]
    pub(crate) fn get(&self, slot: usize) -> Vec4 {
        self.runs[slot / RUN][slot % RUN / 4].map(|part| part[slot % 4]).into()
    }

    pub(crate) fn bounds(&self) -> Bounds {
        self.boxes.iter().copied().fold(Bounds::EMPTY, Bounds::union)
    }

    /// Visits the slot, the distance and the radius of each sphere that may be in `frustum`, and in `also` too.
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
