//! Nodes as a renderer sees them: flat, in world space, and stamped with when they last changed.

use glam::Affine3A;

use super::{NodeId, Revision, Scene, slot_of};
use crate::{Bounds, Renderable};

/// Objects share a stamp in runs of this many, so that finding the changed ones skips still runs.
const RUN: usize = 256;

/// A node with its ancestors applied.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Object {
    /// From the node's space to the world's.
    pub world: Affine3A,
    /// What it draws, if it is visible.
    pub renderable: Option<Renderable>,
    /// Whether it and all of its ancestors are visible.
    pub is_visible: bool,
}

#[derive(Debug, Default)]
pub(super) struct Objects {
    objects: Vec<Object>,
    changed: Vec<Revision>,
    run_changed: Vec<Revision>,
}

impl Objects {
    #[inline]
    fn set(&mut self, id: NodeId, object: Object, now: Revision) {
        let slot = slot_of(id);
        if slot >= self.objects.len() {
            self.objects.resize(slot + 1, Object::default());
            self.changed.resize(slot + 1, Revision::default());
            self.run_changed.resize(slot / RUN + 1, Revision::default());
        }
        let previous = std::mem::replace(&mut self.objects[slot], object);
        if previous.renderable.is_some() || object.renderable.is_some() {
            (self.changed[slot], self.run_changed[slot / RUN]) = (now, now);
        }
    }

    pub(super) fn clear(&mut self, id: NodeId, now: Revision) {
        self.set(id, Object::default(), now);
    }
}

impl Scene {
    /// Notes that a node has changed.
    #[inline]
    pub(super) fn touch(&mut self, id: NodeId) {
        let node = &mut self.nodes[id];
        if node.parent.is_none() && node.children.is_empty() {
            // Nothing depends on it, and its data is in the cache now.
            self.update_object(id);
        } else if !std::mem::replace(&mut node.is_unsettled, true) {
            self.unsettled.push(id);
        }
    }

    #[inline]
    fn update_object(&mut self, id: NodeId) {
        let node = &mut self.nodes[id];
        node.is_unsettled = false;
        let (mut world, mut is_visible) = (node.transform.to_affine(), node.is_visible);
        if let Some(parent) = node.parent.map(|parent| &self.objects.objects[slot_of(parent)]) {
            (world, is_visible) = (parent.world * world, is_visible && parent.is_visible);
        }
        let renderable = node.renderable.filter(|_| is_visible);
        self.objects.set(id, Object { world, renderable, is_visible }, self.now);
    }

    /// Brings every [`Object`] up to date. Later changes are newer than the revision that this returns.
    pub fn settle(&mut self) -> Revision {
        let mut pending = Vec::new();
        for id in std::mem::take(&mut self.unsettled) {
            if self.nodes.get(id).is_some_and(|node| node.is_unsettled) {
                pending
                    .extend(self.ancestors(id).filter(|&ancestor| self.nodes[ancestor].is_unsettled).last());
            }
            while let Some(id) = pending.pop() {
                self.update_object(id);
                pending.extend(&self.nodes[id].children);
            }
        }
        let settled = self.now;
        self.now.0 += 1;
        settled
    }

    /// Every object as of the last [`settle`](Self::settle), by slot. A removed node's slot draws nothing.
    pub fn objects(&self) -> &[Object] {
        &self.objects.objects
    }

    /// A node's object as of the last [`settle`](Self::settle).
    pub fn object(&self, id: NodeId) -> Option<&Object> {
        self.objects.objects.get(slot_of(id)).filter(|_| self.nodes.contains_key(id))
    }

    /// In rising order, the slots of objects that draw or drew something, and have changed after a revision.
    pub fn changed_objects(&self, after: Revision) -> impl Iterator<Item = usize> {
        let Objects { changed, run_changed, .. } = &self.objects;
        let runs = (0..run_changed.len()).filter(move |&run| run_changed[run] > after);
        runs.flat_map(|run| run * RUN..changed.len().min((run + 1) * RUN))
            .filter(move |&slot| changed[slot] > after)
    }

    /// The box around every visible mesh.
    pub fn bounds(&mut self) -> Bounds {
        self.settle();
        let drawn = self.objects().iter().filter_map(|object| Some((object.renderable?.mesh, &object.world)));
        drawn
            .map(|(mesh, world)| self.meshes[mesh].bounds().transformed(world))
            .fold(Bounds::EMPTY, Bounds::union)
    }
}
