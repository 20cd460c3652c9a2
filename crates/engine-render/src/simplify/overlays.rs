//! A label on a can, a poster or a shirt lies nearer to its ground than any error, and either's level could cut through
//! the other. So such a sheet stays whole, as do the triangles under it, for as long as it is large enough to show.

use engine_scene::{Bounds, Bvh, Mesh};
use glam::{Affine3A, Mat3, Vec3};

use rayon::prelude::*;

use super::parts::Parts;
use crate::lod::PlacedMesh;

/// A sheet lies on what is under it by less than this share of its radius.
const MAX_GAP: f32 = 1.0 / 32.0;

/// The least cosine between the normals of a sheet and its ground.
const MIN_COSINE: f32 = 0.9;

/// About the most triangles of one sheet that are tested.
const MAX_SAMPLES: usize = 4096;

/// A batch of this many samples takes about 30 MB.
const BATCH_SAMPLES: usize = 1 << 18;

/// A mesh that spans the world is tested in every batch, so in a large world batches grow instead of multiplying.
const MAX_BATCHES: usize = 16;

/// About how many triangles, and samples near them, one step tests.
const STEP_TESTS: usize = 4096;

/// A triangle of an open part, in the world.
struct Sample {
    bounds: Bounds,
    center: Vec3,
    normal: Vec3,
    max_gap: f32,
    sheet: PartId,
}

#[derive(Clone, Copy, PartialEq)]
struct PartId {
    mesh: usize,
    part: usize,
}

/// A triangle that is parallel and close to a sheet.
#[derive(Clone, Copy, PartialEq)]
struct Ground {
    sheet: PartId,
    mesh: usize,
    corners: [u32; 3],
}

/// What testing some triangles as ground has found.
#[derive(Default)]
struct Finds {
    grounds: Vec<Ground>,
    /// The samples that have another part right under their centres.
    grounded: Vec<u32>,
}

/// Searches for the sheets of a few meshes at a time, since the samples of a whole world take more memory than its meshes.
pub(super) struct OverlaySearch {
    /// A batch takes meshes until it has this many samples.
    batch_samples: usize,
    /// How many meshes have been in a batch.
    sampled: usize,
    batch: Option<Batch>,
}

/// The search for the ground under some meshes' sheets.
struct Batch {
    samples: Vec<Sample>,
    tree: Bvh,
    finds: Vec<Finds>,
    /// The meshes near the samples that are still to be tested as ground.
    untested: Vec<usize>,
    /// The triangle of the last of those that is tested next.
    triangle: usize,
}

fn triangles_of(mesh: &Mesh) -> &[[u32; 3]] {
    mesh.indices().as_chunks().0
}

/// A triangle's corners in the world, and its normal, which is zero if it has no area.
fn placed(mesh: &Mesh, world: Affine3A, corners: [u32; 3]) -> ([Vec3; 3], Vec3) {
    let points @ [a, b, c] = corners.map(|index| world.transform_point3(mesh.positions()[index as usize]));
    (points, (b - a).cross(c - a).normalize_or_zero())
}

impl Sample {
    /// Whether a triangle's plane is parallel and close to the sample.
    fn is_along(&self, corner: Vec3, normal: Vec3) -> bool {
        normal.dot(self.normal).abs() >= MIN_COSINE && normal.dot(self.center - corner).abs() <= self.max_gap
    }

    /// Whether the sample's centre is right over or under a triangle.
    fn is_over(&self, [a, b, c]: [Vec3; 3], normal: Vec3) -> bool {
        let weights = (Mat3::from_cols(b - a, c - a, normal).inverse() * (self.center - a)).truncate();
        weights.min_element() >= 0.0 && weights.element_sum() <= 1.0
    }
}

