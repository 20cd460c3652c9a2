//! Time and frame pacing. The engine reads no clock; a game or the runner tells it how much time has passed.

use std::time::Duration;

use engine_render::Throttle;

use super::Engine;
use crate::Governor;

impl Engine {
    /// Starts a frame, some seconds after the last: it moves the scene's time and clips on, and tells the governor.
    /// The runner calls it before each update.
    pub fn advance(&mut self, seconds: f32) {
        self.scene.advance(seconds);
        #[cfg(feature = "hud")]
        self.clear_hud();
        if let Some(governor) =
            self.governor.as_mut().filter(|_| self.last_frame.is_some() && !self.renderer.is_changing())
        {
            governor.follow_upscaler(self.renderer.is_temporal());
            governor.observe(seconds, self.is_gpu_behind);
            self.follow_governor();
        }
    }

    /// Hands the preset and a factor on the render scale to a governor, or gives them back to the game. On a
    /// software adapter the governor starts low.
    pub fn set_governor(&mut self, governor: Option<Governor>) {
        self.governor = governor;
        if self.gpu().capabilities().is_software {
            self.governor.iter_mut().for_each(Governor::start_lowest);
        }
        self.follow_governor();
    }

    /// The governor, with what it has chosen.
    pub fn governor(&self) -> Option<&Governor> {
        self.governor.as_ref()
    }

    fn follow_governor(&mut self) {
        self.renderer.throttle =
            self.governor().map(|governor| Throttle { quality: governor.quality(), scale: governor.scale() });
    }

    /// How soon the engine needs another frame even if the game changes nothing, for a loop that redraws on demand.
    pub fn next_frame_in(&self) -> Option<Duration> {
        let is_streaming = self.renderer.streaming.is_some() && !self.renderer.progress().is_done();
        let needs = [
            (self.scene.is_animating()
                || self.negotiation.is_some()
                || is_streaming
                || !self.renderer.is_settled())
            .then_some(Duration::ZERO),
            #[cfg(feature = "hot-reload")]
            self.watcher.interval(),
            #[cfg(feature = "hud")]
            self.hud.repaint_in,
        ];
        needs.into_iter().flatten().min()
    }
}
