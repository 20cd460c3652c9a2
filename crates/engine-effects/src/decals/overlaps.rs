//! A hierarchical spatial hash of decals' bounding spheres, which finds the draws that overlap a decal.

use glam::{IVec3, Vec4};
use rustc_hash::FxHashMap;

/// A bounding sphere, with its radius in w, and the index of its draw.
struct Footprint {
    sphere: Vec4,
    draw: usize,
}

/// The spheres whose radius is at most a quarter of `cell_side`, by the cell of their centre.
struct Level {
    cell_side: f32,
    cells: FxHashMap<IVec3, Vec<Footprint>>,
}

#[derive(Default)]
pub(super) struct Overlaps(Vec<Level>);

impl Overlaps {
    pub(super) fn add(&mut self, sphere: Vec4, draw: usize) {
        let cell_side = (4.0 * sphere.w).max(f32::MIN_POSITIVE).log2().ceil().exp2();
        let index = self.0.iter().position(|level| level.cell_side == cell_side).unwrap_or_else(|| {
            self.0.push(Level { cell_side, cells: FxHashMap::default() });
            self.0.len() - 1
        });
        let cell = (sphere.truncate() / cell_side).floor().as_ivec3();
        self.0[index].cells.entry(cell).or_default().push(Footprint { sphere, draw });
    }

    /// Whether a sphere overlaps any decal of a draw after `draw`.
    pub(super) fn has_later(&self, sphere: Vec4, draw: usize) -> bool {
        let center = sphere.truncate();
        let overlaps_later = |footprints: &Vec<Footprint>| {
            let mut later = footprints.iter().rev().filter(|other| other.draw > draw);
            later.any(|other| center.distance(other.sphere.truncate()) < sphere.w + other.sphere.w)
        };
        self.0.iter().any(|Level { cell_side, cells }| {
            let reach = sphere.w + cell_side / 4.0;
            let [low, high] = [center - reach, center + reach].map(|corner| (corner / cell_side).floor());
            if (high - low + 1.0).element_product() > cells.len() as f32 {
                return cells.values().any(overlaps_later);
            }
            let (low, high) = (low.as_ivec3(), high.as_ivec3());
            let rows = (low.z..=high.z).flat_map(|z| (low.y..=high.y).map(move |y| (y, z)));
            let around = rows.flat_map(|(y, z)| (low.x..=high.x).map(move |x| IVec3::new(x, y, z)));
            around.filter_map(|cell| cells.get(&cell)).any(overlaps_later)
        })
    }
}
