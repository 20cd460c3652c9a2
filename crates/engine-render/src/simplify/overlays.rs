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

pub(super) struct OverlaySearch {
    samples: Vec<Sample>,
    tree: Bvh,
    finds: Vec<Finds>,
    /// The mesh, and the triangle of it, that are tested next.
    mesh: usize,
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

impl OverlaySearch {
    pub(super) fn new(meshes: &[PlacedMesh], parts: &[Parts]) -> Self {
        let mut samples = Vec::new();
        for (index, (PlacedMesh { mesh, world }, parts)) in meshes.iter().zip(parts).enumerate() {
            for (number, &corners) in triangles_of(mesh).iter().enumerate() {
                let sheet = PartId { mesh: index, part: parts.part_of(corners[0]) };
                let part = &parts.all[sheet.part];
                if part.is_open && number.is_multiple_of(part.triangles.div_ceil(MAX_SAMPLES)) {
                    let (points @ [a, b, c], normal) = placed(mesh, *world, corners);
                    let max_gap = part.radius() * meshes[index].scale() * MAX_GAP;
                    let (Bounds { min, max }, reach) = (Bounds::around(points), normal.abs() * max_gap);
                    let bounds = Bounds { min: min - reach, max: max + reach };
                    samples.push(Sample { bounds, center: (a + b + c) / 3.0, normal, max_gap, sheet });
                }
            }
        }
        samples.retain(|sample| sample.bounds.half_size().is_finite());
        let tree = Bvh::for_casts(&Vec::from_iter(samples.iter().map(|sample| sample.bounds)));
        Self { samples, tree, finds: Vec::new(), mesh: 0, triangle: 0 }
    }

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

    /// Tests some triangles as ground, and returns how many tests that took. After the last it marks what must stay, and returns `None`.
    pub(super) fn advance(&mut self, meshes: &[PlacedMesh], parts: &mut [Parts]) -> Option<usize> {
        let Some(PlacedMesh { mesh, .. }) = meshes.get(self.mesh).filter(|_| !self.samples.is_empty()) else {
            self.keep_overlays(meshes, parts);
            return None;
        };
        let (triangles, mut tests, mut finds) = (triangles_of(mesh), 1, Finds::default());
        while let Some(&corners) = triangles.get(self.triangle).filter(|_| tests < STEP_TESTS) {
            tests += self.test(meshes, parts, (self.mesh, corners), &mut finds);
            self.triangle += 1;
        }
        self.finds.push(finds);
        if self.triangle == triangles.len() {
            (self.mesh, self.triangle) = (self.mesh + 1, 0);
        }
        Some(tests)
    }

    /// Does the whole search on the current pool, and marks what must stay.
    pub(super) fn run(mut self, meshes: &[PlacedMesh], parts: &mut [Parts]) {
        let chunks = meshes.par_iter().enumerate().flat_map(|(index, placed)| {
            triangles_of(&placed.mesh).par_chunks(STEP_TESTS).map(move |chunk| (index, chunk))
        });
        let search = |(mesh, chunk): (usize, &[[u32; 3]])| {
            let mut finds = Finds::default();
            chunk.iter().for_each(|&corners| _ = self.test(meshes, parts, (mesh, corners), &mut finds));
            finds
        };
        if !self.samples.is_empty() {
            self.finds = chunks.map(search).collect();
        }
        self.keep_overlays(meshes, parts);
    }

    /// Keeps each sheet that has ground under most of its samples, and that ground. It empties the search.
    fn keep_overlays(&mut self, meshes: &[PlacedMesh], parts: &mut [Parts]) {
        if self.samples.is_empty() {
            return;
        }
        let mut votes = Vec::from_iter(parts.iter().map(|parts| vec![0; parts.all.len()]));
        let mut has_ground = vec![false; self.samples.len()];
        self.finds
            .iter()
            .flat_map(|finds| &finds.grounded)
            .for_each(|&sample| has_ground[sample as usize] = true);
        for (Sample { sheet, .. }, has_ground) in self.samples.drain(..).zip(has_ground) {
            votes[sheet.mesh][sheet.part] += if has_ground { 1 } else { -1 };
        }
        let kept_until = |sheet: PartId, parts: &[Parts]| {
            if votes[sheet.mesh][sheet.part] > 0 {
                parts[sheet.mesh].all[sheet.part].shows_until()
            } else {
                0.0
            }
        };
        for Ground { sheet, mesh, corners } in self.finds.drain(..).flat_map(|finds| finds.grounds) {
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
