//! The part of its clip that a playback went through in the last step. Events and root motion are worked out from it
//! when a game asks, so they cost nothing otherwise, and do not depend on whether the step was posed.

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct PlayedRange {
    /// The time at the step's start. It is outside the clip if the game set it so.
    pub(super) from: f32,
    pub(super) to: f32,
    /// The signed time that was played, in the clip's seconds, before any wrapping or clamping.
    pub(super) distance: f32,
    /// The faded weight at the step's end.
    pub(super) weight: f32,
    pub(super) wraps: bool,
    pub(super) has_events: bool,
    /// Whether an earlier range ended at `from`, and so has covered that moment.
    pub(super) is_continued: bool,
}

/// A played range that is not empty, with its times inside the clip.
#[derive(Clone, Copy)]
pub(super) struct Span {
    pub(super) from: f32,
    pub(super) to: f32,
    /// Where the clip begins and ends, in the direction of play.
    pub(super) ends: [f32; 2],
    /// How many times the playback wrapped from the end to the beginning.
    pub(super) loops: u32,
}

impl PlayedRange {
    pub(super) fn has_reached(&self, time: f32) -> bool {
        self.to == time && (self.distance != 0.0 || self.is_continued)
    }

    /// The range inside the clip. `None` if the playback stood still, or had no weight.
    pub(super) fn span(&self, duration: f32) -> Option<Span> {
        let (wraps, to) = (self.wraps && duration > 0.0, self.to);
        let from = if wraps && self.from != duration { self.from.rem_euclid(duration) } else { self.from };
        let from = from.clamp(0.0, duration);
        let loops = if wraps { ((from + self.distance - to) / duration).abs().round() as u32 } else { 0 };
        let ends = if self.distance > 0.0 { [0.0, duration] } else { [duration, 0.0] };
        let has_moved = self.distance != 0.0 && (self.from + self.distance).is_finite();
        (has_moved && self.weight > 0.0).then_some(Span { from, to, ends, loops })
    }
}
