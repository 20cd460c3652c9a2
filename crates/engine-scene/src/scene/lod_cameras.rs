//! Animation LOD: how large characters appear, which decides how often they are posed.

use glam::Vec3;

use super::{NodeId, Scene};
use crate::{Bounds, ViewCamera};

/// A character's limbs are taken to cross its radius in this many steps.
const STEPS_PER_RADIUS: f32 = 30.0;

/// Bounds the list of cameras, since a game may draw without ever advancing.
const MAX_EARLIER_CAMERAS: usize = 16;

/// A sphere around what a node and its descendants draw. It follows the node, so it stays valid for a while.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BoundingSphere {
    offset: Vec3,
    radius: f32,
}

impl Scene {
    /// Sets the cameras that look at the scene, in world space, each with the error that it tolerates, in pixels.
    /// [`advance`](Self::advance) then poses characters less often the smaller they appear. With no cameras, it poses
    /// all in every step. Otherwise these cameras join any that were set since the last step, as a frame may be drawn
    /// by several calls.
    #[doc(hidden)]
    pub fn set_lod_cameras(&mut self, lod_cameras: &[(ViewCamera, f32)]) {
        let is_same_step = std::mem::replace(&mut self.viewed_step, self.steps) == self.steps;
        let kept = if is_same_step && !lod_cameras.is_empty() {
            self.lod_cameras.len().min(MAX_EARLIER_CAMERAS)
        } else {
            0
        };
        self.lod_cameras.drain(..self.lod_cameras.len() - kept);
        self.lod_cameras.extend_from_slice(lod_cameras);
    }

    pub(crate) fn has_lod_cameras(&self) -> bool {
        !self.lod_cameras.is_empty()
    }

    /// A model's bounding sphere as of the last `update_objects`. `None` if the model draws nothing, or carries a camera, which
    /// would show every skipped pose.
    pub(crate) fn bounding_sphere(&self, root: NodeId) -> Option<BoundingSphere> {
        let mut bounds = Bounds::EMPTY;
        for id in self.descendants(root) {
            if self.cameras.contains_key(&id) {
                return None;
            }
            bounds = self.bounds_of(self.object(id)?).map_or(bounds, |own| bounds.union(own));
        }
        let offset = bounds.center() - Vec3::from(self.object(root)?.world.translation);
        (!bounds.is_empty()).then(|| BoundingSphere { offset, radius: bounds.half_size().length() })
    }

    /// How many steps a pose can be held before any camera sees more error than it tolerates.
    pub(crate) fn tolerated_steps(
        &self,
        root: NodeId,
        BoundingSphere { offset, radius }: BoundingSphere,
    ) -> usize {
        let center = Vec3::from(self.objects()[root.slot()].world.translation) + offset + self.origin;
        let steps = self.lod_cameras.iter().map(|(view, error)| {
            // Unlike depth, distance stays the same when the camera turns.
            let distance = if view.is_orthographic() { 1.0 } else { view.position().distance(center) };
            let pixels = radius / distance * view.view_to_clip.y_axis.y.abs() * view.size[1] as f32 / 2.0;
            (STEPS_PER_RADIUS * error / pixels) as usize
        });
        steps.min().unwrap_or(0)
    }
}
