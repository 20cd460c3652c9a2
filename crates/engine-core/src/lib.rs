//! A compat-first 3D renderer for games: what it accepts on a desktop runs on the weakest WebGPU device.
//!
//! Start from the [`prelude`]. `run` opens a window, or takes a page's canvas, and calls the game in every frame; an [`Engine`] can also
//! be driven by the game's own loop, with any window or with none.
//!
//! A program that follows the guides keeps working in later releases, unless users gain by a break; `CHANGELOG.md` then
//! has the upgrade step. The types of the cargo features `hud` and `unchecked-wgpu` follow egui's and wgpu's versions.

mod compile_stalls;
mod config;
mod engine;
mod error;
mod governor;
#[cfg(feature = "hud")]
mod hud;
#[cfg(all(feature = "runner", not(target_arch = "wasm32")))]
mod logger;
#[cfg(feature = "runner")]
mod runner;
mod screenshot;

pub use bytemuck;
pub use config::Config;
#[cfg(feature = "hud")]
pub use egui;
pub use engine::Engine;
pub use engine_assets as assets;
pub use engine_device as device;
#[cfg(feature = "effects")]
pub use engine_effects as effects;
pub use engine_render as render;
pub use engine_render::Pane;
pub use engine_resources as gpu;
pub use engine_scene as scene;
pub use engine_shader as wgsl;
pub use error::{Error, Result};
pub use glam;
pub use governor::Governor;
#[cfg(all(feature = "runner", not(target_arch = "wasm32")))]
pub use logger::{LOG_FILTER, log_to_stderr};
#[cfg(all(feature = "runner", target_os = "android"))]
pub use runner::android::AndroidApp;
#[cfg(feature = "runner")]
pub use runner::{Button, Input, KeyCode, MouseButton, Orbit, Tick, Touch, run};
pub use screenshot::{EncodePng, Screenshot};

/// What most games need.
pub mod prelude {
    pub use engine_device::Requirements;
    pub use engine_render::{
        Content, Needs, Pass, Quality, RenderError, Role, Settings, Smoothing, Stage, Streaming, View,
        passes::Effect,
    };
    pub use engine_resources::{Feature, Gpu, Level, Limit, Pipeline, PipelineDesc, Shader, shader};
    pub use engine_scene::{
        Appearance, Background, Camera, Environment, Layers, Light, Material, Mesh, Node, NodeId, Scene,
        Transform, custom_material,
    };
    pub use glam::{Quat, Vec2, Vec3, Vec4, vec2, vec3, vec4};

    pub use crate::{Config, Engine, Pane};
    #[cfg(feature = "runner")]
    pub use crate::{KeyCode, MouseButton, Orbit, Tick, run};
}
