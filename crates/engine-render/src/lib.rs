//! The frame, its pass API, and the built-in passes.
//!
//! A [`Renderer`] keeps a GPU cache of a scene, and draws [`Pane`]s. For each it decides which passes run (`plan`),
//! culls, has each [`Pass`] add its steps to a [`View`] (`frame.rs`), and runs the steps whose results are used.

// The built-in passes name this crate as a game does, so that their files compile outside it too.
extern crate self as engine_render;

mod cache;
mod camera;
mod content;
mod draw_list;
mod draw_objects;
mod error;
mod far_to_near;
mod footprint;
mod frame;
mod gbuffer;
mod graph;
mod lighting;
mod lights;
mod lod;
mod needs;
mod order;
mod pane;
mod pass;
mod pass_list;
pub mod passes;
mod path;
mod place;
mod plan;
mod present;
mod quality;
mod renderer;
mod runs;
mod settings;
#[cfg(test)]
mod shader_layout;
#[cfg(feature = "lod")]
mod simplify;
mod sorter;
mod streaming;
mod tone;
mod uploads;
mod view;
mod view_request;

pub use content::Content;
pub use draw_list::{DrawList, Visible};
pub use engine_cull::Frustum;
pub use error::{RenderError, Result};
pub use footprint::Footprint;
pub use gbuffer::{GBufferChannel, GBufferLayout};
pub use graph::{ComputeStep, Dispatch, Draw, History, Input, RenderStep, Slot};
pub use lighting::{Provider, Term};
pub use lights::ViewLight;
pub use lod::LevelsOfDetail;
pub use needs::Needs;
pub use pane::{FrameTarget, OffscreenView, Pane};
pub use pass::{BuiltInPass, Pass, PassId};
pub use pass_list::Passes;
pub use path::RenderPath;
pub use place::{Place, Role, Stage};
pub use quality::Quality;
pub use renderer::{Frame, Renderer, Throttle};
pub use settings::{Settings, Smoothing, ViewSettings};
#[cfg(feature = "lod")]
pub use simplify::LevelsTask;
pub use streaming::{Progress, Streaming};
pub use tone::{ToneCurve, ToneMapping};
pub use view::{
    Blended, BlendedDraw, Output, SceneObject, SceneStamp, SceneTexture, SortedDraw, View, ViewKind,
};