/// The samples of one mesh's sheets.
fn samples_of(index: usize, placed_mesh: &PlacedMesh, parts: &Parts) -> impl Iterator<Item = Sample> {
    let (PlacedMesh { mesh, world }, scale) = (placed_mesh, placed_mesh.scale());
    let sample = move |(number, &corners): (usize, &[u32; 3])| {
        let sheet = PartId { mesh: index, part: parts.part_of(corners[0]) };
        let part = &parts.all[sheet.part];
        (part.is_open && number.is_multiple_of(part.triangles.div_ceil(MAX_SAMPLES))).then(|| {
            let (points @ [a, b, c], normal) = placed(mesh, *world, corners);
            let max_gap = part.radius() * scale * MAX_GAP;
            let (Bounds { min, max }, reach) = (Bounds::around(points), normal.abs() * max_gap);
            let bounds = Bounds { min: min - reach, max: max + reach };
            Sample { bounds, center: (a + b + c) / 3.0, normal, max_gap, sheet }
        })
    };
    triangles_of(mesh)
        .iter()
        .enumerate()
        .filter_map(sample)
        .filter(|sample| sample.bounds.half_size().is_finite())
}

impl OverlaySearch {
    pub(super) fn new(meshes: &[PlacedMesh]) -> Self {
        let triangles: usize = meshes.iter().map(|placed| triangles_of(&placed.mesh).len()).sum();
        Self { batch_samples: BATCH_SAMPLES.max(triangles / MAX_BATCHES), sampled: 0, batch: None }
    }

    /// Samples the sheets of some more meshes, if any are left.
    fn next_batch(&mut self, meshes: &[PlacedMesh], parts: &[Parts]) -> Option<Batch> {
        let (mut samples, mut reaches) = (Vec::new(), Vec::new());
        while let Some(mesh) = meshes.get(self.sampled).filter(|_| samples.len() < self.batch_samples) {
            let first = samples.len();
            samples.extend(samples_of(self.sampled, mesh, &parts[self.sampled]));
            reaches.extend(samples[first..].iter().map(|sample| sample.bounds).reduce(Bounds::union));
            self.sampled += 1;
        }
        if samples.is_empty() {
            return None;
        }
        let reaches = Bvh::for_casts(&reaches);
        let is_near = |&index: &usize| {
            let (PlacedMesh { mesh, world }, mut is_near) = (&meshes[index], false);
            reaches.for_each_overlap(&mesh.bounds().transformed(world), &mut |_| is_near = true);
            is_near
        };
        let tree = Bvh::for_casts(&Vec::from_iter(samples.iter().map(|sample| sample.bounds)));
        let untested = Vec::from_iter((0..meshes.len()).filter(is_near));
        Some(Batch { samples, tree, finds: Vec::new(), untested, triangle: 0 })
    }

    /// Takes one step, and returns how many tests that took, or `None` once all that must stay is marked.
    pub(super) fn advance(&mut self, meshes: &[PlacedMesh], parts: &mut [Parts]) -> Option<usize> {
        let mut batch = self.batch.take().or_else(|| self.next_batch(meshes, parts))?;
        let tests = batch.advance(meshes, parts);
        match tests {
            Some(_) => self.batch = Some(batch),
            None => batch.keep_overlays(meshes, parts),
        }
        tests.or(Some(STEP_TESTS))
    }

    /// Does the whole search on the current pool, and marks what must stay.
    pub(super) fn run(mut self, meshes: &[PlacedMesh], parts: &mut [Parts]) {
        while let Some(mut batch) = self.next_batch(meshes, parts) {
            batch.run(meshes, parts);
            batch.keep_overlays(meshes, parts);
        }
    }
}

impl Batch {
    /// Tests a triangle as ground, and returns how many tests that took.
    fn test(
        &self,
        meshes: &[PlacedMesh],
        parts: &[Parts],
        (mesh, corners): (usize, [u32; 3]),
        finds: &mut Finds,
    ) -> usize {
        let own = PartId { mesh, part: parts[mesh].part_of(corners[0]) };
        let (points, normal) = placed(&meshes[mesh].mesh, meshes[mesh].world, corners);
        let (bounds, mut tests) = (Bounds::around(points), 1);
        self.tree.for_each_overlap(&bounds, &mut |index| {
            tests += 1;
            let sample = &self.samples[index as usize];
            if sample.sheet != own && sample.bounds.overlaps(&bounds) && sample.is_along(points[0], normal) {
                let ground = Ground { sheet: sample.sheet, mesh, corners };
                finds.grounds.extend((finds.grounds.last() != Some(&ground)).then_some(ground));
                finds.grounded.extend(sample.is_over(points, normal).then_some(index));
            }
        });
        tests
    }

