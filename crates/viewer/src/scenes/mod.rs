//! The built-in scenes. They are made by code, so they need no download.

mod benchmark;
mod cubemap;
mod gbuffer;
mod showcase;
mod sky;
mod tendril;
mod tiles;

use engine_core::{prelude::*, scene::SceneError};
pub(crate) use sky::daylight;

type Result<T> = std::result::Result<T, SceneError>;

/// A built-in scene.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BuiltIn {
    /// Materials, shadows, fog and a skinned mesh, under a generated sky.
    Showcase,
    /// A labelled cube map, as the sky and reflected in spheres of rising roughness.
    Cubemap,
    /// Many objects under moving lights, with something in every G-buffer channel.
    GBuffer,
    /// The fixed cost of a frame.
    OneCube,
    /// 100,000 still cubes.
    Cubes,
    /// 100,000 cubes that all move.
    CubesMoving,
    /// 2,500 spheres under 1,024 moving lights.
    Lights,
    /// 10,000 pillars under a sun with four cascades.
    Shadows,
}

/// Moves a scene to a moment, given in seconds.
pub type Animate = Box<dyn FnMut(&mut Scene, f32) -> Result<()>>;

/// How a scene is meant to be seen.
pub struct Staging {
    /// Its lens and exposure.
    pub camera: Camera,
    /// Where the camera starts.
    pub eye: Vec3,
    /// What it looks at.
    pub target: Vec3,
    /// Where the eye is at each moment, if it moves.
    pub rails: Option<Box<dyn Fn(f32) -> Vec3>>,
    /// Moves everything else, if anything moves.
    pub animate: Option<Animate>,
    /// Sets the passes that it needs.
    pub configure: fn(&mut Engine) -> engine_core::Result<()>,
}

impl Staging {
    pub(crate) fn still(camera: Camera, eye: Vec3, target: Vec3) -> Self {
        Self { camera, eye, target, rails: None, animate: None, configure: |_| Ok(()) }
    }

    fn animated(self, animate: impl FnMut(&mut Scene, f32) -> Result<()> + 'static) -> Self {
        Self { animate: Some(Box::new(animate)), ..self }
    }
}

impl BuiltIn {
    /// Every scene.
    pub const ALL: [Self; 8] = [
        Self::Showcase,
        Self::Cubemap,
        Self::GBuffer,
        Self::OneCube,
        Self::Cubes,
        Self::CubesMoving,
        Self::Lights,
        Self::Shadows,
    ];

    /// Its name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Showcase => "showcase",
            Self::Cubemap => "cubemap",
            Self::GBuffer => "gbuffer",
            Self::OneCube => "one-cube",
            Self::Cubes => "cubes",
            Self::CubesMoving => "cubes-moving",
            Self::Lights => "lights",
            Self::Shadows => "shadows",
        }
    }

    /// Adds everything but the camera to a scene.
    pub fn build(self, scene: &mut Scene) -> Result<Staging> {
        match self {
            Self::Showcase => showcase::build(scene),
            Self::Cubemap => cubemap::build(scene),
            Self::GBuffer => gbuffer::build(scene),
            Self::OneCube => benchmark::one_cube(scene),
            Self::Cubes => benchmark::cubes(scene),
            Self::CubesMoving => benchmark::cubes_moving(scene),
            Self::Lights => benchmark::lights(scene),
            Self::Shadows => benchmark::shadows(scene),
        }
    }
}

/// A bright colour, by its place on the colour wheel in turns.
fn hue(turns: f32) -> Vec3 {
    (Vec3::splat(turns) - vec3(0.0, 1.0, 2.0) / 3.0)
        .map(|turns| 0.5 + 0.5 * (turns * std::f32::consts::TAU).cos())
        .powf(2.0)
}
