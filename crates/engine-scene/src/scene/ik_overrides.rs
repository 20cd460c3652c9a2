//! The rotations that IK has overridden. A joint may not have been posed by any clip since the last frame, and applying
//! IK on top of its own result would defeat a weight or a limit. So each joint keeps its rotation from before IK.

use glam::Quat;

use super::{NodeId, Scene};
use crate::{Transform, error::Result};

#[derive(Clone, Copy, Debug)]
pub(super) struct IkOverride {
    from: Quat,
    to: Quat,
}

impl Scene {
    /// A node's transform as a clip or the game last set it.
    pub(crate) fn transform_before_ik(&self, id: NodeId) -> Result<Transform> {
        let now = self.transform(id)?;
        let entry = self.ik_overrides.get(id).filter(|entry| entry.to == now.rotation);
        Ok(entry.map_or(now, |entry| now.rotated(entry.from)))
    }

    /// Overrides a joint's rotation with IK's result, unless that is not finite.
    pub(crate) fn set_ik_rotation(&mut self, id: NodeId, to: Quat) -> Result<()> {
        let from = self.transform_before_ik(id)?.rotation;
        let to = if to.is_finite() { to } else { from };
        // The joint's slot may hold a removed node's entry, which this replaces.
        self.ik_overrides.insert(id, IkOverride { from, to });
        self.set_rotation(id, to)
    }
}
