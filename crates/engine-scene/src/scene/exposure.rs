//! The exposure of cameras that have none of their own. `metering` works out its value.

use super::{NodeId, Scene};
use crate::Camera;

#[derive(Debug, Default)]
pub(super) struct DefaultExposure {
    /// `None` until the scene's first frame.
    chosen: Option<f32>,
    /// Set by spawning a light, so that a game that spawns no model does not link the metering code.
    meter: Option<fn(&mut Scene) -> f32>,
}

impl DefaultExposure {
    pub(super) fn applied_to(&self, camera: Camera) -> Camera {
        camera.with_default_exposure(self.chosen.unwrap_or(1.0))
    }
}

impl Scene {
    /// Fixes the scene's default exposure at [`exposure_for_model_lights`](Self::exposure_for_model_lights). Every camera
    /// whose exposure the game has not set gets it, including those that are added or replaced later.
    ///
    /// The renderer calls this at the start of every frame. Only a scene's first call does anything, so models that are
    /// spawned after the first frame do not change the exposure.
    pub fn choose_default_exposure(&mut self) {
        if self.default_exposure.chosen.is_none() {
            self.default_exposure.chosen = Some(self.default_exposure.meter.map_or(1.0, |meter| meter(self)));
            self.cameras.values_mut().for_each(|camera| *camera = self.default_exposure.applied_to(*camera));
        }
    }

    pub(super) fn note_model_light(&mut self, id: NodeId) {
        self.nodes[id].has_model_light = true;
        self.default_exposure.meter = Some(Self::exposure_for_model_lights);
    }
}
