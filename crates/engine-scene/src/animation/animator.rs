use std::{collections::BTreeMap, ops::Range};

use glam::Vec3;

use super::{
    Clip, Property, Subject, Track,
    clip::{Between, slerp, unit},
    pace::{Pace, Step},
};
use crate::{MaterialId, NodeId, Scene, SceneError, error::Result};

/// A clip while it plays.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Playback {
    /// In seconds.
    pub time: f32,
    /// Negative plays backwards.
    pub speed: f32,
    /// If not, it holds its last pose.
    pub looping: bool,
    /// Clips are averaged by weight. Where the weights sum to less than 1, the rest pose makes up the rest.
    pub weight: f32,
    /// If this names any nodes, the clip moves only them and their descendants, and is laid over the other clips.
    pub mask: Vec<NodeId>,
    clip: usize,
    /// Multiplies the weight, and changes by `fade_rate` each second.
    fade: f32,
    fade_rate: f32,
    /// Its time and its faded weight in the last pose.
    posed: Option<(f32, f32)>,
}

impl Playback {
    /// Makes it grow from nothing.
    pub fn fade_in(&mut self, seconds: f32) -> &mut Self {
        (self.fade, self.fade_rate) = (0.0, rate(seconds));
        self
    }

    /// Makes it shrink to nothing, and then stop.
    pub fn fade_out(&mut self, seconds: f32) {
        self.fade_rate = -rate(seconds) * self.fade.max(f32::MIN_POSITIVE);
    }

    fn is_fading(&self) -> bool {
        self.fade_rate < 0.0 || (self.fade_rate > 0.0 && self.fade < 1.0)
    }

    fn faded_weight(&self) -> f32 {
        (self.weight * self.fade).max(0.0).min(f32::MAX.sqrt())
    }

    /// Whether its next pose cannot wait: it is new, its weight changes, or it has just come to its end.
    fn is_urgent(&self, duration: f32) -> bool {
        let has_ended = !self.looping && (self.time == 0.0 || self.time == duration);
        self.is_fading()
            || self.posed.is_none_or(|(time, weight)| {
                weight != self.faded_weight() || (has_ended && time != self.time)
            })
    }

    fn advance(&mut self, seconds: f32, duration: f32) {
        let time = Some(self.time + self.speed * seconds).filter(|time| time.is_finite()).unwrap_or(0.0);
        let wraps = self.looping && duration > 0.0 && time != duration;
        self.time = if wraps { time.rem_euclid(duration) } else { time.clamp(0.0, duration) };
        self.fade = (self.fade + self.fade_rate * seconds).clamp(0.0, 1.0);
    }
}

fn rate(seconds: f32) -> f32 {
    1.0 / seconds.max(1e-6)
}

/// A property that any number of clips may change.
#[derive(Clone, Debug)]
struct Target {
    subject: Subject,
    /// Its place in `rest` and `blended`.
    numbers: Range<usize>,
    /// The weight that is blended so far, if any clip changes it in this step.
    weight: Option<f32>,
}

/// Plays clips on one spawned model. [`Scene::advance`] moves it on, and writes only the properties that a playing
/// clip has; whatever a game sets after that is what is drawn.
#[derive(Clone, Debug, Default)]
pub struct Animator {
    clips: Vec<Clip>,
    /// For each track of each clip, its target.
    bindings: Vec<Vec<usize>>,
    targets: Vec<Target>,
    rest: Vec<f32>,
    blended: Vec<f32>,
    /// Whether `blended` is still to be written.
    has_pose: bool,
    /// As long as the widest target.
    sample: Vec<f32>,
    playing: Vec<Playback>,
    pace: Pace,
}

impl Animator {
    /// The nodes' present state becomes the rest pose.
    pub(crate) fn new(scene: &Scene, clips: Vec<Clip>) -> Result<Self> {
        let mut widths = BTreeMap::new();
        for track in clips.iter().flat_map(|clip| &clip.tracks) {
            for subject in track.subject.with_siblings() {
                let width = widths.entry(subject).or_insert(0);
                *width = if subject == track.subject { track.width.max(*width) } else { *width };
            }
        }
        let (mut targets, mut rest) = (Vec::new(), Vec::new());
        for (subject, width) in widths {
            let (start, now) = (rest.len(), subject.get(scene)?);
            let numbers = start..start + if width > 0 { width } else { now.len() };
            rest.extend(now);
            rest.resize(numbers.end, 0.0);
            targets.push(Target { subject, numbers, weight: None });
        }
        let bind = |clip: &Clip| clip.tracks.iter().map(|track| place_of(&targets, track.subject)).collect();
        let bindings = clips.iter().map(bind).collect();
        let sample = vec![0.0; targets.iter().map(|target| target.numbers.len()).max().unwrap_or(0)];
        Ok(Self {
            clips,
            bindings,
            targets,
            blended: rest.clone(),
            has_pose: false,
            sample,
            rest,
            playing: Vec::new(),
            pace: Pace::default(),
        })
    }

    /// What it can play.
    pub fn clips(&self) -> &[Clip] {
        &self.clips
    }

    fn find(&self, name: &str) -> Result<usize> {
        let names = self.clips.iter().map(Clip::name);
        names.clone().position(|known| known == name).ok_or_else(|| SceneError::unknown("clip", name, names))
    }

