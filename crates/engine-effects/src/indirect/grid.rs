//! Where probes are. The widest grid spans the volume, and finer ones follow the camera within it.

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, I64Vec3, UVec3, UVec4, Vec3, Vec4};

pub(super) const MOST_GRIDS: usize = 4;

/// In metres: what the finest spacing is unless the volume allows less, and what it is at most in a very large one.
const ROOM_SPACING: f64 = 0.45;
const LANDSCAPE_SPACING: f64 = 1.0;

/// Another grid is added when a spacing would be more times the last than the first of these. None is more than the second.
const GOOD_STEP: f64 = 2.0;
const WIDEST_STEP: f64 = 4.0;

/// A grid that does not span the volume is this shape, since most of what a camera sees is at its own height.
const SHAPE: DVec3 = DVec3::new(1.0, 0.5, 1.0);

/// Each side is a byte.
const LONGEST_SIDE: f64 = 255.0;

/// In cells: how far the probes reach beyond the volume, and how much further their light does.
const MARGIN: f64 = 0.37;
const OVERHANG: f64 = 2.5;

/// A box in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Region {
    pub(super) min: DVec3,
    pub(super) max: DVec3,
}

impl Region {
    pub(super) fn size(&self) -> DVec3 {
        self.max - self.min
    }
}

/// `ProbeGrid` in `probe_field.wesl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct GridRecord {
    corner: Vec4,
    size: UVec4,
    scroll: UVec4,
    low: Vec4,
    high: Vec4,
}

impl GridRecord {
    /// One that lights nothing.
    pub(super) const EMPTY: Self = Self {
        corner: Vec4::ONE,
        size: UVec4::splat(2),
        scroll: UVec4::ZERO,
        low: Vec4::ONE,
        high: Vec4::ZERO,
    };
}

#[derive(Clone, Debug)]
pub(super) struct Grid {
    pub(super) spacing: f64,
    size: UVec3,
    /// The index of its first probe among all.
    first: usize,
    /// Cells count from here, and so many grid points span the volume.
    anchor: DVec3,
    span: DVec3,
    /// The cell of its lowest probe, and where that would be if the grid could move smoothly and without bounds.
    lowest: I64Vec3,
    ideal: DVec3,
}

fn points_to_span(size: DVec3, spacing: f64) -> DVec3 {
    (size / spacing + 2.0 * MARGIN).ceil() + 1.0
}

/// The least spacing at which so many probes span a size.
fn spanning(size: DVec3, probes: usize) -> f64 {
    let fits = |&spacing: &f64| {
        let points = points_to_span(size, spacing);
        points.element_product() <= probes as f64 && points.max_element() <= LONGEST_SIDE
    };
    let least = (size.max_element() / LONGEST_SIDE).max(1e-6);
    std::iter::successors(Some(least), |spacing| Some(spacing * 1.01)).take(1000).find(fits).unwrap_or(least)
}

/// The finest comes first.
pub(super) fn lay_out(volume: Region, finest: Option<f32>, probes: usize) -> Vec<Grid> {
    let spacings = |count: usize| {
        let widest = spanning(volume.size(), probes / count);
        let natural = (widest / WIDEST_STEP.powi(MOST_GRIDS as i32 - 1))
            .clamp(ROOM_SPACING, LANDSCAPE_SPACING)
            .min(widest);
        (finest.map_or(natural, f64::from), widest)
    };
    let suffices = |&count: &usize| {
        // A spacing that a game has asked for is kept to.
        let slack = if finest.is_some() { 0.0 } else { 0.6 };
        let (finest, widest) = spacings(count);
        widest <= finest * GOOD_STEP.powf(count as f64 - 1.0 + slack)
    };
    let count = (1..MOST_GRIDS).find(suffices).unwrap_or(MOST_GRIDS);
    let (finest, widest) = spacings(count);
    let mut first = 0;
    let grid = |level: usize| {
        let step = (widest / finest).powf(1.0 / (count - 1).max(1) as f64).min(WIDEST_STEP);
        let spacing =
            if count == 1 { finest.max(widest) } else { finest * step.powi(level as i32) } * 1.000_001;
        let span = points_to_span(volume.size(), spacing);
        let size_for =
            |side: u32| (SHAPE * f64::from(side)).floor().min(span).min(DVec3::splat(LONGEST_SIDE));
        let mut sizes = (4..=2 * LONGEST_SIDE as u32).map(size_for).rev();
        let size = sizes
            .find(|size| size.element_product() <= (probes / count) as f64)
            .unwrap_or(DVec3::splat(2.0))
            .as_uvec3();
        let anchor = volume.min - MARGIN * spacing;
        let grid = Grid { spacing, size, first, anchor, span, lowest: I64Vec3::ZERO, ideal: DVec3::ZERO };
        first += grid.count();
        grid
    };
    (0..count).map(grid).collect()
}

