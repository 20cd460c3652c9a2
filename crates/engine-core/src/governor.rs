use std::{ops::RangeInclusive, time::Duration};

use engine_render::Quality;

use crate::compile_stalls::CompileStalls;

/// The governor's steps, or rungs: presets and render scales, from the best picture to the fastest.
const LADDER: [(Quality, f32); 10] = {
    use Quality::{High, Low, Medium};
    [
        (High, 1.0),
        (High, 0.85),
        (Medium, 1.0),
        (Medium, 0.85),
        (Medium, 0.7),
        (Low, 1.0),
        (Low, 0.85),
        (Low, 0.7),
        (Low, 0.5),
        (Low, 0.35),
    ]
};
/// The rungs under TAA, where fewer pixels look better than a lower preset does.
const LADDER_WITH_UPSCALER: [(Quality, f32); 10] = {
    use Quality::{High, Low, Medium};
    [
        (High, 1.0),
        (High, 0.85),
        (High, 0.75),
        (High, 0.67),
        (Medium, 0.75),
        (Medium, 0.67),
        (Medium, 0.58),
        (Low, 0.67),
        (Low, 0.5),
        (Low, 0.35),
    ]
};
/// The rungs of the runner's own governor.
const PRESETS: [(Quality, f32); 3] = [(Quality::High, 1.0), (Quality::Medium, 1.0), (Quality::Low, 1.0)];

/// The governor judges the median of at least this many frames and seconds, so a stall alone changes nothing.
const WINDOW: (usize, f32) = (5, 0.25);
/// Within this share of the target, frames are on time.
const MARGIN: f32 = 0.1;
/// The seconds on time before the governor first tries a better rung. Each failure at that rung multiplies them.
const FIRST_WAIT: f32 = 2.0;
const BACKOFF: f32 = 4.0;
/// A rung that has held for this many seconds has its failures forgotten.
const PROVEN_AFTER: f32 = 20.0;
/// A larger ratio between two rungs' frame times is taken for a change in the scene.
const MAX_SLOWDOWN: f32 = 2.0;

/// With a share of the pixels as small as this, frames that the GPU holds up are faster even under vsync.
const TELLING_SHARE: f32 = 0.4;
/// The seconds for which the governor assumes that drawing less would gain nothing.
const FLOOR_LASTS: f32 = 300.0;
/// Roughly what a preset costs beside the next better one.
const PRESET_SHARE: f32 = 0.6;

#[derive(Clone, Copy, Debug)]
struct Rung {
    quality: Quality,
    scale: f32,
    wait: f32,
    /// How many times as long this rung's frames took as those of the next rung.
    slowdown: f32,
}

fn rungs_of(ladder: &[(Quality, f32)], [worst, best]: [Quality; 2]) -> Vec<Rung> {
    // The best preset that is allowed starts at full size.
    let (mut rungs, top) = (Vec::<Rung>::new(), (best, 1.0));
    for (quality, scale) in
        [top].into_iter().chain(ladder.iter().copied()).filter(|&(quality, _)| quality <= best)
    {
        let quality = quality.max(worst);
        if rungs.last().is_none_or(|last| quality < last.quality || scale < last.scale) {
            rungs.push(Rung { quality, scale, wait: FIRST_WAIT, slowdown: 1.0 });
        }
    }
    rungs
}

impl Rung {
    fn work(&self) -> f32 {
        self.scale.powi(2) * PRESET_SHARE.powi(Quality::High as i32 - self.quality as i32)
    }
}

/// Dynamic resolution and quality: holds a frame time, by changing the render scale and the preset while the GPU is the
/// limit. Give it to [`Engine::set_governor`](crate::Engine::set_governor).
#[derive(Clone, Debug)]
pub struct Governor {
    target: f32,
    presets: [Quality; 2],
    has_upscaler: bool,
    /// Set for the governor of `run`, which keeps the render scale, and gives way to a preset that the game sets.
    pub(crate) stalls: Option<CompileStalls>,
    rungs: Vec<Rung>,
    current: usize,
    frames: Vec<f32>,
    /// How many of the measured frames had to wait for the GPU.
    frames_behind: usize,
    seconds_on_time: f32,
    /// The median frame time that caused a step down, until the new rung has been measured.
    too_slow: Option<f32>,
    /// The rung at which frames last got faster while the governor stepped down, and their median there.
    last_gain: Option<(usize, f32)>,
    /// A frame time that no lower rung has bettered, so that something other than drawing causes it.
    floor: f32,
}

impl Governor {
    /// A governor that holds a frame time, and may use any preset.
    pub fn new(frame_time: Duration) -> Self {
        Self::within(frame_time, Quality::Low..=Quality::High)
    }

    /// A governor that keeps to some presets. With only one, it changes only the render scale.
    pub fn within(frame_time: Duration, presets: RangeInclusive<Quality>) -> Self {
        let presets = [*presets.start(), *presets.end()];
        Self {
            target: frame_time.as_secs_f32(),
            rungs: rungs_of(&LADDER, presets),
            presets,
            has_upscaler: false,
            stalls: None,
            current: 0,
            frames: Vec::new(),
            seconds_on_time: 0.0,
            too_slow: None,
            frames_behind: 0,
            last_gain: None,
            floor: 0.0,
        }
    }

    /// The preset that the governor has chosen.
    pub fn quality(&self) -> Quality {
        self.rungs[self.current].quality
    }

