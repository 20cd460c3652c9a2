//! Tests that need no device.

mod animation;
mod budget;
mod compression;
mod loading;
mod mutation;
mod negotiation;
mod rules_page;
mod scene;
mod shaders;
