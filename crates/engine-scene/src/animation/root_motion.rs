//! Root motion: takes a clip's horizontal movement out of its hips, and hands it to the game step by step.

use std::{
    f32::consts::{PI, TAU},
    sync::Arc,
};

use glam::{Affine3A, Quat, Vec3};

use super::{Animator, Clip, Property, Subject, Track, played_range::Span};
use crate::{
    NodeId, Scene, SceneError, Transform,
    error::{Result, ensure},
};

/// What [`Scene::extract_root_motion`] takes out of a clip. Vertical movement always stays in the clip.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RootMotion {
    /// The horizontal translation.
    Travel,
    /// The horizontal translation, and the rotation about +Y. The joint must not turn upside down, where it has no
    /// heading.
    TravelAndTurn,
}

/// Where a clip takes its joint, in the space of the model's root.
#[derive(Debug)]
pub(super) struct Path {
    /// The joint's position, projected onto the ground.
    place: Track,
    /// The joint's angle about +Y since the start, which does not wrap.
    heading: Option<Track>,
}

/// A rotation about +Y, and then a translation.
#[derive(Clone, Copy, Default)]
struct RootDelta {
    offset: Vec3,
    turn: f32,
}

impl RootDelta {
    fn then(self, next: Self) -> Self {
        Self {
            offset: self.offset + Quat::from_rotation_y(self.turn) * next.offset,
            turn: self.turn + next.turn,
        }
    }

    fn repeated(self, count: u32) -> Self {
        let half = if count > 1 { self.repeated(count / 2) } else { Self::default() };
        if count % 2 == 1 { half.then(half).then(self) } else { half.then(half) }
    }
}

impl Path {
    /// Where the root must be at a time, for the joint that stays in place to be where the clip had it.
    fn root_at(&self, time: f32) -> RootDelta {
        let mut turn = [0.0];
        self.heading.iter().for_each(|heading| heading.write_value_at(time, &mut turn));
        let offset = self.place.vector_at(time) - Quat::from_rotation_y(turn[0]) * self.place.vector_at(0.0);
        RootDelta { offset, turn: turn[0] }
    }

    fn between(&self, from: f32, to: f32) -> RootDelta {
        let (from, to) = (self.root_at(from), self.root_at(to));
        RootDelta {
            offset: Quat::from_rotation_y(-from.turn) * (to.offset - from.offset),
            turn: to.turn - from.turn,
        }
    }

    fn along(&self, Span { from, to, ends: [start, end], loops }: Span) -> RootDelta {
        let Some(whole) = loops.checked_sub(1) else { return self.between(from, to) };
        self.between(from, end).then(self.between(start, end).repeated(whole)).then(self.between(start, to))
    }
}

impl Clip {
    fn path(&self) -> Option<&Path> {
        self.annotations.as_ref()?.path.as_deref()
    }

    /// Moves a joint's root motion from the tracks into a [`Path`]. `above` maps the space of the joint's parent to the
    /// root's. On an error, the clip stays as it was.
    fn extract(&mut self, joint: NodeId, rest: Vec3, above: Affine3A, motion: RootMotion) -> Result<()> {
        let find = |part| self.tracks.iter().rposition(|track| track.subject == Subject::Node(joint, part));
        let moving = find(Property::Translation);
        let turning = find(Property::Rotation).filter(|_| motion == RootMotion::TravelAndTurn);
        let is_still = "the clip does not move that joint; root motion is usually in the hips";
        ensure(moving.or(turning).is_some(), SceneError::OutOfRange(is_still))?;

        let (subject, below) = (Subject::Node(joint, Property::Translation), above.inverse());
        let own = match moving {
            Some(index) => self.tracks[index].clone(),
            None => Track::sampled(subject, &[], |_| rest.into())?,
        };
        let in_root = |own: [f32; 3]| above.transform_point3(own.into());
        let start = in_root(own.vector_at(0.0).into());
        let place = own.mapped(subject, |own| in_root(own).with_y(0.0).into())?;
        let in_place =
            own.mapped(subject, |own| below.transform_point3(start.with_y(in_root(own).y)).into())?;
        let turned = turning.map(|index| split_heading(&self.tracks[index], joint, above)).transpose()?;
        let (heading, unturned) = turned.unzip();
        for (index, track) in moving.zip(Some(in_place)).into_iter().chain(turning.zip(unturned)) {
            self.tracks[index] = track;
        }
        self.annotations_mut().path = Some(Arc::new(Path { place, heading }));
        Ok(())
    }
}

