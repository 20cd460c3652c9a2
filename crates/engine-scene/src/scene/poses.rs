//! Skins and morph weights. A mesh takes them from its own node or, if that has neither, from its parent.

use super::{NodeId, Revision, Scene, slot_of};
use crate::{
    Pose, SceneError, Skin,
    error::{Result, ensure},
};

#[derive(Debug, Default)]
pub(super) struct Posed {
    pub(super) skin: Option<Skin>,
    pub(super) pose: Pose,
    changed: Revision,
}

impl Scene {
    fn posed_mut(&mut self, id: NodeId) -> Result<&mut Posed> {
        if !self.node(id)?.has_pose {
            self.change(id, |node| node.has_pose = true)?;
        }
        let posed = self.poses.entry(id).or_default();
        posed.changed = self.now;
        Ok(posed)
    }

    /// The skin that moves a node's mesh and those of its children.
    pub fn skin(&self, id: NodeId) -> Result<Option<&Skin>> {
        self.node(id).map(|_| self.poses.get(&id)?.skin.as_ref())
    }

    /// Skins a node's mesh, and those of its children.
    pub fn set_skin(&mut self, id: NodeId, skin: Skin) -> Result<()> {
        skin.joints.iter().try_for_each(|&joint| self.node(joint).map(drop))?;
        ensure(
            skin.inverse_binds.iter().all(|bind| bind.is_finite()),
            SceneError::NotFinite("a skin's matrices"),
        )?;
        let posed = self.posed_mut(id)?;
        (posed.pose.joints, posed.skin) = (vec![glam::Affine3A::IDENTITY; skin.joints.len()], Some(skin));
        Ok(())
    }

    /// A node's morph weights. Those that are left out are 0.
    pub fn morph_weights(&self, id: NodeId) -> Result<&[f32]> {
        self.node(id).map(|_| self.poses.get(&id).map_or(&[][..], |posed| &posed.pose.weights))
    }

    /// Morphs a node's mesh, and those of its children.
    pub fn set_morph_weights(&mut self, id: NodeId, weights: &[f32]) -> Result<()> {
        ensure(weights.iter().all(|weight| weight.is_finite()), SceneError::NotFinite("morph weights"))?;
        if self.morph_weights(id)? != weights {
            weights.clone_into(&mut self.posed_mut(id)?.pose.weights);
        }
        Ok(())
    }

    /// Every node's pose as of the last [`settle`](Self::settle), and when it last changed.
    #[doc(hidden)]
    pub fn poses(&self) -> impl Iterator<Item = (NodeId, &Pose, Revision)> {
        self.poses.iter().map(|(&id, posed)| (id, &posed.pose, posed.changed))
    }

    /// A joint that was removed stays where it last was.
    pub(super) fn settle_poses(&mut self) {
        for (&id, Posed { skin, pose, changed }) in &mut self.poses {
            let joints = skin.iter().flat_map(|skin| skin.joints.iter().zip(&*skin.inverse_binds));
            for ((&joint, bind), matrix) in
                joints.zip(&mut pose.joints).filter(|((joint, _), _)| self.nodes.contains_key(**joint))
            {
                let moved = self.objects.objects[slot_of(joint)].world * *bind;
                if std::mem::replace(matrix, moved) != moved {
                    *changed = self.now;
                }
            }
            if *changed == self.now {
                self.nodes[id]
                    .children
                    .iter()
                    .chain([&id])
                    .for_each(|&node| self.objects.stamp_if_drawn(node, self.now));
            }
        }
    }
}
