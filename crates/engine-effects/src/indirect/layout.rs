//! Chooses the probe grids' number, extents and spacings from the scene.

use glam::DVec3;

use super::{
    atlas::MAX_PROBES,
    grid::{Grid, MAX_GRIDS, MAX_SIDE, Region, points_to_span},
    scenery::Scenery,
};

/// The finest spacing, in metres: what a room needs, and its maximum in a very large volume.
const ROOM_SPACING: f64 = 0.45;
const LANDSCAPE_SPACING: f64 = 1.0;

/// The least number of cells along the longest side of a small scene, and across the smallest feature of a large one.
const CELLS_IN_SCENE: f64 = 9.0;
const CELLS_IN_FEATURE: f64 = 4.0;

/// A layout is fine enough if its finest grid covers all detail at no more than this many times the needed spacing.
const SPACING_SLACK: f64 = 1.15;

/// Where the game has set no spacing, the traced probes are increased up to this many, until the layout is fine enough.
const ENOUGH_PROBES: usize = 8192;

/// Ratios between successive grids' spacings. Another grid is added above the preferred ratio.
const PREFERRED_RATIO: f64 = 2.0;
const MAX_RATIO: f64 = 4.0;

/// How far the finer grids extend beyond the detail, in their own cells. They fade out within that.
const PADDING: f64 = 2.0;

/// The proportions of a grid that does not span its extent. It is flat, since most of what a camera sees is at its own
/// height.
const SHAPE: DVec3 = DVec3::new(1.0, 0.5, 1.0);

/// What the game has asked of a layout.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Budget {
    pub(super) spacing: Option<f32>,
    pub(super) probes: u32,
    /// Whether the grids stand still, as baked ones must.
    pub(super) is_fixed: bool,
}

impl Scenery {
    /// Lays out the grids, finest first.
    pub(super) fn lay_out(&self, budget: Budget) -> Vec<Grid> {
        let least = budget.probes as usize;
        let most = match budget {
            Budget { is_fixed: true, .. } => MAX_PROBES,
            Budget { spacing: None, .. } => ENOUGH_PROBES.max(least),
            _ => least,
        };
        let needed = budget.spacing.map_or(self.needed_spacing(), f64::from);
        let mut probes = least;
        loop {
            let grids = self.grids(budget, probes);
            if probes == most || grids[0].spans_extent() && grids[0].spacing <= needed * SPACING_SLACK {
                return grids;
            }
            probes = (probes * 3 / 2).min(most);
        }
    }

    fn needed_spacing(&self) -> f64 {
        ROOM_SPACING
            .max(self.feature / CELLS_IN_FEATURE)
            .min(self.detail.size().max_element() / CELLS_IN_SCENE)
    }

    /// Where a finer grid of a spacing lies, or scrolls.
    fn extent(&self, spacing: f64) -> Region {
        self.detail.padded(PADDING * spacing).intersection(self.volume)
    }

    fn grids(&self, budget: Budget, probes: usize) -> Vec<Grid> {
        let spacings = |count: usize| {
            // Open ground needs few probes, so the coarsest grid's share is small beside the finer ones'.
            let share = if count == 1 { probes } else { probes / (2 * count) };
            let coarsest = spanning(|_| self.volume, share);
            let for_landscape = (coarsest / MAX_RATIO.powi(MAX_GRIDS as i32 - 1)).min(LANDSCAPE_SPACING);
            let finest = budget.spacing.map_or(self.needed_spacing().max(for_landscape), f64::from);
            let fixed = spanning(|spacing| self.extent(spacing), probes / 2 + probes / (2 * count));
            [if budget.is_fixed && count > 1 { finest.max(fixed) } else { finest }, coarsest]
        };
        let suffices = |&count: &usize| {
            let [finest, coarsest] = spacings(count);
            match count {
                1 if budget.is_fixed && coarsest <= spacings(2)[0] => true,
                // A spacing that the game has set gets no slack.
                1 => coarsest <= finest * if budget.spacing.is_some() { 1.0 } else { SPACING_SLACK },
                _ => coarsest <= finest * MAX_RATIO * PREFERRED_RATIO.powi(count as i32 - 2),
            }
        };
        let count = (1..MAX_GRIDS).find(suffices).unwrap_or(MAX_GRIDS);
        let [finest, coarsest] = spacings(count);
        let step = (coarsest / finest).powf(1.0 / (count - 1).max(1) as f64);

        let mut left = probes;
        let mut grids = Vec::from_iter((0..count).rev().map(|level| {
            let (is_coarsest, share) =
                (level + 1 == count, if level == 0 { left } else { probes / (2 * count) });
            let extent = |spacing| if is_coarsest { self.volume } else { self.extent(spacing) };
            let (even, spanning) = (finest * step.powi(level as i32), spanning(extent, share));
            let spacing = match budget.spacing {
                Some(_) if level == 0 && spanning <= finest => finest,
                // A grid that can span its extent does so, as finely as it can.
                None if spanning <= even * SPACING_SLACK => spanning,
                _ if budget.is_fixed || is_coarsest => spanning,
                _ => even,
            };
            let grid = Grid::new(
                extent(spacing),
                self.volume,
                spacing,
                size_within(extent(spacing), spacing, share),
            );
            left -= grid.count();
            grid
        }));
        grids.reverse();
        Grid::number(&mut grids);
        grids
    }
}

