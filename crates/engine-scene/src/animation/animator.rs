//! Blends an animator's playbacks into a pose, and writes that to the scene.

use std::{collections::BTreeMap, ops::Range};

use glam::Vec3;

use super::{
    Clip, Playback, Property, Subject, Track,
    throttle::{Step, Throttle},
    track::{KeyInterval, slerp, unit},
};
use crate::{
    MaterialId, NodeId, Scene, SceneError,
    error::{Result, ensure},
};

/// A property that any number of clips may change.
#[derive(Clone, Debug)]
pub(super) struct Target {
    pub(super) subject: Subject,
    /// The property's range in `rest` and `blended`.
    pub(super) numbers: Range<usize>,
    /// The weight that is blended so far, if any clip changes the property in this step.
    pub(super) weight: Option<f32>,
}

/// Plays clips on one spawned model. [`Scene::advance`] advances the clips, and writes only the properties that a
/// playing clip has; whatever a game sets after that is what is drawn.
#[derive(Clone, Debug)]
pub struct Animator {
    pub(super) clips: Vec<Clip>,
    /// For each track of each clip, the index of the track's target.
    pub(super) bindings: Vec<Vec<usize>>,
    pub(super) targets: Vec<Target>,
    pub(super) rest: Vec<f32>,
    pub(super) blended: Vec<f32>,
    /// Whether `blended` is still to be written.
    has_pose: bool,
    /// Scratch space for one sampled value, as long as the widest target.
    pub(super) sample: Vec<f32>,
    pub(super) playing: Vec<Playback>,
    throttle: Throttle,
    time_scale: f32,
    /// Set by the first additive layer, so that a game with none does not link the code for layers.
    pub(super) add_layers: Option<fn(&mut Self, &Scene)>,
}

impl Default for Animator {
    fn default() -> Self {
        Self {
            clips: Vec::new(),
            bindings: Vec::new(),
            targets: Vec::new(),
            rest: Vec::new(),
            blended: Vec::new(),
            has_pose: false,
            sample: Vec::new(),
            playing: Vec::new(),
            throttle: Throttle::default(),
            time_scale: 1.0,
            add_layers: None,
        }
    }
}

impl Animator {
    /// `rest_of` gives the numbers of the rest pose.
    pub(crate) fn new(clips: Vec<Clip>, rest_of: impl Fn(Subject) -> Result<Vec<f32>>) -> Result<Self> {
        let mut widths = BTreeMap::new();
        for track in clips.iter().flat_map(|clip| &clip.tracks) {
            for subject in track.subject.with_siblings() {
                let width = widths.entry(subject).or_insert(0);
                *width = if subject == track.subject { track.width.max(*width) } else { *width };
            }
        }
        let (mut targets, mut rest) = (Vec::new(), Vec::new());
        for (subject, width) in widths {
            let (start, now) = (rest.len(), rest_of(subject)?);
            let numbers = start..start + if width > 0 { width } else { now.len() };
            rest.extend(now);
            rest.resize(numbers.end, 0.0);
            targets.push(Target { subject, numbers, weight: None });
        }
        let bind = |clip: &Clip| clip.tracks.iter().map(|track| place_of(&targets, track.subject)).collect();
        let bindings = clips.iter().map(bind).collect();
        let sample = vec![0.0; targets.iter().map(|target| target.numbers.len()).max().unwrap_or(0)];
        Ok(Self { clips, bindings, targets, blended: rest.clone(), sample, rest, ..Self::default() })
    }

    /// A copy of the animator with more clips. Playing clips go on, and the known rest pose stays.
    pub(crate) fn with_clips(
        &self,
        more: Vec<Clip>,
        rest_of: impl Fn(Subject) -> Result<Vec<f32>>,
    ) -> Result<Self> {
        let rest_of = |subject| self.rest_of(subject).map_or_else(|| rest_of(subject), |own| Ok(own.into()));
        let bound = Self::new(Clip::joined(&self.clips, more)?, rest_of)?;
        let (playing, time_scale, add_layers) = (self.playing.clone(), self.time_scale, self.add_layers);
        Ok(Self { playing, time_scale, add_layers, ..bound })
    }

