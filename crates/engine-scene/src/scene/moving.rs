//! Reads and sets nodes' transforms.

use glam::{Affine3A, Quat, Vec3};

use super::{
    NodeId, Revision, Scene,
    moves::Link,
    nodes::{STALE, check_transform},
    objects::{BLOCK, Block},
    origin::from_origin,
    slot_of,
};
use crate::{Transform, error::Result, threads};

/// Transforms are asked for this many at a time, which spreads the cost of a dynamic call.
const BATCH: usize = 16;

/// Fills in a transform for each of some indices.
type TransformSource<'p> = &'p (dyn Fn(&[u32], &mut [Transform]) + Sync);

/// Moves the nodes in a range of slots. All of its slices cover the same slots as `objects`.
struct Mover<'m> {
    links: &'m [Link],
    transforms: &'m mut [Transform],
    has_moved: &'m mut [bool],
    objects: Block<'m>,
    moved: &'m mut Vec<u32>,
    origin: Vec3,
    now: Revision,
}

impl Mover<'_> {
    /// Returns false if the node cannot be moved. An error is large, so [`move_error`] builds it outside this hot path.
    #[inline(always)]
    fn place(&mut self, id: NodeId, transform: &Transform) -> bool {
        let (slot, first) = (slot_of(id), self.objects.slots().start);
        let index = slot - first;
        let Some(link) = self.links.get(index).filter(|link| link.id == Some(id) && transform.is_finite())
        else {
            return false;
        };
        if self.transforms[index] != *transform {
            self.transforms[index] = *transform;
            if link.is_isolated {
                self.objects.move_to(slot, from_origin(transform, self.origin), self.now);
            } else if !std::mem::replace(&mut self.has_moved[index], true) {
                self.moved.push(slot as u32);
            }
        }
        true
    }

    fn place_all(&mut self, nodes: &[NodeId], indices: &[u32], place: TransformSource) -> Result<()> {
        let (mut outcome, mut transforms) = (Ok(()), [Transform::IDENTITY; BATCH]);
        for batch in indices.chunks(BATCH) {
            place(batch, &mut transforms);
            for (&index, transform) in batch.iter().zip(&transforms) {
                if !self.place(nodes[index as usize], transform) {
                    outcome = outcome.and(move_error(transform));
                }
            }
        }
        outcome
    }
}

#[cold]
fn move_error(transform: &Transform) -> Result<()> {
    check_transform(transform).and(Err(STALE))
}

impl Scene {
    /// A node's transform, relative to its parent.
    #[inline]
    pub fn transform(&self, id: NodeId) -> Result<Transform> {
        if self.moves.knows(id) { Ok(self.transforms[slot_of(id)]) } else { Err(STALE) }
    }

    /// A node's transform in the world: its own, composed with those of its ancestors.
    pub fn world_transform(&self, id: NodeId) -> Result<Affine3A> {
        self.node(id)?;
        Ok(self
            .ancestors(id)
            .fold(Affine3A::IDENTITY, |below, id| self.transforms[slot_of(id)].to_affine() * below))
    }

