use glam::{Quat, Vec3};

use super::{NodeId, Scene};
use crate::{
    Animator, Clip, Property, SceneError, Subject, Transform, animation::Step, error::Result, threads,
};

impl Scene {
    /// Gives a node clips to play, in place of any that it had. The present state of the clips' nodes becomes the rest
    /// pose.
    pub fn set_clips(&mut self, id: NodeId, clips: Vec<Clip>) -> Result<()> {
        self.node(id)?;
        self.animators.insert(id, Animator::new(clips, |subject| subject.get(self))?);
        Ok(())
    }

    /// Gives a node more clips, under names that it does not have yet. Playing clips go on, and the rest pose stays.
    pub fn add_clips(&mut self, id: NodeId, clips: Vec<Clip>) -> Result<()> {
        self.node(id)?;
        let rest_of = |subject| match subject {
            Subject::Node(node, Property::Rotation) => {
                Ok(self.transform_before_ik(node)?.rotation.to_array().into())
            }
            _ => subject.get(self),
        };
        let animator = self.animators.get(&id).unwrap_or(&Animator::default()).with_clips(clips, rest_of)?;
        self.animators.insert(id, animator);
        Ok(())
    }

    /// A node's transform when none of the clips of `root` plays.
    pub(crate) fn rest_transform(&self, root: NodeId, id: NodeId) -> Result<Transform> {
        let now = self.transform_before_ik(id)?;
        let rest = |part| self.animators.get(&root)?.rest_of(Subject::Node(id, part));
        Ok(Transform {
            translation: rest(Property::Translation).map_or(now.translation, Vec3::from_slice),
            rotation: rest(Property::Rotation).map_or(now.rotation, Quat::from_slice),
            scale: rest(Property::Scale).map_or(now.scale, Vec3::from_slice),
        })
    }

    pub(crate) fn is_spawned_root(&self, id: NodeId) -> bool {
        self.nodes.get(id).is_some_and(|node| node.is_spawned_root)
    }

    /// The animator that plays a spawned model's clips. `id` is the model's root.
    pub fn animator(&self, id: NodeId) -> Result<&Animator> {
        self.node(id)?;
        self.animators.get(&id).ok_or(SceneError::NoClips)
    }

    /// As [`animator`](Self::animator), to start, change or stop clips.
    pub fn animator_mut(&mut self, id: NodeId) -> Result<&mut Animator> {
        self.node(id)?;
        self.animators.get_mut(&id).ok_or(SceneError::NoClips)
    }

    /// Whether time moves any node or particle. A clip that is paused, or holds its end, does not.
    pub fn is_animating(&self) -> bool {
        let is_running = self.clock.rate() > 0.0;
        self.animators.values().any(|animator| animator.is_moving(is_running))
            || is_running && self.extensions.iter().any(|extension| extension.is_animating(self))
    }

    /// Moves time and every playing clip on, at the [time scale](Self::time_scale). A step that is negative or not finite counts as 0.
    #[inline(never)]
    pub fn advance(&mut self, seconds: f32) {
        let seconds = self.clock.advance(seconds);
        self.seconds += f64::from(seconds);
        let mut animators = std::mem::take(&mut self.animators);
        let work = animators.values().map(Animator::workload).sum();
        self.steps = self.steps.wrapping_add(1);
        let first_turn = self.steps;
        let jobs = animators.iter_mut().enumerate().map(|(index, (&root, animator))| {
            (animator, Step { seconds, root, turn: first_turn.wrapping_add(index) })
        });
        if threads::is_worth_parallelizing(work) {
            let mut jobs: Vec<_> = jobs.collect();
            threads::for_each(&mut jobs, work, |(animator, step)| animator.advance(self, *step));
            jobs.into_iter().for_each(|(animator, _)| animator.write(self));
        } else {
            for (animator, step) in jobs {
                animator.advance(self, step);
                // The animator's pose is still in the CPU's cache.
                animator.write(self);
            }
        }
        self.animators = animators;
    }
}
