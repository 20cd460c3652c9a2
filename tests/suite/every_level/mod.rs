//! Tests that run on lavapipe, on bare GLES 3.1 and on GLES 3.0.

mod fast_path;
mod lighting;
mod lowering;
mod materials;
mod passes;
mod sky;
mod textures;
