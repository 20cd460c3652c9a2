//! A blend by speed: a 1D blend space of gaits. The gaits are ordinary playbacks, whose weights, speeds and times the
//! blend sets.

use smallvec::SmallVec;

use super::{Animator, Playback, playback::Role};
use crate::{
    SceneError,
    error::{Result, ensure},
};

/// The share of a cycle by which rounding may put two gaits out of phase. Correcting less could skip or repeat an
/// event.
const MAX_PHASE_DRIFT: f32 = 1e-3;

/// One of the clips of a [blend by speed](Animator::blend_by_speed).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gait<'c> {
    clip: &'c str,
    speed: f32,
    footfall: f32,
}

impl<'c> Gait<'c> {
    /// A clip of one cycle, and the speed at which it covers the ground. At a speed of 0 the gait is an idle, which
    /// keeps its own time.
    pub const fn new(clip: &'c str, speed: f32) -> Self {
        Self { clip, speed, footfall: 0.0 }
    }

    /// Sets when in the clip a certain foot lands, in seconds, for gaits that do not all begin in the same phase.
    pub const fn footfall(self, seconds: f32) -> Self {
        Self { footfall: seconds, ..self }
    }

    fn has_stride(&self, playback: &Playback) -> bool {
        self.speed > 0.0 && playback.duration > 0.0
    }

    /// The playback's phase, in cycles since the footfall.
    fn phase(&self, playback: &Playback) -> f32 {
        (playback.time - self.footfall) / playback.duration
    }
}

impl Animator {
    /// Mixes the two gaits nearest to a speed, in step with each other, at the cadence at which their feet do not slide.
    /// Call it whenever the speed changes, or in every frame. It [cross-fades](Self::cross_fade) from whatever else plays.
    pub fn blend_by_speed(&mut self, gaits: &[Gait], speed: f32, fade_seconds: f32) -> Result<()> {
        check(gaits, speed)?;
        let clips: SmallVec<[usize; 8]> =
            gaits.iter().map(|gait| self.find(gait.clip)).collect::<Result<_>>()?;
        let first = self.place_of_blend(&clips).unwrap_or_else(|| self.push_blend(gaits, &clips));
        let places = first..first + gaits.len();
        self.fade_to(places.clone(), fade_seconds);
        drive(gaits, &mut self.playing[places], speed);
        Ok(())
    }

    fn place_of_blend(&self, clips: &[usize]) -> Option<usize> {
        self.playing.windows(clips.len()).rposition(|neighbours| {
            neighbours.iter().zip(clips).enumerate().all(|(place, (own, &clip))| {
                own.clip == clip
                    && matches!(own.role, Role::Gait { index, count, .. } if (index, count) == (place, clips.len()))
            })
        })
    }

    /// Starts a playback for each gait, and returns the first one's index. A clip that plays already hands on its time
    /// and its weight, so the other gaits synchronise with it.
    fn push_blend(&mut self, gaits: &[Gait], clips: &[usize]) -> usize {
        let first = self.playing.len();
        for (index, (gait, &clip)) in gaits.iter().zip(clips).enumerate() {
            let earlier = self.playing[..first].iter().rfind(|own| own.clip == clip);
            let (time, weight) = earlier.map_or((gait.footfall, 0.0), |own| (own.time, own.faded_weight()));
            let playback = self.push(clip);
            (playback.time, playback.weight, playback.fade) = (time, weight, 0.0);
            playback.role = Role::Gait { index, count: clips.len(), has_events: false };
        }
        first
    }
}

fn check(gaits: &[Gait], speed: f32) -> Result<()> {
    let is_finite = speed.is_finite() && gaits.iter().all(|gait| (gait.speed + gait.footfall).is_finite());
    ensure(is_finite, SceneError::NotFinite("the speeds and footfalls of a blend"))?;
    ensure(speed >= 0.0, SceneError::OutOfRange("a blend's speed cannot be negative"))?;
    ensure(
        gaits.first().is_some_and(|gait| gait.speed >= 0.0) && gaits.is_sorted_by(|a, b| a.speed < b.speed),
        SceneError::OutOfRange("a blend needs gaits whose speeds rise from 0 or more"),
    )
}

/// The index of the gait that the others synchronise with: of those with a stride, the one of the highest weight.
fn leader(gaits: &[Gait], playbacks: &[Playback]) -> Option<usize> {
    let striding = (0..gaits.len()).filter(|&index| gaits[index].has_stride(&playbacks[index]));
    striding.rev().max_by(|&a, &b| playbacks[a].weight.total_cmp(&playbacks[b].weight))
}

fn drive(gaits: &[Gait], playbacks: &mut [Playback], speed: f32) {
    let phase = leader(gaits, playbacks).map_or(0.0, |index| gaits[index].phase(&playbacks[index]));
    let above = gaits.partition_point(|gait| gait.speed <= speed);
    let (slower, faster) = (above.saturating_sub(1), above.min(gaits.len() - 1));
    let (low, high) = (gaits[slower].speed, gaits[faster].speed);
    let share = if high > low { (speed - low) / (high - low) } else { 0.0 };
    playbacks.iter_mut().for_each(|playback| playback.weight = 0.0);
    playbacks[faster].weight = share;
    playbacks[slower].weight = 1.0 - share;

    // The distance that the blended pose covers in a cycle.
    let stride: f32 =
        gaits.iter().zip(&*playbacks).map(|(gait, own)| own.weight * gait.speed * own.duration).sum();
    let cadence = if stride > 0.0 { speed / stride } else { 0.0 };
    let leader = leader(gaits, playbacks);
    for (index, (gait, playback)) in gaits.iter().zip(playbacks).enumerate() {
        let has_stride = gait.has_stride(playback);
        playback.role =
            Role::Gait { index, count: gaits.len(), has_events: !has_stride || leader == Some(index) };
        if has_stride {
            playback.speed = cadence * playback.duration;
            let drift = gait.phase(playback) - phase;
            if (drift - drift.round()).abs() > MAX_PHASE_DRIFT {
                playback.time = (phase * playback.duration + gait.footfall).rem_euclid(playback.duration);
            }
        }
    }
}
