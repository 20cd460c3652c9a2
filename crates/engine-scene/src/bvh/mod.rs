//! A binary bounding volume hierarchy (BVH) over boxes. `build` makes the tree, and `search` traverses it.

mod build;
mod search;

use std::ops::Range;

use glam::DVec3;
pub(crate) use search::BoxSweep;

use crate::Bounds;

/// A binary bounding volume hierarchy over a list of boxes. An *item* is an index into that list.
///
/// ```
/// use engine_scene::{Bounds, Bvh, BvhContent, BvhNode};
/// use glam::Vec3;
///
/// fn leaves(node: BvhNode) -> Vec<Vec<u32>> {
///     match node.content() {
///         BvhContent::Items(items) => vec![items.to_vec()],
///         BvhContent::Children(children) => children.map(leaves).concat(),
///     }
/// }
///
/// let boxes = [9.0, 0.0, 2.0].map(|x| Bounds { min: Vec3::X * x, max: Vec3::X * x + 1.0 });
/// let tree = Bvh::new(&boxes, 2);
/// assert_eq!(tree.root().map(leaves), Some(vec![vec![1, 2], vec![0]]));
/// ```
#[derive(Clone, Debug)]
pub struct Bvh {
    /// The root comes first, and siblings lie side by side.
    nodes: Vec<Node>,
    /// Each leaf's items lie side by side.
    items: Vec<u32>,
    /// The surface area of all nodes' boxes.
    area: f64,
}

const ROOT: usize = 0;

#[derive(Clone, Copy, Debug)]
struct Node {
    bounds: Bounds,
    parent: u32,
    /// A leaf's first index in `items`, or an inner node's first child.
    first: u32,
    /// 0 for an inner node.
    item_count: u32,
}

impl Node {
    fn is_leaf(&self) -> bool {
        self.item_count > 0
    }

    fn item_range(&self) -> Range<usize> {
        self.first as usize..(self.first + self.item_count) as usize
    }

    fn children(&self) -> [usize; 2] {
        [self.first as usize, self.first as usize + 1]
    }
}

/// A node of a [`Bvh`].
#[derive(Clone, Copy, Debug)]
pub struct BvhNode<'t> {
    tree: &'t Bvh,
    index: usize,
}

/// What a [`BvhNode`] holds.
#[derive(Clone, Copy, Debug)]
pub enum BvhContent<'t> {
    /// An inner node's two children.
    Children([BvhNode<'t>; 2]),
    /// A leaf's items, of which there is at least one.
    Items(&'t [u32]),
}

impl<'t> BvhNode<'t> {
    /// The smallest box around all the items at or below the node.
    pub fn bounds(self) -> Bounds {
        self.tree.nodes[self.index].bounds
    }

    /// The node's children or, for a leaf, its items.
    pub fn content(self) -> BvhContent<'t> {
        let node = &self.tree.nodes[self.index];
        if node.is_leaf() {
            BvhContent::Items(&self.tree.items[node.item_range()])
        } else {
            BvhContent::Children(node.children().map(|index| Self { index, ..self }))
        }
    }
}

impl Bvh {
    /// The root node, unless the tree has no items.
    pub fn root(&self) -> Option<BvhNode<'_>> {
        (!self.nodes.is_empty()).then_some(BvhNode { tree: self, index: ROOT })
    }

    /// Each item, and the index of the leaf that holds it.
    pub(crate) fn leaves(&self) -> impl Iterator<Item = (u32, usize)> {
        let leaves = self.nodes.iter().enumerate().filter(|(_, node)| node.is_leaf());
        leaves.flat_map(|(leaf, node)| self.items[node.item_range()].iter().map(move |&item| (item, leaf)))
    }

    pub(crate) fn item_count(&self) -> usize {
        self.items.len()
    }

    /// The surface area of all nodes' boxes, to which the cost of a search is proportional.
    pub(crate) fn area(&self) -> f64 {
        self.area
    }

    /// Fits a node's box to its children or its items. Returns whether the box has changed.
    fn fit(&mut self, index: usize, boxes: &[Bounds]) -> bool {
        let node = &self.nodes[index];
        let fitted = if node.is_leaf() {
            self.items[node.item_range()]
                .iter()
                .fold(Bounds::EMPTY, |all, &item| all.union(boxes[item as usize]))
        } else {
            let [first, second] = node.children();
            self.nodes[first].bounds.union(self.nodes[second].bounds)
        };
        let earlier = std::mem::replace(&mut self.nodes[index].bounds, fitted);
        self.area += area(&fitted) - area(&earlier);
        fitted != earlier
    }

    /// Refits a leaf and its ancestors, after the boxes of the leaf's items have changed.
    pub(crate) fn refit(&mut self, leaf: usize, boxes: &[Bounds]) {
        let mut index = leaf;
        while self.fit(index, boxes) && index != ROOT {
            index = self.nodes[index].parent as usize;
        }
    }
}

/// In `f64`, so that a running sum over many refits does not drift.
fn area(bounds: &Bounds) -> f64 {
    let size = (bounds.max.as_dvec3() - bounds.min.as_dvec3()).max(DVec3::ZERO);
    2.0 * (size.x * size.y + size.y * size.z + size.z * size.x)
}
