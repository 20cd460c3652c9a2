//! Optional passes that a game may add. They use only the renderer's public API, and a game that adds none links none.

/// Embeds a file of `shaders/`.
macro_rules! embedded {
    ($name:literal) => {
        engine_resources::Shader::new(
            concat!("effects/", $name, ".wesl"),
            include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/", $name, ".wesl")),
        )
    };
}

/// Embeds a file of `shaders/` that has a material's hooks.
macro_rules! embedded_code {
    ($name:literal) => {{
        let shader = embedded!($name);
        engine_scene::CustomMaterial::new(shader.name(), shader.text())
    }};
}

/// Gives a type a builder method for each listed field.
macro_rules! setters {
    ($owner:ty: $($field:ident: $value:ty),+ $(,)?) => {
        #[allow(missing_docs, reason = "each sets the field of its name")]
        impl $owner {
            $(pub fn $field(mut self, $field: $value) -> Self {
                self.$field = $field.into();
                self
            })+
        }
    };
}

/// Implements `BuiltInPass`, which gives each pass its stage.
macro_rules! stages {
    ($($pass:ty: $stage:ident),+ $(,)?) => {
        $(impl engine_render::BuiltInPass for $pass {
            fn place(&self) -> engine_render::Place {
                engine_render::Stage::$stage.into()
            }
        })+
    };
}

stages! {
    BakedLight: Shadows,
    IndirectLight: Shadows,
    ProbeBalls: Sky,
    Reflections: Sky,
    Outline: Forward,
    AutoExposure: HdrPost,
    ColorGrading: DisplayPost,
}

mod attached;
mod clip_plane;
mod decals;
mod exposure;
mod followers;
mod geometry_store;
mod grading;
mod indirect;
mod kernel;
mod mirror;
mod outline;
mod overlay;
mod owned;
mod particles;
mod plane;
mod polyline;
mod quads;
mod reflections;
mod shadow_catcher;
mod sky;
mod sprite;
#[cfg(feature = "text")]
mod text;
mod textured_pipeline;
mod watcher;

pub use attached::{Attachable, Attached};
pub use clip_plane::ClipPlane;
pub use decals::Decal;
pub use exposure::AutoExposure;
pub use followers::follow;
pub use grading::{ColorGrading, CubeError};
pub use indirect::{BakedLight, BakedLightError, IndirectLight, ProbeBalls};
pub use kernel::{Kernel, KernelData, KernelError, KernelState};
pub use mirror::Mirror;
pub use outline::Outline;
pub use overlay::Overlay;
pub use particles::Emitter;
pub use polyline::Polyline;
pub use quads::{Facing, Size};
pub use reflections::Reflections;
pub use shadow_catcher::ShadowCatcher;
pub use sky::Daylight;
pub use sprite::Sprite;
#[cfg(feature = "text")]
pub use text::{Align, Font, FontError, Text};

/// Validates a setting. A pass's settings are public fields, so they are checked when they are used.
fn ensure(holds: bool, message: &'static str) -> engine_render::Result<()> {
    if holds { Ok(()) } else { Err(engine_scene::SceneError::OutOfRange(message).into()) }
}
