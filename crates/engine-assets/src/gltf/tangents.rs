//! MikkTSpace tangents, which glTF asks for where a file has none.

use engine_scene::{Mesh, UvSet};
use glam::Affine2;

use super::document::Document;
use crate::{Problem, tasks::Tangents};

/// The memory for each triangle corner: its tangent, and its share of the split vertices.
const BYTES_PER_CORNER: u64 = 32;

/// Gives a mesh tangents. One without normals or coordinates is unchanged, and so is one that [`Tangents`] refuses; the
/// shader then estimates their tangents.
pub(super) async fn generate(
    document: &Document<'_>,
    mesh: Mesh,
    set: UvSet,
    transform: Affine2,
) -> Result<Mesh, Problem> {
    // The texture transform's offset does not affect tangents, and a scale of 0 would leave no direction.
    let transform = Some(transform.matrix2).filter(|matrix| matrix.determinant() != 0.0).unwrap_or_default();
    let (Some(normals), Some(uvs)) = (mesh.normals(), mesh.uvs(set)) else { return Ok(mesh) };
    document.spend(mesh.indices().len() as u64 * BYTES_PER_CORNER)?;
    let task = Tangents {
        positions: mesh.positions().into(),
        normals: normals.into(),
        uvs: uvs.into(),
        indices: mesh.indices().into(),
        transform: transform.to_cols_array(),
    };
    let Some(corners) = engine_site::run(task).await? else { return Ok(mesh) };
    Ok(mesh.with_corner_tangents(&corners.0)?)
}
