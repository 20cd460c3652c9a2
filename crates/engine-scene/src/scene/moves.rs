//! Tracks which nodes have moved since the last [`Scene::update_objects`]. A move changes only the world matrices of a node and
//! its descendants, so moves are tracked apart from other changes, in dense arrays.

use glam::{Affine3A, Vec3};

use super::{NodeId, Scene, origin::from_origin, slot_of};
use crate::Transform;

/// A root's parent. No node has this slot.
pub(super) const NO_PARENT: usize = 0;

/// Once more than one slot in this many has moved, a sweep over all slots is faster than walking subtrees.
const SLOTS_PER_WALKED: usize = 8;

/// The part of a node that transform propagation needs, in a fraction of the node's size.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Link {
    pub(super) id: Option<NodeId>,
    parent: u32,
    pub(super) is_isolated: bool,
}

impl Link {
    #[inline]
    pub(super) fn parent(&self) -> usize {
        self.parent as usize
    }
}

#[derive(Debug, Default)]
pub(super) struct Moves {
    /// Each slot's link.
    pub(super) links: Vec<Link>,
    /// Whether each slot's node has moved.
    pub(super) has_moved: Vec<bool>,
    /// A list that includes every slot that has moved.
    pub(super) slots: Vec<u32>,
    /// For each slot, the last walk that looked at its ancestors.
    climbed: Vec<u64>,
    walks: u64,
}

impl Moves {
    #[inline]
    pub(super) fn knows(&self, id: NodeId) -> bool {
        self.links.get(slot_of(id)).is_some_and(|link| link.id == Some(id))
    }

    /// The local matrix: from a slot's space to its parent's or, for a root, to the origin's.
    #[inline]
    pub(super) fn own_matrix(&self, slot: usize, transforms: &[Transform], origin: Vec3) -> Affine3A {
        from_origin(
            &transforms[slot],
            if self.links[slot].parent() == NO_PARENT { origin } else { Vec3::ZERO },
        )
    }

    pub(super) fn forget(&mut self, id: NodeId) {
        (self.links[slot_of(id)], self.has_moved[slot_of(id)]) = (Link::default(), false);
    }

    /// The highest of a slot and its ancestors that has moved. The climb stops at a slot that this walk has visited,
    /// since none above that has moved.
    fn highest_moved(&mut self, mut slot: usize) -> Option<usize> {
        let mut highest = None;
        while slot != NO_PARENT && std::mem::replace(&mut self.climbed[slot], self.walks) != self.walks {
            highest = self.has_moved[slot].then_some(slot).or(highest);
            slot = self.links[slot].parent();
        }
        highest
    }
}

impl Scene {
    /// Updates a node's link after a change in a node's parent, in whether it has children, or in whether it is a
    /// joint.
    pub(super) fn relink(&mut self, id: NodeId) {
        let (node, moves) = (&self.nodes[id], &mut self.moves);
        let slots = moves.links.len().max(slot_of(id) + 1);
        moves.links.resize(slots, Link::default());
        moves.has_moved.resize(slots, false);
        moves.climbed.resize(slots, 0);
        let parent = node.parent.map_or(NO_PARENT, slot_of) as u32;
        moves.links[slot_of(id)] = Link { id: Some(id), parent, is_isolated: node.is_isolated() };
    }

    pub(super) fn update_moves(&mut self) {
        let (mut moved, budget) =
            (std::mem::take(&mut self.moves.slots), self.moves.links.len() / SLOTS_PER_WALKED);
        if moved.len() > budget || !self.walk(&moved, budget) {
            let too_deep = self.sweep();
            self.walk(&too_deep, usize::MAX);
            self.moves.has_moved.fill(false);
        }
        moved.clear();
        self.moves.slots = moved;
    }

    /// Updates the world matrices of the subtrees that `slots` are in. If those exceed a budget of nodes, it returns
    /// false, and the rest stay marked as moved.
    fn walk(&mut self, slots: &[u32], mut budget: usize) -> bool {
        self.moves.walks += 1;
        let (mut pending, mut objects) = (Vec::new(), self.objects.whole());
        for &slot in slots {
            let Some(top) = self.moves.highest_moved(slot as usize) else { continue };
            pending.push(top);
            while let Some(slot) = pending.pop() {
                let Some((id, node)) = self.nodes.at(slot) else { continue };
                let Some(left) = budget.checked_sub(node.max_child_count()) else {
                    self.moves.has_moved[top] = true;
                    return false;
                };
                let own = self.moves.own_matrix(slot, &self.transforms, self.origin);
                let world = match self.moves.links[slot].parent() {
                    NO_PARENT => own,
                    parent => objects.world(parent) * own,
                };
                objects.move_to(slot, world, self.now);
                if node.is_joint {
                    self.skins.note_move(id);
                }
                (self.moves.has_moved[slot], budget) = (false, left);
                node.children().for_each(|child| pending.push(slot_of(child)));
            }
        }
        true
    }
}
