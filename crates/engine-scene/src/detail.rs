//! Levels of detail: coarser lists of triangles over a mesh's own vertices.

use crate::{
    Mesh, SceneError, Topology,
    error::{Result, ensure},
    mesh::check_indices,
};

/// A level of detail (LOD): a mesh's surface with fewer triangles.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct DetailLevel {
    /// Three vertex indices for each triangle.
    pub indices: Vec<u32>,
    /// The geometric error: how far the level's surface deviates from the mesh's, in the mesh's units.
    pub error: f32,
}

impl DetailLevel {
    /// A level of these triangles, with this geometric error.
    pub fn new(indices: Vec<u32>, error: f32) -> Self {
        Self { indices, error }
    }
}

impl Mesh {
    /// Adds levels of detail, from the finest, in place of any that a renderer would make. A level may have vertices
    /// to itself, which count for no bounds and no picking.
    pub fn with_levels(mut self, levels: Vec<DetailLevel>) -> Result<Self> {
        ensure(
            self.topology() == Topology::Triangles,
            SceneError::OutOfRange("only triangles have levels of detail"),
        )?;
        let mut least = 0.0;
        for DetailLevel { indices, error } in &levels {
            check_indices(Topology::Triangles, indices, self.positions.len())?;
            ensure(error.is_finite(), SceneError::NotFinite("a level's error"))?;
            ensure(
                *error >= std::mem::replace(&mut least, *error),
                SceneError::OutOfRange("the errors of levels of detail must rise from 0"),
            )?;
        }
        self.levels = levels;
        Ok(self)
    }

    /// The levels of detail that the mesh was given.
    pub fn levels(&self) -> &[DetailLevel] {
        &self.levels
    }
}
