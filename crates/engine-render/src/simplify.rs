//! Makes a level of detail for each grade, by meshoptimizer's edge collapses. A large mesh is taken in slices, whose
//! shared vertices stay until the slices have shrunk enough to join.

use std::sync::Arc;

use bytemuck::cast_slice;
use engine_cull::Grade;
use engine_scene::{DetailLevel, Mesh, UvSet};
use glam::{Vec3, Vec4};
use meshoptimizer_rs::{
    Attributes, Positions, SimplifyOptions, SimplifySettings, VertexFlags, Workspace,
    simplify_with_attributes,
};
use rustc_hash::FxHashMap;

use crate::{lod::Simplifying, order::sort_by_rank};

/// The triangles of a slice.
const SLICE: usize = 4096;

/// A level is kept if it has no more than this share of the last one's triangles.
const WORTHWHILE: f32 = 0.7;

/// A round surface of so many triangles strays from its true shape by about its radius. A mesh has little to lose below that.
const FACETING: f32 = 8.0;

/// Leaves and wires are each within any error, but together they are the picture. So a level must keep this share of the
/// area, less twice its error as a share of the radius.
const KEPT_AREA: f32 = 0.8;

/// What collapses are to keep: the normal, the first two UV sets, the colour, the joints and the morph targets.
const ATTRIBUTES: usize = 3 + 4 + 4 + 3 + 3;
const UVS: std::ops::Range<usize> = 3..7;
const NORMAL_WEIGHT: f32 = 0.5;

/// A place that two slices have.
const SHARED: u32 = u32::MAX;

struct Simplification {
    mesh: Arc<Mesh>,
    /// For each vertex, the first in its place.
    places: Vec<u32>,
    /// For each place, its slice.
    owners: Vec<u32>,
    area: f32,
    /// The errors that are still to be tried, from the largest.
    errors: Vec<f32>,
    /// The last step's outcome, and what this one has made of its first slices.
    from: DetailLevel,
    to: DetailLevel,
    slices_done: usize,
    levels: Vec<DetailLevel>,
}

pub(crate) fn begin(mesh: Arc<Mesh>) -> Box<dyn Simplifying> {
    let (positions, bounds, mut firsts) = (mesh.positions(), mesh.bounds(), FxHashMap::default());
    // Adding 0 turns -0 into 0.
    let places = (0..)
        .zip(positions)
        .map(|(index, &at)| *firsts.entry((at + 0.0).to_array().map(f32::to_bits)).or_insert(index));
    let (mut triangles, radius) = (mesh.indices().as_chunks::<3>().0.to_vec(), bounds.sphere().1);
    if triangles.len() > SLICE {
        // Slices are runs of a Z curve, and keep the order within their cells.
        sort_by_rank(&mut triangles, |corners| {
            let cell = ((positions[corners[0] as usize] - bounds.min) / radius * 32.0).as_uvec3();
            (0..18).map(|bit| u64::from(cell[bit % 3] >> (bit / 3) & 1) << bit).sum()
        });
    }
    let least = FACETING / triangles.len() as f32;
    let mut errors = Vec::from_iter(
        Grade::all().map(Grade::error).filter(|&error| error > least).map(|error| error * radius),
    );
    errors.reverse();
    Box::new(Simplification {
        places: places.collect(),
        owners: Vec::new(),
        area: area_of(&mesh, mesh.indices()),
        errors,
        from: DetailLevel::new(triangles.into_flattened(), 0.0),
        to: DetailLevel::new(Vec::new(), 0.0),
        slices_done: 0,
        levels: Vec::new(),
        mesh,
    })
}

fn area_of(mesh: &Mesh, indices: &[u32]) -> f32 {
    let corners = indices
        .as_chunks::<3>()
        .0
        .iter()
        .map(|triangle| triangle.map(|index| mesh.positions()[index as usize]));
    corners.map(|[a, b, c]| f64::from((b - a).cross(c - a).length())).sum::<f64>() as f32 / 2.0
}

/// A direction that stands for a joint or a morph target, so that any number of them blend into three attributes.
fn signature(index: usize) -> Vec3 {
    (Vec3::new(2.4, 4.1, 5.9) * index as f32 + Vec3::new(0.0, 1.0, 2.0)).map(f32::sin).normalize_or(Vec3::X)
}

fn attributes_of(mesh: &Mesh, vertex: usize) -> [f32; ATTRIBUTES] {
    let pulls =
        mesh.influences().iter().flat_map(|set| set[vertex].joints.into_iter().zip(set[vertex].weights));
    let joints: Vec3 = pulls.map(|(joint, weight)| signature(joint.into()) * weight).sum();
    let deltas = mesh
        .morph_targets()
        .iter()
        .enumerate()
        .filter_map(|(index, target)| Some(target.positions.get(vertex)? * signature(index)));
    let [first, second] =
        [UvSet::First, UvSet::Second].map(|set| mesh.uvs(set).map(|uvs| uvs[vertex]).unwrap_or_default());
    let parts: [&[f32]; 5] = [
        &mesh
            .normals()
            .map_or(Vec3::ZERO, |normals| normals[vertex].normalize_or_zero() * NORMAL_WEIGHT)
            .to_array(),
        &Vec4::from((first, second)).to_array(),
        &mesh.colors().map_or([0.0; 4], |colors| colors[vertex]),
        &joints.to_array(),
        &deltas.sum::<Vec3>().to_array(),
    ];
    let mut numbers =
        parts.into_iter().flatten().map(|&number| if number.is_finite() { number + 0.0 } else { 0.0 });
    std::array::from_fn(|_| numbers.next().unwrap_or(0.0))
}

