//! Animation events: named moments of a clip, such as a footfall, and which of them the last step passed.

use std::sync::Arc;

use super::{Animator, Clip, Playback};
use crate::{
    SceneError,
    error::{Result, ensure},
};

/// The most loops of a clip whose events one step reports, however fast the clip runs.
const MAX_LOOPS: u32 = 64;

#[derive(Clone, Debug)]
pub(super) struct Marker {
    time: f32,
    name: Arc<str>,
}

/// An animation event: a named moment that a playing clip has passed.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ClipEvent {
    /// The event's name.
    pub name: Arc<str>,
    /// The clip's name.
    pub clip: Arc<str>,
    /// The event's time in the clip, in seconds.
    pub time: f32,
    /// The playback's faded weight, by which a game can ignore a clip that is nearly gone.
    pub weight: f32,
}

impl Clip {
    /// Adds an event at a time, which [`Animator::events`] then reports whenever the clip passes it.
    pub fn add_event(&mut self, time: f32, name: impl Into<Arc<str>>) -> Result<()> {
        let outside = SceneError::OutOfRange("an event's time must be from 0 to its clip's duration");
        ensure((0.0..=self.duration).contains(&time), outside)?;
        let markers = &mut self.annotations_mut().markers;
        markers.insert(markers.partition_point(|own| own.time <= time), Marker { time, name: name.into() });
        Ok(())
    }

    pub(super) fn markers(&self) -> &[Marker] {
        self.annotations.as_ref().map_or(&[], |annotations| &annotations.markers)
    }
}

impl Animator {
    /// As [`Clip::add_event`], for one of the animator's clips.
    pub fn add_event(&mut self, clip: &str, time: f32, name: impl Into<Arc<str>>) -> Result<()> {
        let clip = self.find(clip)?;
        self.clips[clip].add_event(time, name)
    }

    /// The events that the last step passed, for each playback in turn. A jump in a playback's time passes none.
    pub fn events(&self) -> Vec<ClipEvent> {
        let mut events = Vec::new();
        for (clip, playback) in self.playbacks() {
            if playback.played.has_events {
                list_passed(clip, playback, &mut events);
            }
        }
        events
    }
}

fn list_passed(clip: &Clip, playback: &Playback, events: &mut Vec<ClipEvent>) {
    let (played, markers) = (playback.played, clip.markers());
    let Some(span) = played.span(clip.duration) else { return };
    let loops = span.loops.min(MAX_LOOPS);
    for pass in 0..=loops {
        let from = if pass == 0 { span.from } else { span.ends[0] };
        let to = if pass == loops { span.to } else { span.ends[1] };
        let is_passed = |marker: &&Marker| {
            let was_reported = pass == 0 && played.is_continued && marker.time == from;
            (from.min(to)..=from.max(to)).contains(&marker.time) && !was_reported
        };
        let first = events.len();
        events.extend(markers.iter().filter(is_passed).map(|marker| ClipEvent {
            name: marker.name.clone(),
            clip: clip.name.clone(),
            time: marker.time,
            weight: played.weight,
        }));
        if played.distance < 0.0 {
            events[first..].reverse();
        }
    }
}
