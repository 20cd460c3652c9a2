//! A spatial hash of decals' bounding spheres, which finds the draws that overlap a decal.

use glam::{IVec3, Vec3};
use rustc_hash::FxHashMap;

/// A bounding sphere's centre and radius, and the index of its draw.
type Footprint = (Vec3, f32, usize);

#[derive(Default)]
pub(super) struct Overlaps {
    /// The side of the hash's cells, which the first sphere sets.
    cell_side: Option<f32>,
    /// The spheres that are no wider than a cell, by the cell of their centre.
    small: FxHashMap<IVec3, Vec<Footprint>>,
    large: Vec<Footprint>,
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

    /// Whether a sphere overlaps any decal of a draw after `draw`.
    pub(super) fn has_later(&self, (center, radius): (Vec3, f32), draw: usize) -> bool {
        let Some(side) = self.cell_side else { return false };
        let overlaps_later = |footprints: &Vec<Footprint>| {
            footprints
                .iter()
                .any(|&(other, reach, its)| its > draw && center.distance(other) < radius + reach)
        };
        let home = (center / side).floor().as_ivec3();
        let mut around = (0..27).filter_map(|index| {
            self.small.get(&home.wrapping_add(IVec3::new(index % 3, index / 3 % 3, index / 9) - 1))
        });
        overlaps_later(&self.large)
            || if 2.0 * radius <= side {
                around.any(overlaps_later)
            } else {
                self.small.values().any(overlaps_later)
            }
    }
}
