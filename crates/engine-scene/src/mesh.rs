use std::collections::HashMap;

use glam::{Vec2, Vec3};

use crate::{
    Bounds, DetailLevel, Label, SceneError, UvSet,
    deform::{Deformation, gather},
    error::{Result, ensure},
    triangle_tree::TriangleTree,
};

/// Planes that are nearer to each other than a mesh's radius over this count as one.
const LAYER_STEPS: f32 = 4096.0;

/// What a mesh's indices make.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Topology {
    /// One pixel for each index.
    Points = 1,
    /// A line one pixel wide for each two.
    Lines = 2,
    /// A triangle for each three, counter-clockwise from the front.
    #[default]
    Triangles = 3,
}

/// Triangles, lines or points.
///
/// ```
/// # use engine_scene::Mesh;
/// # use glam::Vec3;
/// let corners = vec![Vec3::ZERO, Vec3::X, Vec3::Y];
/// let triangle = Mesh::new(corners, vec![0, 1, 2])?.with_normals(vec![Vec3::Z; 3])?;
/// let ball = Mesh::sphere(0.5, 32, 16);
/// # Ok::<_, engine_scene::SceneError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Mesh {
    /// What its file calls it.
    pub label: Label,
    pub(crate) deformation: Deformation,
    pub(crate) positions: Vec<Vec3>,
    pub(crate) indices: Vec<u32>,
    pub(crate) levels: Vec<DetailLevel>,
    pub(crate) normals: Option<Vec<Vec3>>,
    pub(crate) uvs: [Option<Vec<Vec2>>; UvSet::ALL.len()],
    tangents: Option<Vec<[f32; 4]>>,
    colors: Option<Vec<[f32; 4]>>,
    topology: Topology,
    bounds: Bounds,
    is_layered: bool,
    is_solid: bool,
    pub(crate) triangle_tree: TriangleTree,
}

pub(crate) fn check_indices(topology: Topology, indices: &[u32], vertices: usize) -> Result<()> {
    let (count, each) = (indices.len(), topology as usize);
    ensure(count > 0 && count.is_multiple_of(each), SceneError::IndexCount { count, each })?;
    let index = indices.iter().copied().max().unwrap_or(0);
    ensure((index as usize) < vertices, SceneError::IndexOutOfRange { index, vertices })
}

impl Mesh {
    /// A mesh of positions alone. It is shaded flat.
    pub fn new(positions: Vec<Vec3>, indices: Vec<u32>) -> Result<Self> {
        Self::of(Topology::Triangles, positions, indices)
    }

    /// Triangles, lines or points. Lines and points without normals are not lit.
    pub fn of(topology: Topology, positions: Vec<Vec3>, indices: Vec<u32>) -> Result<Self> {
        check_indices(topology, &indices, positions.len())?;
        ensure(
            positions.iter().all(|position| position.is_finite()),
            SceneError::NotFinite("a mesh's positions"),
        )?;
        Ok(Self::unchecked(topology, positions, indices))
    }

    pub(crate) fn unchecked(topology: Topology, positions: Vec<Vec3>, indices: Vec<u32>) -> Self {
        let bounds = Bounds::around(indices.iter().map(|&index| positions[index as usize]));
        Self {
            is_solid: topology == Topology::Triangles
                && crate::solid::is_solid(&positions, &indices, &bounds),
            label: Label::default(),
            deformation: Deformation::default(),
            positions,
            indices,
            levels: Vec::new(),
            normals: None,
            uvs: Default::default(),
            tangents: None,
            colors: None,
            topology,
            bounds,
            is_layered: false,
            triangle_tree: TriangleTree::default(),
        }
    }