    /// A property's numbers at rest, if any clip changes it.
    pub(crate) fn rest_of(&self, subject: Subject) -> Option<&[f32]> {
        let target = self.targets.get(place_of(&self.targets, subject))?;
        (target.subject == subject).then(|| &self.rest[target.numbers.clone()])
    }

    /// The clips that the animator can play.
    pub fn clips(&self) -> &[Clip] {
        &self.clips
    }

    /// How fast the animator's clips and fades run, on top of the scene's [time scale](Scene::time_scale).
    pub fn time_scale(&self) -> f32 {
        self.time_scale
    }

    /// Slows down, speeds up or, at 0, freezes this model alone.
    pub fn set_time_scale(&mut self, scale: f32) -> Result<()> {
        check_time_scale(scale).map(|()| self.time_scale = scale)
    }

    /// Whether every base playback, which is neither masked nor additive, has a speed of 0.
    fn is_base_still(&self) -> bool {
        self.playing.iter().all(|playback| playback.speed == 0.0 || !playback.is_base())
    }

    /// Whether another step changes the pose. A clip that is paused, or holds its end, does not.
    pub(crate) fn is_moving(&self, does_time_pass: bool) -> bool {
        let (does_time_pass, is_base_still) = (does_time_pass && self.time_scale > 0.0, self.is_base_still());
        self.playing.iter().any(|playback| {
            let is_behind =
                self.throttle.has_skipped() && playback.posed.is_some_and(|(time, _)| time != playback.time);
            is_behind || playback.is_over() || (does_time_pass && playback.is_moving(is_base_still))
        })
    }

    /// The number of properties that the next step may sample.
    pub(crate) fn workload(&self) -> usize {
        self.playing.len() * self.targets.len()
    }

    /// Advances time and, if a pose is due, works out that pose, which [`write`](Self::write) then gives to the nodes.
    pub(crate) fn advance(&mut self, scene: &Scene, step: Step) {
        if self.playing.is_empty() {
            return;
        }
        let (seconds, is_base_still) = ((step.seconds * self.time_scale).min(f32::MAX), self.is_base_still());
        let mut is_urgent = false;
        for playback in &mut self.playing {
            playback.advance(seconds, is_base_still);
            is_urgent |= playback.is_urgent();
        }
        let moves_joints = || {
            self.targets.iter().filter_map(|target| target.subject.node()).any(|node| scene.is_joint(node))
        };
        if !self.throttle.is_pose_due(scene, step, is_urgent, moves_joints) {
            return;
        }
        self.playing
            .iter_mut()
            .for_each(|playback| playback.posed = Some((playback.time, playback.faded_weight())));
        self.has_pose = true;
        self.blended.copy_from_slice(&self.rest);
        self.blend(scene, false);
        for target in &self.targets {
            if let Some(weight) = target.weight.filter(|&weight| weight < 1.0) {
                let numbers = target.numbers.clone();
                mix(target.subject, &mut self.blended[numbers.clone()], &self.rest[numbers], 1.0 - weight);
            }
        }
        self.blend(scene, true);
        if let Some(add_layers) = self.add_layers {
            add_layers(self, scene);
        }
        self.playing.retain(|playback| !playback.is_over());
    }

    fn blend(&mut self, scene: &Scene, masked: bool) {
        let is_due = |playback: &&Playback| playback.mask.is_empty() != masked && !playback.is_additive();
        for playback in self.playing.iter().filter(is_due) {
            let weight = playback.faded_weight();
            let (mut located, mut interval) = (None::<&Track>, KeyInterval::default());
            for (track, &target) in self.clips[playback.clip].tracks.iter().zip(&self.bindings[playback.clip])
            {
                let target = &mut self.targets[target];
                if masked && !is_in_mask(scene, &playback.mask, target.subject) {
                    continue;
                }
                let total = *target.weight.insert(target.weight.unwrap_or(0.0) + weight);
                if weight == 0.0 {
                    continue;
                }
                let blended = &mut self.blended[target.numbers.clone()];
                let whole = if masked { weight.max(1.0) } else { total };
                let replaces = weight == whole;
                if !located.is_some_and(|other| track.shares_times_with(other)) {
                    (located, interval) = (Some(track), track.locate(playback.time));
                }
                track.sample(interval, if replaces { blended } else { &mut self.sample });
                if !replaces {
                    mix(target.subject, blended, &self.sample[..track.width], weight / whole);
                }
            }
        }
    }

