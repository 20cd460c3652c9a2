//! Files to scene data: glTF models, images and environments. Nothing here needs a GPU.

mod environment;
mod error;
mod gltf;
mod image;
mod options;

pub use environment::load_environment;
pub use error::{LoadError, Problem};
pub use options::LoadOptions;

pub use self::{gltf::load_model, image::load_image};
