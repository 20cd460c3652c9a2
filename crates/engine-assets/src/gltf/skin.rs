//! Converts glTF's skins to the scene's.

use std::collections::{HashMap, hash_map::Entry};

use engine_scene::Skin;
use glam::{Affine3A, Mat4};

use super::{
    Loader,
    json::{Index, get},
    schema,
};
use crate::{
    Problem,
    error::{Context, malformed},
};

/// The memory that a scene takes for each joint of each skinned node.
const JOINT_BYTES: u64 = 80;

impl Loader<'_> {
    pub(super) fn add_skins(&mut self) -> Result<(), Problem> {
        let (root, mut skins) = (self.document.root, HashMap::new());
        for (node, written) in (0..).zip(&root.nodes).filter(|(_, written)| written.mesh.is_some()) {
            let Some(index) = written.skin else { continue };
            let written = get(&root.skins, index, "skin").in_part(format_args!("node {node}"))?;
            self.document.spend(written.joints.len() as u64 * JOINT_BYTES)?;
            if let Entry::Vacant(entry) = skins.entry(index) {
                entry.insert(self.skin(index, written).in_part(format_args!("skin {index}"))?);
            }
            let id = self.node(Index::new(node))?;
            self.parts.scene.set_skin(id, skins[&index].clone()).in_part(format_args!("skin {index}"))?;
        }
        Ok(())
    }

    fn skin(&mut self, index: Index<schema::Skin>, written: &schema::Skin) -> Result<Skin, Problem> {
        let joints = written.joints.iter().map(|&joint| self.node(joint)).collect::<Result<Vec<_>, _>>()?;
        let Some(accessor) = written.inverse_bind_matrices else {
            return Ok(Skin::new(joints.into_iter().map(|joint| (joint, Affine3A::IDENTITY))));
        };
        let mut matrices = self.document.vectors::<16>(accessor, false)?;
        for matrix in matrices.iter_mut().filter(|matrix| !Mat4::from_cols_array(matrix).is_finite()) {
            *matrix = Mat4::IDENTITY.to_cols_array();
            self.warn(format!("skin {index} has a matrix that is NaN or infinite, which was left out"));
        }
        if matrices.len() < joints.len() {
            return Err(malformed(format_args!(
                "it has {} joints, and {} matrices",
                joints.len(),
                matrices.len()
            )));
        }
        Ok(Skin::new(
            joints
                .into_iter()
                .zip(matrices.iter().map(|matrix| Affine3A::from_mat4(Mat4::from_cols_array(matrix)))),
        ))
    }
}
