//! Tests that run on every target.

mod fast_path;
mod lighting;
mod lowering;
mod materials;
mod passes;
mod sky;
mod textures;
