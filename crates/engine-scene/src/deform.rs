//! Skinning and morphing: what a mesh and a node hold for them.

use std::sync::Arc;

use bytemuck::cast_slice;

use glam::{Affine3A, Vec2, Vec3, Vec3A, Vec4};

use crate::{Bounds, NodeId, UvSet};

/// Four of the joints that move a vertex.
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Influences {
    /// Indices into a [`Skin`]'s joints.
    pub joints: [u16; 4],
    /// Each joint's weight.
    pub weights: [f32; 4],
}

/// A morph target: the deltas that are added to each vertex at a weight of 1. A list that is empty adds nothing.
#[derive(Clone, Debug, Default, PartialEq)]
#[allow(missing_docs, reason = "the names say it")]
#[non_exhaustive]
pub struct MorphTarget {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    pub tangents: Vec<Vec3>,
    pub colors: Vec<Vec4>,
    /// The deltas of the texture coordinates, indexed by [`UvSet`].
    #[doc(hidden)]
    pub uvs: [Vec<Vec2>; UvSet::ALL.len()],
}

impl MorphTarget {
    /// A target with these position deltas.
    pub fn new(positions: Vec<Vec3>) -> Self {
        Self { positions, ..Self::default() }
    }

    /// Sets the normal deltas.
    pub fn normals(self, normals: Vec<Vec3>) -> Self {
        Self { normals, ..self }
    }

    /// Sets the tangent deltas.
    pub fn tangents(self, tangents: Vec<Vec3>) -> Self {
        Self { tangents, ..self }
    }

    /// Sets the vertex colour deltas.
    pub fn colors(self, colors: Vec<Vec4>) -> Self {
        Self { colors, ..self }
    }

    /// Sets the deltas of one set of texture coordinates.
    pub fn uvs(mut self, set: UvSet, uvs: Vec<Vec2>) -> Self {
        self.uvs[set as usize] = uvs;
        self
    }

    /// Each attribute's deltas as floats, and the number of floats for each vertex.
    pub(crate) fn lists(&self) -> impl Iterator<Item = (&[f32], usize)> {
        let vectors = [&self.positions, &self.normals, &self.tangents].map(|list| (cast_slice(list), 3));
        let uvs = self.uvs.iter().map(|list| (cast_slice(list), 2));
        vectors.into_iter().chain([(cast_slice(&self.colors), 4)]).chain(uvs)
    }
}

/// The joints that deform a mesh. They place the mesh in the world; the transform of the mesh's own node does not.
#[derive(Clone, Debug)]
pub struct Skin {
    pub(crate) joints: Vec<NodeId>,
    pub(crate) inverse_binds: Arc<[Affine3A]>,
}

impl Skin {
    /// A skin of joints, each with its inverse bind matrix: from the mesh's space to the joint's, at rest.
    pub fn new(joints: impl IntoIterator<Item = (NodeId, Affine3A)>) -> Self {
        let (joints, inverse_binds): (_, Vec<_>) = joints.into_iter().unzip();
        Self { joints, inverse_binds: inverse_binds.into() }
    }

    /// The skin's joints.
    pub fn joints(&self) -> &[NodeId] {
        &self.joints
    }
}

/// A skin and morph weights at one moment.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
#[doc(hidden)]
pub struct Pose<'s> {
    /// The slot of the pose's skin among the scene's distinct skins.
    pub skin_slot: Option<usize>,
    /// Each joint's skinning matrix, from the mesh's space to that of the scene's origin.
    pub joints: &'s [Affine3A],
    /// Each morph target's weight.
    pub weights: &'s [f32],
}

/// The box around the vertices that a joint moves.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct JointBounds {
    pub(crate) joint: u16,
    pub(crate) center: Vec3A,
    pub(crate) half_size: Vec3A,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Deformation {
    pub(crate) influences: Vec<Vec<Influences>>,
    pub(crate) joint_bounds: Vec<JointBounds>,
    pub(crate) targets: Vec<MorphTarget>,
    pub(crate) target_bounds: Vec<Bounds>,
}

impl Deformation {
    pub(crate) fn gathered(self, sources: &[u32]) -> Self {
        let target = |target: &MorphTarget| MorphTarget {
            positions: gather(&target.positions, sources),
            normals: gather(&target.normals, sources),
            tangents: gather(&target.tangents, sources),
            colors: gather(&target.colors, sources),
            uvs: target.uvs.each_ref().map(|uvs| gather(uvs, sources)),
        };
        let influences = self.influences.iter().map(|set| gather(set, sources)).collect();
        Self { influences, targets: self.targets.iter().map(target).collect(), ..self }
    }
}

/// The values at the indices `sources`. An attribute that is empty stays empty.
pub(crate) fn gather<T: Copy>(values: &[T], sources: &[u32]) -> Vec<T> {
    sources.iter().filter_map(|&source| values.get(source as usize).copied()).collect()
}
