//! Files to scene data: glTF models, images and environments. Nothing here needs a GPU.

mod environment;
mod error;
mod gltf;
mod image;
mod job;
#[cfg(feature = "ktx2")]
mod ktx;
mod loading;
mod options;

pub use error::{LoadError, Problem};
pub use loading::{Loading, Source, load_environment, load_image, load_model};
pub use options::LoadOptions;
