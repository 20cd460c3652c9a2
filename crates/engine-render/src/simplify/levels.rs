//! Makes a level of detail for each LOD class, by meshoptimizer's edge collapses. A large mesh is simplified in slices,
//! whose shared vertices stay until the slices have shrunk enough to join.

use std::sync::Arc;

use engine_cull::LodClass;
use engine_scene::{DetailLevel, Mesh};
use rustc_hash::FxHashSet;

use super::{PASS_SPEED, coverage::Coverage, parts::Parts, slice::Slice};
use crate::{lod::LEAST_TRIANGLES, order::sort_by_rank};

/// The most triangles in a slice.
const SLICE: usize = 4096;

/// A level is kept if it has no more than this share of the last one's triangles.
const WORTHWHILE: f32 = 0.7;

/// A round surface of so many triangles errs from its true shape by about its radius. A mesh has little to lose below
/// that.
const FACETING: f32 = 8.0;

/// From this error on, as a share of the radius, a mesh is too small in the picture for its seams to show.
const CLUSTERED_FROM: f32 = 1.0 / 64.0;

/// Marks a position that two slices share.
const SHARED: u32 = u32::MAX;

pub(super) struct Simplification {
    mesh: Arc<Mesh>,
    parts: Parts,
    /// For each position, the slice that has it.
    owners: Vec<u32>,
    coverage: Coverage,
    /// The errors that are still to be tried, from the largest.
    errors: Vec<f32>,
    /// The last step's result, and what this step has made of its first slices.
    from: DetailLevel,
    to: DetailLevel,
    slices_done: usize,
    pub(super) levels: Vec<DetailLevel>,
}

impl Simplification {
    pub(super) fn new(mesh: Arc<Mesh>, parts: Parts) -> Self {
        let (positions, bounds, mut seen) = (mesh.positions(), mesh.bounds(), FxHashSet::default());
        let (radius, mut triangles) = (bounds.sphere().1, mesh.indices().as_chunks::<3>().0.to_vec());
        // Copies of a triangle add nothing to the picture, and take the simplifier quadratic time.
        triangles.retain(|corners| seen.insert(corners.map(|index| parts.places[index as usize])));
        if triangles.len() > SLICE {
            // Slices are runs of a Z curve, and keep the order within their cells.
            sort_by_rank(&mut triangles, |corners| {
                let cell = ((positions[corners[0] as usize] - bounds.min) / radius * 32.0).as_uvec3();
                (0..18).map(|bit| u64::from(cell[bit % 3] >> (bit / 3) & 1) << bit).sum()
            });
        }
        let least = if triangles.len() < LEAST_TRIANGLES { 1.0 } else { FACETING / triangles.len() as f32 };
        let mut errors = Vec::from_iter(
            LodClass::all().map(LodClass::error).filter(|&error| error > least).map(|error| error * radius),
        );
        errors.reverse();
        Self {
            parts,
            owners: Vec::new(),
            coverage: Coverage::of(&mesh),
            errors,
            from: DetailLevel::new(triangles.into_flattened(), 0.0),
            to: DetailLevel::new(Vec::new(), 0.0),
            slices_done: 0,
            levels: Vec::new(),
            mesh,
        }
    }

    fn slice_length(&self) -> usize {
        let triangles = self.from.indices.len() / 3;
        3 * triangles.div_ceil(triangles.div_ceil(SLICE))
    }

    fn find_owners(&mut self) {
        self.owners = vec![0; self.parts.places.len()];
        for (slice, indices) in (1..).zip(self.from.indices.chunks(self.slice_length())) {
            for &index in indices {
                let owner = &mut self.owners[self.parts.places[index as usize] as usize];
                *owner = if [0, slice].contains(owner) { slice } else { SHARED };
            }
        }
    }

    fn end_step(&mut self, allowed: f32) {
        let DetailLevel { indices, error, .. } =
            std::mem::replace(&mut self.to, DetailLevel::new(Vec::new(), 0.0));
        if indices.is_empty() {
            return self.errors.clear();
        }
        self.from = DetailLevel::new(indices, self.from.error.hypot(error).min(allowed));
        let last = self.levels.last().map_or(self.mesh.indices(), |level| &level.indices);
        if self.from.indices.len() as f32 <= last.len() as f32 * WORTHWHILE {
            let mut level = self.from.clone();
            // A level that has let some vertices go must not be drawn before they may.
            let released = self.parts.kept_until.iter().copied().filter(|&until| until <= allowed);
            let least =
                released.fold(self.levels.last().map_or(0.0, |last| last.error).max(level.error), f32::max);
            let Some(error) = self.coverage.error_of(&self.mesh, &level.indices, least) else {
                return self.errors.clear();
            };
            level.error = error;
            if self.mesh.is_layered() {
                (level.indices, _) = self.mesh.in_layers(&level.indices);
            }
            self.levels.push(level);
        }
    }

    /// Does a slice of the work, and returns how many triangles that was worth. It is `None` once all is done.
    pub(super) fn advance(&mut self) -> Option<usize> {
        let allowed = *self.errors.last()?;
        if self.slices_done == 0 {
            self.find_owners();
        }
        match self.from.indices.chunks(self.slice_length()).nth(self.slices_done) {
            Some(slice) => {
                let may_cluster =
                    self.mesh.is_rigid() && allowed >= self.mesh.bounds().sphere().1 * CLUSTERED_FROM;
                let is_locked = |place: u32| {
                    self.owners[place as usize] == SHARED || allowed < self.parts.kept_until[place as usize]
                };
                // The errors of steps add as independent errors do.
                let made = Slice::new(&self.mesh, slice, &self.parts.places, is_locked)
                    .simplified((allowed.powi(2) - self.from.error.powi(2)).sqrt(), may_cluster);
                self.to.indices.extend_from_slice(made.as_ref().map_or(slice, |made| &made.indices));
                self.to.error = self.to.error.max(made.map_or(0.0, |made| made.error));
                self.slices_done += 1;
                Some(slice.len() / 3)
            }
            None => {
                let triangles = self.from.indices.len() / 3;
                self.end_step(allowed);
                self.errors.pop();
                self.slices_done = 0;
                Some(triangles.div_ceil(PASS_SPEED))
            }
        }
    }
}
