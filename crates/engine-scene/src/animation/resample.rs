//! Makes tracks from other tracks, by mapping their keys or by resampling.

use glam::{Quat, Vec3};

use super::{Interpolation, Subject, Track, track::unit};
use crate::error::Result;

/// Curves that are composed bend between their keys, so they are sampled at least this often in a second.
const SAMPLES_PER_SECOND: f32 = 30.0;

/// Keeps keys that are hours apart from filling the memory.
const MAX_SAMPLES_BETWEEN_KEYS: f32 = 256.0;

impl Track {
    pub(super) fn vector_at(&self, time: f32) -> Vec3 {
        let mut numbers = [0.0; 3];
        self.write_value_at(time, &mut numbers);
        numbers.into()
    }

    pub(super) fn rotation_at(&self, time: f32) -> Quat {
        let mut numbers = [0.0; 4];
        self.write_value_at(time, &mut numbers);
        unit(&numbers)
    }

    /// The same curve through an affine `map`, which loses nothing, since tangents go through its linear part.
    pub(super) fn mapped<const N: usize>(
        &self,
        subject: Subject,
        map: impl Fn([f32; N]) -> [f32; N],
    ) -> Result<Self> {
        let (is_cubic, offset) = (self.interpolation() == Interpolation::CubicSpline, map([0.0; N]));
        let values = self.values().as_chunks().0.iter().enumerate().flat_map(|(index, &numbers)| {
            let (is_tangent, mapped) = (is_cubic && index % 3 != 1, map(numbers));
            if is_tangent { std::array::from_fn(|axis| mapped[axis] - offset[axis]) } else { mapped }
        });
        Self::of(subject, Some(N), self.interpolation(), self.times.clone(), values.collect())
    }

    /// Samples a curve that depends on `sources`, in the order of time. With no sources, the track has one key.
    pub(super) fn sampled<const N: usize>(
        subject: Subject,
        sources: &[&Self],
        mut value_at: impl FnMut(f32) -> [f32; N],
    ) -> Result<Self> {
        let mut keys: Vec<_> = sources.iter().flat_map(|track| track.times()).copied().collect();
        keys.sort_by(f32::total_cmp);
        keys.dedup();
        let only_jumps = sources.iter().all(|track| track.interpolation() == Interpolation::Step);
        let mut times = vec![keys.first().copied().unwrap_or(0.0)];
        for &[from, to] in keys.array_windows() {
            let parts = ((to - from) * SAMPLES_PER_SECOND).round().min(MAX_SAMPLES_BETWEEN_KEYS);
            let between = 1..if only_jumps { 1 } else { parts as u32 };
            times.extend(between.map(|part| (from + (to - from) * part as f32 / parts).min(to)));
            times.push(to);
        }
        let values = times.iter().flat_map(|&time| value_at(time)).collect();
        let interpolation = if only_jumps { Interpolation::Step } else { Interpolation::Linear };
        Self::of(subject, Some(N), interpolation, times.into(), values)
    }
}
