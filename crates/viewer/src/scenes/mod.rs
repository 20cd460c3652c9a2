//! The built-in scenes. They are made by code, so they need no download.

mod benchmark;
mod courtyard;
mod cubemap;
mod game_shaped;
mod garden;
mod gbuffer;
mod runner;
mod showcase;
mod sky;
mod streaming;
mod tendril;
mod tiles;
mod town;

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
    /// 5,000 different meshes, with 500 textured materials.
    ManyMeshes,
    /// 300 characters of 50 joints, each at its own point in a clip.
    Crowd,
    /// Districts that are spawned and unloaded as the camera travels.
    Streaming,
    /// Thin rails, foliage, a running figure and sparks, before a moving camera.
    Garden,
    /// Two kilometres of streets, with 50 million triangles, traffic, walkers and lamps.
    Town,
    /// A cloister and a room, under a moving sun, with a door and a carried lamp.
    Courtyard,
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
    /// Whether it is meant to have indirect light, reflections, and exposure that adapts.
    pub is_interior: bool,
}

impl Staging {
    pub(crate) fn still(camera: Camera, eye: Vec3, target: Vec3) -> Self {
        Self { camera, eye, target, rails: None, animate: None, configure: |_| Ok(()), is_interior: false }
    }

    fn animated(self, animate: impl FnMut(&mut Scene, f32) -> Result<()> + 'static) -> Self {
        Self { animate: Some(Box::new(animate)), ..self }
    }
}

impl BuiltIn {
    /// Every scene.
    pub const ALL: [Self; 14] = [
        Self::Showcase,
        Self::Cubemap,
        Self::GBuffer,
        Self::OneCube,
        Self::Cubes,
        Self::CubesMoving,
        Self::Lights,
        Self::Shadows,
        Self::ManyMeshes,
        Self::Crowd,
        Self::Streaming,
        Self::Garden,
        Self::Town,
        Self::Courtyard,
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
            Self::ManyMeshes => "many-meshes",
            Self::Crowd => "crowd",
            Self::Streaming => "streaming",
            Self::Garden => "garden",
            Self::Town => "town",
            Self::Courtyard => "courtyard",
        }
    }

    /// How many objects or lights a benchmark scene has, if that can be changed.
    pub fn count(self) -> Option<u32> {
        match self {
            Self::Showcase
            | Self::Cubemap
            | Self::GBuffer
            | Self::OneCube
            | Self::Streaming
            | Self::Garden
            | Self::Courtyard => None,
            Self::Cubes | Self::CubesMoving => Some(100_000),
            Self::Lights => Some(1024),
            Self::Shadows => Some(10_000),
            Self::ManyMeshes => Some(5000),
            Self::Crowd => Some(300),
            Self::Town => Some(town::COUNT),
        }
    }

    /// Adds everything but the camera to a scene. `count` takes the place of its own.
    pub fn build(self, scene: &mut Scene, count: Option<u32>) -> Result<Staging> {
        let count = count.or(self.count()).unwrap_or(1);
        match self {
            Self::Showcase => showcase::build(scene),
            Self::Cubemap => cubemap::build(scene),
            Self::GBuffer => gbuffer::build(scene),
            Self::OneCube => benchmark::one_cube(scene),
            Self::Cubes => benchmark::cubes(scene, count),
            Self::CubesMoving => benchmark::cubes_moving(scene, count),
            Self::Lights => benchmark::lights(scene, count),
            Self::Shadows => benchmark::shadows(scene, count),
            Self::ManyMeshes => game_shaped::many_meshes(scene, count),
            Self::Crowd => game_shaped::crowd(scene, count),
            Self::Streaming => streaming::build(scene),
            Self::Garden => garden::build(scene),
            Self::Town => town::build(scene, count),
            Self::Courtyard => courtyard::build(scene),
        }
    }
}

/// A bright colour, by its place on the colour wheel in turns.
fn hue(turns: f32) -> Vec3 {
    (Vec3::splat(turns) - vec3(0.0, 1.0, 2.0) / 3.0)
        .map(|turns| 0.5 + 0.5 * (turns * std::f32::consts::TAU).cos())
        .powf(2.0)
}