    #[inline]
    fn mover(&mut self) -> Mover<'_> {
        Mover {
            links: &self.moves.links,
            transforms: &mut self.transforms,
            has_moved: &mut self.moves.has_moved,
            objects: self.objects.whole(),
            moved: &mut self.moves.slots,
            origin: self.origin,
            now: self.now,
        }
    }

    /// Sets a node's translation, rotation or scale to a finite value. It does nothing if the node is gone, or `value`
    /// is `None`.
    #[inline]
    pub(crate) fn set_transform_part<T: Copy + PartialEq>(
        &mut self,
        id: NodeId,
        part: impl Fn(&mut Transform) -> &mut T,
        value: Option<T>,
    ) {
        if let Some(value) = value.filter(|_| self.moves.knows(id))
            && std::mem::replace(part(&mut self.transforms[slot_of(id)]), value) != value
            && !std::mem::replace(&mut self.moves.has_moved[slot_of(id)], true)
        {
            self.moves.slots.push(slot_of(id) as u32);
        }
    }

    /// Moves a node, relative to its parent.
    pub fn set_transform(&mut self, id: NodeId, transform: Transform) -> Result<()> {
        if self.mover().place(id, &transform) { Ok(()) } else { move_error(&transform) }
    }

    /// Moves many nodes, on every core if they are thousands. `place` gives the transform for an index of `nodes`.
    /// A node that cannot be moved is an error, and the others move all the same.
    pub fn set_transforms(
        &mut self,
        nodes: &[NodeId],
        place: impl Fn(usize) -> Transform + Sync,
    ) -> Result<()> {
        self.place_all(nodes, &|indices, transforms| {
            for (transform, &index) in transforms.iter_mut().zip(indices) {
                *transform = place(index as usize);
            }
        })
    }

    /// Not generic, so that the loop is optimised as this crate is, whatever the caller's settings.
    #[inline(never)]
    fn place_all(&mut self, nodes: &[NodeId], place: TransformSource) -> Result<()> {
        let mut order = std::mem::take(&mut self.moving_order);
        order.clear();
        order.extend(0..nodes.len() as u32);
        let outcome = if threads::is_worth_parallelizing(nodes.len()) {
            self.place_by_block(nodes, &mut order, place)
        } else {
            self.mover().place_all(nodes, &order, place)
        };
        self.moving_order = order;
        outcome
    }

    /// Moves nodes in parallel. Each task owns one block of every array.
    fn place_by_block(&mut self, nodes: &[NodeId], order: &mut [u32], place: TransformSource) -> Result<()> {
        let ends = order_by_block(nodes, self.transforms.len().div_ceil(BLOCK), order);
        let (mut moved, mut start) = (vec![Vec::new(); ends.len()], 0);
        let pieces = self.transforms.chunks_mut(BLOCK).zip(self.moves.has_moved.chunks_mut(BLOCK));
        let jobs = pieces.zip(self.objects.blocks()).zip(moved.iter_mut().zip(ends));
        let jobs = jobs.map(|(((transforms, has_moved), objects), (moved, end))| {
            let (links, origin, now) = (&self.moves.links[objects.slots()], self.origin, self.now);
            let indices = &order[std::mem::replace(&mut start, end)..end];
            (Mover { links, transforms, has_moved, objects, moved, origin, now }, indices, Ok(()))
        });
        let mut jobs: Vec<_> = jobs.collect();
        threads::for_each(&mut jobs, nodes.len(), |(mover, indices, outcome)| {
            *outcome = mover.place_all(nodes, indices, place);
        });
        let outcome = jobs.into_iter().try_for_each(|(.., outcome)| outcome);
        moved.iter().for_each(|slots| self.moves.slots.extend_from_slice(slots));
        outcome.and(if start < nodes.len() { Err(STALE) } else { Ok(()) })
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

/// A counting sort of `order`, which starts as the indices of `nodes`. Returns where each block's indices end. Slots
/// beyond all blocks come last.
fn order_by_block(nodes: &[NodeId], blocks: usize, order: &mut [u32]) -> Vec<usize> {
    let block_of = |id: &NodeId| (slot_of(*id) / BLOCK).min(blocks);
    if nodes.is_sorted_by_key(|&id| slot_of(id)) {
        return (0..blocks).map(|block| nodes.partition_point(|id| block_of(id) <= block)).collect();
    }
    let (mut next, mut total) = (vec![0; blocks + 1], 0);
    nodes.iter().for_each(|id| next[block_of(id)] += 1);
    for count in &mut next {
        total += std::mem::replace(count, total);
    }
    for (index, block) in nodes.iter().map(block_of).enumerate() {
        order[next[block]] = index as u32;
        next[block] += 1;
    }
    next.truncate(blocks);
    next
}
