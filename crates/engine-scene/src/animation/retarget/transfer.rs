//! Makes a clip's tracks for the target. Where a joint depends on one track, the keys are mapped and nothing is lost;
//! where the target lacks joints between two others, their motion is sampled into the lower one.

use glam::{Mat3, Quat, Vec3};

use super::{
    RestPose,
    fit::{Fit, Link},
    names::is_motion,
    skeleton::{Global, Skeleton},
};
use crate::{Clip, Property, Subject, Track, Transform, error::Result};

/// Rotations whose numbers differ by less than this are taken as one.
const SAME_ROTATION: f32 = 1e-4;

/// A file rests away from its clip if the clip starts nearer to the origin than to the rest pose, by this share of the
/// skeleton's height.
const FAR_REST: f32 = 0.2;

/// A clip's tracks of one bone's transform.
#[derive(Clone, Copy, Default)]
struct Keys<'c> {
    translation: Option<&'c Track>,
    rotation: Option<&'c Track>,
    scale: Option<&'c Track>,
}

/// A clip's tracks, indexed by the bones of its skeleton.
pub(super) struct Motion<'c> {
    skeleton: &'c Skeleton<'c>,
    keys: Vec<Keys<'c>>,
}

impl<'c> Motion<'c> {
    pub(super) fn new(skeleton: &'c Skeleton, clip: &'c Clip) -> Self {
        let mut keys = vec![Keys::default(); skeleton.bones.len()];
        for track in &clip.tracks {
            let Subject::Node(node, property) = track.subject else { continue };
            match (skeleton.index_of(node), property) {
                (Some(bone), Property::Translation) => keys[bone].translation = Some(track),
                (Some(bone), Property::Rotation) => keys[bone].rotation = Some(track),
                (Some(bone), Property::Scale) => keys[bone].scale = Some(track),
                _ => {}
            }
        }
        Self { skeleton, keys }
    }

    /// The tracks of some bones' transforms.
    pub(super) fn tracks_of(&self, bones: impl Iterator<Item = usize>) -> Vec<&'c Track> {
        bones
            .map(|bone| self.keys[bone])
            .flat_map(|keys| [keys.translation, keys.rotation, keys.scale])
            .flatten()
            .collect()
    }

    /// The composed transform of a chain of bones at a time. Each bone is the parent of the one before.
    pub(super) fn through(&self, chain: &[usize], time: f32) -> Global {
        chain.iter().rev().fold(Global::default(), |above, &bone| {
            let (keys, rest) = (self.keys[bone], self.skeleton.bones[bone].rest);
            above.then(Transform {
                translation: keys.translation.map_or(rest.translation, |track| track.vector_at(time)),
                rotation: keys.rotation.map_or(rest.rotation, |track| track.rotation_at(time)),
                scale: keys.scale.map_or(rest.scale, |track| track.vector_at(time)),
            })
        })
    }
}

