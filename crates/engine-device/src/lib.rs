//! Device negotiation: [`Requirements`] go in; a [`Device`], its frozen [`Capabilities`] and a [`Report`]
//! come out.

mod capabilities;
mod device;
mod error;
mod faults;
#[cfg(any(target_os = "linux", target_os = "android", windows))]
mod gl_context;
#[cfg(any(target_os = "linux", windows))]
mod gl_slots;
mod grant;
mod held;
mod negotiate;
mod offer;
#[cfg_attr(target_arch = "wasm32", path = "platform/browser.rs")]
#[cfg_attr(not(target_arch = "wasm32"), path = "platform/native.rs")]
mod platform;
mod probe;
mod report;
mod requirements;
mod restrictions;
mod surface;
mod task;

pub use capabilities::{AdapterSummary, Capabilities, Compression};
pub use device::{Device, LayoutEntry, RawDevice};
pub use error::{DeviceError, Fault, Rejection, Shortfall};
pub use grant::grant;
pub use held::Held;
pub use negotiate::{negotiate, negotiate_for_window};
pub use offer::Offer;
pub use platform::{WindowHandle, setting};
pub use report::{FeatureOutcome, Report};
pub use requirements::{Backend, LevelRequest, Requirements};
pub use restrictions::{Restrictions, RestrictionsError};
pub use surface::{Surface, SurfaceFrame};
pub use task::Task;
#[cfg(feature = "unchecked-wgpu")]
pub use wgpu;
