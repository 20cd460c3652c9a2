//! `EXT_mesh_gpu_instancing`. Each instance becomes a node, and the renderer instances them again.

use engine_scene::Transform;

use super::{document::Document, schema::Node, transform::from_parts};
use crate::{Problem, error::malformed};

pub(super) fn transforms(document: &Document, node: &Node) -> Result<Option<Vec<Transform>>, Problem> {
    let Some(attributes) = &node.instancing else { return Ok(None) };
    let vec3s = |accessor: Option<_>| {
        accessor.map_or(Ok(Vec::new()), |accessor| document.vectors::<3>(accessor, false))
    };
    let (translations, scales) = (vec3s(attributes.translation)?, vec3s(attributes.scale)?);
    let rotations =
        attributes.rotation.map_or(Ok(Vec::new()), |accessor| document.vectors::<4>(accessor, false))?;
    let counts = [translations.len(), rotations.len(), scales.len()];
    let count = counts.into_iter().max().unwrap_or(0);
    if counts.iter().any(|&other| other != 0 && other != count) {
        return Err(malformed(format_args!(
            "its instances have {counts:?} translations, rotations and scales"
        )));
    }
    document.spend(count as u64 * size_of::<Transform>() as u64)?;
    let transform = |index| {
        from_parts(
            translations.get(index).copied(),
            rotations.get(index).copied(),
            scales.get(index).copied(),
        )
    };
    Ok((count > 0).then(|| (0..count).map(transform).collect()))
}
