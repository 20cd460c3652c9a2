//! The frame, its pass API, and the built-in passes.
//!
//! A [`Renderer`] keeps a GPU cache of a scene and draws a list of views. For each view it culls, then asks every
//! [`Pass`] to plan its steps on a [`View`], then runs the steps whose results are used.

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
mod pass;
mod pass_list;
pub mod passes;
mod path;
mod present;
mod quality;
mod recipe;
mod renderer;
mod route;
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
mod view_target;

pub use content::Content;
pub use draw_list::{DrawList, Visible};
pub use error::{RenderError, Result};
pub use footprint::Footprint;
pub use gbuffer::{GBufferChannel, GBufferLayout};
pub use graph::{ComputeStep, Dispatch, Draw, History, Input, RenderStep, Slot};
pub use lighting::{Provider, Term};
pub use lights::ViewLight;
pub use lod::LevelsOfDetail;
pub use needs::Needs;
pub use pass::{Pass, PassId, Stage};
pub use pass_list::Passes;
pub use path::RenderPath;
pub use quality::Quality;
pub use renderer::{Frame, Renderer};
pub use settings::{Settings, Smoothing};
pub use streaming::{Progress, Streaming};
pub use view::{Blended, Output, Placed, SceneStamp, SceneTexture, View, ViewKind};
pub use view_target::ViewTarget;
