//! In which steps an animator poses its nodes.

use crate::{NodeId, Scene, scene::Silhouette};

/// The most steps from one pose to the next, and from one measuring to the next.
const LONGEST_INTERVAL: usize = 8;

/// One call of [`Scene::advance`], for one animator.
#[derive(Clone, Copy)]
pub(crate) struct Step {
    pub(crate) seconds: f32,
    /// The node that has the animator.
    pub(crate) root: NodeId,
    /// Rises with each step, and from each animator to the next, so that they take turns.
    pub(crate) turn: usize,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Pace {
    /// Only a character has one.
    silhouette: Option<Silhouette>,
    is_measured: bool,
    /// The steps since the last pose.
    skipped: usize,
}

impl Pace {
    pub(super) fn has_skipped(&self) -> bool {
        self.skipped > 0
    }

    /// Returns whether to pose in a step.
    pub(super) fn take(
        &mut self,
        scene: &Scene,
        step: Step,
        is_urgent: bool,
        moves_joints: impl Fn() -> bool,
    ) -> bool {
        if !scene.has_viewers() {
            *self = Self::default();
            return true;
        }
        if !std::mem::replace(&mut self.is_measured, true) || step.turn.is_multiple_of(LONGEST_INTERVAL) {
            self.silhouette = if moves_joints() { scene.silhouette(step.root) } else { None };
        }
        let tolerated = self.silhouette.map_or(0, |silhouette| scene.tolerated_steps(step.root, silhouette));
        let interval = tolerated.clamp(1, LONGEST_INTERVAL);
        // A change of interval or of turn must not lengthen the wait.
        let is_due = is_urgent || step.turn.is_multiple_of(interval) || self.skipped + 1 >= interval;
        self.skipped = if is_due { 0 } else { self.skipped + 1 };
        is_due
    }
}
