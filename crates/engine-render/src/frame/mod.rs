//! Planning and running the steps of one view.

mod draw;
mod execute;
mod pool;
mod step;
mod uploads;
mod view;

pub use draw::{Dispatch, Draw};
pub(crate) use pool::TexturePool;
pub use step::{ComputeStep, Input, RenderStep};
pub(crate) use uploads::Uploads;
pub(crate) use view::ViewSetup;
pub use view::{Slot, View};
