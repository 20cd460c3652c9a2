//! The frame, its pass API, and the built-in passes.
//!
//! A [`Renderer`] keeps a GPU cache of a scene and draws a list of views. For each view it culls, then asks every
//! [`Pass`] to plan its steps on a [`View`], then runs the steps whose results are used.

mod cache;
mod camera;
mod cull;
mod draw_list;
mod drawing;
mod error;
mod frame;
mod gbuffer;
mod lights;
mod pass;
pub mod passes;
mod path;
mod quality;
mod renderer;
mod shader_layout;
mod uploads;
mod view_target;

pub use draw_list::{DrawList, Visible};
pub use error::{RenderError, Result};
pub use frame::{ComputeStep, Dispatch, Draw, History, Input, RenderStep, Slot, View};
pub use gbuffer::{GBufferChannel, GBufferLayout};
pub use lights::ViewLight;
pub use pass::{Pass, PassId, Passes, Stage};
pub use path::RenderPath;
pub use quality::Quality;
pub use renderer::{Frame, Renderer};
pub use view_target::ViewTarget;
