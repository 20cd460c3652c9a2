//! Finds the items of a BVH that a ray or a swept box may touch.

use glam::Vec3A;
use smallvec::SmallVec;

use super::{Bvh, ROOT};
use crate::Bounds;

/// A box that moves along a ray.
pub(crate) struct BoxSweep {
    origin: Vec3A,
    direction: Vec3A,
    half_size: Vec3A,
}

impl BoxSweep {
    pub(crate) fn new(origin: Vec3A, direction: Vec3A, half_size: Vec3A) -> Self {
        // A zero would give NaN for a ray that lies in a face of a box.
        let direction = direction.map(|step| if step == 0.0 { f32::MIN_POSITIVE } else { step });
        Self { origin, direction, half_size }
    }

    /// How far the swept box travels before it touches `bounds`, by the slab test.
    #[inline]
    pub(crate) fn enters(&self, bounds: &Bounds) -> Option<f32> {
        let (min, max) = (Vec3A::from(bounds.min), Vec3A::from(bounds.max));
        let a = (min - self.half_size - self.origin) / self.direction;
        let b = (max + self.half_size - self.origin) / self.direction;
        let entry = a.min(b).max_element().max(0.0);
        (entry <= a.max(b).min_element() && min.cmple(max).all()).then_some(entry)
    }
}

impl Bvh {
    /// Visits the items of each leaf whose box overlaps a box.
    pub fn for_each_overlap(&self, bounds: &Bounds, visit: &mut dyn FnMut(u32)) {
        let mut pending = SmallVec::<[_; 32]>::from_slice(&[ROOT]);
        while let Some(index) = pending.pop() {
            match self.nodes.get(index).filter(|node| node.bounds.overlaps(bounds)) {
                Some(node) if node.is_leaf() => {
                    self.items[node.item_range()].iter().for_each(|&item| visit(item))
                }
                Some(node) => pending.extend_from_slice(&node.children()),
                None => {}
            }
        }
    }

    /// Visits the items that a sweep may touch within `max_distance`, nearer ones first. `visit` returns the maximum
    /// distance from then on.
    pub(crate) fn search(&self, sweep: &BoxSweep, mut max_distance: f32, visit: &mut dyn FnMut(u32) -> f32) {
        let entered = |index: usize| Some((sweep.enters(&self.nodes.get(index)?.bounds)?, index));
        let mut pending = SmallVec::<[_; 32]>::new();
        pending.extend(entered(ROOT));
        while let Some((entry, index)) = pending.pop() {
            if entry > max_distance {
                continue;
            }
            let node = &self.nodes[index];
            if node.is_leaf() {
                self.items[node.item_range()].iter().for_each(|&item| max_distance = visit(item));
                continue;
            }
            let [first, second] = node.children();
            let (a, b) = (entered(first), entered(second));
            let far_first = if a < b { [b, a] } else { [a, b] };
            far_first.into_iter().flatten().for_each(|child| pending.push(child));
        }
    }
}
