//! Simplifies one slice of a mesh, with one call of meshoptimizer.

use bytemuck::cast_slice;
use engine_scene::{Bounds, DetailLevel, Mesh, UvSet};
use glam::{Vec2, Vec3, Vec4};
use meshoptimizer_rs::{
    Attributes, Positions, SimplifyOptions, SimplifySettings, VertexFlags, Workspace, optimize_vertex_cache,
    simplify_sloppy, simplify_with_attributes,
};
use rustc_hash::FxHashMap;

/// The attributes that collapses preserve: the normal, the first two UV sets, the colour, the joints' weights,
/// what bending the joints would do, and the morph targets. The last two are distances.
const ATTRIBUTES: usize = 3 + 4 + 4 + 3 + DISTANCES;
const DISTANCES: usize = 6 + 3;
const UVS: std::ops::Range<usize> = 3..7;

/// The simplifier sums these errors over all the triangles that one replaces, so at 1 they would outweigh the shape.
const NORMAL_WEIGHT: f32 = 0.25;
const UV_WEIGHT: f32 = 0.25;

/// Collapses that leave more than this share of the triangles may be held up by many small parts and seams.
const STALLED: f32 = 0.5;

/// Clustering looks worse, so it must leave no more than this share of what collapses leave.
const CLUSTERED: f32 = 0.65;

/// The golden angle, which keeps the turns of joints with neighbouring indices far apart.
const TURN_PER_JOINT: f32 = 2.399_963;

/// A direction that stands for a joint or a morph target, so that any number of them blend into three attributes.
fn signature(index: usize) -> Vec3 {
    (Vec3::new(2.4, 4.1, 5.9) * index as f32 + Vec3::new(0.0, 1.0, 2.0)).map(f32::sin).normalize_or(Vec3::X)
}

fn attributes_of(mesh: &Mesh, vertex: usize) -> [f32; ATTRIBUTES] {
    let pulls =
        mesh.influences().iter().flat_map(|set| set[vertex].joints.into_iter().zip(set[vertex].weights));
    // A skinned position is a product of weights and position, and so is not linear where each of them is.
    let turn: Vec2 = pulls
        .clone()
        .map(|(joint, weight)| Vec2::from_angle(TURN_PER_JOINT * f32::from(joint)) * weight)
        .sum();
    let bends = turn.to_array().map(|part| (mesh.positions()[vertex] - mesh.bounds().center()) * part);
    let joints: Vec3 = pulls.map(|(joint, weight)| signature(joint.into()) * weight).sum();
    let deltas = mesh
        .morph_targets()
        .iter()
        .enumerate()
        .filter_map(|(index, target)| Some(target.positions.get(vertex)? * signature(index)));
    let [first, second] =
        [UvSet::First, UvSet::Second].map(|set| mesh.uvs(set).map(|uvs| uvs[vertex]).unwrap_or_default());
    let parts: [&[f32]; 6] = [
        &mesh
            .normals()
            .map_or(Vec3::ZERO, |normals| normals[vertex].normalize_or_zero() * NORMAL_WEIGHT)
            .to_array(),
        &Vec4::from((first, second)).to_array(),
        &mesh.colors().map_or([0.0; 4], |colors| colors[vertex]),
        &joints.to_array(),
        cast_slice(&bends),
        &deltas.sum::<Vec3>().to_array(),
    ];
    let mut numbers =
        parts.into_iter().flatten().map(|&number| if number.is_finite() { number + 0.0 } else { 0.0 });
    std::array::from_fn(|_| numbers.next().unwrap_or(0.0))
}

/// Some triangles with vertices of their own, in which equal ones are welded.
#[derive(Default)]
pub(super) struct Slice {
    indices: Vec<u32>,
    /// For each vertex, its index in the mesh.
    originals: Vec<u32>,
    positions: Vec<Vec3>,
    attributes: Vec<[f32; ATTRIBUTES]>,
    flags: Vec<VertexFlags>,
}

