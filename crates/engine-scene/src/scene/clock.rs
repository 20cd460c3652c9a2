//! How fast the scene's time runs.

use super::Scene;
use crate::{animation::check_time_scale, error::Result};

#[derive(Debug)]
pub(super) struct Clock {
    scale: f32,
    is_paused: bool,
    unscaled_seconds: f64,
    delta: f32,
}

impl Default for Clock {
    fn default() -> Self {
        Self { scale: 1.0, is_paused: false, unscaled_seconds: 0.0, delta: 0.0 }
    }
}

impl Clock {
    pub(super) fn rate(&self) -> f32 {
        if self.is_paused { 0.0 } else { self.scale }
    }

    /// Takes a step of real seconds, and returns the scaled seconds that pass.
    pub(super) fn advance(&mut self, seconds: f32) -> f32 {
        let seconds = if seconds.is_finite() { seconds.max(0.0) } else { 0.0 };
        self.unscaled_seconds += f64::from(seconds);
        self.delta = (seconds * self.rate()).min(f32::MAX);
        self.delta
    }
}

impl Scene {
    /// The time scale: how many of the scene's seconds pass for each second given to [`advance`](Self::advance), unless
    /// the scene is paused.
    pub fn time_scale(&self) -> f32 {
        self.clock.scale
    }

    /// Sets the time scale, which slows down or speeds up clips, fades and the time that shaders see.
    pub fn set_time_scale(&mut self, scale: f32) -> Result<()> {
        check_time_scale(scale).map(|()| self.clock.scale = scale)
    }

    /// Whether the scene's time is paused.
    pub fn is_paused(&self) -> bool {
        self.clock.is_paused
    }

    /// Pauses the scene's time, or resumes it at the time scale that it had.
    pub fn set_paused(&mut self, is_paused: bool) {
        self.clock.is_paused = is_paused;
    }

    /// The scaled seconds that passed in the last step. Motion that a game bases on them slows and pauses with the
    /// scene.
    pub fn delta(&self) -> f32 {
        self.clock.delta
    }

    /// All the seconds given to [`advance`](Self::advance), whatever the time scale or a pause.
    pub fn unscaled_seconds(&self) -> f64 {
        self.clock.unscaled_seconds
    }
}
