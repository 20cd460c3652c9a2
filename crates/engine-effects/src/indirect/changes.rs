//! How much the lighting has changed since the last frame, and where. A change is a fraction of the light, from 0 to 1.

use engine_scene::Bounds;
use glam::Vec3;

/// One frame's changes. Positions are relative to the origin.
pub(super) struct Changes {
    eye: Vec3,
    /// The change that applies to every probe, as estimated from the camera's position.
    pub(super) global: f32,
    /// Regions with a change of their own, beyond the global one.
    pub(super) local: Vec<(Bounds, f32)>,
    /// Regions where occluders may have appeared or disappeared.
    pub(super) occluders: Vec<Bounds>,
}

pub(super) fn relative_change(a: Vec3, b: Vec3) -> f32 {
    ((a - b).abs().max_element() / a.max(b).max_element().max(f32::MIN_POSITIVE)).min(1.0)
}

impl Changes {
    pub(super) fn seen_from(eye: Vec3) -> Self {
        Self { eye, global: 0.0, local: Vec::new(), occluders: Vec::new() }
    }

    pub(super) fn record_global(&mut self, fraction: f32) {
        self.global = self.global.max(fraction.min(1.0));
    }

    /// Records a change whose direct effect extends `reach` from `center`. Its bounces go further, so it counts
    /// globally too.
    pub(super) fn record(&mut self, center: Vec3, reach: f32, fraction: f32) {
        let nearness = reach / center.distance(self.eye);
        self.record_global(fraction.min(1.0) * nearness.min(1.0).powi(3));
        if fraction > 0.0 && nearness < 1.0 {
            self.local.push((Bounds { min: center - reach, max: center + reach }, fraction.min(1.0)));
        }
    }
}
