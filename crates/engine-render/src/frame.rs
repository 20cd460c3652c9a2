//! The frame, from top to bottom. `plan` has decided which of these passes run.

use engine_resources::{Attachment, Encoder};

use crate::{Passes, Place, Result, Role, Stage, View, present, view_request::Display};

/// Where a view's picture goes.
pub(crate) enum Destination<'d> {
    /// A texture of the scene, or a face of a probe.
    Radiance(&'d Attachment),
    /// A window or a picture. Outside the viewport it is cleared, unless an earlier view has drawn there.
    Display { display: &'d Display, keeps_rest: bool },
}

/// Draws one view. Each role is named after its built-in pass, and `added_to` runs the passes that a game has added.
pub(crate) fn draw_view<'f>(
    view: View<'f>,
    passes: &'f Passes,
    is_first_view: bool,
    destination: Destination,
    encoder: &mut Encoder,
) -> Result<()> {
    let mut frame = FrameBuilder { view, passes };
    if is_first_view {
        frame.added_to(Stage::Once)?;
    }

    frame.role(Role::Shadows)?;
    frame.role(Role::Fog)?;
    frame.added_to(Stage::Shadows)?;

    frame.role(Role::SpecularAntiAliasing)?;
    frame.role(Role::DepthPrepass)?;
    frame.role(Role::GBuffer)?;
    frame.added_to(Stage::GBuffer)?;

    frame.role(Role::AmbientOcclusion)?;
    frame.added_to(Stage::Occlusion)?;

    frame.role(Role::DeferredLighting)?;
    frame.role(Role::ForwardOpaque)?;
    frame.added_to(Stage::Lighting)?;

    frame.role(Role::Sky)?;
    frame.added_to(Stage::Sky)?;

    frame.role(Role::Snapshot)?;
    frame.role(Role::ForwardSorted)?;
    frame.role(Role::MotionVectors)?;
    frame.added_to(Stage::Forward)?;
    frame.view.warn_of_undrawn_queue();

    match destination {
        Destination::Radiance(target) => present::store_radiance(&mut frame.view, target)?,
        Destination::Display { display, keeps_rest } => {
            frame.role(Role::Bloom)?;
            frame.role(Role::Lines)?;
            frame.added_to(Stage::HdrPost)?;

            frame.role(Role::ToneMap)?;
            frame.added_to(Stage::ToneMap)?;

            frame.role(Role::AntiAliasing)?;
            frame.role(Role::DebugView)?;
            frame.role(Role::TemporalAntiAliasing)?;
            frame.added_to(Stage::DisplayPost)?;

            present::undo_render_scale(&mut frame.view, display)?;
            frame.added_to(Stage::Overlay)?;
            present::show(&mut frame.view, display, keeps_rest)?;
        }
    }
    frame.view.execute(encoder)
}

/// Draws the HUD over all of a target, after the frame's last view.
pub(crate) fn draw_hud<'f>(
    mut view: View<'f>,
    passes: &'f Passes,
    target: &Attachment,
    encoder: &mut Encoder,
) -> Result<()> {
    let color = view.import(target.clone());
    view.set_color(color);
    let mut frame = FrameBuilder { view, passes };
    frame.added_to(Stage::Hud)?;
    frame.view.execute(encoder)
}

/// Has the passes of a view's plan add their steps to it.
struct FrameBuilder<'f> {
    view: View<'f>,
    passes: &'f Passes,
}

impl FrameBuilder<'_> {
    fn role(&mut self, role: Role) -> Result<()> {
        self.passes_at(Place::Before(role))?;
        self.passes_at(Place::Role(role))
    }

    fn added_to(&mut self, stage: Stage) -> Result<()> {
        self.passes_at(Place::EndOf(stage))
    }

    fn passes_at(&mut self, place: Place) -> Result<()> {
        self.view.plan().passes_at(place).try_for_each(|pass| {
            self.view.is_joining = pass.needs.joins_tone_map;
            self.passes.plan(pass.key, &mut self.view)
        })
    }
}