    /// The render scale that the governor has chosen.
    pub fn scale(&self) -> f32 {
        self.rungs[self.current].scale
    }

    /// Starts at the lowest preset, at its full scale, and climbs. A weak device then never holds a better preset's
    /// textures.
    pub fn starting_low(self) -> Self {
        let worst = self.rungs[self.rungs.len() - 1].quality;
        Self { current: self.rungs.iter().position(|rung| rung.quality == worst).unwrap_or(0), ..self }
    }

    /// The governor of a game that has chosen neither a preset nor a governor.
    #[doc(hidden)]
    pub fn of_runner() -> Self {
        let governor = Self::new(Duration::from_secs(1) / 60);
        Self {
            rungs: rungs_of(&PRESETS, governor.presets),
            stalls: Some(CompileStalls::default()),
            ..governor
        }
        .starting_low()
    }

    pub(crate) fn start_lowest(&mut self) {
        self.current = self.rungs.iter().position(|rung| rung.scale <= 0.5).unwrap_or(0);
    }

    /// Switches between the rungs with and without TAA, at the best rung that is no more work.
    #[doc(hidden)]
    pub fn follow_upscaler(&mut self, has_upscaler: bool) {
        if std::mem::replace(&mut self.has_upscaler, has_upscaler) != has_upscaler && self.stalls.is_none() {
            let now = self.rungs[self.current];
            self.rungs = rungs_of(if has_upscaler { &LADDER_WITH_UPSCALER } else { &LADDER }, self.presets);
            let fits = |rung: &Rung| rung.quality <= now.quality && rung.work() <= now.work();
            self.current = self.rungs.iter().position(fits).unwrap_or(self.rungs.len() - 1);
            (self.too_slow, self.last_gain) = (None, None);
        }
    }

    pub(crate) fn presets(&self) -> Vec<Quality> {
        self.rungs.chunk_by(|a, b| a.quality == b.quality).map(|same| same[0].quality).collect()
    }

    /// Takes the seconds of a frame that has compiled a shader on its own thread.
    #[doc(hidden)]
    pub fn observe_compilation(&mut self, seconds: f32) {
        self.stalls.iter_mut().for_each(|stalls| stalls.observe(seconds));
    }

    /// Takes the seconds from one frame to the next, and whether the frame had to wait for the GPU. An engine does this
    /// for its own governor.
    #[doc(hidden)]
    pub fn observe(&mut self, seconds: f32, is_gpu_behind: bool) {
        if seconds > 0.0 && seconds.is_finite() {
            self.frames.push(seconds);
            self.frames_behind += usize::from(is_gpu_behind);
        }
        let elapsed: f32 = self.frames.iter().sum();
        if self.frames.len() < WINDOW.0 || elapsed < WINDOW.1 {
            return;
        }
        self.frames.sort_by_cached_key(|seconds| u64::from(seconds.to_bits()));
        let median = self.frames[self.frames.len() / 2];
        let is_gpu_limited = std::mem::take(&mut self.frames_behind) > self.frames.len() / 2;
        self.frames.clear();
        if let Some(before) = self.too_slow.take() {
            self.rungs[self.current - 1].slowdown = (before / median).clamp(1.0, MAX_SLOWDOWN);
        }
        if median < self.floor * (1.0 - MARGIN) || self.seconds_on_time > FLOOR_LASTS {
            self.floor = 0.0;
        }
        if is_gpu_limited && median > self.target.max(self.floor) * (1.0 + MARGIN) {
            self.step_down(median);
        } else {
            (self.seconds_on_time, self.last_gain) = (self.seconds_on_time + elapsed, None);
            self.consider_stepping_up(median);
        }
    }

    fn step_down(&mut self, median: f32) {
        let has_held = std::mem::take(&mut self.seconds_on_time) > PROVEN_AFTER;
        self.last_gain.take_if(|&mut (_, then)| (median / then - 1.0).abs() > MARGIN);
        let (start, _) = *self.last_gain.get_or_insert((self.current, median));
        // A driver may look busy while it waits for the display, so what drawing less has gained has the last word.
        let (rung, worst) = (self.rungs[self.current], self.rungs[self.rungs.len() - 1]);
        if rung.quality == worst.quality && rung.work() < self.rungs[start].work() * TELLING_SHARE {
            self.rungs[start..].iter_mut().for_each(|rung| rung.wait = FIRST_WAIT);
            (self.current, self.floor, self.last_gain) = (start, median, None);
        } else if self.current + 1 < self.rungs.len() {
            let wait = &mut self.rungs[self.current].wait;
            *wait = if has_held { FIRST_WAIT } else { *wait } * BACKOFF;
            (self.current, self.too_slow) = (self.current + 1, Some(median));
        }
    }

    fn consider_stepping_up(&mut self, median: f32) {
        let Some(better) = self.current.checked_sub(1).map(|index| self.rungs[index]) else { return };
        if self.stalls.is_some_and(CompileStalls::are_common) {
            return;
        }
        // Waiting for the display hides any time to spare, so then the only way to know is to try.
        let may_be_waiting = median > self.target * (1.0 - MARGIN / 4.0);
        if self.seconds_on_time >= better.wait && (may_be_waiting || median * better.slowdown <= self.target)
        {
            (self.current, self.seconds_on_time) = (self.current - 1, 0.0);
        }
    }
}
