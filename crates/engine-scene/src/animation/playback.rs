//! The state of one playing clip: its time, and its fade.

use super::played_range::PlayedRange;
use crate::NodeId;

/// A clip while it plays.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Playback {
    /// The time in the clip, in seconds.
    pub time: f32,
    /// The playback rate; a negative one plays backwards. At 0 the fade pauses too, unless a clip that this one is
    /// blended with plays on.
    pub speed: f32,
    /// Whether the clip loops. If not, it holds its last pose.
    pub looping: bool,
    /// The blend weight, by which clips are averaged. Where the weights sum to less than 1, the rest pose makes up the
    /// remainder.
    pub weight: f32,
    /// If this names any nodes, the clip moves only them and their descendants, and is laid over the other clips.
    pub mask: Vec<NodeId>,
    pub(super) clip: usize,
    pub(super) duration: f32,
    pub(super) role: Role,
    /// Multiplies the weight, and changes by `fade_rate` each second.
    pub(super) fade: f32,
    pub(super) fade_rate: f32,
    /// The value of `fade` when a fade-out was cancelled in this step. A fade-in continues from there.
    fade_at_cancel: f32,
    request: Request,
    /// Whether the game asked for the clip before the last step too, though it was playing already.
    was_repeated: bool,
    /// The time and the faded weight in the last pose.
    pub(super) posed: Option<(f32, f32)>,
    pub(super) played: PlayedRange,
}

/// How a playback contributes to the pose.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Role {
    Plain,
    /// One of the `count` adjacent playbacks that make up a blend by speed.
    Gait {
        index: usize,
        count: usize,
        /// Whether this gait reports events. The feet of all gaits land together, so only one does.
        has_events: bool,
    },
    Additive(super::AdditiveBase),
}

/// What `play` or `cross_fade` has done to a playback since time last passed.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Request {
    None,
    Started,
    /// The playback was rewound to this time.
    Restarted(f32),
    Repeated,
}

impl Playback {
    pub(super) fn new(clip: usize, duration: f32) -> Self {
        Self {
            time: 0.0,
            speed: 1.0,
            looping: true,
            weight: 1.0,
            mask: Vec::new(),
            clip,
            duration,
            role: Role::Plain,
            fade: 1.0,
            fade_rate: 0.0,
            fade_at_cancel: 0.0,
            request: Request::Started,
            was_repeated: false,
            posed: None,
            played: PlayedRange::default(),
        }
    }

    /// Fades the clip in from a weight of 0 or, if it was fading out, from the weight that it had reached.
    pub fn fade_in(&mut self, seconds: f32) -> &mut Self {
        self.cancel_fade_out();
        self.fade_in_from(self.fade_at_cancel, seconds);
        self
    }

    pub(super) fn fade_in_from(&mut self, fade: f32, seconds: f32) {
        (self.fade, self.fade_rate) = (if seconds > 0.0 { fade } else { 1.0 }, rate(seconds) * (1.0 - fade));
    }

    /// Fades the clip out, and then stops it.
    pub fn fade_out(&mut self, seconds: f32) {
        self.fade = if seconds > 0.0 { self.fade } else { 0.0 };
        self.fade_rate = -rate(seconds) * self.fade.max(f32::MIN_POSITIVE);
    }

    /// Whether the clip is fading out, after which it stops.
    pub fn is_fading_out(&self) -> bool {
        self.fade_rate < 0.0
    }

    /// Whether the clip does not loop, and has played to its end.
    pub fn is_finished(&self) -> bool {
        let is_at_end =
            (self.speed > 0.0 && self.time >= self.duration) || (self.speed < 0.0 && self.time <= 0.0);
        !self.looping && is_at_end && self.request != Request::Restarted(self.time)
    }

    /// The weight, times how far the clip has faded in.
    pub fn faded_weight(&self) -> f32 {
        (self.weight * self.fade).max(0.0).min(f32::MAX.sqrt())
    }

    /// Whether the clip is averaged with other clips, as opposed to laid over them.
    pub(super) fn is_base(&self) -> bool {
        self.mask.is_empty() && !self.is_additive()
    }

    pub(super) fn is_additive(&self) -> bool {
        matches!(self.role, Role::Additive(_))
    }

    /// Whether the clip has faded out altogether.
    pub(super) fn is_over(&self) -> bool {
        self.is_fading_out() && self.fade <= 0.0
    }

    fn is_fading(&self) -> bool {
        self.is_fading_out() || (self.fade_rate > 0.0 && self.fade < 1.0)
    }

    /// Whether asking for the clip restarts it. A game that asks in every frame names a state, such as being dead, so
    /// for that game the clip holds its end.
    pub(super) fn needs_restart(&self) -> bool {
        let has_left = self.is_fading_out() || (self.is_finished() && !self.was_repeated);
        !self.looping && self.duration > 0.0 && has_left
    }

    /// Records that the game has asked for the clip while it plays, and rewinds it if it needs a restart.
    pub(super) fn ask_again(&mut self) {
        if self.needs_restart() {
            self.time = self.start();
            self.request = Request::Restarted(self.time);
        } else if self.request == Request::None {
            self.request = Request::Repeated;
        }
    }

    /// Cancels a fade-out, and restores the full weight.
    pub(super) fn cancel_fade_out(&mut self) {
        if self.is_fading_out() {
            (self.fade_at_cancel, self.fade, self.fade_rate) = (self.fade, 1.0, 0.0);
        }
    }

    fn start(&self) -> f32 {
        if self.speed < 0.0 { self.duration } else { 0.0 }
    }

    /// Whether time changes what the playback adds to the pose.
    pub(super) fn is_moving(&self, is_base_still: bool) -> bool {
        if self.speed == 0.0 {
            self.is_fading() && !is_base_still
        } else {
            self.is_fading() || !self.is_finished()
        }
    }

    /// Whether the next pose must not be skipped: the playback is new, its weight changes, or it has just come to its
    /// end.
    pub(super) fn is_urgent(&self) -> bool {
        let has_ended = !self.looping && (self.time == 0.0 || self.time == self.duration);
        self.is_fading()
            || self.posed.is_none_or(|(time, weight)| {
                weight != self.faded_weight() || (has_ended && time != self.time)
            })
    }

    pub(super) fn advance(&mut self, seconds: f32, is_base_still: bool) {
        // A game sets the speed after it asks for a clip, and may have reversed that speed.
        if self.request == Request::Restarted(self.time) {
            self.time = self.start();
        }
        let (from, distance, duration) = (self.time, self.speed * seconds, self.duration);
        let time = Some(from + distance).filter(|time| time.is_finite()).unwrap_or(0.0);
        let wraps = self.looping && duration > 0.0 && time != duration;
        self.time = if wraps { time.rem_euclid(duration) } else { time.clamp(0.0, duration) };
        if self.speed != 0.0 || !is_base_still {
            self.fade = (self.fade + self.fade_rate * seconds).clamp(0.0, 1.0);
        }
        self.played = PlayedRange {
            from,
            to: self.time,
            distance,
            weight: self.faded_weight(),
            wraps: self.looping,
            has_events: !matches!(self.role, Role::Gait { has_events: false, .. }),
            is_continued: self.played.has_reached(from),
        };
        self.fade_at_cancel = 0.0;
        if seconds > 0.0 {
            self.was_repeated = std::mem::replace(&mut self.request, Request::None) == Request::Repeated;
        }
    }
}

fn rate(seconds: f32) -> f32 {
    1.0 / seconds.max(1e-6)
}
