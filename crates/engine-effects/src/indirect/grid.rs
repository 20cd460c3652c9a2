//! The probe grids. The coarsest spans the volume, and finer ones follow the camera within it.

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, I64Vec3, UVec3, UVec4, Vec3, Vec4};

pub(super) const MAX_GRIDS: usize = 4;

/// The finest spacing, in metres: its default unless the volume allows less, and its maximum in a very large volume.
const ROOM_SPACING: f64 = 0.45;
const LANDSCAPE_SPACING: f64 = 1.0;

/// Ratios between successive grids' spacings. Another grid is added above the preferred ratio, and the maximum is never
/// exceeded.
const PREFERRED_RATIO: f64 = 2.0;
const MAX_RATIO: f64 = 4.0;

/// The proportions of a grid that does not span the volume. It is flat, since most of what a camera sees is at its own
/// height.
const SHAPE: DVec3 = DVec3::new(1.0, 0.5, 1.0);

/// The most probes along a side, since each cell coordinate is stored in a byte.
const MAX_SIDE: f64 = 255.0;

/// How far the probes extend beyond the volume, and how much further their light does, in cells.
const MARGIN: f64 = 0.37;
const OVERHANG: f64 = 2.5;

/// An axis-aligned box in world space.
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
    /// A grid that lights nothing.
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
    /// The index of this grid's first probe among those of all grids.
    first: usize,
    /// The position of cell 0, and the number of grid points that span the volume.
    anchor: DVec3,
    span: DVec3,
    /// The cell of the lowest probe, and where that probe would be if the grid could move smoothly and without bounds.
    lowest: I64Vec3,
    ideal: DVec3,
}

fn points_to_span(size: DVec3, spacing: f64) -> DVec3 {
    (size / spacing + 2.0 * MARGIN).ceil() + 1.0
}

/// The smallest spacing at which `probes` probes span `size`.
fn spanning(size: DVec3, probes: usize) -> f64 {
    let fits = |&spacing: &f64| {
        let points = points_to_span(size, spacing);
        points.element_product() <= probes as f64 && points.max_element() <= MAX_SIDE
    };
    let least = (size.max_element() / MAX_SIDE).max(1e-6);
    std::iter::successors(Some(least), |spacing| Some(spacing * 1.01)).take(1000).find(fits).unwrap_or(least)
}

/// Lays out the grids for a volume, finest first.
pub(super) fn lay_out(volume: Region, finest: Option<f32>, probes: usize) -> Vec<Grid> {
    let spacings = |count: usize| {
        let coarsest = spanning(volume.size(), probes / count);
        let natural = (coarsest / MAX_RATIO.powi(MAX_GRIDS as i32 - 1))
            .clamp(ROOM_SPACING, LANDSCAPE_SPACING)
            .min(coarsest);
        (finest.map_or(natural, f64::from), coarsest)
    };
    let suffices = |&count: &usize| {
        // A spacing that the game has set gets no slack.
        let slack = if finest.is_some() { 0.0 } else { 0.6 };
        let (finest, coarsest) = spacings(count);
        coarsest <= finest * PREFERRED_RATIO.powf(count as f64 - 1.0 + slack)
    };
    let count = (1..MAX_GRIDS).find(suffices).unwrap_or(MAX_GRIDS);
    let (finest, coarsest) = spacings(count);
    let mut first = 0;
    let grid = |level: usize| {
        let step = (coarsest / finest).powf(1.0 / (count - 1).max(1) as f64).min(MAX_RATIO);
        let spacing =
            if count == 1 { finest.max(coarsest) } else { finest * step.powi(level as i32) } * 1.000_001;
        let span = points_to_span(volume.size(), spacing);
        let size_for = |side: u32| (SHAPE * f64::from(side)).floor().min(span).min(DVec3::splat(MAX_SIDE));
        let mut sizes = (4..=2 * MAX_SIDE as u32).map(size_for).rev();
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

    /// The cell of one of this grid's probes, counted from the lowest probe.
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

    /// Visits the probes that lie within `cells` cells of a region.
    pub(super) fn visit_near(&self, region: Region, cells: f64, visit: &mut dyn FnMut(usize)) {
        let [low, high] =
            [region.min, region.max].map(|corner| (corner - self.position_of(UVec3::ZERO)) / self.spacing);
        self.visit(low - cells, high + cells, visit);
    }

    fn last_start(&self) -> DVec3 {
        self.span - self.size.as_dvec3()
    }

    /// Scrolls the grid with the camera, and visits the probes that wrap to a new position.
    pub(super) fn scroll_to(&mut self, eye: DVec3, visit: &mut dyn FnMut(usize)) {
        let last = self.size.as_dvec3() - 1.0;
        self.ideal = (eye - self.anchor) / self.spacing - last / 2.0;
        let (wanted, before) = (self.ideal.clamp(DVec3::ZERO, self.last_start()), self.lowest.as_dvec3());
        // Hysteresis: a camera that sways about a cell's edge does not scroll the grid.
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

    /// The grid's shader record. The fade bounds move smoothly, so that scrolling does not pop. The grid does not fade
    /// where the volume ends.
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
