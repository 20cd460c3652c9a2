//! The built-in passes. Reach one through [`Passes::find`](engine_render::Passes::find).
//!
//! Each pass keeps only a description, and asks for its pipeline when it draws, so a pass that a scene does not use
//! compiles nothing. They use only the public API, so a game can start its own pass from a copy of one.

mod ambient_occlusion;
mod anti_aliasing;
mod bloom;
mod debug_view;
mod deferred_lighting;
mod depth_prepass;
mod effect;
mod fog;
mod forward;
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
pub use depth_prepass::DepthPrepass;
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

pub use engine_render::ToneCurve;
use engine_render::{BuiltInPass, Passes, Place, Result, Role};

/// Gives each pass the role of its name.
macro_rules! roles {
    ($($pass:ident),*) => {
        $(impl BuiltInPass for $pass {
            fn place(&self) -> Place {
                Role::$pass.into()
            }
        })*

        /// Puts each built-in pass in its role, with its default settings.
        pub fn fill_roles(passes: &mut Passes) -> Result<()> {
            $(passes.add_built_in(<$pass>::default())?; passes.follow_settings::<$pass>();)*
            [Forward::Opaque, Forward::Sorted].into_iter().try_for_each(|pass| passes.add_built_in(pass).map(drop))
        }
    };
}

roles! {
    AmbientOcclusion, AntiAliasing, Bloom, DebugView, DeferredLighting, DepthPrepass, Fog, GBuffer, Lines, MotionVectors,
    Shadows, Sky, Snapshot, SpecularAntiAliasing, TemporalAntiAliasing, ToneMap
}

/// A pass's settings are public fields, so they are checked when they are used.
fn expect_finite(what: &'static str, numbers: &[f32]) -> Result<()> {
    if numbers.iter().all(|number| number.is_finite()) {
        Ok(())
    } else {
        Err(engine_scene::SceneError::NotFinite(what).into())
    }
}
