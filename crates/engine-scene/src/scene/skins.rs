//! The matrices of each distinct skin, which are worked out only after a joint has moved.

use glam::Affine3A;
use slotmap::SecondaryMap;
use smallvec::SmallVec;

use super::{NodeId, Revision, Table};
use crate::Skin;

slotmap::new_key_type! {
    pub(super) struct SkinId;
}

type OfJoint = SmallVec<[SkinId; 2]>;

#[derive(Debug)]
pub(super) struct SharedSkin {
    pub(super) skin: Skin,
    /// Each joint's skinning matrix, from the mesh's space to the origin's.
    pub(super) matrices: Vec<Affine3A>,
    is_stale: bool,
    is_queued: bool,
}

#[derive(Debug, Default)]
pub(super) struct Skins {
    pub(super) table: Table<SkinId, SharedSkin>,
    of_joint: SecondaryMap<NodeId, OfJoint>,
    queue: Vec<SkinId>,
}

impl Skins {
    #[inline]
    pub(super) fn get(&self, id: SkinId) -> &SharedSkin {
        self.table.get(id).expect("a skin lasts as long as its users")
    }

    pub(super) fn join(&mut self, skin: Skin, user: NodeId, now: Revision) -> SkinId {
        let mut known = skin.joints.first().and_then(|&first| self.of_joint.get(first)).into_iter().flatten();
        let is_equal =
            |other: &Skin| (&other.joints, &other.inverse_binds) == (&skin.joints, &skin.inverse_binds);
        let id = known.find(|&&id| is_equal(&self.get(id).skin)).copied().unwrap_or_else(|| {
            let (joints, matrices) = (skin.joints.clone(), vec![Affine3A::IDENTITY; skin.joints.len()]);
            let id = self.table.add(SharedSkin { skin, matrices, is_stale: true, is_queued: false }, now);
            for joint in joints {
                let others = self.of_joint.remove(joint).unwrap_or_default();
                self.of_joint.insert(joint, others.into_iter().chain([id]).collect());
            }
            id
        });
        self.table.set_user(id, user.slot(), true);
        self.queue_if_stale(id);
        id
    }

    pub(super) fn leave(&mut self, id: SkinId, user: NodeId, now: Revision) {
        self.table.set_user(id, user.slot(), false);
        if self.table.is_used(id) {
            return;
        }
        for joint in self.table.remove(id, now).into_iter().flat_map(|shared| shared.skin.joints) {
            self.of_joint.get_mut(joint).into_iter().for_each(|skins| skins.retain(|other| *other != id));
        }
    }

    /// Forgets a removed joint, and returns the skins that had it.
    pub(super) fn forget_joint(&mut self, joint: NodeId) -> OfJoint {
        self.of_joint.remove(joint).unwrap_or_default()
    }

    #[inline]
    pub(super) fn note_move(&mut self, joint: NodeId) {
        for &id in self.of_joint.get(joint).into_iter().flatten() {
            if let Some(shared) = self.table.get_mut(id).filter(|shared| !shared.is_queued) {
                (shared.is_stale, shared.is_queued) = (true, true);
                self.queue.push(id);
            }
        }
    }

    /// As `note_move` for every joint that has moved, but cheaper: one moved joint is enough to mark a skin as stale.
    pub(super) fn note_moves(&mut self, has_moved: impl Fn(NodeId) -> bool) {
        let moved = self
            .table
            .iter()
            .filter_map(|(_, shared)| shared.skin.joints.iter().copied().find(|&joint| has_moved(joint)));
        moved.collect::<Vec<_>>().into_iter().for_each(|joint| self.note_move(joint));
    }

    /// Queues a skin again, if it was left stale.
    pub(super) fn queue_if_stale(&mut self, id: SkinId) {
        if let Some(shared) = self.table.get_mut(id).filter(|shared| shared.is_stale && !shared.is_queued) {
            shared.is_queued = true;
            self.queue.push(id);
        }
    }

    pub(super) fn next_queued(&mut self) -> Option<SkinId> {
        let id = self.queue.pop()?;
        self.table.get_mut(id).into_iter().for_each(|shared| shared.is_queued = false);
        Some(id)
    }

    /// Recomputes a stale skin's matrices, and returns whether any has changed.
    pub(super) fn refresh(
        &mut self,
        id: SkinId,
        place: impl Fn(NodeId) -> Option<Affine3A>,
        now: Revision,
    ) -> bool {
        let Some(shared) = self.table.get_mut(id).filter(|shared| shared.is_stale) else { return false };
        let (Skin { joints, inverse_binds }, mut has_changed) = (&shared.skin, false);
        for ((&joint, bind), matrix) in joints.iter().zip(&**inverse_binds).zip(&mut shared.matrices) {
            if let Some(moved) = place(joint).map(|world| world * *bind) {
                has_changed = has_changed || *matrix != moved;
                *matrix = moved;
            }
        }
        shared.is_stale = false;
        if has_changed {
            self.table.mark(id, now);
        }
        has_changed
    }
}
