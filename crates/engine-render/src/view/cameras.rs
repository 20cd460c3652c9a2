//! A view's camera in this frame and in the last.

use engine_resources::Resource;
use engine_scene::ViewCamera;
use glam::Vec2;

use super::{View, frame_history::PaneFrame, setup::ViewSetup};
use crate::{
    Result, ViewKind, Visible,
    camera::{CameraUniform, Jitter},
    plan::Ending,
    sorter::Query,
};

impl View<'_> {
    /// For a view with a scene to show: looks up its previous frame, and sets its jitter.
    pub(super) fn update_previous_frame(&mut self) -> Result<()> {
        let (ViewSetup { scene, node, camera, plan, full_size, .. }, is_warm_up) =
            (self.setup, self.is_warm_up());
        let Some(pane) = self.kind().pane().filter(|_| plan.needs.motion) else { return Ok(()) };
        let now = PaneFrame { pane, node, camera, origin: scene.origin(), seconds: scene.seconds, frame: 0 };
        self.previous = if is_warm_up { None } else { self.persistent.frame_history.follow(now) };
        self.graph.material_flags.extend(plan.needs.jitter.then_some("mip_biased"));
        if plan.needs.jitter && !is_warm_up {
            let scale = camera.size[1] as f32 / full_size[1] as f32;
            self.jitter =
                Jitter::of_frame(self.previous.map_or(0, |before| before.frame.wrapping_add(1)), scale);
            self.persistent.frame_history.expect_settling(scale);
            self.hash_view_state();
        }
        let before = self.previous.unwrap_or(now);
        let uniform = CameraUniform::new(&before.camera, before.origin, before.seconds, Jitter::default());
        self.graph
            .bindings
            .push(("previous_camera", self.persistent.uploads.unhashed_uniform(&uniform)?.into()));
        self.bind_camera()
    }

    /// Adds to the frame's digest what decides the picture, and is in none of the frame's other data.
    fn hash_view_state(&mut self) {
        let ViewSetup { camera, plan, full_size, .. } = self.setup;
        let uploads = &mut self.persistent.uploads;
        uploads.hash(bytemuck::bytes_of(&CameraUniform::new(
            &camera,
            self.setup.scene.origin(),
            0.0,
            Jitter::default(),
        )));
        uploads.hash(bytemuck::bytes_of(&self.setup.clear_color()));
        let curve = plan.tone_mapping.map_or(u32::MAX, |tone| tone.curve as u32);
        let choices = [curve, plan.settings.quality as u32, plan.path as u32, full_size[0], full_size[1]];
        uploads.hash(bytemuck::bytes_of(&choices));
    }

    /// Binds the view's camera for the steps that follow.
    pub(super) fn bind_camera(&mut self) -> Result<()> {
        let uniform = CameraUniform::new(self.camera(), self.origin(), self.scene().seconds, self.jitter)
            .offscreen(self.setup.plan.ending == Ending::Radiance)
            .adaptation(self.setup.adaptation);
        let uniform = Resource::from(self.persistent.uploads.unhashed_uniform(&uniform)?);
        self.graph.bindings.extend([("camera", uniform.clone()), ("current_camera", uniform)]);
        Ok(())
    }

    /// Says that the pass scales the picture's light by about a factor, as auto exposure does. In the pane's next frame,
    /// what no exposure is to change is drawn divided by it: sprites, text, lines, outlines and flashes.
    pub fn set_adaptation(&mut self, factor: f32) -> Result<()> {
        if let ViewKind::Shown(pane) = self.kind() {
            self.persistent.frame_history.set_adaptation(pane, factor);
        }
        // What is drawn from here on is not scaled.
        self.setup.adaptation = 1.0;
        self.bind_camera()
    }

    /// The uniform to bind as `camera`, to draw from another point of view. It has no jitter.
    pub fn camera_uniform(&mut self, camera: &ViewCamera) -> Result<Resource> {
        let uniform = CameraUniform::new(camera, self.origin(), self.scene().seconds, Jitter::default());
        Ok(self.persistent.uploads.unhashed_uniform(&uniform)?.into())
    }

    /// How far shaders shift the picture, in pixels to the right and down. [`camera`](Self::camera) is not shifted.
    pub fn jitter(&self) -> Vec2 {
        self.jitter.offset
    }

    /// The view's camera in the last frame, while a pass [needs](crate::Needs::motion) motion. After a [cut](crate::Renderer::cut) there is none.
    pub fn previous_camera(&self) -> Option<&ViewCamera> {
        self.previous.as_ref().map(|before| &before.camera)
    }

    /// The visible objects that have been moved or posed since the last frame, that are new and see-through, or that a game's code displaces.
    pub fn moving(&mut self) -> Result<Visible> {
        if self.previous.is_none() && !self.is_warm_up() {
            return Ok(Visible::default());
        }
        self.cull(&{ self.setup.camera }, Query::Moving)
    }

    /// The view's size with no render scale under 1.
    pub fn full_size(&self) -> [u32; 2] {
        self.setup.full_size
    }

    /// Gives the steps that follow another size, and ends the jitter. The pass must then set a colour of that size. Depth and
    /// the G-buffer keep theirs.
    pub fn resize(&mut self, size: [u32; 2]) -> Result<()> {
        (self.setup.camera.size, self.jitter) = (size, Jitter::default());
        self.bind_camera()
    }
}
