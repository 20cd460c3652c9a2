//! What the tests share.

pub(crate) mod corpus;
mod device;
mod drawing;
pub(crate) mod gltf;
mod picture;
pub(crate) mod variants;

pub(crate) use device::{Watched, core_gpu, engine, gpu, gpu_with};
pub(crate) use drawing::{FULLSCREEN_VERTEX, draw, read};
pub(crate) use picture::{Studio, assert_near, assert_same_picture, linear_to_srgb};

pub(crate) type Result<T = ()> = anyhow::Result<T>;
