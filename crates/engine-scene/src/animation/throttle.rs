//! Update rate throttling: decides in which steps an animator poses its nodes.

use crate::{NodeId, Scene, scene::BoundingSphere};

/// The most steps from one pose to the next, and from one measurement of the bounding sphere to the next.
const MAX_INTERVAL: usize = 8;

/// One call of [`Scene::advance`], for one animator.
#[derive(Clone, Copy)]
pub(crate) struct Step {
    pub(crate) seconds: f32,
    /// The node that has the animator.
    pub(crate) root: NodeId,
    /// A counter that rises with each step, and from each animator to the next, so that animators take turns.
    pub(crate) turn: usize,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Throttle {
    /// The model's bounding sphere. Only a model whose clips move joints has one.
    bounding_sphere: Option<BoundingSphere>,
    is_measured: bool,
    /// The steps since the last pose.
    skipped: usize,
}

impl Throttle {
    pub(super) fn has_skipped(&self) -> bool {
        self.skipped > 0
    }

    /// Returns whether to pose in a step.
    pub(super) fn is_pose_due(
        &mut self,
        scene: &Scene,
        step: Step,
        is_urgent: bool,
        moves_joints: impl Fn() -> bool,
    ) -> bool {
        if !scene.has_lod_cameras() {
            *self = Self::default();
            return true;
        }
        if !std::mem::replace(&mut self.is_measured, true) || step.turn.is_multiple_of(MAX_INTERVAL) {
            self.bounding_sphere = if moves_joints() { scene.bounding_sphere(step.root) } else { None };
        }
        let tolerated = self
            .bounding_sphere
            .map_or(0, |bounding_sphere| scene.tolerated_steps(step.root, bounding_sphere));
        let interval = tolerated.clamp(1, MAX_INTERVAL);
        // A change of interval or of turn must not lengthen the wait.
        let is_due = is_urgent || step.turn.is_multiple_of(interval) || self.skipped + 1 >= interval;
        self.skipped = if is_due { 0 } else { self.skipped + 1 };
        is_due
    }
}
