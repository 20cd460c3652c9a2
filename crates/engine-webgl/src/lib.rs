//! Turns on wgpu's WebGL2 backend, and has no code.
//!
//! A `cfg` can leave out a dependency, and cannot leave out a feature. So a shipped site's program for WebGPU is built
//! without this crate, though the game has the feature `webgl`.
