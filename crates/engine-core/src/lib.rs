//! A compat-first 3D renderer for games: what it accepts on a desktop runs on the weakest WebGPU device.
//!
//! Start from the [`prelude`]. `run` opens a window and calls the game in every frame; an [`Engine`] can also
//! be driven by the game's own loop, with any window or with none.

mod config;
mod engine;
mod error;
#[cfg(all(feature = "runner", not(target_arch = "wasm32")))]
mod runner;
mod screenshot;

pub use bytemuck;
pub use config::Config;
pub use engine::Engine;
pub use engine_assets as assets;
pub use engine_device as device;
pub use engine_render as render;
pub use engine_resources as gpu;
pub use engine_scene as scene;
pub use engine_shader as wgsl;
pub use error::{Error, Result};
pub use glam;
#[cfg(all(feature = "runner", not(target_arch = "wasm32")))]
pub use runner::{Input, KeyCode, MouseButton, Orbit, Tick, run};
pub use screenshot::Screenshot;

/// What most games need.
pub mod prelude {
    pub use engine_device::Requirements;
    pub use engine_render::{Pass, RenderError, Stage, View};
    pub use engine_resources::{Feature, Gpu, Level, Limit, Pipeline, PipelineDesc, Shader, shader};
    pub use engine_scene::{
        Background, Camera, Environment, Light, Material, Mesh, Node, NodeId, Scene, Transform,
    };
    pub use glam::{Quat, Vec2, Vec3, Vec4, vec2, vec3, vec4};

    pub use crate::{Config, Engine};
    #[cfg(all(feature = "runner", not(target_arch = "wasm32")))]
    pub use crate::{Orbit, Tick, run};
}