    /// Starts a clip, looping, beside any that play already. If it is one of them, it plays on.
    pub fn play(&mut self, name: &str) -> Result<&mut Playback> {
        self.find(name).map(|clip| self.start(clip))
    }

    /// Starts every clip, as a file with one for each object needs. Each loops by itself.
    pub fn play_all(&mut self) -> &mut [Playback] {
        (0..self.clips.len()).for_each(|clip| _ = self.start(clip));
        &mut self.playing
    }

    fn start(&mut self, clip: usize) -> &mut Playback {
        let index =
            self.playing.iter().position(|playback| playback.clip == clip).unwrap_or(self.playing.len());
        if index == self.playing.len() {
            let mask = Vec::new();
            self.playing.push(Playback {
                time: 0.0,
                speed: 1.0,
                looping: true,
                weight: 1.0,
                mask,
                clip,
                fade: 1.0,
                fade_rate: 0.0,
                posed: None,
            });
        }
        &mut self.playing[index]
    }

    /// Fades a clip in, and every other that has no mask out. Calling it again for the same clip changes nothing.
    pub fn cross_fade(&mut self, name: &str, seconds: f32) -> Result<&mut Playback> {
        let (clip, fade) = (self.find(name)?, self.playback_mut(name).map_or(0.0, |playback| playback.fade));
        let others = self.playing.iter_mut().filter(|other| other.clip != clip && other.mask.is_empty());
        others.filter(|other| other.fade_rate >= 0.0).for_each(|other| other.fade_out(seconds));
        let playback = self.play(name)?;
        if playback.fade_rate <= 0.0 {
            (playback.fade, playback.fade_rate) = (fade, rate(seconds) * (1.0 - fade));
        }
        Ok(playback)
    }

    /// A clip's playback, if it is playing.
    pub fn playback_mut(&mut self, name: &str) -> Option<&mut Playback> {
        let clip = self.find(name).ok()?;
        self.playing.iter_mut().find(|playback| playback.clip == clip)
    }

    /// Stops every clip. The nodes stay as they are.
    pub fn stop(&mut self) {
        self.playing.clear();
    }

    /// Whether any clip is playing.
    pub fn is_playing(&self) -> bool {
        !self.playing.is_empty()
    }

    /// Whether time changes the pose. A clip that is paused, or holds its end, does not.
    pub(crate) fn is_moving(&self) -> bool {
        self.playing.iter().any(|playback| {
            let end = if playback.speed > 0.0 { self.clips[playback.clip].duration() } else { 0.0 };
            let is_behind =
                self.pace.has_skipped() && playback.posed.is_some_and(|(time, _)| time != playback.time);
            is_behind
                || playback.is_fading()
                || (playback.speed != 0.0 && (playback.looping || playback.time != end))
        })
    }

    /// The properties that its next step may change.
    pub(crate) fn workload(&self) -> usize {
        self.playing.len() * self.targets.len()
    }

    /// Moves time on and, if one is due, works out the next pose, which [`write`](Self::write) then gives to the nodes.
    pub(crate) fn advance(&mut self, scene: &Scene, step: Step) {
        if self.playing.is_empty() {
            return;
        }
        let mut is_urgent = false;
        for playback in &mut self.playing {
            let duration = self.clips[playback.clip].duration();
            playback.advance(step.seconds, duration);
            is_urgent |= playback.is_urgent(duration);
        }
        let moves_joints = || {
            self.targets.iter().filter_map(|target| target.subject.node()).any(|node| scene.is_joint(node))
        };
        if !self.pace.take(scene, step, is_urgent, moves_joints) {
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
        self.playing.retain(|playback| playback.fade > 0.0 || playback.fade_rate >= 0.0);
    }

    fn blend(&mut self, scene: &Scene, masked: bool) {
        for playback in self.playing.iter().filter(|playback| playback.mask.is_empty() != masked) {
            let weight = playback.faded_weight();
            let (mut located, mut between) = (None::<&Track>, Between::default());
            for (track, &target) in self.clips[playback.clip].tracks.iter().zip(&self.bindings[playback.clip])
            {
                let target = &mut self.targets[target];
                if masked
                    && !target
                        .subject
                        .node()
                        .is_some_and(|node| scene.ancestors(node).any(|node| playback.mask.contains(&node)))
                {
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
                    (located, between) = (Some(track), track.locate(playback.time));
                }
                track.sample(between, if replaces { blended } else { &mut self.sample });
                if !replaces {
                    mix(target.subject, blended, &self.sample[..track.width], weight / whole);
                }
            }
        }
    }

    /// What was removed, or a curve that overflows, is passed over.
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

fn place_of(targets: &[Target], subject: Subject) -> usize {
    targets.partition_point(|target| target.subject < subject)
}

#[inline]
fn write_node(scene: &mut Scene, subject: Subject, numbers: &[f32]) {
    let vector = || Some(Vec3::from_slice(numbers)).filter(|vector| vector.is_finite());
    match subject {
        Subject::Node(node, Property::Translation) => {
            scene.set_part(node, |own| &mut own.translation, vector())
        }
        Subject::Node(node, Property::Rotation) => {
            scene.set_part(node, |own| &mut own.rotation, Some(unit(numbers)))
        }
        Subject::Node(node, Property::Scale) => scene.set_part(node, |own| &mut own.scale, vector()),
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
