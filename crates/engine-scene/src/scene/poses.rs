//! Skins and morph weights. A mesh takes them from its own node or, if that has neither, from its parent.

use glam::Affine3A;

use super::{NodeId, Object, Revision, Scene, skins::SkinId};
use crate::{
    Pose, SceneError, Skin,
    error::{Result, ensure},
};

#[derive(Debug, Default)]
pub(super) struct Posed {
    pub(super) skin: Option<SkinId>,
    pub(super) weights: Vec<f32>,
}

impl Scene {
    fn posed_mut(&mut self, id: NodeId) -> Result<&mut Posed> {
        if !self.node(id)?.has_pose {
            self.poses.insert(id, Posed::default());
            self.change(id, |node| node.has_pose = true)?;
        }
        self.pose_changes.mark(id.slot(), self.now);
        Ok(&mut self.poses[id])
    }

    pub(super) fn remove_pose(&mut self, id: NodeId) {
        if let Some(posed) = self.poses.remove(id) {
            posed.skin.into_iter().for_each(|skin| self.skins.leave(skin, id, self.now));
            self.pose_changes.mark(id.slot(), self.now);
        }
    }

    /// The skin that moves a node's mesh and those of its children.
    pub fn skin(&self, id: NodeId) -> Result<Option<&Skin>> {
        self.node(id).map(|_| Some(&self.skins.get(self.poses.get(id)?.skin?).skin))
    }

    /// Skins a node's mesh, and those of its children. Nodes with equal skins share the work of posing them.
    pub fn set_skin(&mut self, id: NodeId, skin: Skin) -> Result<()> {
        skin.joints.iter().try_for_each(|&joint| self.node(joint).map(drop))?;
        ensure(
            skin.inverse_binds.iter().all(|bind| bind.is_finite()),
            SceneError::NotFinite("a skin's matrices"),
        )?;
        if let Some(earlier) = self.posed_mut(id)?.skin.take() {
            self.skins.leave(earlier, id, self.now);
        }
        for &joint in &skin.joints {
            self.nodes[joint].is_joint = true;
            self.relink(joint);
        }
        self.poses[id].skin = Some(self.skins.join(skin, id, self.now));
        Ok(())
    }

    /// A node's morph weights. Those that are left out are 0.
    pub fn morph_weights(&self, id: NodeId) -> Result<&[f32]> {
        self.node(id).map(|_| self.poses.get(id).map_or(&[][..], |posed| &posed.weights))
    }

    /// Morphs a node's mesh, and those of its children.
    pub fn set_morph_weights(&mut self, id: NodeId, weights: &[f32]) -> Result<()> {
        ensure(weights.iter().all(|weight| weight.is_finite()), SceneError::NotFinite("morph weights"))?;
        if self.morph_weights(id)? != weights {
            weights.clone_into(&mut self.posed_mut(id)?.weights);
        }
        Ok(())
    }

    pub(crate) fn is_joint(&self, id: NodeId) -> bool {
        self.nodes.get(id).is_some_and(|node| node.is_joint)
    }

    /// The scale that a rig gives a node at or below one of its joints, as 0.01 for a rig in centimetres. What the game
    /// has scaled, such as the spawned root, is no part of it.
    #[doc(hidden)]
    pub fn rig_scale(&self, id: NodeId) -> f32 {
        let from_joint = self.ancestors(id).skip_while(|&id| !self.nodes[id].is_joint);
        let of_rig = from_joint.filter(|&id| self.nodes[id].is_joint || self.nodes[id].is_from_model);
        let scale: f32 = of_rig.map(|id| self.transforms[id.slot()].scale.abs().max_element()).product();
        if scale.is_normal() { scale } else { 1.0 }
    }

    /// A node's own pose, as of the last [`update_objects`](Self::update_objects) at which it was visible.
    #[inline]
    pub(super) fn pose(&self, id: NodeId) -> Option<Pose<'_>> {
        let Posed { skin, weights } = self.poses.get(id)?;
        let joints = skin.map_or(&[][..], |skin| &self.skins.get(skin).matrices);
        Some(Pose { skin_slot: skin.map(crate::id::slot_of), joints, weights })
    }

    /// The pose that an object uses, which may be empty.
    pub(super) fn pose_of(&self, object: &Object) -> Pose<'_> {
        object.pose.and_then(|owner| self.pose(owner)).unwrap_or_default()
    }

    /// The nodes' slots that were given another skin or other weights after a revision, or lost them.
    #[doc(hidden)]
    pub fn changed_poses(&self, after: Revision) -> impl Iterator<Item = (usize, Option<Pose<'_>>)> {
        self.pose_changes
            .since(after)
            .map(|slot| (slot, self.nodes.at(slot).and_then(|(id, _)| self.pose(id))))
    }

    /// The skins' slots whose matrices have changed after a revision. A removed skin has none.
    #[doc(hidden)]
    pub fn changed_skins(&self, after: Revision) -> impl Iterator<Item = (usize, &[Affine3A])> {
        let table = &self.skins.table;
        table
            .changed(after)
            .map(|slot| (slot, table.at(slot).map_or(&[][..], |(_, shared)| &shared.matrices)))
    }

    /// Works out a skin's matrices, if its joints have moved. A joint that was removed stays where it last was.
    pub(super) fn refresh_skin(&mut self, id: SkinId) {
        let place = |joint: NodeId| self.moves.knows(joint).then(|| self.objects.objects[joint.slot()].world);
        if self.skins.refresh(id, place, self.now) {
            let users = self.skins.table.users(crate::id::slot_of(id));
            users.for_each(|owner| self.objects.stamp_with_children(&self.nodes, owner, self.now));
        }
    }

    /// Updates the skins whose joints have moved. A skin that no visible node uses waits until one does.
    pub(super) fn update_poses(&mut self) {
        while let Some(id) = self.skins.next_queued() {
            if self
                .skins
                .table
                .users(crate::id::slot_of(id))
                .any(|owner| self.objects.objects[owner].is_visible)
            {
                self.refresh_skin(id);
            }
        }
        for owner in self.pose_changes.since(Revision(self.now.0 - 1)) {
            self.objects.stamp_with_children(&self.nodes, owner, self.now);
        }
    }
}
