//! Finds the objects that a cast may touch. It follows the scene only when it is asked, so others pay nothing.

use super::{Revision, Scene};
use crate::{
    Bounds,
    bvh::{BoxSweep, Bvh},
};

/// Boxes grow by this share of their size, so that rounding loses no hit on their walls.
const MARGIN: f32 = 1e-4;

/// It is rebuilt once the loose objects are more than these few, and one for so many in the tree.
const FEW_LOOSE: usize = 32;
const HELD_PER_LOOSE: usize = 16;

/// It is rebuilt once refitting has multiplied its area by this.
const WORST_GROWTH: f64 = 2.0;

#[derive(Clone, Copy, Debug)]
enum Place {
    Absent,
    Loose,
    Leaf(u32),
}

#[derive(Debug)]
pub(super) struct ObjectTree {
    tree: Bvh,
    built_area: f64,
    /// The slots that have begun to draw since the tree was built.
    loose: Vec<u32>,
    /// By slot.
    boxes: Vec<Bounds>,
    /// By slot.
    places: Vec<Place>,
    synced: Revision,
}

impl ObjectTree {
    /// `settled` is what the scene's last settling returned.
    pub(super) fn new(scene: &Scene, settled: Revision) -> Self {
        Self::around((0..scene.objects().len()).map(|slot| box_of(scene, slot)).collect(), settled)
    }

    fn around(boxes: Vec<Bounds>, synced: Revision) -> Self {
        let tree = Bvh::for_casts(&boxes);
        let mut places = vec![Place::Absent; boxes.len()];
        tree.leaves().for_each(|(slot, leaf)| places[slot as usize] = Place::Leaf(leaf as u32));
        Self { built_area: tree.area(), tree, loose: Vec::new(), boxes, places, synced }
    }

    pub(super) fn follow(&mut self, scene: &Scene, settled: Revision) {
        let (after, slots) = (std::mem::replace(&mut self.synced, settled), scene.objects().len());
        self.boxes.resize(slots, Bounds::EMPTY);
        self.places.resize(slots, Place::Absent);
        let reshaped = scene.meshes.changed(after).flat_map(|mesh| scene.meshes.users(mesh));
        let mut leaves = Vec::new();
        scene.changed_objects(0..slots, after).chain(reshaped).for_each(|slot| {
            self.boxes[slot] = box_of(scene, slot);
            match self.places[slot] {
                Place::Leaf(leaf) => leaves.push(leaf),
                Place::Absent if !self.boxes[slot].is_empty() => {
                    self.places[slot] = Place::Loose;
                    self.loose.push(slot as u32);
                }
                Place::Absent | Place::Loose => {}
            }
        });
        leaves.into_iter().for_each(|leaf| self.tree.refit(leaf as usize, &self.boxes));
        if self.loose.len() > FEW_LOOSE + self.tree.item_count() / HELD_PER_LOOSE
            || self.tree.area() > self.built_area * WORST_GROWTH
        {
            *self = Self::around(std::mem::take(&mut self.boxes), settled);
        }
    }

    /// As [`Bvh::search`]. `visit` gets a slot, and the distance to its box.
    pub(super) fn search(&self, sweep: &BoxSweep, reach: f32, visit: &mut dyn FnMut(usize, f32) -> f32) {
        let mut left = reach;
        let mut visit_if_entered = |slot: u32| {
            if let Some(entry) = sweep.enters(&self.boxes[slot as usize]).filter(|&entry| entry <= left) {
                left = visit(slot as usize, entry);
            }
            left
        };
        self.tree.search(sweep, reach, &mut visit_if_entered);
        self.loose.iter().for_each(|&slot| _ = visit_if_entered(slot));
    }
}

/// Empty if the object draws nothing, or its transform overflows.
fn box_of(scene: &Scene, slot: usize) -> Bounds {
    let grown = scene.bounds_of(&scene.objects()[slot]).map(|bounds| {
        let margin = bounds.half_size().max_element() * MARGIN;
        Bounds { min: bounds.min - margin, max: bounds.max + margin }
    });
    grown.filter(|bounds| bounds.min.is_finite() && bounds.max.is_finite()).unwrap_or(Bounds::EMPTY)
}
