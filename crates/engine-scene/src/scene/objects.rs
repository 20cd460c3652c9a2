//! Nodes as a renderer sees them: flat, relative to the scene's origin, and stamped with when they last changed.

use std::ops::Range;

use glam::{Affine3A, Vec3};

use super::{
    NodeId, PluginSet, Revision, Scene, arena::Arena, nodes::NodeData, origin::from_origin, slot_of,
};
use crate::{Appearance, Renderable};

/// Objects share a change stamp in runs of this many, so that the search for changed objects skips unchanged runs.
const RUN: usize = 256;

/// The slots that one task takes.
pub(super) const BLOCK: usize = 8 * RUN;

/// A node with all that it inherits from its ancestors applied.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
#[doc(hidden)]
pub struct Object {
    /// The world matrix: from the node's space to the world's, less the scene's origin.
    pub world: Affine3A,
    /// What the node draws, or would if it were visible.
    pub renderable: Option<Renderable>,
    /// Whether the node and all of its ancestors are visible.
    pub is_visible: bool,
    /// The node whose skin and morph weights the object uses.
    pub pose: Option<NodeId>,
    /// The node whose appearance the object uses.
    pub appearance: Option<NodeId>,
    /// The root of the spawned model that the node is part of.
    pub model: Option<NodeId>,
    /// The plugins of the node, of its ancestors and of the scene.
    pub plugins: PluginSet,
}

impl Object {
    /// The object's mesh and material, if it is visible.
    #[inline]
    pub fn drawn(&self) -> Option<Renderable> {
        self.renderable.filter(|_| self.is_visible)
    }
}

#[derive(Debug, Default)]
pub(super) struct Objects {
    pub(super) objects: Vec<Object>,
    changed: Vec<Revision>,
    run_changed: Vec<Revision>,
    /// For each run, when any of its objects last changed in more than its world matrix.
    run_edited: Vec<Revision>,
}

/// Whole runs of objects, for one thread to move.
pub(super) struct Block<'b> {
    first: usize,
    objects: &'b mut [Object],
    changed: &'b mut [Revision],
    run_changed: &'b mut [Revision],
}

impl Block<'_> {
    #[inline]
    pub(super) fn slots(&self) -> Range<usize> {
        self.first..self.first + self.objects.len()
    }

    #[inline]
    pub(super) fn world(&self, slot: usize) -> Affine3A {
        self.objects[slot - self.first].world
    }

    #[inline]
    pub(super) fn move_to(&mut self, slot: usize, world: Affine3A, now: Revision) {
        let index = slot - self.first;
        self.objects[index].world = world;
        if self.objects[index].drawn().is_some() {
            (self.changed[index], self.run_changed[index / RUN]) = (now, now);
        }
    }
}

impl Objects {
    #[inline]
    pub(super) fn whole(&mut self) -> Block<'_> {
        Block {
            first: 0,
            objects: &mut self.objects,
            changed: &mut self.changed,
            run_changed: &mut self.run_changed,
        }
    }

    pub(super) fn blocks(&mut self) -> impl Iterator<Item = Block<'_>> {
        let stamps = self.changed.chunks_mut(BLOCK).zip(self.run_changed.chunks_mut(BLOCK / RUN));
        let pieces = self.objects.chunks_mut(BLOCK).zip(stamps).enumerate();
        pieces.map(|(block, (objects, (changed, run_changed)))| Block {
            first: block * BLOCK,
            objects,
            changed,
            run_changed,
        })
    }

    #[inline]
    fn make_room_for(&mut self, slot: usize) {
        if slot >= self.objects.len() {
            self.objects.resize(slot + 1, Object::default());
            self.changed.resize(slot + 1, Revision::default());
            self.run_changed.resize(slot / RUN + 1, Revision::default());
            self.run_edited.resize(slot / RUN + 1, Revision::default());
        }
    }

    #[inline]
    fn set(&mut self, slot: usize, object: Object, now: Revision) {
        self.make_room_for(slot);
        let previous = std::mem::replace(&mut self.objects[slot], object);
        if previous.drawn().or(object.drawn()).is_some()
            || (previous.renderable, previous.plugins) != (object.renderable, object.plugins)
        {
            (self.changed[slot], self.run_changed[slot / RUN], self.run_edited[slot / RUN]) = (now, now, now);
        }
    }

    /// Marks the objects that a pose deforms as changed: its owner, and the owner's children.
    pub(super) fn stamp_with_children(
        &mut self,
        nodes: &Arena<NodeId, NodeData>,
        owner: usize,
        now: Revision,
    ) {
        let children = nodes.at(owner).into_iter().flat_map(|(_, node)| node.children());
        children.map(slot_of).chain([owner]).for_each(|slot| self.set(slot, self.objects[slot], now));
    }

    pub(super) fn clear(&mut self, id: NodeId, now: Revision) {
        self.set(slot_of(id), Object::default(), now);
    }
}

