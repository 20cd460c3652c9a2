//! The built-in passes. Reach one through [`Passes::find`](crate::Passes::find).
//!
//! Each keeps only a description, and asks for its pipeline when it draws, so a pass that a scene does not use
//! compiles nothing.

mod debug_view;
mod deferred_lighting;
mod forward;
mod gbuffer;
mod sky;
mod tone_map;

pub use debug_view::{Channel, DebugView};
pub use deferred_lighting::DeferredLighting;
pub use forward::Forward;
pub use gbuffer::GBuffer;
pub use sky::Sky;
pub use tone_map::{ToneCurve, ToneMap};
