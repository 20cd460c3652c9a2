//! The render graph: one view's slots and steps, and the render passes that they become. It knows nothing of scenes.

mod declare;
mod execute;
mod plan;
mod pool;
mod record;
mod schedule;
mod slot;
mod step;

pub use declare::{ComputeStep, RenderStep};
pub(crate) use execute::execute;
pub(crate) use plan::Graph;
pub(crate) use pool::TexturePool;
pub use record::{Dispatch, Draw};
pub use slot::{History, Slot};
pub use step::Input;
