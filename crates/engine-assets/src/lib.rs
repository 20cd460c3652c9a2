//! Files to scene data: glTF models, images and environments. Nothing here needs a GPU.

#[cfg(target_arch = "wasm32")]
mod browser;
mod confinement;
mod disk;
mod environment;
mod error;
mod gltf;
mod image;
mod job;
mod loading;
mod named_files;
mod options;
#[cfg(not(target_arch = "wasm32"))]
mod package;
mod progress;
mod source;
#[doc(hidden)]
pub mod tasks;
mod threads;

#[cfg(target_arch = "wasm32")]
pub use browser::{accept_drop, read_element};
pub use error::{LoadError, Problem};
pub use loading::{Loading, load_bytes, load_environment, load_image, load_model};
pub use options::LoadOptions;
#[cfg(not(target_arch = "wasm32"))]
pub use package::Package;
pub use progress::LoadProgress;
pub use source::Source;
