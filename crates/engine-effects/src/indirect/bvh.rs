//! Builds the trees that `rays.wesl` traces, by the surface area heuristic over bins.
//!
//! A node is a texel: its box as `low | high << 16` along each axis, and a link. Two siblings lie side by side, and the
//! root's children come first.

use engine_scene::Bounds;
use glam::{Affine3A, Vec3};

pub(super) type Texel = [u32; 4];

pub(super) const LEAF: u32 = 1 << 28;
pub(super) const OBJECT: u32 = 1 << 31;
const NOWHERE: u32 = 7 << 28;

/// Boxes lie from 0 to this.
const EXTENT: f32 = u16::MAX as f32;
const BINS: usize = 12;

/// From here down, items are halved, so that no tree outgrows the shader's stack by much.
const DEEPEST_HEURISTIC: u32 = 16;

/// A cube around a box, in which a tree's boxes are whole numbers.
#[derive(Clone, Copy, Debug)]
pub(super) struct Space {
    pub(super) corner: Vec3,
    pub(super) scale: f32,
}

impl Space {
    pub(super) fn around(bounds: Bounds) -> Self {
        let (center, radius) = bounds.sphere();
        Self { corner: center - radius * 1.001, scale: EXTENT / (2.002 * radius) }
    }

    pub(super) fn entering(&self) -> Affine3A {
        Affine3A::from_scale(Vec3::splat(self.scale)) * Affine3A::from_translation(-self.corner)
    }
}

/// Something to put in a tree, with its box in the tree's space.
#[derive(Clone, Copy)]
pub(super) struct Item {
    pub(super) bounds: Bounds,
    pub(super) number: u32,
}

/// `leaf` appends what some items need, and returns the link to that.
pub(super) fn build(
    items: &mut [Item],
    most_in_leaf: usize,
    leaf: &dyn Fn(&[Item], &mut Vec<Texel>) -> u32,
) -> Vec<Texel> {
    let mut builder = Builder { texels: Vec::new(), most_in_leaf, leaf };
    builder.pair(items, 0);
    builder.texels
}

struct Builder<'b> {
    texels: Vec<Texel>,
    most_in_leaf: usize,
    leaf: &'b dyn Fn(&[Item], &mut Vec<Texel>) -> u32,
}

impl Builder<'_> {
    fn pair(&mut self, items: &mut [Item], depth: u32) -> u32 {
        let address = self.texels.len();
        self.texels.extend([[0, 0, 0, NOWHERE]; 2]);
        let lower_count = split(items, depth);
        let (lower, upper) = items.split_at_mut(lower_count);
        for (side, items) in [lower, upper].into_iter().enumerate().filter(|(_, items)| !items.is_empty()) {
            let bounds = items.iter().fold(Bounds::EMPTY, |all, item| all.union(item.bounds));
            let link = if items.len() <= self.most_in_leaf {
                (self.leaf)(items, &mut self.texels)
            } else {
                self.pair(items, depth + 1)
            };
            let [low, high] = [(bounds.min - 0.1).floor(), (bounds.max + 0.1).ceil()]
                .map(|corner| corner.clamp(Vec3::ZERO, Vec3::splat(EXTENT)).as_uvec3());
            self.texels[address + side] = (low | (high << 16_u32)).extend(link).into();
        }
        address as u32
    }
}

fn area(bounds: Bounds) -> f32 {
    let size = (bounds.max - bounds.min).max(Vec3::ZERO);
    size.dot(Vec3::new(size.y, size.z, size.x))
}

/// Reorders items, and returns how many go to the first child.
fn split(items: &mut [Item], depth: u32) -> usize {
    if items.len() <= 2 {
        return items.len() / 2;
    }
    let centers = Bounds::around(items.iter().map(|item| item.bounds.center()));
    let pace = BINS as f32 / (centers.max - centers.min + 1e-3);
    let bins_of = |item: &Item| {
        ((item.bounds.center() - centers.min) * pace).to_array().map(|bin| (bin as usize).min(BINS - 1))
    };
    let mut bins = [[(Bounds::EMPTY, 0); BINS]; 3];
    for item in &*items {
        for (row, bin) in bins.iter_mut().zip(bins_of(item)) {
            row[bin] = (row[bin].0.union(item.bounds), row[bin].1 + 1);
        }
    }
    let mut best = None;
    for (axis, row) in bins.iter().enumerate().filter(|_| depth < DEEPEST_HEURISTIC) {
        let mut upper_costs = [0.0; BINS];
        let (mut upper, mut lower) = ((Bounds::EMPTY, 0), (Bounds::EMPTY, 0));
        for bin in (1..BINS).rev() {
            upper = (upper.0.union(row[bin].0), upper.1 + row[bin].1);
            upper_costs[bin] = area(upper.0) * upper.1 as f32;
        }
        for bin in 1..BINS {
            lower = (lower.0.union(row[bin - 1].0), lower.1 + row[bin - 1].1);
            let cost = area(lower.0) * lower.1 as f32 + upper_costs[bin];
            if (1..items.len()).contains(&lower.1) && best.is_none_or(|(least, _, _)| cost < least) {
                best = Some((cost, axis, bin));
            }
        }
    }
    let Some((_, axis, bin)) = best else {
        let (axis, half) = (centers.half_size().max_position(), items.len() / 2);
        items
            .select_nth_unstable_by(half, |a, b| a.bounds.center()[axis].total_cmp(&b.bounds.center()[axis]));
        return half;
    };
    let mut lower = 0;
    for index in 0..items.len() {
        if bins_of(&items[index])[axis] < bin {
            items.swap(index, lower);
            lower += 1;
        }
    }
    lower
}