    /// Whether each part of the mesh is a closed surface with its faces outwards, so that from outside no back face shows.
    pub fn is_solid(&self) -> bool {
        self.is_solid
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

    /// Adds a tangent for each index. A vertex whose corners get different tangents is split.
    #[doc(hidden)]
    pub fn with_corner_tangents(self, corners: &[[f32; 4]]) -> Result<Self> {
        ensure(
            corners.len() == self.indices.len(),
            SceneError::OutOfRange("there must be a tangent for each index"),
        )?;
        let mut sources: Vec<u32> = (0..self.positions.len() as u32).collect();
        let (mut tangents, mut splits) = (vec![None; sources.len()], HashMap::new());
        let indices = self.indices.iter().zip(corners).map(|(&index, &tangent)| {
            if *tangents[index as usize].get_or_insert(tangent) == tangent {
                return index;
            }
            *splits.entry((index, tangent.map(f32::to_bits))).or_insert_with(|| {
                sources.push(index);
                tangents.push(Some(tangent));
                sources.len() as u32 - 1
            })
        });
        Ok(Self {
            indices: indices.collect(),
            tangents: Some(tangents.into_iter().map(Option::unwrap_or_default).collect()),
            positions: gather(&self.positions, &sources),
            normals: self.normals.map(|normals| gather(&normals, &sources)),
            uvs: self.uvs.map(|uvs| uvs.map(|uvs| gather(&uvs, &sources))),
            colors: self.colors.map(|colors| gather(&colors, &sources)),
            deformation: self.deformation.gathered(&sources),
            ..self
        })
    }

    /// Adds a colour and an alpha for each vertex, which multiply the base colour.
    pub fn with_colors(self, colors: Vec<[f32; 4]>) -> Result<Self> {
        Ok(Self { colors: self.per_vertex("colours", colors)?, ..self })
    }

    /// Orders its triangles from the innermost to the outermost, so that shells and panes of one blended mesh cover
    /// each other rightly from every side. The loader does this for a file's blended meshes.
    pub fn inside_out(mut self) -> Self {
        if self.topology != Topology::Triangles {
            return self;
        }
        (self.indices, self.is_layered) = self.in_layers(&self.indices);
        self.triangle_tree = TriangleTree::default();
        self
    }

    /// Some of its triangles as [`inside_out`](Self::inside_out) orders them, and whether they lie in more than one plane.
    #[doc(hidden)]
    pub fn in_layers(&self, indices: &[u32]) -> (Vec<u32>, bool) {
        // A front face can cover only what lies behind its plane. Rounding keeps the order of those in one plane.
        let (center, radius) = self.bounds.sphere();
        let triangles: &[[u32; 3]] = indices.as_chunks().0;
        let height = |corners: &[u32; 3]| {
            let [a, b, c] = corners.map(|index| (self.positions[index as usize] - center) / radius);
            (((b - a).cross(c - a).normalize_or_zero().dot(a) + 1.0) * LAYER_STEPS).round() as u64
        };
        let mut order: Vec<(u64, usize)> = triangles.iter().map(height).zip(0..).collect();
        order.sort_unstable();
        let is_layered = order.first().map(|first| first.0) != order.last().map(|last| last.0);
        (order.into_iter().flat_map(|(_, index)| triangles[index]).collect(), is_layered)
    }

    /// Whether its back faces are to be drawn in the reverse order.
    #[doc(hidden)]
    pub fn is_layered(&self) -> bool {
        self.is_layered
    }

    fn per_vertex<T>(&self, attribute: &'static str, values: Vec<T>) -> Result<Option<Vec<T>>> {
        self.check_count(attribute, values.len()).map(|()| Some(values))
    }

    pub(crate) fn check_count(&self, attribute: &'static str, count: usize) -> Result<()> {
        let vertices = self.positions.len();
        ensure(count == vertices, SceneError::AttributeCount { attribute, count, vertices })
    }
}

#[allow(missing_docs, reason = "the names say it")]
impl Mesh {
    pub fn positions(&self) -> &[Vec3] {
        &self.positions
    }

    pub fn topology(&self) -> Topology {
        self.topology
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

    /// Around the vertices that its indices use.
    #[inline]
    pub fn bounds(&self) -> Bounds {
        self.bounds
    }
}
