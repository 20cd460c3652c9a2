use super::{NodeId, Scene};
use crate::{Animator, Clip, SceneError, animation::Step, error::Result, threads};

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
    #[inline(never)]
    pub fn advance(&mut self, seconds: f32) {
        let seconds = if seconds.is_finite() { seconds.max(0.0) } else { 0.0 };
        self.seconds += f64::from(seconds);
        let mut animators = std::mem::take(&mut self.animators);
        let work = animators.values().map(Animator::workload).sum();
        self.steps = self.steps.wrapping_add(1);
        let first_turn = self.steps;
        let jobs = animators.iter_mut().enumerate().map(|(index, (&root, animator))| {
            (animator, Step { seconds, root, turn: first_turn.wrapping_add(index) })
        });
        if threads::are_worth_waking(work) {
            let mut jobs: Vec<_> = jobs.collect();
            threads::for_each(&mut jobs, work, |(animator, step)| animator.advance(self, *step));
            jobs.into_iter().for_each(|(animator, _)| animator.write(self));
        } else {
            for (animator, step) in jobs {
                animator.advance(self, step);
                // Its pose is still in the cache.
                animator.write(self);
            }
        }
        self.animators = animators;
    }
}
