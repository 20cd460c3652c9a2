use glam::{Vec2, Vec3};

use crate::{
    Bounds, SceneError, UvSet,
    error::{Result, ensure},
};

/// Triangles, counter-clockwise from the front.
#[derive(Clone, Debug, PartialEq)]
pub struct Mesh {
    pub(crate) positions: Vec<Vec3>,
    pub(crate) indices: Vec<u32>,
    pub(crate) normals: Option<Vec<Vec3>>,
    pub(crate) uvs: [Option<Vec<Vec2>>; 2],
    tangents: Option<Vec<[f32; 4]>>,
    colors: Option<Vec<[f32; 4]>>,
    bounds: Bounds,
}

impl Mesh {
    /// A mesh of positions alone. It is shaded flat.
    pub fn new(positions: Vec<Vec3>, indices: Vec<u32>) -> Result<Self> {
        ensure(
            !indices.is_empty() && indices.len().is_multiple_of(3),
            SceneError::IndexCount(indices.len()),
        )?;
        let (index, vertices) = (indices.iter().copied().max().unwrap_or(0), positions.len());
        ensure((index as usize) < vertices, SceneError::IndexOutOfRange { index, vertices })?;
        ensure(
            positions.iter().all(|position| position.is_finite()),
            SceneError::NotFinite("a mesh's positions"),
        )?;
        Ok(Self::unchecked(positions, indices))
    }

    pub(crate) fn unchecked(positions: Vec<Vec3>, indices: Vec<u32>) -> Self {
        let bounds = Bounds::around(positions.iter().copied());
        Self { positions, indices, normals: None, uvs: [None, None], tangents: None, colors: None, bounds }
    }

    /// Adds a normal for each vertex.
    pub fn with_normals(self, normals: Vec<Vec3>) -> Result<Self> {
        Ok(Self { normals: self.per_vertex("normals", normals)?, ..self })
    }

    /// Adds texture coordinates, from (0, 0) at an image's top left.
    pub fn with_uvs(mut self, set: UvSet, uvs: Vec<Vec2>) -> Result<Self> {
        self.uvs[set as usize] = self.per_vertex("texture coordinates", uvs)?;
        Ok(self)
    }

    /// Adds tangents as glTF has them, with the bitangent's sign last. Without them, a normal texture's frame is
    /// estimated for each triangle.
    pub fn with_tangents(self, tangents: Vec<[f32; 4]>) -> Result<Self> {
        Ok(Self { tangents: self.per_vertex("tangents", tangents)?, ..self })
    }

    /// Adds a colour and an alpha for each vertex, which multiply the base colour.
    pub fn with_colors(self, colors: Vec<[f32; 4]>) -> Result<Self> {
        Ok(Self { colors: self.per_vertex("colours", colors)?, ..self })
    }

    fn per_vertex<T>(&self, attribute: &'static str, values: Vec<T>) -> Result<Option<Vec<T>>> {
        let (count, vertices) = (values.len(), self.positions.len());
        ensure(count == vertices, SceneError::AttributeCount { attribute, count, vertices })?;
        Ok(Some(values))
    }
}

#[allow(missing_docs, reason = "the names say it")]
impl Mesh {
    pub fn positions(&self) -> &[Vec3] {
        &self.positions
    }

    pub fn indices(&self) -> &[u32] {
        &self.indices
    }

    pub fn normals(&self) -> Option<&[Vec3]> {
        self.normals.as_deref()
    }

    pub fn uvs(&self, set: UvSet) -> Option<&[Vec2]> {
        self.uvs[set as usize].as_deref()
    }

    pub fn tangents(&self) -> Option<&[[f32; 4]]> {
        self.tangents.as_deref()
    }

    pub fn colors(&self) -> Option<&[[f32; 4]]> {
        self.colors.as_deref()
    }

    pub fn bounds(&self) -> Bounds {
        self.bounds
    }
}
