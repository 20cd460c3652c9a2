//! The built-in passes. Reach one through [`Passes::find`](crate::Passes::find).
//!
//! Each keeps only a description, and asks for its pipeline when it draws, so a pass that a scene does not use
//! compiles nothing.

mod ambient_occlusion;
mod anti_aliasing;
mod bloom;
mod debug_view;
mod deferred_lighting;
mod effect;
mod fog;
pub(crate) mod forward;
mod gbuffer;
mod lines;
mod motion;
mod shadows;
mod sky;
mod snapshot;
mod temporal;
mod tone_map;

pub use ambient_occlusion::{AmbientOcclusion, Reach};
pub use anti_aliasing::{AntiAliasing, SpecularAntiAliasing};
pub use bloom::Bloom;
pub use debug_view::{Channel, DebugView};
pub use deferred_lighting::DeferredLighting;
pub use effect::Effect;
pub use fog::Fog;
pub use forward::Forward;
pub use gbuffer::GBuffer;
pub use lines::Lines;
pub use motion::MotionVectors;
pub use shadows::Shadows;
pub use sky::Sky;
pub use snapshot::Snapshot;
pub use temporal::TemporalAntiAliasing;
pub use tone_map::ToneMap;

pub use crate::tone::ToneCurve;

/// A pass's settings are public fields, so they are checked when they are used.
fn expect_finite(what: &'static str, numbers: &[f32]) -> crate::Result<()> {
    if numbers.iter().all(|number| number.is_finite()) {
        Ok(())
    } else {
        Err(engine_scene::SceneError::NotFinite(what).into())
    }
}
