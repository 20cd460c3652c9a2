use std::{
    fmt,
    hash::{Hash, Hasher},
    marker::PhantomData,
};

use engine_resources::Gpu;

use crate::{Needs, Result, View};

/// When a pass runs. Within a stage, passes run in the order in which they were added.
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

/// A part of the frame. The value holds a game's settings, and lasts until it is removed.
pub trait Pass: 'static {
    /// What it keeps on the GPU. That of a built-in pass may change in any release.
    type State: 'static;

    /// Builds its GPU state. It is called again after a device loss, and after a shader is reloaded.
    fn create(&self, gpu: &Gpu) -> Result<Self::State>;

    /// What it needs of a view. Saying so lets the view take cheaper formats, and merge its steps with others.
    fn needs(&self, _state: &Self::State) -> Needs {
        Needs::UNDECLARED
    }

    /// Adds its steps to a view. It is called for each view of each frame.
    fn plan<'f>(&'f self, state: &'f Self::State, view: &mut View<'f>) -> Result<()>;
}

/// A pass that was added to a renderer.
pub struct PassId<P>(pub(crate) u64, pub(crate) PhantomData<fn() -> P>);

impl<P> Clone for PassId<P> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<P> Copy for PassId<P> {}

impl<P> PartialEq for PassId<P> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<P> Eq for PassId<P> {}

impl<P> Hash for PassId<P> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl<P> fmt::Debug for PassId<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", short_name::<P>(), self.0)
    }
}

pub(crate) fn short_name<P>() -> &'static str {
    let path = std::any::type_name::<P>().split('<').next().unwrap_or_default();
    path.rsplit("::").next().unwrap_or(path)
}