/// Some triangles with vertices of their own, in which equal ones are welded.
#[derive(Default)]
struct Slice {
    indices: Vec<u32>,
    /// For each vertex.
    originals: Vec<u32>,
    attributes: Vec<[f32; ATTRIBUTES]>,
    flags: Vec<VertexFlags>,
}

impl Slice {
    /// An error in a UV or in a morph delta counts as the distance by which it would move the picture.
    fn weights(&self, positions: &[Vec3]) -> [f32; ATTRIBUTES] {
        let triangles = self.indices.as_chunks::<3>().0;
        let over_side = |point: &dyn Fn(usize) -> Vec3| {
            let areas = triangles.iter().map(|corners| corners.map(|index| point(index as usize)));
            let mean =
                areas.map(|[a, b, c]| (b - a).cross(c - a).length()).sum::<f32>() / triangles.len() as f32;
            Some(mean.sqrt().recip()).filter(|weight| weight.is_finite()).unwrap_or(0.0)
        };
        let mut weights = [1.0; ATTRIBUTES];
        for set in UVS.step_by(2) {
            weights[set..set + 2]
                .fill(over_side(&|vertex| Vec3::from_slice(&self.attributes[vertex][set..]).with_z(0.0)));
        }
        weights[ATTRIBUTES - 3..].fill(over_side(&|vertex| positions[vertex]));
        // What never changes is quicker left out.
        std::array::from_fn(|index| {
            weights[index]
                * f32::from(self.attributes.iter().any(|own| own[index] != self.attributes[0][index]))
        })
    }
}

impl Simplification {
    fn slice_length(&self) -> usize {
        let triangles = self.from.indices.len() / 3;
        3 * triangles.div_ceil(triangles.div_ceil(SLICE))
    }

    fn weld(&self, indices: &[u32]) -> Slice {
        let (mut slice, mut known, mut welded) =
            (Slice::default(), FxHashMap::default(), FxHashMap::default());
        let (mut uvs_at, mut seams) = (FxHashMap::default(), FxHashMap::default());
        for &index in indices {
            let own = *known.entry(index).or_insert_with(|| {
                let (place, attributes) =
                    (self.places[index as usize], attributes_of(&self.mesh, index as usize));
                let bits = attributes.map(f32::to_bits);
                *welded.entry((place, bits)).or_insert_with(|| {
                    *seams.entry(place).or_insert(false) |=
                        uvs_at.entry(place).or_insert(bits)[UVS] != bits[UVS];
                    slice.originals.push(index);
                    slice.attributes.push(attributes);
                    slice.originals.len() as u32 - 1
                })
            });
            slice.indices.push(own);
        }
        let flags = slice.originals.iter().map(|&index| match self.places[index as usize] {
            place if self.owners[place as usize] == SHARED => VertexFlags::LOCK,
            place if seams[&place] => VertexFlags::PROTECT,
            _ => VertexFlags::EMPTY,
        });
        Slice { flags: flags.collect(), ..slice }
    }

    /// One that the simplifier refuses stays as it is.
    fn simplified(&self, indices: &[u32], error: f32) -> Option<DetailLevel> {
        let slice = self.weld(indices);
        let positions =
            Vec::from_iter(slice.originals.iter().map(|&index| self.mesh.positions()[index as usize]));
        // Edges between flat faces may go, but not those between parts of a texture.
        let options = SimplifyOptions::ERROR_ABSOLUTE | SimplifyOptions::PERMISSIVE;
        let is_whole = indices.len() == self.from.indices.len();
        let options = if is_whole { options | SimplifyOptions::PRUNE } else { options };
        let made = simplify_with_attributes(
            &slice.indices,
            Positions::from_packed(cast_slice(&positions)),
            Attributes::from_interleaved(
                slice.attributes.as_flattened(),
                positions.len(),
                ATTRIBUTES,
                ATTRIBUTES,
                0,
            )
            .ok()?,
            &slice.weights(&positions),
            Some(&slice.flags),
            SimplifySettings { target_index_count: 0, target_error: error, options },
            &mut Workspace::default(),
        )
        .ok()?;
        Some(DetailLevel::new(
            made.indices.iter().map(|&index| slice.originals[index as usize]).collect(),
            made.error,
        ))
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
        let least_area = self.area * (KEPT_AREA - 2.0 * allowed / self.mesh.bounds().sphere().1);
        if indices.is_empty() || area_of(&self.mesh, &indices) < least_area {
            return;
        }
        self.from = DetailLevel::new(indices, self.from.error.hypot(error).min(allowed));
        let last = self.levels.last().map_or(self.mesh.indices(), |level| &level.indices);
        if self.from.indices.len() as f32 <= last.len() as f32 * WORTHWHILE {
            self.levels.push(self.from.clone());
        }
    }
}

impl Simplifying for Simplification {
    fn advance(&mut self, triangles: &mut usize) -> Option<Vec<DetailLevel>> {
        let Some(&allowed) = self.errors.last() else { return Some(std::mem::take(&mut self.levels)) };
        if self.slices_done == 0 {
            self.find_owners();
        }
        match self.from.indices.chunks(self.slice_length()).nth(self.slices_done) {
            Some(slice) => {
                // The errors of steps add as independent ones do.
                let made = self.simplified(slice, (allowed.powi(2) - self.from.error.powi(2)).sqrt());
                self.to.indices.extend_from_slice(made.as_ref().map_or(slice, |made| &made.indices));
                self.to.error = self.to.error.max(made.map_or(0.0, |made| made.error));
                (self.slices_done, *triangles) = (self.slices_done + 1, *triangles + slice.len() / 3);
            }
            None => {
                self.end_step(allowed);
                self.errors.pop();
                self.slices_done = 0;
            }
        }
        None
    }
}
