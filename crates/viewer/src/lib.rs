//! The viewer: a window or a web page, and the `render`, `bake`, `info`, `doctor`, `check`, `bench` and `sheet` commands. It uses only
//! `engine-core`, as a game would.

mod app;
#[cfg_attr(target_arch = "wasm32", allow(dead_code, reason = "a page has only the window's flags"))]
mod cli;
#[cfg(not(target_arch = "wasm32"))]
mod commands;
mod device_info;
#[cfg_attr(target_arch = "wasm32", allow(dead_code, reason = "a page saves no references"))]
mod doctor;
mod exhibit;
mod files;
mod framing;
#[cfg(target_arch = "wasm32")]
mod page;
#[cfg(any(target_arch = "wasm32", test))]
mod query;
pub mod scenes;
mod show;
#[cfg(not(target_arch = "wasm32"))]
mod terminal;

#[cfg(target_arch = "wasm32")]
pub use page::main;
#[cfg(not(target_arch = "wasm32"))]
pub use terminal::main;
