//! Tests that need no device.

mod animation;
mod budget;
mod compression;
mod governor;
mod guides;
mod loading;
mod mutation;
mod negotiation;
mod rules_page;
mod scene;
mod shaders;
