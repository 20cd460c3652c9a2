//! A game for the browser tests. `index.html` has its other half.

#[cfg(target_arch = "wasm32")]
mod formats;
#[cfg(target_arch = "wasm32")]
pub mod game;

fn main() {}
