//! Where a scene needs probes, and how fine its shapes are.

use engine_scene::Bounds;
use glam::DVec3;

use super::grid::Region;

/// An object whose radius is under this fraction of the largest may be a projectile. It widens the volume only while it
/// is stationary and near the other objects.
const MIN_SCENERY_RADIUS: f32 = 0.03;

/// An object is ground if it is at least this fraction of the volume's width across, and its height is under
/// `GROUND_HEIGHT` of its own width and under `GROUND_TOP` of the volume's height.
const GROUND_WIDTH: f32 = 0.25;
const GROUND_HEIGHT: f32 = 0.1;
const GROUND_TOP: f32 = 0.75;

/// An object that rays can hit.
pub(super) struct Shape {
    /// Relative to the origin.
    pub(super) bounds: Bounds,
    pub(super) triangles: usize,
    pub(super) is_still: bool,
}

/// What a layout of probes is chosen from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Scenery {
    /// All that the probes light.
    pub(super) volume: Region,
    /// The part of the volume that is more than open ground.
    pub(super) detail: Region,
    /// The size of the smallest shapes there, in metres.
    pub(super) feature: f64,
}

fn around(shapes: &[&Shape]) -> Bounds {
    shapes.iter().fold(Bounds::EMPTY, |all, shape| all.union(shape.bounds))
}

impl Shape {
    fn radius(&self) -> f32 {
        self.bounds.half_size().length()
    }

    /// About the side of its triangles, taking the middle one of its three sizes for its width.
    fn feature(&self) -> f32 {
        let size = 2.0 * self.bounds.half_size();
        (size.element_sum() - size.min_element() - size.max_element()) / (self.triangles as f32).sqrt()
    }

    fn is_ground(&self, volume: Bounds) -> bool {
        let [own, all] = [self.bounds, volume].map(|bounds| bounds.half_size());
        own.x.max(own.z) >= GROUND_WIDTH * all.x.max(all.z)
            && own.y <= (GROUND_HEIGHT * own.x.min(own.z)).min(GROUND_TOP * all.y)
    }
}

impl Scenery {
    /// Scenery with detail everywhere.
    pub(super) fn filling(volume: Region) -> Self {
        Self { volume, detail: volume, feature: 0.0 }
    }

    pub(super) fn of(shapes: &[Shape], origin: DVec3) -> Option<Self> {
        let least_radius = shapes.iter().map(Shape::radius).reduce(f32::max)? * MIN_SCENERY_RADIUS;
        let (mut counted, small): (Vec<_>, Vec<_>) =
            shapes.iter().partition(|shape| shape.radius() >= least_radius);
        let (middle, reach) = around(&counted).sphere();
        counted.extend(
            small
                .iter()
                .filter(|shape| shape.is_still && shape.bounds.center().distance(middle) < 2.0 * reach),
        );
        let volume = around(&counted);
        counted.retain(|shape| !shape.is_ground(volume));
        let detail = if counted.is_empty() { volume } else { around(&counted) };
        let feature = counted.iter().map(|shape| shape.feature()).reduce(f32::min).unwrap_or(0.0);
        Some(Self {
            volume: Region::of(volume, origin),
            detail: Region::of(detail, origin),
            feature: feature.into(),
        })
    }

    /// The scenery within a volume that the game has set.
    pub(super) fn within(self, volume: Region) -> Self {
        let detail = self.detail.intersection(volume);
        Self { volume, detail: if detail.size().min_element() > 0.0 { detail } else { volume }, ..self }
    }
}
