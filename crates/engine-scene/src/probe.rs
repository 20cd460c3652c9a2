use glam::Vec3;

use crate::{
    SceneError,
    error::{Result, ensure},
};

/// A reflection probe, which captures the scene from its node. Within the probe's box, the capture replaces the
/// environment's light, and reflections are box-projected. The smaller of two overlapping boxes takes priority.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Probe {
    /// The size of the probe's box, centred on the node, in the node's space.
    pub size: Vec3,
    /// How far outside the box the probe fades away, in the node's space.
    pub fade: f32,
}

impl Probe {
    /// A probe that fades over a tenth of its shortest side.
    pub fn new(size: Vec3) -> Self {
        Self { size, fade: size.min_element() / 10.0 }
    }

    /// Sets how far outside its box the probe fades away.
    pub fn fade(self, fade: f32) -> Self {
        Self { fade, ..self }
    }

    pub(crate) fn check(&self) -> Result<()> {
        let is_usable =
            self.size.extend(self.fade).is_finite() && self.size.min_element() > 0.0 && self.fade >= 0.0;
        ensure(
            is_usable,
            SceneError::OutOfRange("a probe needs a finite size above 0, and a fade that is not negative"),
        )
    }
}
