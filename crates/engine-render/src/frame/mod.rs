//! Planning and running the steps of one view.

mod draw;
mod execute;
mod output;
mod pool;
mod slots;
mod step;
mod view;

pub use draw::{Dispatch, Draw};
pub(crate) use pool::TexturePool;
pub use slots::{History, Slot};
pub use step::{ComputeStep, Input, RenderStep};
pub use view::View;
pub(crate) use view::{Scratch, ViewSetup};