impl Grid {
    pub(super) fn count(&self) -> usize {
        self.size.element_product() as usize
    }

    pub(super) fn indices(&self) -> std::ops::Range<usize> {
        self.first..self.first + self.count()
    }

    fn scroll(&self) -> UVec3 {
        self.lowest.rem_euclid(self.size.as_i64vec3()).as_uvec3()
    }

    /// Of one of its probes, counted from its lowest.
    pub(super) fn cell_of(&self, index: usize) -> UVec3 {
        let (own, size) = ((index - self.first) as u32, self.size);
        (UVec3::new(own, own / size.x, own / (size.x * size.y)) % size + size - self.scroll()) % size
    }

    pub(super) fn position_of(&self, cell: UVec3) -> DVec3 {
        self.anchor + (self.lowest.as_dvec3() + cell.as_dvec3()) * self.spacing
    }

    /// Visits the probes whose cells lie between two corners.
    fn visit(&self, low: DVec3, high: DVec3, visit: &mut dyn FnMut(usize)) {
        let [low, high] = [low.ceil(), high.floor() + 1.0]
            .map(|corner| corner.clamp(DVec3::ZERO, self.size.as_dvec3()).as_uvec3());
        let (scroll, size) = (self.scroll(), self.size);
        for (y, z) in (low.z..high.z).flat_map(|z| (low.y..high.y).map(move |y| (y, z))) {
            let stored = |x: u32| (UVec3::new(x, y, z) + scroll) % size;
            (low.x..high.x).for_each(|x| {
                visit(self.first + stored(x).dot(UVec3::new(1, size.x, size.x * size.y)) as usize)
            });
        }
    }

    /// Visits the probes that lie within some cells of a region.
    pub(super) fn visit_near(&self, region: Region, cells: f64, visit: &mut dyn FnMut(usize)) {
        let [low, high] =
            [region.min, region.max].map(|corner| (corner - self.position_of(UVec3::ZERO)) / self.spacing);
        self.visit(low - cells, high + cells, visit);
    }

    fn last_start(&self) -> DVec3 {
        self.span - self.size.as_dvec3()
    }

    /// Moves with the camera, and visits the probes that come to a new place.
    pub(super) fn follow(&mut self, eye: DVec3, visit: &mut dyn FnMut(usize)) {
        let last = self.size.as_dvec3() - 1.0;
        self.ideal = (eye - self.anchor) / self.spacing - last / 2.0;
        let (wanted, before) = (self.ideal.clamp(DVec3::ZERO, self.last_start()), self.lowest.as_dvec3());
        // A camera that sways about a cell's edge moves nothing.
        let now = DVec3::select((wanted - before).abs().cmpgt(DVec3::splat(0.75)), wanted.round(), before);
        self.lowest = now.as_i64vec3();
        for (axis, shift) in
            (now - before).to_array().into_iter().enumerate().filter(|&(_, shift)| shift != 0.0)
        {
            let (mut low, mut high) = (DVec3::ZERO, last);
            if shift > 0.0 {
                low[axis] = last[axis] + 1.0 - shift;
            } else {
                high[axis] = -shift - 1.0;
            }
            self.visit(low, high, visit);
        }
    }

    /// Where it fades moves smoothly, so that its own steps do not show. It does not fade where the volume ends.
    pub(super) fn record(&self, eye: DVec3) -> GridRecord {
        let (start, last) = (self.ideal.clamp(DVec3::ZERO, self.last_start()), self.size.as_dvec3() - 1.0);
        let spans = self.last_start().cmple(DVec3::ZERO);
        let overhang = |beyond: DVec3| {
            DVec3::select(spans, DVec3::splat(OVERHANG), beyond.min(DVec3::splat(OVERHANG)) - 0.5)
        };
        let own = start - self.lowest.as_dvec3();
        let [low, high] = [
            own - overhang((start - self.ideal).max(DVec3::ZERO)),
            own + last + overhang((self.ideal - start).max(DVec3::ZERO)),
        ];
        let corner: Vec3 = (self.position_of(UVec3::ZERO) - eye).as_vec3();
        GridRecord {
            corner: corner.extend(self.spacing as f32),
            size: self.size.extend(self.first as u32),
            scroll: self.scroll().extend(0),
            low: low.as_vec3().extend(0.0),
            high: high.as_vec3().extend(0.0),
        }
    }
}
