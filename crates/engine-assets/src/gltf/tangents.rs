//! MikkTSpace tangents, which glTF asks for where a file has none.

use std::collections::HashMap;

use bevy_mikktspace::{Geometry, TangentSpace};
use engine_scene::{Mesh, SceneError, UvSet};
use glam::{Vec2, Vec3};

struct Corners<'m> {
    mesh: &'m Mesh,
    normals: &'m [Vec3],
    uvs: &'m [Vec2],
    tangents: Vec<[f32; 4]>,
}

impl Corners<'_> {
    fn vertex(&self, face: usize, corner: usize) -> usize {
        self.mesh.indices()[face * 3 + corner] as usize
    }
}

impl Geometry for Corners<'_> {
    fn num_faces(&self) -> usize {
        self.mesh.indices().len() / 3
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
        let uv = self.uvs[self.vertex(face, corner)];
        if uv.is_finite() { [uv.x, 1.0 - uv.y] } else { [0.0; 2] }
    }

    fn set_tangent(&mut self, space: Option<TangentSpace>, face: usize, corner: usize) {
        self.tangents[face * 3 + corner] = space.unwrap_or_default().tangent_encoded();
    }
}

/// A vertex whose corners get different tangents is split. A mesh without normals or coordinates is unchanged.
pub(super) fn generate(mesh: Mesh, set: UvSet) -> Result<Mesh, SceneError> {
    let (Some(normals), Some(uvs)) = (mesh.normals(), mesh.uvs(set)) else { return Ok(mesh) };
    let mut corners =
        Corners { mesh: &mesh, normals, uvs, tangents: vec![[1.0, 0.0, 0.0, 1.0]; mesh.indices().len()] };
    if bevy_mikktspace::generate_tangents(&mut corners).is_err() {
        return Ok(mesh);
    }

    let (mut sources, mut tangents, mut known) = (Vec::new(), Vec::new(), HashMap::new());
    let indices = mesh.indices().iter().zip(corners.tangents).map(|(&source, tangent)| {
        *known.entry((source, tangent.map(f32::to_bits))).or_insert_with(|| {
            sources.push(source);
            tangents.push(tangent);
            sources.len() as u32 - 1
        })
    });
    let indices = indices.collect();
    let mut split =
        Mesh::new(gather(mesh.positions(), &sources), indices)?.with_normals(gather(normals, &sources))?;
    for set in [UvSet::First, UvSet::Second] {
        if let Some(uvs) = mesh.uvs(set) {
            split = split.with_uvs(set, gather(uvs, &sources))?;
        }
    }
    if let Some(colors) = mesh.colors() {
        split = split.with_colors(gather(colors, &sources))?;
    }
    split.with_tangents(tangents)
}

fn gather<T: Copy>(values: &[T], sources: &[u32]) -> Vec<T> {
    sources.iter().map(|&source| values[source as usize]).collect()
}
