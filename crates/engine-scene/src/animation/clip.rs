//! Animation clips: tracks that play together, with their events and root motion.

use std::{collections::BTreeMap, sync::Arc};

use super::{Track, events::Marker, root_motion::Path};
use crate::{SceneError, error::Result};

/// A clip's events and extracted root motion, which few clips have.
#[derive(Clone, Debug, Default)]
pub(super) struct Annotations {
    /// The events, in the order of their times.
    pub(super) markers: Vec<Marker>,
    pub(super) path: Option<Arc<Path>>,
}

/// An animation clip: tracks that play together.
#[derive(Clone, Debug)]
pub struct Clip {
    pub(super) name: Arc<str>,
    pub(super) duration: f32,
    pub(crate) tracks: Vec<Track>,
    pub(super) annotations: Option<Arc<Annotations>>,
}

impl Clip {
    /// A clip of these tracks. It starts at 0, and lasts until its last key.
    pub fn new(name: impl Into<Arc<str>>, mut tracks: Vec<Track>) -> Self {
        // Neighbouring tracks with equal times share them, so that their keyframes are looked up once.
        for index in 1..tracks.len() {
            let (before, track) = (&tracks[index - 1], &tracks[index]);
            if !track.shares_times_with(before) && track.times == before.times {
                tracks[index].times = before.times.clone();
            }
        }
        let duration = tracks.iter().filter_map(|track| track.times.last().copied()).fold(0.0, f32::max);
        Self { name: name.into(), duration, tracks, annotations: None }
    }

    /// Whether no two of some clips change the same node or material, as when a file has one clip for each object.
    pub fn are_independent(clips: &[Self]) -> bool {
        let mut owners = BTreeMap::new();
        clips.iter().enumerate().all(|(index, clip)| {
            let mut things = clip.tracks.iter().map(|track| (track.subject.node(), track.subject.material()));
            things.all(|thing| *owners.entry(thing).or_insert(index) == index)
        })
    }

    /// The clip's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The clip's duration, in seconds.
    pub fn duration(&self) -> f32 {
        self.duration
    }

    /// The clip's tracks.
    pub fn tracks(&self) -> &[Track] {
        &self.tracks
    }

    pub(super) fn annotations_mut(&mut self) -> &mut Annotations {
        Arc::make_mut(self.annotations.get_or_insert_default())
    }

    pub(super) fn find(clips: &[Self], name: &str) -> Result<usize> {
        let names = clips.iter().map(Self::name);
        names.clone().position(|known| known == name).ok_or_else(|| SceneError::unknown("clip", name, names))
    }

    /// Joins two lists of clips. It is an error if a name in `more` is taken.
    pub(crate) fn joined(clips: &[Self], more: Vec<Self>) -> Result<Vec<Self>> {
        let mut all = clips.to_vec();
        for clip in more {
            if all.iter().any(|known| known.name == clip.name) {
                return Err(SceneError::ClipNameTaken(clip.name().to_owned()));
            }
            all.push(clip);
        }
        Ok(all)
    }
}
