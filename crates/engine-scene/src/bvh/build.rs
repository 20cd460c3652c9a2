//! Builds a BVH from the top down. A node is split by the binned surface area heuristic (SAH), or at the median.

use glam::{Vec3, Vec3A};

use super::{Bvh, Node, ROOT};
use crate::Bounds;

const BINS: usize = 12;
const CAST_LEAF_SIZE: usize = 4;

/// Nodes this deep are split at the median, which bounds the tree's depth, and so a shader's traversal stack.
const MAX_SAH_DEPTH: u32 = 16;

/// Added to the extent that the bins divide, which may be 0.
const BIN_PADDING: f32 = 1e-3;

#[derive(Clone, Copy)]
struct Item {
    center: Vec3,
    index: u32,
}

/// Reorders a node's items, and returns how many go to its first child; each child gets at least one. The second
/// argument is the node's depth.
type Split<'s> = &'s dyn Fn(&mut [Item], u32) -> usize;

struct Builder<'b> {
    max_leaf_size: usize,
    split: Split<'b>,
    nodes: Vec<Node>,
}

impl Bvh {
    /// Builds a tree for tracing many rays, by the surface area heuristic. Empty boxes are left out. A leaf has at most
    /// `max_leaf_size` items; 0 counts as 1.
    ///
    /// From 16 levels down, nodes are halved, so no leaf is deeper than 16 plus the log2 of the number of boxes, rounded
    /// up. So are nodes whose items' centres lie within about 0.0001 of each other.
    pub fn new(boxes: &[Bounds], max_leaf_size: usize) -> Self {
        Self::build(boxes, max_leaf_size, &|items, depth| {
            let by_area = if depth < MAX_SAH_DEPTH { split_by_surface_area(items, boxes) } else { None };
            by_area.unwrap_or_else(|| split_at_median(items))
        })
    }

    /// Builds a tree for picks and casts, which wait for it. Median splits take a half to a third of the SAH's time, and
    /// make a search up to half as slow again.
    #[doc(hidden)]
    pub fn for_casts(boxes: &[Bounds]) -> Self {
        Self::build(boxes, CAST_LEAF_SIZE, &|items, _| split_at_median(items))
    }

    fn build(boxes: &[Bounds], max_leaf_size: usize, split: Split) -> Self {
        let filled = (0..).zip(boxes).filter(|(_, bounds)| !bounds.is_empty());
        let mut items = Vec::with_capacity(boxes.len());
        items.extend(filled.map(|(index, bounds)| Item { center: bounds.center(), index }));
        let mut builder = Builder { max_leaf_size: max_leaf_size.max(1), split, nodes: Vec::new() };
        if !items.is_empty() {
            builder.push_leaf(ROOT, 0, items.len());
            builder.subdivide(ROOT, &mut items, 0);
        }
        builder.nodes.shrink_to_fit();
        let mut tree =
            Self { nodes: builder.nodes, items: items.iter().map(|item| item.index).collect(), area: 0.0 };
        // Children come after their parents.
        (0..tree.nodes.len()).rev().for_each(|index| _ = tree.fit(index, boxes));
        tree
    }
}

impl Builder<'_> {
    fn push_leaf(&mut self, parent: usize, first: usize, item_count: usize) {
        self.nodes.push(Node {
            bounds: Bounds::EMPTY,
            parent: parent as u32,
            first: first as u32,
            item_count: item_count as u32,
        });
    }

    /// Splits a leaf, and then its children, until all are small enough. `items` are the tree's.
    fn subdivide(&mut self, index: usize, items: &mut [Item], depth: u32) {
        let range = self.nodes[index].item_range();
        if range.len() <= self.max_leaf_size {
            return;
        }
        let lower_count = if range.len() == 2 { 1 } else { (self.split)(&mut items[range.clone()], depth) };
        let first_child = self.nodes.len();
        self.push_leaf(index, range.start, lower_count);
        self.push_leaf(index, range.start + lower_count, range.len() - lower_count);
        (self.nodes[index].first, self.nodes[index].item_count) = (first_child as u32, 0);
        self.subdivide(first_child, items, depth + 1);
        self.subdivide(first_child + 1, items, depth + 1);
    }
}

/// As [`Bounds::around`], in SIMD vectors.
fn around_centers(items: &[Item]) -> Bounds {
    let points = items.iter().map(|item| Bin::of(&Bounds { min: item.center, max: item.center }));
    let all = points.fold(Bin::EMPTY, Bin::union);
    Bounds { min: all.min.into(), max: all.max.into() }
}

/// Halves the items along the axis on which their centres spread most.
fn split_at_median(items: &mut [Item]) -> usize {
    let (axis, half) = (around_centers(items).half_size().max_position(), items.len() / 2);
    items.select_nth_unstable_by(half, |a, b| a.center[axis].total_cmp(&b.center[axis]));
    half
}

/// Some items' count, and the box around them in SIMD vectors.
#[derive(Clone, Copy)]
struct Bin {
    min: Vec3A,
    max: Vec3A,
    count: usize,
}

impl Bin {
    const EMPTY: Self = Self { min: Vec3A::INFINITY, max: Vec3A::NEG_INFINITY, count: 0 };

    fn of(bounds: &Bounds) -> Self {
        Self { min: bounds.min.into(), max: bounds.max.into(), count: 1 }
    }

    fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max), count: self.count + other.count }
    }

    /// The SAH's cost of a child with these items: half its surface area, times their count.
    fn cost(&self) -> f32 {
        let size = Vec3::from(self.max - self.min).max(Vec3::ZERO);
        size.dot(Vec3::new(size.y, size.z, size.x)) * self.count as f32
    }
}

/// Partitions the items at the cheapest boundary between bins, on any axis. `None` if all centres share one bin.
fn split_by_surface_area(items: &mut [Item], boxes: &[Bounds]) -> Option<usize> {
    let centers = around_centers(items);
    let bins_per_unit = BINS as f32 / (centers.max - centers.min + BIN_PADDING);
    let bin_of = |item: &Item, axis: usize| {
        (((item.center[axis] - centers.min[axis]) * bins_per_unit[axis]) as u32 as usize).min(BINS - 1)
    };
    let mut bins = [[Bin::EMPTY; BINS]; 3];
    for item in &*items {
        let own = Bin::of(&boxes[item.index as usize]);
        for (axis, row) in bins.iter_mut().enumerate() {
            let bin = &mut row[bin_of(item, axis)];
            *bin = bin.union(own);
        }
    }
    let mut best = None;
    for (axis, row) in bins.iter().enumerate() {
        let (mut upper, mut lower, mut upper_costs) = (Bin::EMPTY, Bin::EMPTY, [0.0; BINS]);
        for boundary in (1..BINS).rev() {
            upper = upper.union(row[boundary]);
            upper_costs[boundary] = upper.cost();
        }
        for boundary in 1..BINS {
            lower = lower.union(row[boundary - 1]);
            let cost = lower.cost() + upper_costs[boundary];
            if (1..items.len()).contains(&lower.count) && best.is_none_or(|(least, _, _)| cost < least) {
                best = Some((cost, axis, boundary));
            }
        }
    }
    let ((_, axis, boundary), mut lower_count) = (best?, 0);
    for index in 0..items.len() {
        if bin_of(&items[index], axis) < boundary {
            items.swap(index, lower_count);
            lower_count += 1;
        }
    }
    Some(lower_count)
}