/// The smallest spacing at which `probes` probes span the extent that goes with that spacing.
fn spanning(extent: impl Fn(f64) -> Region, probes: usize) -> f64 {
    let fits = |&spacing: &f64| {
        let points = points_to_span(extent(spacing).size(), spacing);
        points.element_product() <= probes as f64 && points.max_element() <= MAX_SIDE
    };
    let least = (extent(0.0).size().max_element() / MAX_SIDE).max(1e-6);
    std::iter::successors(Some(least), |spacing| Some(spacing * 1.01)).take(4000).find(fits).unwrap_or(least)
}

/// The largest size of a grid that has at most `probes` probes, and is no larger than its extent.
fn size_within(extent: Region, spacing: f64, probes: usize) -> glam::UVec3 {
    let span = points_to_span(extent.size(), spacing).min(DVec3::splat(MAX_SIDE));
    let mut sizes = (4..=2 * MAX_SIDE as u32).rev().map(|side| (SHAPE * f64::from(side)).floor().min(span));
    sizes.find(|size| size.element_product() <= probes as f64).unwrap_or(DVec3::splat(2.0)).as_uvec3()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn around(size: DVec3) -> Region {
        Region { min: size * DVec3::new(-0.5, 0.0, -0.5), max: size * DVec3::new(0.5, 1.0, 0.5) }
    }

    fn grids(volume: [f64; 3], detail: [f64; 3], probes: u32, is_fixed: bool) -> Vec<Grid> {
        let scenery = Scenery { volume: around(volume.into()), detail: around(detail.into()), feature: 0.1 };
        scenery.lay_out(Budget { spacing: None, probes, is_fixed })
    }

    #[test]
    fn too_few_probes_are_increased_until_a_room_or_a_hut_has_cells_of_half_a_metre() {
        let room = [6.0, 3.0, 5.0];
        for ground in [6.0, 24.0, 200.0, 1000.0] {
            let grids = grids([ground, 3.0, ground], room, 512, false);
            assert!(grids[0].spacing < 0.52 && grids[0].spans_extent(), "{ground}: {grids:?}");
            assert!(grids.iter().map(Grid::count).sum::<usize>() <= 8192);
        }
        // 15 by 9 by 13 points span it at 0.5 m.
        assert!(grids(room, room, 512, false)[0].count() < 2 * 15 * 9 * 13);
    }

    #[test]
    fn traced_grids_scroll_through_a_town_and_baked_ones_span_it() {
        for (volume, detail) in
            [([300.0, 20.0, 300.0], [80.0, 20.0, 90.0]), ([70.0, 9.0, 70.0], [70.0, 9.0, 70.0])]
        {
            let traced = grids(volume, detail, 8192, false);
            assert!(traced[0].spacing < 0.52 && !traced[0].spans_extent());
            let baked = grids(volume, detail, 8192, true);
            assert!(baked.iter().all(Grid::spans_extent), "{baked:?}");
            assert!((20_000..=MAX_PROBES).contains(&baked.iter().map(Grid::count).sum()), "{baked:?}");
        }
    }

    #[test]
    fn a_flat_or_tiny_or_vast_volume_gets_a_layout_within_the_budget() {
        for size in [[1.0, 0.0, 1.0], [0.0; 3], [1e-3; 3], [1e6, 1.0, 1.0], [1e5; 3]] {
            for is_fixed in [false, true] {
                let grids = grids(size, size, 512, is_fixed);
                assert!(grids.iter().all(|grid| grid.spacing > 0.0 && grid.count() >= 8), "{size:?}");
                assert!(grids.iter().map(Grid::count).sum::<usize>() <= MAX_PROBES);
            }
        }
    }
}