/// Splits a rotation track into the twist about the root's +Y since the start, and the rotations without it.
fn split_heading(track: &Track, joint: NodeId, above: Affine3A) -> Result<(Track, Track)> {
    // An axis of rotation is a pseudovector, which a mirror reverses.
    let up = above.inverse().transform_vector3(Vec3::Y).normalize() * above.matrix3.determinant().signum();
    let undo_start = track.rotation_at(0.0).inverse();
    let twist_at = |time| {
        let turn = track.rotation_at(time) * undo_start;
        2.0 * turn.xyz().dot(up).atan2(turn.w)
    };
    let mut angle = 0.0;
    let heading = Track::sampled(Subject::Node(joint, Property::Weights), &[track], |time| {
        angle += (twist_at(time) - angle + PI).rem_euclid(TAU) - PI;
        [angle]
    })?;
    let unturned = |time| (Quat::from_axis_angle(up, -twist_at(time)) * track.rotation_at(time)).to_array();
    Ok((heading, Track::sampled(track.subject, &[track], unturned)?))
}

impl Animator {
    /// How far the last step took the model, in its root's own space, by the clips whose [root motion was
    /// extracted](Scene::extract_root_motion). The clips count by weight; masked and additive ones do not.
    pub fn root_motion(&self) -> Transform {
        let (mut sum, mut total) = (RootDelta::default(), 0.0);
        for (clip, playback) in self.playbacks().filter(|(_, playback)| playback.is_base()) {
            let weight = playback.played.weight;
            total += weight;
            if let Some((path, span)) = clip.path().zip(playback.played.span(clip.duration)) {
                let delta = path.along(span);
                (sum.offset, sum.turn) = (sum.offset + delta.offset * weight, sum.turn + delta.turn * weight);
            }
        }
        let total = total.max(1.0);
        Transform::at(sum.offset / total).rotated(Quat::from_rotation_y(sum.turn / total))
    }
}

impl Scene {
    /// Makes one of a model's clips play in place, and has [`Animator::root_motion`] report how the clip moved a joint,
    /// which is usually the hips. The nodes between that joint and the root are taken to stay at rest.
    pub fn extract_root_motion(
        &mut self,
        root: NodeId,
        clip: &str,
        joint: NodeId,
        motion: RootMotion,
    ) -> Result<()> {
        let (clip, rest) = (self.animator(root)?.find(clip)?, self.rest_transform(root, joint)?);
        let is_below = self.ancestors(joint).skip(1).any(|node| node == root);
        ensure(is_below, SceneError::OutOfRange("root motion needs a joint below the model's root"))?;
        let mut above = Affine3A::IDENTITY;
        for node in self.ancestors(joint).skip(1).take_while(|&node| node != root) {
            above = self.rest_transform(root, node)?.to_affine() * above;
        }
        ensure(
            above.inverse().is_finite(),
            SceneError::OutOfRange("a node above the joint has a scale of zero"),
        )?;
        let clip = &mut self.animator_mut(root)?.clips[clip];
        ensure(
            clip.path().is_none(),
            SceneError::OutOfRange("the clip's root motion was extracted already"),
        )?;
        clip.extract(joint, rest.translation, above, motion)
    }

    /// Moves a model's root by the last step's [root motion](Animator::root_motion). Call it once after each step.
    pub fn apply_root_motion(&mut self, root: NodeId) -> Result<()> {
        let (step, mut place) = (self.animator(root)?.root_motion(), self.transform(root)?);
        place.translation += place.rotation * (place.scale * step.translation);
        // A mirrored model turns the other way.
        let is_mirrored = place.scale.x * place.scale.z < 0.0;
        let turn = if is_mirrored { step.rotation.inverse() } else { step.rotation };
        self.set_transform(root, place.rotated((place.rotation * turn).normalize()))
    }
}
