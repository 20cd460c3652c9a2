//! Generates MikkTSpace tangents.

use std::{borrow::Cow, collections::HashMap};

use bevy_mikktspace::{Geometry, TangentSpace};
use engine_site::Task;
use glam::{Mat2, Vec2, Vec3};
use serde::{Deserialize, Serialize};

/// The number of triangles that one thread works on at once, which is few enough to fit in its cache.
const CHUNK: usize = 8192;

/// A mesh that lacks tangents.
#[derive(Serialize, Deserialize)]
pub struct Tangents<'m> {
    #[serde(with = "engine_site::plain")]
    pub(crate) positions: Cow<'m, [Vec3]>,
    #[serde(with = "engine_site::plain")]
    pub(crate) normals: Cow<'m, [Vec3]>,
    #[serde(with = "engine_site::plain")]
    pub(crate) uvs: Cow<'m, [Vec2]>,
    #[serde(with = "engine_site::plain")]
    pub(crate) indices: Cow<'m, [u32]>,
    /// The columns of the texture's transform.
    pub(crate) transform: [f32; 4],
}

/// A tangent for each index.
#[derive(Serialize, Deserialize)]
pub struct Corners(#[serde(with = "engine_site::plain")] pub(crate) Vec<[f32; 4]>);

/// A chunk of a mesh's triangles with their neighbours, as MikkTSpace reads them.
struct Patch<'m> {
    mesh: &'m Tangents<'m>,
    faces: Vec<u32>,
    tangents: Vec<[f32; 4]>,
}

impl Patch<'_> {
    fn vertex(&self, face: usize, corner: usize) -> usize {
        self.mesh.indices[self.faces[face] as usize * 3 + corner] as usize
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
        self.mesh.positions[self.vertex(face, corner)].into()
    }

    fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
        self.mesh.normals[self.vertex(face, corner)].normalize_or(Vec3::Z).into()
    }

    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        // MikkTSpace's v runs up the image, and glTF's runs down.
        let uv = Mat2::from_cols_array(&self.mesh.transform) * self.mesh.uvs[self.vertex(face, corner)];
        if uv.is_finite() { [uv.x, 1.0 - uv.y] } else { [0.0; 2] }
    }

    fn set_tangent(&mut self, space: Option<TangentSpace>, face: usize, corner: usize) {
        self.tangents[face * 3 + corner] = space.unwrap_or_default().tangent_encoded();
    }
}

/// The most triangles around one vertex. MikkTSpace's time is quadratic in that number.
const MAX_VALENCE: usize = 1024;

impl Task for Tangents<'_> {
    const NAME: &'static str = "tangents";
    /// `None` if a vertex is beyond `MAX_VALENCE`.
    type Output = Option<Corners>;

    fn run(self) -> Option<Corners> {
        generate(&self)
    }
}

/// Works in parallel chunks. A corner's tangent depends only on the triangles that touch its vertex, so chunks that
/// include their neighbours give what the whole mesh would.
fn generate(mesh: &Tangents) -> Option<Corners> {
    let uvs = &mesh.uvs;
    // Equal vertices are welded. Adding zero turns -0 into 0.
    let mut firsts = HashMap::with_capacity(uvs.len());
    let key = |vertex: usize| {
        (
            (mesh.positions[vertex] + 0.0).to_array().map(f32::to_bits),
            (uvs[vertex] + 0.0).to_array().map(f32::to_bits),
        )
    };
    let welded: Vec<u32> =
        (0..uvs.len()).map(|vertex| *firsts.entry(key(vertex)).or_insert(vertex as u32)).collect();
    let mut faces_at = vec![Vec::new(); uvs.len()];
    (0..)
        .zip(mesh.indices.iter())
        .for_each(|(corner, &vertex): (u32, _)| faces_at[welded[vertex as usize] as usize].push(corner / 3));
    if faces_at.iter().any(|faces| faces.len() > MAX_VALENCE) {
        return None;
    }

    let chunks = Vec::from_iter(mesh.indices.chunks(CHUNK * 3));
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
        let mut patch = Patch { mesh, tangents: vec![[1.0, 0.0, 0.0, 1.0]; faces.len() * 3], faces };
        _ = bevy_mikktspace::generate_tangents(&mut patch);
        patch.tangents[own..][..indices.len()].to_vec()
    });

    Some(Corners(corners.concat()))
}
