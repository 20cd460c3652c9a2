use rayon::prelude::*;

use super::{NodeId, Scene};
use crate::{Animator, Clip, SceneError, error::Result};

/// With fewer, waking other threads costs more than it saves.
const PROPERTIES_FOR_THREADS: usize = 4096;

impl Scene {
    /// Gives a node clips to play, in place of any that it had. Their nodes' present state is the rest pose.
    pub fn set_clips(&mut self, id: NodeId, clips: Vec<Clip>) -> Result<()> {
        self.node(id)?;
        self.animators.insert(id, Animator::new(self, clips)?);
        Ok(())
    }

    /// The player of a spawned model's clips, by the model's root.
    pub fn animator_mut(&mut self, id: NodeId) -> Result<&mut Animator> {
        self.node(id)?;
        self.animators.get_mut(&id).ok_or(SceneError::NoClips)
    }

    /// Whether time moves any node. A clip that is paused, or holds its end, does not.
    pub fn is_animating(&self) -> bool {
        self.animators.values().any(Animator::is_moving)
    }

    /// Moves time and every playing clip on. A step that is negative or not finite counts as 0.
    pub fn advance(&mut self, seconds: f32) {
        let seconds = if seconds.is_finite() { seconds.max(0.0) } else { 0.0 };
        self.seconds += f64::from(seconds);
        let mut animators = std::mem::take(&mut self.animators);
        if animators.values().map(Animator::workload).sum::<usize>() < PROPERTIES_FOR_THREADS {
            animators.values_mut().for_each(|animator| animator.advance(self, seconds));
        } else {
            animators.par_iter_mut().for_each(|(_, animator)| animator.advance(self, seconds));
        }
        animators.values_mut().for_each(|animator| animator.write(self));
        self.animators = animators;
    }
}
