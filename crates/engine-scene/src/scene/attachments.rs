//! A node's components: a light, a camera, a probe and an appearance.

use glam::{Affine3A, Quat};

use super::{NodeId, Revision, Scene, slot_of};
use crate::{Appearance, Camera, Light, Probe, SceneError, ViewCamera, error::Result};

impl Scene {
    /// Every node that has a light.
    pub fn lights(&self) -> impl Iterator<Item = (NodeId, &Light)> {
        self.lights.iter().map(|(&id, light)| (id, light))
    }

    /// Gives a node a light, or replaces the one that it has.
    pub fn set_light(&mut self, id: NodeId, light: Light) -> Result<()> {
        self.node(id).and(light.check())?;
        self.lights.insert(id, light);
        Ok(())
    }

    /// Every node that has a camera.
    pub fn cameras(&self) -> impl Iterator<Item = (NodeId, &Camera)> {
        self.cameras.iter().map(|(&id, camera)| (id, camera))
    }

    /// A node's camera.
    pub fn camera(&self, id: NodeId) -> Result<Camera> {
        self.node(id)?;
        self.cameras.get(&id).copied().ok_or(SceneError::NoCamera)
    }

    /// Gives a node a camera, or replaces the one that it has.
    pub fn set_camera(&mut self, id: NodeId, camera: Camera) -> Result<()> {
        self.node(id).and(camera.check())?;
        self.cameras.insert(id, self.default_exposure.applied_to(camera));
        Ok(())
    }

    /// A node's light, if it has one.
    pub fn light(&self, id: NodeId) -> Result<Option<Light>> {
        self.node(id).map(|_| self.lights.get(&id).copied())
    }

    /// Removes a node's light.
    pub fn remove_light(&mut self, id: NodeId) -> Result<()> {
        self.node(id)?;
        self.nodes[id].has_model_light = false;
        self.lights.remove(&id);
        Ok(())
    }

    /// A node's camera where it is now, for converting between the world and a picture of a size.
    pub fn view_camera(&self, id: NodeId, size: [u32; 2]) -> Result<ViewCamera> {
        let (camera, placement) = (self.camera(id)?, self.relative_transform(id));
        let relative = ViewCamera::new(camera, &placement, size).or_else(|_| {
            // A scale of zero leaves no axes, but the rotations still say where the camera looks.
            let rotation = self
                .ancestors(id)
                .fold(Quat::IDENTITY, |below, id| self.transforms[slot_of(id)].rotation * below);
            ViewCamera::new(
                camera,
                &Affine3A::from_rotation_translation(rotation, placement.translation.into()),
                size,
            )
        })?;
        Ok(relative.shifted(self.origin()))
    }

    /// Every node that has a probe, and the revision at which that probe last asked for a capture.
    #[doc(hidden)]
    pub fn probes_with_revisions(&self) -> impl Iterator<Item = (NodeId, &Probe, Revision)> {
        self.probes.iter().map(|(&id, (probe, changed))| (id, probe, *changed))
    }

    /// Gives a node a probe, or replaces the one that it has. The probe is captured in the next frame, and whenever it
    /// moves.
    pub fn set_probe(&mut self, id: NodeId, probe: Probe) -> Result<()> {
        self.node(id).and(probe.check())?;
        self.probes.insert(id, (probe, self.now));
        Ok(())
    }

    /// Has every probe captured again in the next frame.
    pub fn recapture_probes(&mut self) {
        self.probes.values_mut().for_each(|(_, changed)| *changed = self.now);
    }

    /// A node's own appearance, or that of its nearest ancestor that has one.
    pub fn appearance(&self, id: NodeId) -> Result<Appearance> {
        self.node(id)?;
        Ok(self.ancestors(id).find_map(|id| self.appearances.get(id)).copied().unwrap_or_default())
    }

    /// Sets how a node and its descendants are drawn.
    pub fn set_appearance(&mut self, id: NodeId, appearance: Appearance) -> Result<()> {
        appearance.check()?;
        if self.node(id)?.has_appearance && self.appearances[id] == appearance {
            return Ok(());
        }
        self.change(id, |node| node.has_appearance = true)?;
        self.appearances.insert(id, appearance);
        self.surface_edits += 1;
        self.appearance_changes.mark(id.slot(), self.now);
        Ok(())
    }

    /// The nodes' slots whose own appearance was set or removed after a revision.
    #[doc(hidden)]
    pub fn changed_appearances(&self, after: Revision) -> impl Iterator<Item = (usize, Option<&Appearance>)> {
        let own = |slot| self.appearances.get(self.nodes.at(slot)?.0);
        self.appearance_changes.since(after).map(move |slot| (slot, own(slot)))
    }
}
