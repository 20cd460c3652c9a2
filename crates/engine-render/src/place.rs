//! Where in the frame a pass runs. `frame.rs` has the order.

/// A part of the frame. It runs its built-in passes first, and then those that a game has added to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Stage {
    /// Once a frame, with the first view: simulation.
    Once,
    /// Shadow maps are drawn, and anything else is added that lighting needs.
    Shadows,
    /// Opaque surfaces are written to the G-buffer and to depth.
    GBuffer,
    /// Ambient occlusion is found.
    Occlusion,
    /// Opaque surfaces are lit, into HDR colour.
    Lighting,
    /// The background is filled in.
    Sky,
    /// Blended surfaces are drawn.
    Forward,
    /// Effects on linear, exposed HDR colour.
    HdrPost,
    /// Colour becomes what the display shows, in the target's format.
    ToneMap,
    /// Effects on display colour.
    DisplayPost,
    /// Anything that is drawn over the picture, at full size whatever the render scale.
    Overlay,
    /// Once a frame, over the whole of the last view's target.
    Hud,
}

/// A job in the frame that one pass does. Each is named after its built-in pass in [`passes`](crate::passes).
///
/// [`Settings`](crate::Settings) switch roles, not types of pass. So a pass that replaces a built-in one follows the
/// same presets, and keeps the same fast paths.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Role {
    /// Provides [`Term::Shadows`](crate::Term). It follows [`Settings::shadows`](crate::Settings::shadows).
    Shadows,
    /// Provides [`Term::Fog`](crate::Term).
    Fog,
    /// Keeps highlights from sparkling.
    SpecularAntiAliasing,
    /// Draws the depth of opaque surfaces. Unless there is a G-buffer, it runs where a pass needs that, and under
    /// [`Settings::occluder_prepass`](crate::Settings::occluder_prepass).
    DepthPrepass,
    /// Draws and publishes the G-buffer. It runs on the deferred path, and wherever a pass needs the G-buffer.
    GBuffer,
    /// Provides [`Term::Occlusion`](crate::Term). It follows
    /// [`Settings::ambient_occlusion`](crate::Settings::ambient_occlusion).
    AmbientOcclusion,
    /// Lights the G-buffer. It runs only on the deferred path.
    DeferredLighting,
    /// Draws opaque surfaces with forward shading, as `Forward::Opaque` does.
    ForwardOpaque,
    /// Fills in the background.
    Sky,
    /// Publishes `opaque_color`. It runs only where a pass or a material needs that.
    Snapshot,
    /// Draws the [sorted queue](crate::View::take_sorted), as `Forward::Sorted` does.
    ForwardSorted,
    /// Publishes `object_motion`. It runs only where a pass needs motion vectors.
    MotionVectors,
    /// Spreads bright light. It follows [`Settings::bloom`](crate::Settings::bloom).
    Bloom,
    /// Draws the scene's debug lines.
    Lines,
    /// Turns HDR colour into display colour. [`Pass::tone_mapping`](crate::Pass::tone_mapping) keeps its fast paths.
    ToneMap,
    /// Filters edges, under [`Smoothing::Edge`](crate::Smoothing) and wherever another smoothing is not available.
    AntiAliasing,
    /// Shows a channel of the G-buffer.
    DebugView,
    /// Accumulates frames, under [`Smoothing::Temporal`](crate::Smoothing).
    TemporalAntiAliasing,
}

impl Role {
    /// The stage in which the role's pass runs.
    pub fn stage(self) -> Stage {
        match self {
            Self::Shadows | Self::Fog => Stage::Shadows,
            Self::SpecularAntiAliasing | Self::DepthPrepass | Self::GBuffer => Stage::GBuffer,
            Self::AmbientOcclusion => Stage::Occlusion,
            Self::DeferredLighting | Self::ForwardOpaque => Stage::Lighting,
            Self::Sky => Stage::Sky,
            Self::Snapshot | Self::ForwardSorted | Self::MotionVectors => Stage::Forward,
            Self::Bloom | Self::Lines => Stage::HdrPost,
            Self::ToneMap => Stage::ToneMap,
            Self::AntiAliasing | Self::DebugView | Self::TemporalAntiAliasing => Stage::DisplayPost,
        }
    }
}

/// Where a pass runs. A [`Stage`] or a [`Role`] converts to a place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Place {
    /// In a role, in place of the pass that had it.
    Role(Role),
    /// Just before a role, whether that runs or not.
    Before(Role),
    /// After a stage's roles, and after the passes that were added to the stage earlier.
    EndOf(Stage),
}

impl Place {
    /// The stage that the place lies in.
    pub fn stage(self) -> Stage {
        match self {
            Self::Role(role) | Self::Before(role) => role.stage(),
            Self::EndOf(stage) => stage,
        }
    }

    pub(crate) fn role(self) -> Option<Role> {
        if let Self::Role(role) = self { Some(role) } else { None }
    }
}

impl From<Role> for Place {
    fn from(role: Role) -> Self {
        Self::Role(role)
    }
}

impl From<Stage> for Place {
    fn from(stage: Stage) -> Self {
        Self::EndOf(stage)
    }
}
