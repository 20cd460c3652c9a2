//! A BVH that finds the objects that a cast may touch. It is updated only by a query, so a game that makes none pays
//! nothing.

use super::{Revision, Scene};
use crate::{
    Bounds,
    bvh::{BoxSweep, Bvh},
};

/// Boxes grow by this share of their size, so that rounding loses no hit on their faces.
const MARGIN: f32 = 1e-4;

/// The tree is rebuilt once the unindexed objects exceed `MIN_UNINDEXED`, plus one for every `INDEXED_PER_UNINDEXED` in
/// the tree.
const MIN_UNINDEXED: usize = 32;
const INDEXED_PER_UNINDEXED: usize = 16;

/// The tree is rebuilt once refitting has multiplied its surface area by this.
const MAX_AREA_GROWTH: f64 = 2.0;

#[derive(Clone, Copy, Debug)]
enum Location {
    Absent,
    Unindexed,
    Leaf(u32),
}

#[derive(Debug)]
pub(super) struct ObjectTree {
    tree: Bvh,
    built_area: f64,
    /// The slots that have begun to draw since the tree was built.
    unindexed: Vec<u32>,
    /// Each slot's box.
    boxes: Vec<Bounds>,
    /// Where each slot is in the tree.
    locations: Vec<Location>,
    synced: Revision,
}

impl ObjectTree {
    /// `updated` is the revision that the last [`Scene::update_objects`] returned.
    pub(super) fn new(scene: &Scene, updated: Revision) -> Self {
        Self::around((0..scene.objects().len()).map(|slot| box_of(scene, slot)).collect(), updated)
    }

    fn around(boxes: Vec<Bounds>, synced: Revision) -> Self {
        let tree = Bvh::for_casts(&boxes);
        let mut locations = vec![Location::Absent; boxes.len()];
        tree.leaves().for_each(|(slot, leaf)| locations[slot as usize] = Location::Leaf(leaf as u32));
        Self { built_area: tree.area(), tree, unindexed: Vec::new(), boxes, locations, synced }
    }

    pub(super) fn follow(&mut self, scene: &Scene, updated: Revision) {
        let (after, slots) = (std::mem::replace(&mut self.synced, updated), scene.objects().len());
        self.boxes.resize(slots, Bounds::EMPTY);
        self.locations.resize(slots, Location::Absent);
        let reshaped = scene.meshes.changed(after).flat_map(|mesh| scene.meshes.users(mesh));
        let mut leaves = Vec::new();
        scene.changed_objects(0..slots, after).chain(reshaped).for_each(|slot| {
            self.boxes[slot] = box_of(scene, slot);
            match self.locations[slot] {
                Location::Leaf(leaf) => leaves.push(leaf),
                Location::Absent if !self.boxes[slot].is_empty() => {
                    self.locations[slot] = Location::Unindexed;
                    self.unindexed.push(slot as u32);
                }
                Location::Absent | Location::Unindexed => {}
            }
        });
        leaves.into_iter().for_each(|leaf| self.tree.refit(leaf as usize, &self.boxes));
        if self.unindexed.len() > MIN_UNINDEXED + self.tree.item_count() / INDEXED_PER_UNINDEXED
            || self.tree.area() > self.built_area * MAX_AREA_GROWTH
        {
            *self = Self::around(std::mem::take(&mut self.boxes), updated);
        }
    }

    /// As [`Bvh::search`]. `visit` gets a slot, and the distance to its box.
    pub(super) fn search(
        &self,
        sweep: &BoxSweep,
        max_distance: f32,
        visit: &mut dyn FnMut(usize, f32) -> f32,
    ) {
        let mut left = max_distance;
        let mut visit_if_entered = |slot: u32| {
            if let Some(entry) = sweep.enters(&self.boxes[slot as usize]).filter(|&entry| entry <= left) {
                left = visit(slot as usize, entry);
            }
            left
        };
        self.tree.search(sweep, max_distance, &mut visit_if_entered);
        self.unindexed.iter().for_each(|&slot| _ = visit_if_entered(slot));
    }
}

/// An object's box with the margin. It is empty if the object draws nothing, or its transform overflows.
fn box_of(scene: &Scene, slot: usize) -> Bounds {
    let grown = scene.bounds_of(&scene.objects()[slot]).map(|bounds| {
        let margin = bounds.half_size().max_element() * MARGIN;
        Bounds { min: bounds.min - margin, max: bounds.max + margin }
    });
    grown.filter(|bounds| bounds.min.is_finite() && bounds.max.is_finite()).unwrap_or(Bounds::EMPTY)
}
