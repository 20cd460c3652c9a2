//! Chooses the objects for a depth prepass that only saves shading.

use super::View;
use crate::{DrawList, draw_list::Run, order::sort_by_rank};

/// An occluder has at most one triangle for so many of its pixels, and all together for so many of the view's. That bounds
/// what a tile-based GPU, which removes hidden surfaces by itself, bins in vain.
const PIXELS_PER_TRIANGLE: f32 = 16.0;

/// The least share of the view that repays a draw.
const LEAST_SHARE: f32 = 1.0 / 64.0;

/// Occluders whose bounding spheres cover the view fewer times than this hide too little.
const LEAST_LAYERS: f32 = 4.0;

impl View<'_> {
    /// The solid objects that are large in the view and have few triangles, for [`Draw::prepass`](crate::Draw::prepass).
    /// The list is empty if they would hide little.
    pub fn occluders(&self) -> DrawList {
        let (opaque, is_solid) = (&self.visible().opaque, |run: &Run| run.batch.shading.has_plain_depth());
        if self.is_warm_up() {
            return opaque.only(is_solid);
        }
        let [width, height] = self.camera().size.map(|length| length as f32);
        let budget = width * height / PIXELS_PER_TRIANGLE;
        let density = |run: &Run| run.triangles() as f32 / run.coverage;
        let is_candidate = |run: &Run| is_solid(run) && run.coverage >= LEAST_SHARE && density(run) <= budget;
        let mut candidates = Vec::from_iter(opaque.runs().filter(|run| is_candidate(run)));
        sort_by_rank(&mut candidates, |run| density(run) as u64);
        let (mut spent, mut layers, mut densest) = (0.0, 0.0, 0.0_f32);
        for run in candidates {
            spent += run.triangles() as f32;
            if spent > budget {
                break;
            }
            (layers, densest) = (layers + run.coverage, densest.max(density(run)));
        }
        if layers < LEAST_LAYERS {
            return DrawList::default();
        }
        opaque.only(|run| is_candidate(run) && density(run) <= densest)
    }
}
