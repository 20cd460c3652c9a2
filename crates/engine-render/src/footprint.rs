//! Finds the dirty rectangle of a shadow map: the part that its casters have changed. No list of casters is kept.
//!
//! Each caster adds a hash of itself to the first and the last column and row of cells that it covers. Between two
//! frames, the hashes of still casters cancel.

use std::hash::BuildHasher;

use engine_cull::{Frustum, GRID_CELLS, ScreenGrid};
use engine_scene::ViewCamera;

use rustc_hash::FxBuildHasher;

use crate::cache::SceneCache;

/// Where a light's casters lie in its map, and what state they are in. See [`View::footprint`](crate::View::footprint).
#[derive(Clone, Debug)]
pub struct Footprint {
    /// A hash of the camera and its reach.
    lens: u64,
    size: [u32; 2],
    /// The cache's state. There is none if a game's own code moves or cuts a caster by the time.
    revision: Option<[u64; 3]>,
    /// The sums of the casters' hashes, for their left, top, right and bottom edges.
    edges: [[u64; GRID_CELLS]; 4],
}

impl Footprint {
    /// The footprint of the casters that a camera sees. The camera is relative to the scene's origin.
    pub(crate) fn new(cache: &SceneCache, camera: &ViewCamera, reach: f32, earlier: Option<&Self>) -> Self {
        let (to_clip, layers, objects) = (camera.world_to_clip(), camera.camera.layers, &cache.objects);
        let numbers = to_clip.to_cols_array().map(f32::to_bits);
        let lens = FxBuildHasher.hash_one((numbers, layers.0, reach.to_bits(), camera.size));
        let mut revision =
            Some([objects.cull_data.last_change.into(), cache.surface_edits(), cache.writes.count()]);
        if let Some(same) = earlier.filter(|earlier| (earlier.lens, earlier.revision) == (lens, revision)) {
            return same.clone();
        }
        let cells = ScreenGrid::new(camera);
        let mut edges = [[0_u64; GRID_CELLS]; 4];
        objects.cull_data.for_each_caster(
            &Frustum::of(camera).within(reach),
            layers,
            &mut |slot, batch, sphere| {
                let shading = &objects.batches().get(batch).shading;
                revision = revision.filter(|_| !shading.shape_follows_time());
                let bound = shading.bindings.iter().map(|(_, resource)| resource);
                let cut = (shading.is_masked() || shading.shapes_itself())
                    .then(|| (cache.surface_edits(), cache.writes.latest(bound)));
                let hash = scrambled(FxBuildHasher.hash_one((slot, objects.cull_data.stamps[slot], cut)));
                for (sums, cell) in edges.iter_mut().zip(cells.of(sphere).to_array()) {
                    sums[cell as usize] = sums[cell as usize].wrapping_add(hash);
                }
            },
        );
        Self { lens, size: camera.size, revision, edges }
    }

    /// The x, y, width and height of the texels that may differ from an earlier footprint's, if any do.
    pub fn changed_since(&self, earlier: &Self) -> Option<[u32; 4]> {
        let [width, height] = self.size;
        if self.lens != earlier.lens || self.revision.and(earlier.revision).is_none() {
            return Some([0, 0, width, height]);
        }
        let changed = |edge: usize| {
            (0..GRID_CELLS as u32)
                .filter(move |&cell| self.edges[edge][cell as usize] != earlier.edges[edge][cell as usize])
        };
        // Points and lines reach a texel beyond their bounds.
        let start =
            |edge, length: u32| Some((changed(edge).next()? * length / GRID_CELLS as u32).saturating_sub(1));
        let end = |edge, length: u32| {
            Some((((changed(edge).next_back()? + 1) * length).div_ceil(GRID_CELLS as u32) + 1).min(length))
        };
        let [left, top] = [start(0, width)?, start(1, height)?];
        Some([left, top, end(2, width)?.saturating_sub(left), end(3, height)?.saturating_sub(top)])
    }
}

/// Mixes a hash's bits. FxHash is nearly linear, so sums of it could cancel.
fn scrambled(hash: u64) -> u64 {
    (hash ^ hash >> 31).wrapping_mul(hash | 1)
}
