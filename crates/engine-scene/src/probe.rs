use glam::Vec3;

use crate::{
    SceneError,
    error::{Result, ensure},
};

/// Captures the scene from its node. Within its box, that replaces the environment's light, and reflections are
/// projected onto the box's walls. The smaller of two overlapping boxes comes first.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Probe {
    /// The box, centred on the node, in the node's space.
    pub size: Vec3,
    /// How far outside the box it fades away, in the node's space.
    pub fade: f32,
}

impl Probe {
    /// A probe that fades over a tenth of its shortest side.
    pub fn new(size: Vec3) -> Self {
        Self { size, fade: size.min_element() / 10.0 }
    }

    /// Sets how far it fades.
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
