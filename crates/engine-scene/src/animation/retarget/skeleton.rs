//! A model's nodes at rest, in the space of its root.

use glam::{Affine3A, Quat, Vec3};
use rustc_hash::FxHashMap;

use crate::{Model, NodeId, Scene, Transform, animation::track::unit, error::Result};

pub(super) struct Bone<'s> {
    pub(super) node: NodeId,
    pub(super) name: Option<&'s str>,
    pub(super) is_joint: bool,
    pub(super) is_mesh: bool,
    pub(super) parent: Option<usize>,
    pub(super) rest: Transform,
    pub(super) global: Global,
}

/// A bone's transform composed with those of its ancestors. Mirrors are left out, so a mirrored model plays the
/// mirrored clip.
#[derive(Clone, Copy, Default)]
pub(super) struct Global {
    pub(super) matrix: Affine3A,
    pub(super) rotation: Quat,
}

impl Global {
    pub(super) fn then(self, own: Transform) -> Self {
        let matrix = self.matrix * own.scaled(own.scale.abs()).to_affine();
        Self { matrix, rotation: self.rotation * own.rotation }
    }

    pub(super) fn place(&self) -> Vec3 {
        self.matrix.translation.into()
    }
}

pub(super) struct Skeleton<'s> {
    /// The bones, parents before their children.
    pub(super) bones: Vec<Bone<'s>>,
    indices: FxHashMap<NodeId, usize>,
}

impl<'s> Skeleton<'s> {
    pub(super) fn of(model: &'s Model) -> Result<Self> {
        Self::new(model.scene(), &model.arrangement().roots, |node| model.scene().transform(node))
    }

    /// The skeleton at and below `tops`. Other models that were attached there, such as a rider, are no part of it.
    pub(super) fn new(
        scene: &'s Scene,
        tops: &[NodeId],
        rest_of: impl Fn(NodeId) -> Result<Transform>,
    ) -> Result<Self> {
        let mut skeleton = Self { bones: Vec::new(), indices: FxHashMap::default() };
        let is_own = |node: &&NodeId| !scene.is_spawned_root(**node);
        let mut pending: Vec<_> = tops.iter().filter(is_own).rev().map(|&top| (top, None)).collect();
        while let Some((node, parent)) = pending.pop() {
            let (index, rest) = (skeleton.bones.len(), rest_of(node)?);
            let rest = rest.rotated(unit(&rest.rotation.to_array()));
            let (name, is_joint, global) =
                (scene.name(node)?, scene.is_joint(node), skeleton.global(parent).then(rest));
            let is_mesh = scene.renderable(node)?.is_some() || scene.skin(node)?.is_some();
            skeleton.bones.push(Bone { node, name, is_joint, is_mesh, parent, rest, global });
            skeleton.indices.insert(node, index);
            let own = scene.children(node)?.iter().filter(is_own);
            pending.extend(own.rev().map(|&child| (child, Some(index))));
        }
        Ok(skeleton)
    }

    pub(super) fn has_skin(&self) -> bool {
        self.bones.iter().any(|bone| bone.is_joint)
    }

    pub(super) fn index_of(&self, node: NodeId) -> Option<usize> {
        self.indices.get(&node).copied()
    }

    /// A bone's rest transform in the model's space. With no bone, it is the root's.
    pub(super) fn global(&self, bone: Option<usize>) -> Global {
        bone.map_or(Global::default(), |bone| self.bones[bone].global)
    }

    pub(super) fn place(&self, bone: usize) -> Vec3 {
        self.bones[bone].global.place()
    }

    /// The height that the bones and the ground span.
    pub(super) fn height(&self) -> f32 {
        let heights = self.bones.iter().map(|bone| bone.global.place().y);
        heights.clone().fold(0.0, f32::max) - heights.fold(0.0, f32::min)
    }

    /// A bone, its parent, and so on.
    pub(super) fn ancestors(&self, bone: Option<usize>) -> impl Iterator<Item = usize> {
        std::iter::successors(bone, |&bone| self.bones[bone].parent)
    }

    pub(super) fn names(&self, is_wanted: impl Fn(usize) -> bool) -> Vec<String> {
        let wanted = (0..self.bones.len()).filter(|&bone| is_wanted(bone));
        wanted.map(|bone| self.bones[bone].name.unwrap_or("(unnamed)").to_owned()).collect()
    }
}