impl Scene {
    /// Marks a node as changed.
    #[inline]
    pub(super) fn touch(&mut self, id: NodeId) {
        self.objects.make_room_for(slot_of(id));
        let node = &mut self.nodes[id];
        if node.is_isolated() {
            // Nothing depends on the node, and its data is in the CPU's cache now.
            self.update_object(id);
        } else if !std::mem::replace(&mut node.is_dirty, true) {
            self.dirty.push(id);
        }
    }

    #[inline]
    fn update_object(&mut self, id: NodeId) {
        let node = &mut self.nodes[id];
        node.is_dirty = false;
        let origin = if node.parent.is_some() { Vec3::ZERO } else { self.origin };
        let (mut world, mut is_visible) =
            (from_origin(&self.transforms[slot_of(id)], origin), node.is_visible);
        let (mut pose, mut appearance) = (node.has_pose.then_some(id), node.has_appearance.then_some(id));
        let mut model = node.is_spawned_root.then_some(id);
        let mut plugins = node.plugins | self.plugins.everywhere;
        if let Some(parent) = node.parent {
            let above = &self.objects.objects[slot_of(parent)];
            (world, is_visible) = (above.world * world, is_visible && above.is_visible);
            pose = pose.or(above.pose.filter(|&owner| owner == parent));
            (appearance, model) = (appearance.or(above.appearance), model.or(above.model));
            plugins = plugins | above.plugins;
        }
        if node.is_joint {
            self.skins.note_move(id);
        }
        if node.has_pose && is_visible {
            self.poses[id].skin.into_iter().for_each(|skin| self.skins.queue_if_stale(skin));
        }
        let object =
            Object { world, renderable: node.renderable, is_visible, pose, appearance, model, plugins };
        self.objects.set(slot_of(id), object, self.now);
    }

    /// The highest of a node and its ancestors that is dirty. The climb stops at a node that was visited before,
    /// since none above that is dirty.
    fn highest_dirty(&mut self, id: NodeId) -> Option<NodeId> {
        let (mut next, mut highest) = (Some(id), None);
        while let Some(id) = next {
            let node = &mut self.nodes[id];
            highest = node.is_dirty.then_some(id).or(highest);
            next = node.parent.filter(|_| std::mem::replace(&mut node.climbed, self.now) != self.now);
        }
        highest
    }

    /// Brings every [`Object`] up to date. Later changes are newer than the revision that this returns.
    #[doc(hidden)]
    #[inline(never)]
    pub fn update_objects(&mut self) -> Revision {
        let mut pending = Vec::new();
        for id in std::mem::take(&mut self.dirty) {
            if self.nodes.get(id).is_some_and(|node| node.is_dirty) {
                pending.extend(self.highest_dirty(id));
            }
            while let Some(id) = pending.pop() {
                self.update_object(id);
                self.nodes[id].children().for_each(|child| pending.push(child));
            }
        }
        self.update_moves();
        self.update_poses();
        let updated = self.now;
        self.now.0 += 1;
        updated
    }

    /// Every object as of the last [`update_objects`](Self::update_objects), by slot. A removed node's slot draws nothing.
    #[inline]
    #[doc(hidden)]
    pub fn objects(&self) -> &[Object] {
        &self.objects.objects
    }

    /// The node in a slot.
    #[doc(hidden)]
    pub fn node_in(&self, slot: usize) -> Option<NodeId> {
        self.nodes.at(slot).map(|(id, _)| id)
    }

    /// A node's object as of the last [`update_objects`](Self::update_objects).
    #[doc(hidden)]
    pub fn object(&self, id: NodeId) -> Option<&Object> {
        self.objects.objects.get(slot_of(id)).filter(|_| self.nodes.contains(id))
    }

    /// Those of `slots` that have changed after a revision, in rising order. An object counts if it draws or drew
    /// something, or is hidden and was given something else to draw.
    #[inline]
    #[doc(hidden)]
    pub fn changed_objects(&self, slots: Range<usize>, after: Revision) -> impl Iterator<Item = usize> {
        let Objects { changed, run_changed, .. } = &self.objects;
        let (start, end) = (slots.start, slots.end.min(changed.len()));
        let runs = (start / RUN..end.div_ceil(RUN)).filter(move |&run| run_changed[run] > after);
        runs.flat_map(move |run| start.max(run * RUN)..end.min((run + 1) * RUN))
            .filter(move |&slot| changed[slot] > after)
    }

    /// Whether it is certain that nothing but an object's matrix has changed after a revision.
    #[inline]
    #[doc(hidden)]
    pub fn has_only_moved(&self, slot: usize, after: Revision) -> bool {
        self.objects.run_edited[slot / RUN] <= after
    }

    /// How an object is drawn.
    #[inline]
    #[doc(hidden)]
    pub fn appearance_of(&self, object: &Object) -> Appearance {
        object.appearance.and_then(|owner| self.appearances.get(owner)).copied().unwrap_or_default()
    }
}
