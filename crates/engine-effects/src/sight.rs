use engine_render::View;
use glam::{Vec3, Vec4};

/// The sides of a view, as planes relative to its camera.
pub(crate) struct Sight([Vec4; 4]);

impl Sight {
    pub(crate) fn of(view: &View) -> Self {
        let to_clip = view.camera().shifted(-view.camera().exact_position()).world_to_clip();
        let [x, y, w] = [0, 1, 3].map(|row| to_clip.row(row));
        Self([w + x, w - x, w + y, w - y].map(|plane| plane / plane.truncate().length()))
    }

    pub(crate) fn may_see(&self, center: Vec3, radius: f32) -> bool {
        self.0.iter().all(|plane| plane.dot(center.extend(1.0)) >= -radius)
    }
}