impl Fit<'_> {
    pub(super) fn transfer(&self, clip: &Clip) -> Result<Clip> {
        let (motion, mut tracks) = (Motion::new(self.source, clip), Vec::new());
        for link in &self.links {
            tracks.extend(self.translation(link, &motion)?);
            tracks.extend(self.rotation(link, &motion)?);
            tracks.extend(self.scaling(link, &motion)?);
        }
        tracks.extend(clip.tracks.iter().filter_map(|track| self.copy(track)));
        let mut fitted = Clip { duration: clip.duration, ..Clip::new(clip.name.clone(), tracks) };
        self.attach_loose_ends(&mut fitted)?;
        if !clip.markers().is_empty() {
            fitted.annotations_mut().markers = clip.markers().to_vec();
        }
        Ok(fitted)
    }

    /// Copies a track that is no part of a transform, such as a morph weight's, to the target's node.
    fn copy(&self, track: &Track) -> Option<Track> {
        let ours = |node| Some(self.target.bones[self.pairs.ours[self.source.index_of(node)?]?].node);
        let mut copy = Some(track).filter(|track| !is_motion(track.subject))?.clone();
        copy.subject = match track.subject {
            Subject::Node(node, property) => Subject::Node(ours(node)?, property),
            Subject::MorphWeight(node, index) => Subject::MorphWeight(ours(node)?, index),
            Subject::Material(..) => return None,
        };
        Some(copy)
    }

    fn subject(&self, link: &Link, property: Property) -> Subject {
        Subject::Node(self.target.bones[link.ours].node, property)
    }

    /// The source's bones from a link's, and from its parent's, up to their common ancestor. The second list is empty
    /// unless the skeletons branch differently.
    fn chains(&self, link: &Link) -> [Vec<usize>; 2] {
        let above = link.parent.map(|parent| self.links[parent].theirs);
        let [mut own, mut other] =
            [Some(link.theirs), above].map(|bone| Vec::from_iter(self.source.ancestors(bone)));
        while !own.is_empty() && own.last() == other.last() {
            _ = (own.pop(), other.pop());
        }
        [own, other]
    }

    /// Turns the axes of the source's bone above a link into those of the target's.
    fn turn_above(&self, link: &Link) -> Quat {
        link.parent.map_or(self.facing, |parent| self.links[parent].offset.inverse())
    }

    /// For a link of the target: the rest rotation of its parent link, and the rest transform of its bone's parent,
    /// both in the model's space.
    fn rest_above(&self, link: &Link) -> (Quat, Global) {
        let linked = self.target.global(link.parent.map(|parent| self.links[parent].ours));
        (linked.rotation, self.target.global(self.target.bones[link.ours].parent))
    }

    fn rotation(&self, link: &Link, motion: &Motion) -> Result<Option<Track>> {
        let (subject, [own, other]) = (self.subject(link, Property::Rotation), self.chains(link));
        let (linked, parent) = self.rest_above(link);
        let before = parent.rotation.inverse() * linked * self.turn_above(link);
        let at = |time| {
            before
                * motion.through(&other, time).rotation.inverse()
                * motion.through(&own, time).rotation
                * link.offset
        };
        let sources: Vec<_> =
            own.iter().chain(&other).filter_map(|&bone| motion.keys[bone].rotation).collect();
        match (&sources[..], motion.keys[link.theirs].rotation) {
            ([], _) => {
                // A bone with no keys still needs a key if it must be swung from another rest pose.
                let (rotation, rest) = (at(0.0), self.target.bones[link.ours].rest.rotation);
                let is_at_rest = [rest, -rest].iter().any(|&rest| rotation.abs_diff_eq(rest, SAME_ROTATION));
                (!is_at_rest).then(|| Track::sampled(subject, &[], |_| rotation.to_array())).transpose()
            }
            ([_], Some(track)) if !own.is_empty() => {
                let before = at(0.0) * link.offset.inverse() * track.rotation_at(0.0).inverse();
                track
                    .mapped(subject, |key| (before * Quat::from_array(key) * link.offset).to_array())
                    .map(Some)
            }
            _ => Track::sampled(subject, &sources, |time| at(time).to_array()).map(Some),
        }
    }

    /// A link's translation track. A bone moves from its rest position as the source's bone does from its own, so the
    /// model keeps its proportions.
    fn translation(&self, link: &Link, motion: &Motion) -> Result<Option<Track>> {
        let (subject, [mut chain, other]) = (self.subject(link, Property::Translation), self.chains(link));
        let (ours, theirs) = (&self.target.bones[link.ours], &self.source.bones[link.theirs]);
        // Bones that the target lacks may carry the body, but must not stretch a limb.
        if !link.moves_body && self.hangs_from_higher_up(link) {
            return Ok(None);
        }
        if !other.is_empty() || (link.parent.is_some() && !link.moves_body) {
            chain = vec![link.theirs];
        }
        let top = self.source.global(chain.last().and_then(|&bone| self.source.bones[bone].parent));
        let (linked, parent) = self.rest_above(link);
        let their_linked = self.source.global(link.parent.map(|parent| self.links[parent].theirs));
        let turn = linked * self.turn_above(link) * their_linked.rotation.inverse();
        let to_own = parent.matrix.inverse();
        if !to_own.is_finite() {
            return Ok(None);
        }
        let ground = [
            their_linked.place(),
            self.target.global(link.parent.map(|parent| self.links[parent].ours)).place(),
        ];
        let rest = [theirs.global.place(), ours.global.place()];
        let start = top.matrix.transform_point3(motion.through(&chain, 0.0).place());
        let [from_rest, from_ground] = [rest[0], ground[0]].map(|place| (start - place).with_y(0.0).length());
        // Motion is measured from the rest pose. But a file may rest at the end of a walk, and an ignored rest pose gives no
        // position at all, so then it is measured from the ground.
        let (from, to) = if link.moves_body && self.rest_pose == RestPose::Ignored {
            (ground[0], to_own.transform_point3(ground[1]))
        } else if link.moves_body && from_rest > from_ground + FAR_REST * self.source.height() {
            (ground[0].with_y(rest[0].y), to_own.transform_point3(ground[1].with_y(rest[1].y)))
        } else {
            (rest[0], ours.rest.translation)
        };
        let fitted = |place: Vec3| {
            let shift = turn * (top.matrix.transform_point3(place) - from) * self.scale;
            (to + to_own.transform_vector3(shift)).to_array()
        };

        let (own, between) = (motion.keys[link.theirs].translation, &chain[1..]);
        let mut sources = motion.tracks_of(between.iter().copied());
        if sources.is_empty() {
            let above = motion.through(between, 0.0).matrix;
            return own
                .map(|track| track.mapped(subject, |key| fitted(above.transform_point3(key.into()))))
                .transpose();
        }
        sources.extend(own);
        Track::sampled(subject, &sources, |time| fitted(motion.through(&chain, time).place())).map(Some)
    }

    /// Whether the source's bone hangs from an ancestor of the link's parent, as a foot that is made for IK does from the
    /// root. Its keys then say where its limb has taken it, and the target's limb does that by itself.
    fn hangs_from_higher_up(&self, link: &Link) -> bool {
        let [own, other] = self.chains(link);
        !other.is_empty() && own.iter().skip(1).all(|&bone| self.pairs.ours[bone].is_none())
    }

    /// A link's scale track. A bone grows by the factor that the source's does, along the same directions.
    fn scaling(&self, link: &Link, motion: &Motion) -> Result<Option<Track>> {
        let (ours, theirs) =
            (self.target.bones[link.ours].rest.scale, self.source.bones[link.theirs].rest.scale);
        let Some(track) = motion.keys[link.theirs].scale.filter(|_| theirs.recip().is_finite()) else {
            return Ok(None);
        };
        let axes = Mat3::from_quat(link.offset.inverse());
        let shares = Mat3::from_cols_array(&axes.to_cols_array().map(|cos| cos * cos));
        let fitted = |key: [f32; 3]| (ours * (shares * (Vec3::from(key) / theirs))).to_array();
        track.mapped(self.subject(link, Property::Scale), fitted).map(Some)
    }
}
