//! Tests that run on every target.

mod deform;
mod effects;
mod everything;
mod fast_path;
mod layers;
mod lighting;
mod lowering;
mod materials;
mod passes;
mod probes;
mod shadows;
mod sky;
mod textures;
