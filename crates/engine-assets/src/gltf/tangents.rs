//! MikkTSpace tangents, which glTF asks for where a file has none.

use std::collections::HashMap;

use bevy_mikktspace::{Geometry, TangentSpace};
use engine_scene::{Mesh, UvSet};
use glam::{Affine2, Vec2, Vec3};

use super::document::Document;
use crate::Problem;

/// The number of triangles that one thread works on at once, which is few enough to fit in its cache.
const CHUNK: usize = 8192;

/// The memory for each triangle corner: its tangent, and its share of the split vertices.
const BYTES_PER_CORNER: u64 = 32;

/// A chunk of a mesh's triangles with their neighbours, as MikkTSpace reads them.
struct Patch<'m> {
    mesh: &'m Mesh,
    normals: &'m [Vec3],
    uvs: &'m [Vec2],
    transform: Affine2,
    faces: Vec<u32>,
    tangents: Vec<[f32; 4]>,
}

impl Patch<'_> {
    fn vertex(&self, face: usize, corner: usize) -> usize {
        self.mesh.indices()[self.faces[face] as usize * 3 + corner] as usize
    }
}

impl Geometry for Patch<'_> {
    fn num_faces(&self) -> usize {
        self.faces.len()
    }

    fn num_vertices_of_face(&self, _face: usize) -> usize {
        3
    }

    fn position(&self, face: usize, corner: usize) -> [f32; 3] {
        self.mesh.positions()[self.vertex(face, corner)].into()
    }

    fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
        self.normals[self.vertex(face, corner)].normalize_or(Vec3::Z).into()
    }

    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        // MikkTSpace's v runs up the image, and glTF's runs down.
        let uv = self.transform.transform_point2(self.uvs[self.vertex(face, corner)]);
        if uv.is_finite() { [uv.x, 1.0 - uv.y] } else { [0.0; 2] }
    }

    fn set_tangent(&mut self, space: Option<TangentSpace>, face: usize, corner: usize) {
        self.tangents[face * 3 + corner] = space.unwrap_or_default().tangent_encoded();
    }
}

/// The most triangles around one vertex. MikkTSpace's time is quadratic in that number.
const MAX_VALENCE: usize = 1024;

/// Generates a mesh's tangents, in parallel chunks.
///
/// A corner's tangent depends only on the triangles that touch its vertex, so chunks that include their neighbours
/// give what the whole mesh would. A mesh without normals or coordinates is unchanged, and so is one with a vertex
/// beyond `MAX_VALENCE`; the shader then estimates their tangents.
pub(super) fn generate(
    document: &Document,
    mesh: Mesh,
    set: UvSet,
    transform: Affine2,
) -> Result<Mesh, Problem> {
    // The texture transform's offset does not affect tangents, and a scale of 0 would leave no direction.
    let transform = Affine2::from_mat2(
        Some(transform.matrix2).filter(|matrix| matrix.determinant() != 0.0).unwrap_or_default(),
    );
    let (Some(normals), Some(uvs)) = (mesh.normals(), mesh.uvs(set)) else { return Ok(mesh) };
    document.spend(mesh.indices().len() as u64 * BYTES_PER_CORNER)?;
    // Equal vertices are welded. Adding zero turns -0 into 0.
    let mut firsts = HashMap::with_capacity(uvs.len());
    let key = |vertex: usize| {
        (
            (mesh.positions()[vertex] + 0.0).to_array().map(f32::to_bits),
            (uvs[vertex] + 0.0).to_array().map(f32::to_bits),
        )
    };
    let welded: Vec<u32> =
        (0..uvs.len()).map(|vertex| *firsts.entry(key(vertex)).or_insert(vertex as u32)).collect();
    let mut faces_at = vec![Vec::new(); uvs.len()];
    (0..)
        .zip(mesh.indices())
        .for_each(|(corner, &vertex): (u32, _)| faces_at[welded[vertex as usize] as usize].push(corner / 3));
    if faces_at.iter().any(|faces| faces.len() > MAX_VALENCE) {
        return Ok(mesh);
    }

    let chunks = Vec::from_iter(mesh.indices().chunks(CHUNK * 3));
    let corners = crate::threads::map(chunks.len(), |chunk| {
        let indices = chunks[chunk];
        let mut touched: Vec<_> = indices.iter().map(|&vertex| welded[vertex as usize]).collect();
        touched.sort_unstable();
        touched.dedup();
        let mut faces: Vec<_> =
            touched.into_iter().flat_map(|vertex| &faces_at[vertex as usize]).copied().collect();
        faces.sort_unstable();
        faces.dedup();
        let own = faces.partition_point(|&face| (face as usize) < chunk * CHUNK) * 3;
        let mut patch = Patch {
            mesh: &mesh,
            normals,
            uvs,
            transform,
            tangents: vec![[1.0, 0.0, 0.0, 1.0]; faces.len() * 3],
            faces,
        };
        _ = bevy_mikktspace::generate_tangents(&mut patch);
        patch.tangents[own..][..indices.len()].to_vec()
    });

    Ok(mesh.with_corner_tangents(&corners.concat())?)
}
