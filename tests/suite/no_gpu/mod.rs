//! Tests that need no device.

mod budget;
mod loading;
mod negotiation;
mod rules_page;
mod scene;
mod shaders;
