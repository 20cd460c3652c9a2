use std::fmt::{self, Display};

use engine_compat::{Feature, Level, Limit};

use crate::{AdapterSummary, Restrictions, RestrictionsError};

/// One requirement that an adapter does not meet.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum UnmetRequirement {
    #[error("level needs {needs}, has {has}")]
    Level { needs: Level, has: Level },
    #[error("{limit} needs {needs}, has {has}")]
    Limit { limit: Limit, needs: u64, has: u64 },
    #[error("lacks the feature {0}")]
    Feature(Feature),
    #[error("cannot render to rgba16float")]
    HdrTarget,
    #[error("cannot present to the window")]
    Window,
    #[error("its name does not contain WGPU_ADAPTER_NAME ({0:?})")]
    Name(String),
    #[error("its driver drew a test picture wrongly")]
    WrongDrawing,
    #[error("failed to open: {0}")]
    Open(String),
}

/// An adapter that was tried and rejected, with the reasons.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rejection {
    /// The rejected adapter.
    pub adapter: AdapterSummary,
    /// The requirements that the adapter does not meet.
    pub unmet: Vec<UnmetRequirement>,
}

impl Display for Rejection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.adapter, joined(&self.unmet, "; "))
    }
}

fn joined(items: &[impl Display], separator: &str) -> String {
    items.iter().map(ToString::to_string).collect::<Vec<_>>().join(separator)
}

const NO_ADAPTER_ADVICE: &str = if cfg!(target_arch = "wasm32") {
    "use a browser with WebGPU or WebGL2, and with hardware acceleration on"
} else if cfg!(target_os = "linux") {
    "install a GPU driver, or Mesa for a software one; for GL on Wayland, try without WAYLAND_DISPLAY"
} else {
    "install a GPU driver, or Mesa for a software one"
};

/// An error in opening a device, or in acquiring a window's surface to draw into.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum DeviceError {
    #[error("no graphics adapter was found (tried {tried}); {NO_ADAPTER_ADVICE}")]
    NoAdapter { tried: String },
    #[error("no adapter meets the requirements. {}", joined(.0, ". "))]
    Unmet(Vec<Rejection>),
    #[error("{variable} is not valid: {0}", variable = Restrictions::VARIABLE)]
    Restrictions(RestrictionsError),
    #[error("the window cannot be drawn to: {0}")]
    Surface(String),
}

/// An error raised by the GPU, its driver or wgpu.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum BackendError {
    #[error("invalid use of the GPU: {0}")]
    Validation(String),
    #[error("the driver failed: {0}")]
    Driver(String),
    #[error("the GPU is out of memory")]
    OutOfMemory,
    #[error("the device was lost: {0}")]
    Lost(String),
}
