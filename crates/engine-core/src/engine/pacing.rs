//! Time and frame pacing. The engine reads no clock; a game or the runner tells it how much time has passed.

use std::time::Duration;

use engine_render::Throttle;

use super::Engine;
use crate::Governor;

/// Until its first picture is whole nothing is played, so a frame may upload this many bytes.
#[cfg(feature = "runner")]
const FIRST_UPLOAD_BYTES: u64 = 12 << 20;

impl Engine {
    /// Starts a frame, some seconds after the last: it moves the scene's time and clips on, and tells the governor.
    /// The runner calls it before each update.
    pub fn advance(&mut self, seconds: f32) {
        self.scene.advance(seconds);
        #[cfg(feature = "hud")]
        self.clear_hud();
        self.end_overruled_governor();
        if self.renderer.progress().is_done() {
            self.gpu().device().save_pipelines();
        }
        let Some((governor, frame)) = self.governor.as_mut().zip(self.last_frame.as_ref()) else { return };
        if frame.work.compilations_waited_for > 0 {
            governor.observe_compilation(seconds);
        }
        if !self.renderer.is_changing() {
            governor.follow_upscaler(self.renderer.is_temporal());
            governor.observe(seconds, self.is_gpu_behind);
            self.follow_governor();
        }
    }

    /// Ends the runner's own governor, once the game has chosen a preset.
    pub(super) fn end_overruled_governor(&mut self) {
        if self.renderer.has_chosen_quality()
            && self.governor.take_if(|governor| governor.stalls.is_some()).is_some()
        {
            self.follow_governor();
        }
    }

    /// What [`run`](crate::run) starts a window with: streaming, and a governor that climbs from the lowest preset.
    #[cfg(feature = "runner")]
    pub(crate) fn start_playing(&mut self) {
        let streaming = engine_render::Streaming::default().first_upload_bytes(FIRST_UPLOAD_BYTES);
        self.renderer.streaming.get_or_insert(streaming);
        self.governor = Some(Governor::of_runner());
        self.follow_governor();
    }

    /// Hands the preset and a factor on the render scale to a governor, or gives them back to the game. On a
    /// software adapter the governor starts low. Either ends the governor that `run` starts with.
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
        let (of_runner, of_game) = match self.governor.as_ref() {
            Some(governor) if governor.stalls.is_some() => (Some(governor), None),
            governor => (None, governor),
        };
        self.renderer.default_quality = of_runner.map(Governor::quality).unwrap_or_default();
        self.renderer.throttle =
            of_game.map(|governor| Throttle { quality: governor.quality(), scale: governor.scale() });
    }

    /// How soon the engine needs another frame even if the game changes nothing, for a loop that redraws on demand.
    pub fn next_frame_in(&self) -> Option<Duration> {
        let is_streaming = self.renderer.streaming.is_some() && !self.renderer.progress().is_done();
        let needs = [
            (self.scene.is_animating()
                || self.negotiation.is_some()
                || self.probe.is_some()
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
