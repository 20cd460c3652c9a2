//! A bounding volume hierarchy over numbered boxes, split at the median.
//!
//! The tree is complete, so it needs no links: node 1 is the root, node `n` has the children `2n` and `2n + 1`, and the
//! leaves share the items evenly.

use std::ops::Range;

use glam::{DVec3, Vec3A};
use smallvec::SmallVec;

use crate::Bounds;

const ITEMS_PER_LEAF: usize = 4;

/// A box that moves along a ray.
pub(crate) struct BoxSweep {
    origin: Vec3A,
    direction: Vec3A,
    half_size: Vec3A,
}

impl BoxSweep {
    pub(crate) fn new(origin: Vec3A, direction: Vec3A, half_size: Vec3A) -> Self {
        // A zero would give NaN for a ray that lies in a wall.
        let direction = direction.map(|step| if step == 0.0 { f32::MIN_POSITIVE } else { step });
        Self { origin, direction, half_size }
    }

    /// How far it travels before it touches a box, by the slab test.
    #[inline]
    pub(crate) fn enters(&self, bounds: &Bounds) -> Option<f32> {
        let (min, max) = (Vec3A::from(bounds.min), Vec3A::from(bounds.max));
        let a = (min - self.half_size - self.origin) / self.direction;
        let b = (max + self.half_size - self.origin) / self.direction;
        let entry = a.min(b).max_element().max(0.0);
        (entry <= a.max(b).min_element() && min.cmple(max).all()).then_some(entry)
    }
}

#[derive(Debug)]
pub(crate) struct Bvh {
    /// By node. The second half are the leaves'.
    boxes: Vec<Bounds>,
    /// In the order of their leaves.
    items: Vec<u32>,
    area: f64,
}

impl Bvh {
    pub(crate) fn new(items: Vec<u32>, bounds_of: &dyn Fn(u32) -> Bounds) -> Self {
        let leaves = items.len().div_ceil(ITEMS_PER_LEAF).next_power_of_two();
        let mut centers: Vec<_> = items.iter().map(|&item| (bounds_of(item).center(), item)).collect();
        let mut tree = Self { boxes: vec![Bounds::EMPTY; 2 * leaves], items, area: 0.0 };
        for node in 1..leaves {
            let span = tree.span(node);
            let (lower, centers) = (tree.span(2 * node).len(), &mut centers[span]);
            let axis = Bounds::around(centers.iter().map(|&(center, _)| center)).half_size().max_position();
            centers.select_nth_unstable_by(lower, |a, b| a.0[axis].total_cmp(&b.0[axis]));
        }
        tree.items.iter_mut().zip(centers).for_each(|(item, (_, sorted))| *item = sorted);
        (1..2 * leaves).rev().for_each(|node| _ = tree.fit(node, bounds_of));
        tree
    }

    fn first_leaf(&self) -> usize {
        self.boxes.len() / 2
    }

    /// The places of the items at or below a node.
    fn span(&self, node: usize) -> Range<usize> {
        let depth = node.ilog2();
        let edge = |across: usize| ((across as u64 * self.items.len() as u64) >> depth) as usize;
        let across = node - (1 << depth);
        edge(across)..edge(across + 1)
    }

    /// Each item, and the leaf that holds it.
    pub(crate) fn leaves(&self) -> impl Iterator<Item = (u32, usize)> {
        (self.first_leaf()..self.boxes.len())
            .flat_map(|leaf| self.items[self.span(leaf)].iter().map(move |&item| (item, leaf)))
    }

    pub(crate) fn len(&self) -> usize {
        self.items.len()
    }

    /// The surface of all its boxes, which the cost of a search follows.
    pub(crate) fn area(&self) -> f64 {
        self.area
    }

    /// Returns whether the node's box has changed.
    fn fit(&mut self, node: usize, bounds_of: &dyn Fn(u32) -> Bounds) -> bool {
        let fitted = if node < self.first_leaf() {
            self.boxes[2 * node].union(self.boxes[2 * node + 1])
        } else {
            self.items[self.span(node)].iter().map(|&item| bounds_of(item)).fold(Bounds::EMPTY, Bounds::union)
        };
        let earlier = std::mem::replace(&mut self.boxes[node], fitted);
        self.area += area(&fitted) - area(&earlier);
        fitted != earlier
    }

    /// Follows a change in the boxes of a leaf's items.
    pub(crate) fn refit(&mut self, leaf: usize, bounds_of: &dyn Fn(u32) -> Bounds) {
        let mut node = leaf;
        while node > 0 && self.fit(node, bounds_of) {
            node /= 2;
        }
    }

    /// Visits the items that a sweep may touch within a reach, nearer ones first. `visit` returns the reach from then on.
    pub(crate) fn search(&self, sweep: &BoxSweep, mut reach: f32, visit: &mut dyn FnMut(u32) -> f32) {
        let entered = |node: usize| sweep.enters(&self.boxes[node]).map(|entry| (entry, node));
        let mut pending = SmallVec::<[_; 32]>::new();
        pending.extend(entered(1));
        while let Some((entry, node)) = pending.pop() {
            if entry > reach {
                continue;
            }
            if node >= self.first_leaf() {
                self.items[self.span(node)].iter().for_each(|&item| reach = visit(item));
                continue;
            }
            let (a, b) = (entered(2 * node), entered(2 * node + 1));
            let far_first = if a < b { [b, a] } else { [a, b] };
            far_first.into_iter().flatten().for_each(|child| pending.push(child));
        }
    }
}

fn area(bounds: &Bounds) -> f64 {
    let size = (bounds.max.as_dvec3() - bounds.min.as_dvec3()).max(DVec3::ZERO);
    2.0 * (size.x * size.y + size.y * size.z + size.z * size.x)
}
