//! A grid of probes. One that is smaller than its extent follows the camera within it.

use bytemuck::{Pod, Zeroable};
use engine_scene::Bounds;
use glam::{BVec3, DVec3, I64Vec3, UVec3, Vec3, Vec4};

pub(super) const MAX_GRIDS: usize = 4;

/// The most probes along a side, since each cell coordinate is stored in a byte.
pub(super) const MAX_SIDE: f64 = 255.0;

/// How far the probes extend beyond their extent, and how much further their light does where the volume ends, in cells.
const MARGIN: f64 = 0.37;
const OVERHANG: f64 = 2.5;

/// An axis-aligned box in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Region {
    pub(super) min: DVec3,
    pub(super) max: DVec3,
}

impl Region {
    pub(super) fn of(bounds: Bounds, origin: DVec3) -> Self {
        Self { min: origin + bounds.min.as_dvec3(), max: origin + bounds.max.as_dvec3() }
    }

    pub(super) fn size(&self) -> DVec3 {
        self.max - self.min
    }

    pub(super) fn padded(self, padding: f64) -> Self {
        Self { min: self.min - padding, max: self.max + padding }
    }

    /// The part that lies in another region, which is flat if none does.
    pub(super) fn intersection(self, other: Self) -> Self {
        let [min, max] = [self.min, self.max].map(|corner| corner.max(other.min).min(other.max));
        Self { min, max }
    }

    /// How far another region sticks out of this one.
    pub(super) fn excess(self, other: Self) -> f64 {
        (self.min - other.min).max(other.max - self.max).max_element()
    }
}

/// `ProbeGrid` in `probe_field.wesl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct GridRecord {
    corner: Vec4,
    size: Vec4,
    scroll: Vec4,
    low: Vec4,
    high: Vec4,
}

/// A grid that spans its extent, as a file holds it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct FixedGrid {
    anchor: DVec3,
    spacing: f64,
    size: [u16; 3],
    /// `Grid::ends_volume`, with a bit for each axis.
    ends_volume: [u8; 2],
}

#[derive(Clone, Debug)]
pub(super) struct Grid {
    pub(super) spacing: f64,
    size: UVec3,
    /// The index of this grid's first probe among those of all grids.
    first: usize,
    /// The position of cell 0, and the number of grid points that span the extent.
    anchor: DVec3,
    span: DVec3,
    /// Whether the volume ends at the extent's low and high sides. Elsewhere a coarser grid goes on.
    ends_volume: [BVec3; 2],
    /// The cell of the lowest probe, and where that probe would be if the grid could move smoothly and without bounds.
    lowest: I64Vec3,
    ideal: DVec3,
}

pub(super) fn points_to_span(size: DVec3, spacing: f64) -> DVec3 {
    (size / spacing + 2.0 * MARGIN).ceil() + 1.0
}

impl Grid {
    pub(super) fn new(extent: Region, volume: Region, spacing: f64, size: UVec3) -> Self {
        Self {
            spacing,
            size,
            first: 0,
            anchor: extent.min - MARGIN * spacing,
            span: points_to_span(extent.size(), spacing),
            ends_volume: [extent.min.cmple(volume.min), extent.max.cmpge(volume.max)],
            lowest: I64Vec3::ZERO,
            ideal: DVec3::ZERO,
        }
    }

    /// Gives the probes of all grids their indices, and returns their number.
    pub(super) fn number(grids: &mut [Self]) -> usize {
        grids.iter_mut().fold(0, |first, grid| {
            grid.first = first;
            grid.indices().end
        })
    }

    pub(super) fn spans_extent(&self) -> bool {
        self.last_start().cmple(DVec3::ZERO).all()
    }

    pub(super) fn fixed(&self) -> FixedGrid {
        FixedGrid {
            anchor: self.anchor,
            spacing: self.spacing,
            size: self.size.to_array().map(|side| side as u16),
            ends_volume: self.ends_volume.map(|sides| sides.bitmask() as u8),
        }
    }

    /// `None` if the numbers are not those of a grid.
    pub(super) fn from_fixed(&FixedGrid { anchor, spacing, size, ends_volume }: &FixedGrid) -> Option<Self> {
        let is_valid = anchor.is_finite()
            && (1e-7..1e30).contains(&spacing)
            && size.iter().all(|&side| (2.0..=MAX_SIDE).contains(&side.into()));
        let size = UVec3::from(size.map(u32::from));
        is_valid.then_some(Self {
            spacing,
            size,
            first: 0,
            anchor,
            span: size.as_dvec3(),
            ends_volume: ends_volume.map(|bits| BVec3::from([1, 2, 4].map(|bit| bits & bit != 0))),
            lowest: I64Vec3::ZERO,
            ideal: DVec3::ZERO,
        })
    }

    pub(super) fn count(&self) -> usize {
        self.size.element_product() as usize
    }

    pub(super) fn indices(&self) -> std::ops::Range<usize> {
        self.first..self.first + self.count()
    }

    fn scroll(&self) -> UVec3 {
        self.lowest.rem_euclid(self.size.as_i64vec3()).as_uvec3()
    }

    /// Where one of this grid's probes is stored, along each axis.
    pub(super) fn slot_of(&self, index: usize) -> UVec3 {
        let (own, size) = ((index - self.first) as u32, self.size);
        UVec3::new(own, own / size.x, own / (size.x * size.y)) % size
    }

    /// The cell of one of this grid's probes, counted from the lowest probe.
    pub(super) fn cell_of(&self, index: usize) -> UVec3 {
        (self.slot_of(index) + self.size - self.scroll()) % self.size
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
        let overhang = |beyond: DVec3, ends_volume: BVec3| {
            let most = DVec3::select(ends_volume, DVec3::splat(OVERHANG), DVec3::ZERO);
            DVec3::select(spans, most, (beyond.max(DVec3::ZERO) - 0.5).min(most))
        };
        let own = start - self.lowest.as_dvec3();
        let [low, high] = [
            own - overhang(start - self.ideal, self.ends_volume[0]),
            own + last + overhang(self.ideal - start, self.ends_volume[1]),
        ];
        let corner: Vec3 = (self.position_of(UVec3::ZERO) - eye).as_vec3();
        GridRecord {
            corner: corner.extend(self.spacing.recip() as f32),
            size: self.size.as_vec3().extend(self.first as f32),
            scroll: self.scroll().as_vec3().extend(0.0),
            low: low.as_vec3().extend(0.0),
            high: high.as_vec3().extend(0.0),
        }
    }
}
