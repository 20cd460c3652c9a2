//! Makes a level of detail for each LOD class, by meshoptimizer's edge collapses. A large mesh is simplified in slices,
//! whose shared vertices stay until the slices have shrunk enough to join.

mod coverage;
mod slice;

use std::sync::Arc;

use coverage::Coverage;
use engine_cull::LodClass;
use engine_scene::{DetailLevel, Mesh};
use rustc_hash::FxHashMap;
use slice::Slice;

use crate::{
    lod::{LevelsOfDetail, SimplifyJob},
    order::sort_by_rank,
};

/// The most triangles in a slice.
const SLICE: usize = 4096;

/// A level is kept if it has no more than this share of the last one's triangles.
const WORTHWHILE: f32 = 0.7;

/// A round surface of so many triangles errs from its true shape by about its radius. A mesh has little to lose below
/// that.
const FACETING: f32 = 8.0;

/// From this error on, as a share of the radius, a mesh is too small in the picture for its seams to show.
const CLUSTERED_FROM: f32 = 1.0 / 64.0;

/// Vertices are welded if their positions round alike to so many steps of the radius. Otherwise the two sides of a seam
/// that differ by a rounding would part.
const WELD_STEPS: f32 = 65_536.0;

/// Marks a position that two slices share.
const SHARED: u32 = u32::MAX;

struct Simplification {
    mesh: Arc<Mesh>,
    /// For each vertex, the first vertex at its position.
    places: Vec<u32>,
    /// For each position, the slice that has it.
    owners: Vec<u32>,
    coverage: Coverage,
    /// The errors that are still to be tried, from the largest.
    errors: Vec<f32>,
    /// The last step's result, and what this step has made of its first slices.
    from: DetailLevel,
    to: DetailLevel,
    slices_done: usize,
    levels: Vec<DetailLevel>,
}

impl LevelsOfDetail {
    /// As [`given`](Self::given), and also makes levels for each mesh that has none, before it is uploaded: on other threads or, in a browser, a
    /// slice in each frame. It needs the cargo feature `lod`.
    pub fn generated() -> Self {
        Self { simplifier: Some(begin), ..Self::given() }
    }
}

fn begin(mesh: Arc<Mesh>) -> Box<dyn SimplifyJob> {
    let (positions, bounds, mut firsts) = (mesh.positions(), mesh.bounds(), FxHashMap::default());
    let (center, radius) = bounds.sphere();
    let places = (0..).zip(positions).map(|(index, &at)| {
        *firsts.entry(((at - center) / radius * WELD_STEPS).round().as_ivec3()).or_insert(index)
    });
    let mut triangles = mesh.indices().as_chunks::<3>().0.to_vec();
    if triangles.len() > SLICE {
        // Slices are runs of a Z curve, and keep the order within their cells.
        sort_by_rank(&mut triangles, |corners| {
            let cell = ((positions[corners[0] as usize] - bounds.min) / radius * 32.0).as_uvec3();
            (0..18).map(|bit| u64::from(cell[bit % 3] >> (bit / 3) & 1) << bit).sum()
        });
    }
    let least = FACETING / triangles.len() as f32;
    let mut errors = Vec::from_iter(
        LodClass::all().map(LodClass::error).filter(|&error| error > least).map(|error| error * radius),
    );
    errors.reverse();
    Box::new(Simplification {
        places: places.collect(),
        owners: Vec::new(),
        coverage: Coverage::of(&mesh),
        errors,
        from: DetailLevel::new(triangles.into_flattened(), 0.0),
        to: DetailLevel::new(Vec::new(), 0.0),
        slices_done: 0,
        levels: Vec::new(),
        mesh,
    })
}

impl Simplification {
    fn slice_length(&self) -> usize {
        let triangles = self.from.indices.len() / 3;
        3 * triangles.div_ceil(triangles.div_ceil(SLICE))
    }

    fn find_owners(&mut self) {
        self.owners = vec![0; self.places.len()];
        for (slice, indices) in (1..).zip(self.from.indices.chunks(self.slice_length())) {
            for &index in indices {
                let owner = &mut self.owners[self.places[index as usize] as usize];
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
            let least = self.levels.last().map_or(0.0, |last| last.error).max(level.error);
            level.error = self.coverage.error_of(&self.mesh, &level.indices, least);
            if self.mesh.is_layered() {
                (level.indices, _) = self.mesh.in_layers(&level.indices);
            }
            self.levels.push(level);
        }
    }
}

impl SimplifyJob for Simplification {
    fn advance(&mut self, triangles: &mut usize) -> Option<Vec<DetailLevel>> {
        let Some(&allowed) = self.errors.last() else { return Some(std::mem::take(&mut self.levels)) };
        if self.slices_done == 0 {
            self.find_owners();
        }
        match self.from.indices.chunks(self.slice_length()).nth(self.slices_done) {
            Some(slice) => {
                let may_cluster =
                    self.mesh.is_rigid() && allowed >= self.mesh.bounds().sphere().1 * CLUSTERED_FROM;
                let is_shared = |place: u32| self.owners[place as usize] == SHARED;
                // The errors of steps add as independent errors do.
                let made = Slice::new(&self.mesh, slice, &self.places, is_shared)
                    .simplified((allowed.powi(2) - self.from.error.powi(2)).sqrt(), may_cluster);
                self.to.indices.extend_from_slice(made.as_ref().map_or(slice, |made| &made.indices));
                self.to.error = self.to.error.max(made.map_or(0.0, |made| made.error));
                (self.slices_done, *triangles) = (self.slices_done + 1, *triangles + slice.len() / 3);
            }
            None => {
                // The step's passes over the whole mesh take about an eighth as long as simplifying it.
                *triangles += self.from.indices.len() / 3 / 8;
                self.end_step(allowed);
                self.errors.pop();
                self.slices_done = 0;
            }
        }
        None
    }
}
