//! Joints that IK has turned. No clip may have posed one since the last frame, and turning it further from there would
//! defeat a weight or a limit. So each keeps the rotation that it was turned from.

use glam::Quat;

use super::{NodeId, Scene};
use crate::{Transform, error::Result};

#[derive(Clone, Copy, Debug)]
pub(super) struct Steered {
    from: Quat,
    to: Quat,
}

impl Scene {
    /// A node's transform as a clip or the game last set it.
    pub(crate) fn unsteered(&self, id: NodeId) -> Result<Transform> {
        let now = self.transform(id)?;
        let steered = self.steered.get(id).filter(|steered| steered.to == now.rotation);
        Ok(steered.map_or(now, |steered| now.rotated(steered.from)))
    }

    /// Turns a joint, unless the rotation has overflowed.
    pub(crate) fn steer(&mut self, id: NodeId, to: Quat) -> Result<()> {
        let from = self.unsteered(id)?.rotation;
        let to = if to.is_finite() { to } else { from };
        // An entry of a removed node may be in its slot, and is replaced.
        self.steered.insert(id, Steered { from, to });
        self.set_rotation(id, to)
    }
}
