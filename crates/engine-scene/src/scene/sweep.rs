//! Updates the world matrices after many moves, by one pass over all slots in order, in independent blocks.
//!
//! Every path composes a node's matrix from the root down, so they all give the same bits.

use glam::{Affine3A, Vec3};

use super::{
    Revision, Scene,
    moves::{Moves, NO_PARENT},
    objects::{BLOCK, Block},
};
use crate::{NodeId, Transform, threads};

/// The most ancestors that are visited for a node. More would make a long chain take quadratic time.
const MAX_CLIMB: usize = 64;

#[derive(Clone, Copy, PartialEq)]
enum Outcome {
    Still,
    Moved,
    TooDeep,
}

/// The data that all blocks read.
struct Source<'s> {
    moves: &'s Moves,
    transforms: &'s [Transform],
    origin: Vec3,
    now: Revision,
}

impl Source<'_> {
    #[inline]
    fn own_matrix(&self, slot: usize) -> Affine3A {
        self.moves.own_matrix(slot, self.transforms, self.origin)
    }
}

/// Works out the world matrix of a parent that the block has not computed: one in another block, or later in this one.
#[derive(Default)]
struct Chain {
    /// The last slot that was climbed from, and its ancestors.
    slots: Vec<usize>,
    /// Whether any of `slots` has moved. `None` if the chain exceeds `MAX_CLIMB`.
    has_moved: Option<bool>,
    /// The ancestors' world matrices, from the root down. Neighbouring slots mostly share their ancestors, so this
    /// outlasts a climb.
    composed: Vec<(usize, Affine3A)>,
}

impl Chain {
    #[inline]
    fn climb(&mut self, from: usize, moves: &Moves) -> Option<bool> {
        if self.slots.first() != Some(&from) {
            self.slots.clear();
            let (mut slot, mut has_moved) = (from, false);
            while slot != NO_PARENT && self.slots.len() < MAX_CLIMB {
                self.slots.push(slot);
                has_moved |= moves.has_moved[slot];
                slot = moves.links[slot].parent();
            }
            self.has_moved = (slot == NO_PARENT).then_some(has_moved);
        }
        self.has_moved
    }

    /// The world matrix of the slot that was last climbed from.
    #[inline]
    fn world(&mut self, source: &Source) -> Affine3A {
        let depth = self.slots.len();
        let is_known = |level: usize| self.composed[level].0 == self.slots[depth - 1 - level];
        let known =
            (0..depth.min(self.composed.len())).rfind(|&level| is_known(level)).map_or(0, |level| level + 1);
        if known < depth {
            self.composed.truncate(known);
            for &slot in self.slots[..depth - known].iter().rev() {
                let own = source.own_matrix(slot);
                let world = self.composed.last().map_or(own, |&(_, above)| above * own);
                self.composed.push((slot, world));
            }
        }
        self.composed[depth - 1].1
    }
}

struct Job<'j> {
    objects: Block<'j>,
    outcomes: &'j mut [Outcome],
    too_deep: Vec<u32>,
}

impl Job<'_> {
    fn run(&mut self, source: &Source) {
        let (slots, mut chain, outcomes) = (self.objects.slots(), Chain::default(), &mut *self.outcomes);
        for slot in slots.clone() {
            let (parent, has_moved) = (source.moves.links[slot].parent(), source.moves.has_moved[slot]);
            let is_placed = (slots.start..slot).contains(&parent);
            let above = match parent {
                NO_PARENT => Outcome::Still,
                _ if is_placed => outcomes[parent % BLOCK],
                _ => match chain.climb(parent, source.moves) {
                    Some(false) => Outcome::Still,
                    Some(true) => Outcome::Moved,
                    None => Outcome::TooDeep,
                },
            };
            if above == Outcome::TooDeep {
                outcomes[slot % BLOCK] = Outcome::TooDeep;
                self.too_deep.push(slot as u32);
            } else if has_moved || above == Outcome::Moved {
                outcomes[slot % BLOCK] = Outcome::Moved;
                let own = source.own_matrix(slot);
                let world = match parent {
                    NO_PARENT => own,
                    _ if is_placed => self.objects.world(parent) * own,
                    _ => chain.world(source) * own,
                };
                self.objects.move_to(slot, world, source.now);
            }
        }
    }
}

impl Scene {
    /// Updates all slots, except those that are too far below their roots, which it returns. Nodes stay marked as
    /// moved.
    pub(super) fn sweep(&mut self) -> Vec<u32> {
        let source =
            Source { moves: &self.moves, transforms: &self.transforms, origin: self.origin, now: self.now };
        let mut outcomes = vec![Outcome::Still; self.transforms.len()];
        let job = |(objects, outcomes)| Job { objects, outcomes, too_deep: Vec::new() };
        let mut jobs: Vec<_> = self.objects.blocks().zip(outcomes.chunks_mut(BLOCK)).map(job).collect();
        threads::for_each(&mut jobs, self.transforms.len(), |job| job.run(&source));
        let mut too_deep = Vec::new();
        jobs.into_iter().for_each(|job| too_deep.extend_from_slice(&job.too_deep));
        self.skins
            .note_moves(|joint: NodeId| outcomes[joint.slot()] == Outcome::Moved && self.moves.knows(joint));
        too_deep
    }
}
