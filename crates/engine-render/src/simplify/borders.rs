//! Two meshes that end on the same vertices would crack apart if each simplified that border on its own.

use engine_scene::{Bounds, Bvh};

use super::parts::Parts;
use crate::lod::PlacedMesh;

/// Borders meet if they are within this share of a mesh's radius, since compression rounds each mesh by itself.
const TOLERANCE: f32 = 1.0 / 4096.0;

/// A vertex of a border.
struct BorderVertex {
    mesh: usize,
    place: u32,
}

/// Keeps the vertices at which borders meet, for as long as their parts are large enough to show a crack. A part that is
/// most of its mesh may be a chunk or a tile, whose neighbours are copies or come later, so it always keeps its border.
pub(super) fn keep_shared(meshes: &[PlacedMesh], parts: &mut [Parts]) {
    let (mut vertices, mut boxes) = (Vec::new(), Vec::new());
    for (index, (placed, parts)) in meshes.iter().zip(&*parts).enumerate() {
        let reach = placed.mesh.bounds().sphere().1 * placed.scale() * TOLERANCE;
        for &place in &parts.border {
            let point = placed.world.transform_point3(placed.mesh.positions()[place as usize]);
            let around = Bounds { min: point - reach, max: point + reach };
            vertices.push(BorderVertex { mesh: index, place });
            boxes.push(if (around.max - around.min).is_finite() { around } else { Bounds::EMPTY });
        }
    }
    let tree = Bvh::for_casts(&boxes);
    for (&BorderVertex { mesh, place }, around) in vertices.iter().zip(&boxes) {
        let (part, mut is_shared) = (parts[mesh].all[parts[mesh].part_of(place)], false);
        if 2 * 3 * part.triangles >= meshes[mesh].mesh.indices().len() {
            parts[mesh].keep(place, f32::INFINITY);
            continue;
        }
        tree.for_each_overlap(around, &mut |other| {
            is_shared |= vertices[other as usize].mesh != mesh && boxes[other as usize].overlaps(around);
        });
        if is_shared {
            parts[mesh].keep(place, part.shows_until());
        }
    }
}
