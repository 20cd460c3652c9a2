use std::path::PathBuf;

use engine_assets::LoadError;
use engine_device::DeviceError;
use engine_render::RenderError;
use engine_resources::{GpuError, Rule, ShaderError, Violation};
use engine_scene::SceneError;

/// Anything that can go wrong in the engine. Each message is one line that names the cause.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Error {
    #[error(transparent)]
    Device(#[from] DeviceError),
    #[error(transparent)]
    Gpu(#[from] GpuError),
    #[error(transparent)]
    Load(#[from] LoadError),
    #[error(transparent)]
    Render(#[from] RenderError),
    #[error(transparent)]
    Scene(#[from] SceneError),
    #[error("the scene has no camera; add a `Node::camera`")]
    NoCamera,
    #[error("the node has no `{0}` attached")]
    NotAttached(String),
    #[error("the device was lost, and the browser has not granted another yet")]
    NoDevice,
    #[error("cannot write {path:?}: {reason}")]
    #[non_exhaustive]
    Save { path: PathBuf, reason: String },
    #[cfg(feature = "effects")]
    #[error("cannot load {path:?}: {problem}")]
    #[non_exhaustive]
    BakedLight { path: PathBuf, problem: engine_effects::BakedLightError },
    #[error("there is no light to bake: the scene has no opaque, unskinned mesh in the light's layers")]
    NothingToBake,
    #[error("cannot watch {path:?}: {reason}")]
    #[non_exhaustive]
    Watch { path: PathBuf, reason: String },
    #[error("there is no display to open a window on: {0}")]
    NoDisplay(String),
    #[error("the page has no canvas that matches {0:?}")]
    NoCanvas(String),
    #[error("the page's order {order} cannot be read: {reason}")]
    #[non_exhaustive]
    Order { order: String, reason: String },
    #[error("an event for the page cannot be written as JSON: {0}")]
    Event(String),
    #[error("the window failed: {0}")]
    Window(String),
}

/// What the engine's calls return.
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// The compatibility rule that was broken, if that is what went wrong.
    pub fn rule(&self) -> Option<Rule> {
        match self {
            Self::Gpu(error) => error.rule(),
            Self::Render(error) => error.rule(),
            _ => None,
        }
    }
}

impl From<Violation> for Error {
    fn from(error: Violation) -> Self {
        Self::Gpu(error.into())
    }
}

impl From<ShaderError> for Error {
    fn from(error: ShaderError) -> Self {
        Self::Gpu(error.into())
    }
}
