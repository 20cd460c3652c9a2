use std::{
    fmt,
    hash::{Hash, Hasher},
    marker::PhantomData,
};

use engine_resources::Gpu;

use crate::{Content, Needs, Place, Result, ToneMapping, View};

/// A part of the frame. The value holds a game's settings for it, and lasts until it is removed.
///
/// ```
/// # use engine_render::{Needs, Pass, Result, View};
/// # use engine_resources::{Gpu, PipelineDesc, Shader};
/// /// Draws a shader's full-screen triangle over the picture.
/// struct Veil(Shader);
///
/// impl Pass for Veil {
///     type State = PipelineDesc;
///
///     fn create(&self, _gpu: &Gpu) -> Result<PipelineDesc> {
///         Ok(PipelineDesc::new(self.0.clone()))
///     }
///
///     fn needs(&self, _: &PipelineDesc) -> Needs {
///         Needs::NOTHING.hdr_color()
///     }
///
///     fn plan<'f>(&'f self, desc: &'f PipelineDesc, view: &mut View<'f>) -> Result<()> {
///         let color = view.color();
///         view.render("veil").target(color).fullscreen(desc.clone())
///     }
/// }
/// ```
pub trait Pass: 'static {
    /// What the pass keeps on the GPU. The state of a built-in pass may change in any release.
    type State: 'static;

    /// Builds the pass's GPU state. It is called again after a device loss and a shader reload, and once more before its
    /// first frame if a warm-up has dropped steps that write its own textures or buffers.
    fn create(&self, gpu: &Gpu) -> Result<Self::State>;

    /// What the pass needs of a view. The less that all passes need, the cheaper the view's path and formats are.
    fn needs(&self, state: &Self::State) -> Needs;

    /// Adds the pass's steps to a view. It is called for each view of each frame. In a
    /// [warm-up](View::is_warm_up) the steps may be recorded and never run.
    fn plan<'f>(&'f self, state: &'f Self::State, view: &mut View<'f>) -> Result<()>;

    /// The content that the pass now brings into other shaders, as fog of some density does. A renderer that
    /// [streams](crate::Renderer::streaming) compiles for it in the background.
    fn content(&self) -> Option<Content> {
        None
    }

    /// For a pass in [`Role::ToneMap`](crate::Role): its curve, if surface shaders may apply that in its place.
    /// Without one, every view keeps HDR colour, which rules out MSAA.
    fn tone_mapping(&self) -> Option<ToneMapping> {
        None
    }
}

/// A pass that knows where it runs, as all of the engine's do. See [`Passes::add_built_in`](crate::Passes::add_built_in).
pub trait BuiltInPass: Pass {
    /// The pass's role, or its stage.
    fn place(&self) -> Place;
}

/// Identifies a pass among those of all renderers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct PassKey(pub(crate) u64);

/// A pass that was added to a renderer.
pub struct PassId<P>(pub(crate) PassKey, pub(crate) PhantomData<fn() -> P>);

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
        write!(f, "{} {}", short_name::<P>(), self.0.0)
    }
}

pub(crate) fn short_name<P>() -> &'static str {
    last_segment(std::any::type_name::<P>())
}

/// Not inlined, so that a download has one copy for all types of pass.
#[inline(never)]
fn last_segment(type_name: &str) -> &str {
    let path = type_name.split('<').next().unwrap_or_default();
    path.rsplit("::").next().unwrap_or(path)
}
