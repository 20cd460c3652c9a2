//! The engine's integration tests, in one binary because links are slow. `cargo xtask test` runs each module on the
//! devices that its name says.

#![allow(clippy::unwrap_used, reason = "a test's helpers fail by panicking")]

mod baked_light;
#[cfg(target_os = "linux")]
mod browser;
mod differential;
mod endurance;
mod every_level;
mod from_compat;
mod no_gpu;
mod oracles;
#[cfg(target_os = "linux")]
mod pipeline_cache;
mod programs;
mod released;
mod rooms;
mod support;
#[cfg(target_os = "linux")]
mod windows;
