//! How much the light has changed since the last frame, and where. Shares run from 0 for none of it to 1 for all.

use engine_scene::Bounds;
use glam::Vec3;

/// Places are relative to the origin.
pub(super) struct Changes {
    eye: Vec3,
    /// What every probe takes to have changed, which is judged from where the camera is.
    pub(super) everywhere: f32,
    /// Where more than that has.
    pub(super) spots: Vec<(Bounds, f32)>,
    /// Where walls may have come or gone.
    pub(super) walls: Vec<Bounds>,
}

pub(super) fn relative_change(a: Vec3, b: Vec3) -> f32 {
    ((a - b).abs().max_element() / a.max(b).max_element().max(f32::MIN_POSITIVE)).min(1.0)
}

impl Changes {
    pub(super) fn seen_from(eye: Vec3) -> Self {
        Self { eye, everywhere: 0.0, spots: Vec::new(), walls: Vec::new() }
    }

    pub(super) fn note_everywhere(&mut self, share: f32) {
        self.everywhere = self.everywhere.max(share.min(1.0));
    }

    /// Of something whose own effect reaches some way. Its bounces go further.
    pub(super) fn note(&mut self, center: Vec3, reach: f32, share: f32) {
        let nearness = reach / center.distance(self.eye);
        self.note_everywhere(share.min(1.0) * nearness.min(1.0).powi(3));
        if share > 0.0 && nearness < 1.0 {
            self.spots.push((Bounds { min: center - reach, max: center + reach }, share.min(1.0)));
        }
    }
}
