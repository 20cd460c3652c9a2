//! Tests that run on every target.

mod costs;
mod custom_materials;
mod deform;
mod effects;
mod everything;
mod far_out;
mod fast_path;
mod games;
mod layers;
mod lighting;
mod lowering;
mod materials;
mod own_effects;
mod passes;
mod probes;
mod providers;
mod routes;
mod shadows;
mod sky;
mod staying_alive;
mod streaming;
mod textures;
mod transfers;
