//! Device negotiation: [`Requirements`] go in; a [`Device`], its frozen [`Capabilities`] and a [`Report`]
//! come out.

mod capabilities;
mod context_guarded;
mod device;
mod error;
mod error_sink;
#[cfg(any(target_os = "linux", target_os = "android", windows))]
mod gl_context;
#[cfg(any(target_os = "linux", windows))]
mod gl_slots;
mod grant;
mod negotiate;
#[cfg(not(target_arch = "wasm32"))]
mod pipeline_cache;
#[cfg_attr(target_arch = "wasm32", path = "platform/browser.rs")]
#[cfg_attr(not(target_arch = "wasm32"), path = "platform/native.rs")]
mod platform;
mod probe;
mod report;
mod requirements;
mod restrictions;
mod support;
mod surface;
mod task;

pub use capabilities::{AdapterSummary, Capabilities, Compression};
pub use context_guarded::ContextGuarded;
pub use device::{Device, LayoutEntry, RawDevice};
pub use error::{BackendError, DeviceError, Rejection, UnmetRequirement};
pub use grant::grant;
pub use negotiate::{negotiate, negotiate_for_window};
pub use platform::{WindowHandle, setting};
pub use report::{FeatureOutcome, Report};
pub use requirements::{Backend, LevelRequest, Requirements};
pub use restrictions::{Restrictions, RestrictionsError};
pub use support::AdapterSupport;
pub use surface::{Surface, SurfaceFrame};
pub use task::Task;
#[cfg(feature = "unchecked-wgpu")]
pub use wgpu;
