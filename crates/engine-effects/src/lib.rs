//! Passes that a game may add. They use only the renderer's public API, and a game that adds none links none.

/// Embeds a file of `shaders/`.
macro_rules! embedded {
    ($name:literal) => {
        engine_resources::Shader::new(
            concat!("effects/", $name, ".wesl"),
            include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/", $name, ".wesl")),
        )
    };
}

mod exposure;
mod indirect;
mod reflections;

pub use exposure::AutoExposure;
pub use indirect::{IndirectLight, ProbeBalls};
pub use reflections::Reflections;

/// A pass's settings are public fields, so they are checked when they are used.
fn ensure(holds: bool, otherwise: &'static str) -> engine_render::Result<()> {
    if holds { Ok(()) } else { Err(engine_scene::SceneError::OutOfRange(otherwise).into()) }
}
