//! The directions in which a mesh's vertices move to make its hull, for an outline.

use glam::Vec3;
use rustc_hash::FxHashMap;

use crate::{Mesh, solid::welded_cells};

impl Mesh {
    /// The longest of [`hull_offsets`](Self::hull_offsets). A sharper corner is blunted.
    #[doc(hidden)]
    pub const MAX_HULL_OFFSET: f32 = 2.0;

    /// For each vertex, the offset that moves its faces outwards by about 1. Vertices at one place get the same, so that
    /// hard edges and seams stay closed.
    #[doc(hidden)]
    pub fn hull_offsets(&self) -> Vec<Vec3> {
        let (positions, mut sums) = (self.positions(), FxHashMap::<u64, (Vec3, f32)>::default());
        let cells = welded_cells(positions, &self.bounds());
        for triangle in self.indices().as_chunks::<3>().0 {
            let corners = triangle.map(|vertex| positions[vertex as usize]);
            let edges =
                [0, 1, 2].map(|corner| (corners[(corner + 1) % 3] - corners[corner]).normalize_or_zero());
            let Some(normal) = edges[0].cross(edges[1]).try_normalize() else { continue };
            for (corner, &vertex) in triangle.iter().enumerate() {
                let angle = (-edges[corner].dot(edges[(corner + 2) % 3])).clamp(-1.0, 1.0).acos();
                let (normals, angles) = sums.entry(cells[vertex as usize]).or_default();
                (*normals, *angles) = (*normals + normal * angle, *angles + angle);
            }
        }
        // The mean normal's length is the mean cosine between it and the faces' normals.
        let offset = |&(normals, angles): &(Vec3, f32)| {
            normals.normalize_or_zero() * (angles / normals.length()).min(Self::MAX_HULL_OFFSET)
        };
        cells.iter().map(|cell| sums.get(cell).map_or(Vec3::ZERO, offset)).collect()
    }
}
