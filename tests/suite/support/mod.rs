//! What the tests share.

pub(crate) mod corpus;
mod device;
mod drawing;
pub(crate) mod gltf;
pub(crate) mod ktx;
#[cfg(target_os = "linux")]
pub(crate) mod panels;
mod picture;
pub(crate) mod reflection;
pub(crate) mod rigs;
pub(crate) mod room;
pub(crate) mod strict_wgsl;
mod studio;
pub(crate) mod variants;

pub(crate) use device::{Watched, core_gpu, engine, gpu, gpu_with, logged_warnings};
pub(crate) use drawing::{FULLSCREEN_VERTEX, draw, read};
pub(crate) use picture::{assert_near, assert_pictures_within, assert_same_picture, linear_to_srgb};
pub(crate) use studio::{Hdr, PATHS, Studio, chalk, font_file, frames_until_done};

pub(crate) type Result<T = (), E = anyhow::Error> = std::result::Result<T, E>;
