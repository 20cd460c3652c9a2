//! Which draws have painted near a place, by a hashed grid.

use glam::{IVec3, Vec3};
use rustc_hash::FxHashMap;

/// A sphere, and its draw.
type Mark = (Vec3, f32, usize);

#[derive(Default)]
pub(super) struct Overlaps {
    /// The first sphere sets it.
    cell_side: Option<f32>,
    /// The spheres that are no wider than a cell, by their centres.
    small: FxHashMap<IVec3, Vec<Mark>>,
    large: Vec<Mark>,
}

impl Overlaps {
    pub(super) fn add(&mut self, (center, radius): (Vec3, f32), draw: usize) {
        let side = *self.cell_side.get_or_insert(4.0 * radius);
        let list = if 2.0 * radius <= side {
            self.small.entry((center / side).floor().as_ivec3()).or_default()
        } else {
            &mut self.large
        };
        list.push((center, radius, draw));
    }

    /// Whether a draw after one has painted within a sphere.
    pub(super) fn has_later(&self, (center, radius): (Vec3, f32), draw: usize) -> bool {
        let Some(side) = self.cell_side else { return false };
        let meets = |marks: &Vec<Mark>| {
            marks.iter().any(|&(other, reach, its)| its > draw && center.distance(other) < radius + reach)
        };
        let home = (center / side).floor().as_ivec3();
        let mut around = (0..27).filter_map(|index| {
            self.small.get(&home.wrapping_add(IVec3::new(index % 3, index / 3 % 3, index / 9) - 1))
        });
        meets(&self.large)
            || if 2.0 * radius <= side { around.any(meets) } else { self.small.values().any(meets) }
    }
}
