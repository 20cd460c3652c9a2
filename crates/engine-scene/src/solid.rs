//! Finds whether a mesh's triangles bound solids.

use std::hash::BuildHasher;

use glam::{IVec3, Vec3};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::Bounds;

/// Vertices are welded on a grid with this many cells along the mesh's longest side, which closes seams.
const WELD_CELLS: f32 = 4096.0;

/// Whether every connected part of a triangle list is closed, and has its faces outwards.
pub(crate) fn is_solid(positions: &[Vec3], indices: &[u32], bounds: &Bounds) -> bool {
    let (center, scale) = (bounds.center(), WELD_CELLS / 2.0 / bounds.half_size().max_element());
    let cells = welded_cells(positions, bounds);
    let triangles = indices.as_chunks().0;
    is_closed(&cells, triangles)
        && faces_outwards(&cells, triangles, |vertex| (positions[vertex] - center) * scale)
}

/// For each position, a key that those at the same place share.
pub(crate) fn welded_cells(positions: &[Vec3], bounds: &Bounds) -> Vec<u64> {
    let (center, scale) = (bounds.center(), WELD_CELLS / 2.0 / bounds.half_size().max_element());
    positions.iter().map(|&position| cell_key(((position - center) * scale).round().as_ivec3())).collect()
}

fn cell_key(cell: IVec3) -> u64 {
    // FxHash is nearly linear, so sums of it could cancel.
    let hash = FxBuildHasher.hash_one(cell.to_array());
    (hash ^ hash >> 29).wrapping_mul(hash | 1)
}

/// In a closed surface each edge is walked as often in one direction as in the other, so an antisymmetric hash of the
/// edges sums to 0.
fn is_closed(cells: &[u64], triangles: &[[u32; 3]]) -> bool {
    let edge = |from: u64, to: u64| {
        from.wrapping_mul(to.rotate_left(32)).wrapping_sub(to.wrapping_mul(from.rotate_left(32)))
    };
    let sum = triangles.iter().fold(0_u64, |sum, triangle| {
        let [a, b, c] = triangle.map(|vertex| cells[vertex as usize]);
        sum.wrapping_add(edge(a, b)).wrapping_add(edge(b, c)).wrapping_add(edge(c, a))
    });
    sum == 0
}

/// Whether no connected part has a negative signed volume, in cells cubed.
fn faces_outwards(cells: &[u64], triangles: &[[u32; 3]], position: impl Fn(usize) -> Vec3) -> bool {
    let mut welded = FxHashMap::with_capacity_and_hasher(cells.len(), FxBuildHasher);
    let places =
        Vec::from_iter((0..).zip(cells).map(|(vertex, &cell)| *welded.entry(cell).or_insert(vertex)));
    let place_of = |vertex: u32| places[vertex as usize];
    let roots = connected_roots(cells.len(), triangles.iter().map(|corners| corners.map(place_of)));
    let mut volumes = vec![0.0_f64; cells.len()];
    for triangle in triangles {
        let [a, b, c] = triangle.map(|vertex| position(vertex as usize).as_dvec3());
        volumes[roots[place_of(triangle[0]) as usize] as usize] += a.dot(b.cross(c)) / 6.0;
    }
    // A sheet with a face to each side has no volume, give or take rounding.
    volumes.iter().all(|&volume| volume > -1.0)
}

/// For each of some vertices, one vertex that stands for all that triangles connect it to. It is a union-find.
#[doc(hidden)]
pub fn connected_roots(vertices: usize, triangles: impl Iterator<Item = [u32; 3]>) -> Vec<u32> {
    let mut parents = Vec::from_iter(0..vertices as u32);
    for corners in triangles {
        let roots = corners.map(|vertex| root_of(&mut parents, vertex));
        roots.into_iter().for_each(|root| parents[root as usize] = roots[0]);
    }
    (0..vertices as u32).map(|vertex| root_of(&mut parents, vertex)).collect()
}

fn root_of(parents: &mut [u32], mut vertex: u32) -> u32 {
    while parents[vertex as usize] != vertex {
        let grandparent = parents[parents[vertex as usize] as usize];
        (parents[vertex as usize], vertex) = (grandparent, grandparent);
    }
    vertex
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Mesh;

    /// Each part is a mesh, where it lies, and whether its faces are turned inwards.
    fn joined(parts: &[(Mesh, Vec3, bool)]) -> Mesh {
        let (mut positions, mut indices) = (Vec::new(), Vec::new());
        for (mesh, offset, is_inwards) in parts {
            let mut own = Vec::from_iter(mesh.indices().iter().map(|index| index + positions.len() as u32));
            if *is_inwards {
                own.reverse();
            }
            indices.extend(own);
            positions.extend(mesh.positions().iter().map(|position| position + offset));
        }
        Mesh::new(positions, indices).unwrap()
    }

    #[test]
    fn closed_shapes_are_solid_in_spite_of_their_seams_and_sheets_are_not() {
        let cube = Mesh::cuboid(Vec3::ONE);
        let solids = [cube.clone(), Mesh::sphere(0.7, 48, 24), Mesh::torus(1.0, 0.4, 24, 12)];
        assert_eq!(solids.map(|mesh| mesh.is_solid()), [true; 3]);
        let open_box = Mesh::new(cube.positions().to_vec(), cube.indices()[6..].to_vec()).unwrap();
        assert_eq!([Mesh::plane(2.0), open_box].map(|mesh| mesh.is_solid()), [false; 2]);
    }

    #[test]
    fn a_room_that_faces_inwards_is_not_solid_even_beside_a_larger_block() {
        let (room, block) =
            (Mesh::cuboid(Vec3::ONE), (Mesh::cuboid(Vec3::splat(5.0)), Vec3::X * 10.0, false));
        assert!(!joined(&[(room.clone(), Vec3::ZERO, true)]).is_solid());
        assert!(!joined(&[(room.clone(), Vec3::ZERO, true), block.clone()]).is_solid());
        assert!(joined(&[(room, Vec3::ZERO, false), block]).is_solid());
    }
}