    /// Writes the blended pose to the scene. Removed nodes and materials, and values that are not finite, are skipped.
    pub(crate) fn write(&mut self, scene: &mut Scene) {
        if !std::mem::take(&mut self.has_pose) {
            return;
        }
        let first_material = self.targets.partition_point(|target| target.subject.material().is_none());
        let (of_nodes, of_materials) = self.targets.split_at_mut(first_material);
        for target in of_nodes {
            if target.weight.take().is_some() {
                write_node(scene, target.subject, &self.blended[target.numbers.clone()]);
            }
        }
        for targets in of_materials.chunk_by_mut(|a, b| a.subject.material() == b.subject.material()) {
            if let Some(material) = targets[0].subject.material() {
                write_material(scene, material, targets, &self.blended);
            }
        }
    }
}

pub(crate) fn check_time_scale(scale: f32) -> Result<()> {
    ensure(scale.is_finite(), SceneError::NotFinite("a time scale"))?;
    ensure(scale >= 0.0, SceneError::OutOfRange("a time scale cannot be negative; a playback's speed can"))
}

#[inline]
pub(super) fn is_in_mask(scene: &Scene, mask: &[NodeId], subject: Subject) -> bool {
    subject.node().is_some_and(|node| scene.ancestors(node).any(|node| mask.contains(&node)))
}

fn place_of(targets: &[Target], subject: Subject) -> usize {
    targets.partition_point(|target| target.subject < subject)
}

#[inline]
fn write_node(scene: &mut Scene, subject: Subject, numbers: &[f32]) {
    let vector = || Some(Vec3::from_slice(numbers)).filter(|vector| vector.is_finite());
    match subject {
        Subject::Node(node, Property::Translation) => {
            scene.set_transform_part(node, |own| &mut own.translation, vector())
        }
        Subject::Node(node, Property::Rotation) => {
            scene.set_transform_part(node, |own| &mut own.rotation, Some(unit(numbers)))
        }
        Subject::Node(node, Property::Scale) => {
            scene.set_transform_part(node, |own| &mut own.scale, vector())
        }
        Subject::Node(node, other) => _ = other.set(scene, node, numbers),
        Subject::MorphWeight(node, index) => {
            let (mut weights, index) =
                (scene.morph_weights(node).unwrap_or_default().to_vec(), usize::from(index));
            weights.resize(weights.len().max(index + 1), 0.0);
            weights[index] = numbers[0];
            _ = scene.set_morph_weights(node, &weights);
        }
        Subject::Material(..) => {}
    }
}

fn write_material(scene: &mut Scene, id: MaterialId, targets: &mut [Target], blended: &[f32]) {
    let Ok(mut material) = scene.material(id).cloned() else { return };
    for index in 0..targets.len() {
        if let (Some(_), Subject::Material(_, property)) =
            (targets[index].weight.take(), targets[index].subject)
        {
            let place = |part| place_of(targets, Subject::Material(id, part));
            property.set(&mut material, |part| &blended[targets[place(part)].numbers.clone()]);
        }
    }
    if scene.material(id) != Ok(&material) {
        _ = scene.set_material(id, material);
    }
}

fn mix(subject: Subject, into: &mut [f32], other: &[f32], share: f32) {
    if subject.is_rotation() && share < 1.0 {
        slerp(into, other, share).write_to_slice(into);
    } else {
        into.iter_mut().zip(other).for_each(|(a, b)| *a = *a * (1.0 - share) + b * share);
    }
}
