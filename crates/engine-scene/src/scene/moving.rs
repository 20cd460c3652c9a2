//! Where nodes are.

use glam::{Affine3A, Quat, Vec3};
use rayon::prelude::*;

use super::{
    NodeId, Scene,
    nodes::{STALE, check_transform},
    objects::RUN,
    origin::from_origin,
    slot_of,
};
use crate::{Transform, error::Result};

/// With fewer nodes, waking other threads costs more than it saves.
const NODES_FOR_THREADS: usize = 8192;

/// The slots that one task takes.
const BLOCK: usize = 8 * RUN;

impl Scene {
    /// A node's transform, relative to its parent.
    #[inline]
    pub fn transform(&self, id: NodeId) -> Result<Transform> {
        self.node(id).map(|_| self.transforms[slot_of(id)])
    }

    /// A node's transform, with those of its ancestors.
    pub fn world_transform(&self, id: NodeId) -> Result<Affine3A> {
        self.node(id)?;
        Ok(self
            .ancestors(id)
            .fold(Affine3A::IDENTITY, |below, id| self.transforms[slot_of(id)].to_affine() * below))
    }

    /// Moves a node, relative to its parent.
    #[inline]
    pub fn set_transform(&mut self, id: NodeId, transform: Transform) -> Result<()> {
        check_transform(&transform)?;
        self.node(id)?;
        if std::mem::replace(&mut self.transforms[slot_of(id)], transform) != transform {
            self.touch(id);
        }
        Ok(())
    }

    /// Moves many nodes, on every core if they are thousands. `place` gives the transform for an index of `nodes`.
    /// A node that cannot be moved is an error, and the others move all the same.
    pub fn set_transforms(
        &mut self,
        nodes: &[NodeId],
        place: impl Fn(usize) -> Transform + Sync,
    ) -> Result<()> {
        // In the order of their slots, each task owns one piece of every array.
        self.moving_order.clear();
        self.moving_order.extend(0..nodes.len() as u32);
        let slot = |&index: &u32| slot_of(nodes[index as usize]);
        if !nodes.is_sorted_by_key(|&id| slot_of(id)) {
            self.moving_order.par_sort_unstable_by_key(|index| (slot(index), *index));
        }
        let (order, known, now, origin) = (&self.moving_order, &self.nodes, self.now, self.origin);
        let is_beyond = order.last().is_some_and(|index| slot(index) >= self.transforms.len());
        let blocks = self.transforms.par_chunks_mut(BLOCK).zip(self.objects.par_blocks(BLOCK)).enumerate();
        let blocks = blocks.with_min_len(if nodes.len() < NODES_FOR_THREADS { usize::MAX } else { 1 });
        let outcomes = blocks.map(|(block, (transforms, mut objects))| {
            let [start, end] = [0, transforms.len()]
                .map(|edge| order.partition_point(|index| slot(index) < block * BLOCK + edge));
            let (mut unsettled, mut outcome) = (Vec::new(), Ok(()));
            for &index in &order[start..end] {
                let (id, transform) = (nodes[index as usize], place(index as usize));
                let within = slot_of(id) % BLOCK;
                match known.get(id).filter(|_| transform.is_finite()) {
                    None => outcome = outcome.and(check_transform(&transform)).and(Err(STALE)),
                    Some(_) if std::mem::replace(&mut transforms[within], transform) == transform => {}
                    Some(node) if node.is_alone() => {
                        objects.move_to(within, from_origin(&transform, origin), now)
                    }
                    Some(_) => unsettled.push(id),
                }
            }
            (unsettled, outcome)
        });
        let outcomes: Vec<_> = outcomes.collect();
        outcomes.iter().flat_map(|(unsettled, _)| unsettled).for_each(|&id| self.touch(id));
        outcomes.into_iter().try_for_each(|(_, outcome)| outcome).and(if is_beyond {
            Err(STALE)
        } else {
            Ok(())
        })
    }

    /// Changes only a node's translation.
    pub fn set_translation(&mut self, id: NodeId, translation: Vec3) -> Result<()> {
        self.set_transform(id, Transform { translation, ..self.transform(id)? })
    }

    /// Changes only a node's rotation.
    pub fn set_rotation(&mut self, id: NodeId, rotation: Quat) -> Result<()> {
        self.set_transform(id, self.transform(id)?.rotated(rotation))
    }
}