impl Slice {
    /// The attributes' weights. An error in a UV, a bend or a morph delta counts as the distance by which it would move the
    /// picture.
    fn weights(&self) -> [f32; ATTRIBUTES] {
        let triangles = self.indices.as_chunks::<3>().0;
        let over_side = |point: &dyn Fn(usize) -> Vec3| {
            let areas = triangles.iter().map(|corners| corners.map(|index| point(index as usize)));
            let mean =
                areas.map(|[a, b, c]| (b - a).cross(c - a).length()).sum::<f32>() / triangles.len() as f32;
            Some(mean.sqrt().recip()).filter(|weight| weight.is_finite()).unwrap_or(0.0)
        };
        let mut weights = [1.0; ATTRIBUTES];
        for set in UVS.step_by(2) {
            weights[set..set + 2].fill(
                over_side(&|vertex| Vec3::from_slice(&self.attributes[vertex][set..]).with_z(0.0))
                    * UV_WEIGHT,
            );
        }
        weights[ATTRIBUTES - DISTANCES..].fill(over_side(&|vertex| self.positions[vertex]));
        // An attribute that never changes is quicker left out.
        std::array::from_fn(|index| {
            weights[index]
                * f32::from(self.attributes.iter().any(|own| own[index] != self.attributes[0][index]))
        })
    }

    /// A slice of some triangles. `places` has the first vertex at each vertex's position. Vertices at a locked
    /// position stay.
    pub(super) fn new(mesh: &Mesh, indices: &[u32], places: &[u32], is_locked: impl Fn(u32) -> bool) -> Self {
        let (mut slice, mut known, mut welded) =
            (Self::default(), FxHashMap::default(), FxHashMap::default());
        let (mut uvs_at, mut seams) = (FxHashMap::default(), FxHashMap::default());
        for &index in indices {
            let own = *known.entry(index).or_insert_with(|| {
                let (place, attributes) = (places[index as usize], attributes_of(mesh, index as usize));
                let bits = attributes.map(f32::to_bits);
                *welded.entry((place, bits)).or_insert_with(|| {
                    *seams.entry(place).or_insert(false) |=
                        uvs_at.entry(place).or_insert(bits)[UVS] != bits[UVS];
                    slice.originals.push(index);
                    slice.positions.push(mesh.positions()[place as usize]);
                    slice.attributes.push(attributes);
                    slice.originals.len() as u32 - 1
                })
            });
            slice.indices.push(own);
        }
        let flags = slice.originals.iter().map(|&index| match places[index as usize] {
            place if is_locked(place) => VertexFlags::LOCK,
            place if seams[&place] => VertexFlags::PROTECT,
            _ => VertexFlags::EMPTY,
        });
        Self { flags: flags.collect(), ..slice }
    }

    /// The simplified slice in the mesh's own vertices, unless the simplifier refuses. Clustering vertices keeps no
    /// seam and no joint.
    pub(super) fn simplified(&self, error: f32, may_cluster: bool) -> Option<DetailLevel> {
        let positions = &self.positions;
        // Edges between flat faces may go, but not those between parts of a texture.
        let options = SimplifyOptions::ERROR_ABSOLUTE | SimplifyOptions::PERMISSIVE | SimplifyOptions::PRUNE;
        let workspace = &mut Workspace::default();
        let mut made = simplify_with_attributes(
            &self.indices,
            Positions::from_packed(cast_slice(positions)),
            Attributes::from_interleaved(
                self.attributes.as_flattened(),
                positions.len(),
                ATTRIBUTES,
                ATTRIBUTES,
                0,
            )
            .ok()?,
            &self.weights(),
            Some(&self.flags),
            SimplifySettings { target_index_count: 0, target_error: error, options },
            workspace,
        )
        .ok()?;
        if may_cluster && made.indices.len() as f32 > self.indices.len() as f32 * STALLED {
            let size = Bounds::around(positions.iter().copied()).half_size().max_element() * 2.0;
            let (positions, cell) = (Positions::from_packed(cast_slice(positions)), (error / size).min(1.0));
            let locks = Vec::from_iter(
                self.flags
                    .iter()
                    .map(|&flags| if flags == VertexFlags::LOCK { flags } else { VertexFlags::EMPTY }),
            );
            let clustered =
                simplify_sloppy(&made.indices, positions, Some(&locks), 0, cell, workspace).ok()?.indices;
            if (clustered.len() as f32) < made.indices.len() as f32 * CLUSTERED {
                (made.indices, made.error) = (clustered, error);
            }
        }
        // A GPU shades a vertex once only if its triangles come close together.
        let indices = optimize_vertex_cache(&made.indices, positions.len(), workspace).ok()?;
        Some(DetailLevel::new(
            indices.iter().map(|&index| self.originals[index as usize]).collect(),
            made.error,
        ))
    }
}