    /// Tests some triangles as ground, and returns how many tests that took, or `None` if none is left.
    fn advance(&mut self, meshes: &[PlacedMesh], parts: &[Parts]) -> Option<usize> {
        let index = *self.untested.last()?;
        let (triangles, mut tests, mut finds) = (triangles_of(&meshes[index].mesh), 1, Finds::default());
        while let Some(&corners) = triangles.get(self.triangle).filter(|_| tests < STEP_TESTS) {
            tests += self.test(meshes, parts, (index, corners), &mut finds);
            self.triangle += 1;
        }
        self.finds.push(finds);
        if self.triangle == triangles.len() {
            self.untested.pop();
            self.triangle = 0;
        }
        Some(tests)
    }

    /// Tests all triangles as ground, on the current pool.
    fn run(&mut self, meshes: &[PlacedMesh], parts: &[Parts]) {
        let chunks = self.untested.par_iter().flat_map(|&index| {
            triangles_of(&meshes[index].mesh).par_chunks(STEP_TESTS).map(move |chunk| (index, chunk))
        });
        let search = |(mesh, chunk): (usize, &[[u32; 3]])| {
            let mut finds = Finds::default();
            chunk.iter().for_each(|&corners| _ = self.test(meshes, parts, (mesh, corners), &mut finds));
            finds
        };
        self.finds = chunks.map(search).collect();
    }

    /// Keeps each sheet that has ground under most of its samples, and that ground.
    fn keep_overlays(self, meshes: &[PlacedMesh], parts: &mut [Parts]) {
        let mut votes = Vec::from_iter(parts.iter().map(|parts| vec![0; parts.all.len()]));
        let mut has_ground = vec![false; self.samples.len()];
        self.finds
            .iter()
            .flat_map(|finds| &finds.grounded)
            .for_each(|&sample| has_ground[sample as usize] = true);
        for (Sample { sheet, .. }, has_ground) in self.samples.into_iter().zip(has_ground) {
            votes[sheet.mesh][sheet.part] += if has_ground { 1 } else { -1 };
        }
        let kept_until = |sheet: PartId, parts: &[Parts]| {
            if votes[sheet.mesh][sheet.part] > 0 {
                parts[sheet.mesh].all[sheet.part].shows_until()
            } else {
                0.0
            }
        };
        for Ground { sheet, mesh, corners } in self.finds.into_iter().flat_map(|finds| finds.grounds) {
            let until = kept_until(sheet, parts) * meshes[sheet.mesh].scale() / meshes[mesh].scale();
            corners.into_iter().for_each(|vertex| parts[mesh].keep(vertex, until));
        }
        for (mesh, placed) in
            meshes.iter().enumerate().filter(|&(mesh, _)| votes[mesh].iter().any(|&vote| vote > 0))
        {
            for &vertex in placed.mesh.indices() {
                let until = kept_until(PartId { mesh, part: parts[mesh].part_of(vertex) }, parts);
                parts[mesh].keep(vertex, until);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_poster_finds_its_wall_in_any_batch_and_by_either_way() {
        let sheet =
            |side, at| PlacedMesh { mesh: Mesh::grid(side, 4).into(), world: Affine3A::from_translation(at) };
        // A wall, a sheet far away, and a poster within the wall's four middle cells.
        let meshes = [sheet(4.0, Vec3::ZERO), sheet(4.0, Vec3::X * 9.0), sheet(1.0, Vec3::Y * 0.01)];
        for (batch_samples, is_stepped) in
            [(1, false), (1, true), (BATCH_SAMPLES, false), (BATCH_SAMPLES, true)]
        {
            let mut parts = meshes.each_ref().map(|placed| Parts::of(&placed.mesh));
            let mut search = OverlaySearch { batch_samples, ..OverlaySearch::new(&meshes) };
            if is_stepped {
                while search.advance(&meshes, &mut parts).is_some() {}
            } else {
                search.run(&meshes, &mut parts);
            }
            let kept = parts.map(|parts| parts.kept_until.iter().filter(|&&until| until > 0.0).count());
            assert_eq!(kept, [9, 0, 25], "{batch_samples}, {is_stepped}");
        }
    }
}
