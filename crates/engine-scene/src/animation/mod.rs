//! Keyframes, and the player that blends them onto nodes.

mod animator;
mod clip;

pub use animator::{Animator, Playback};
pub use clip::{Clip, Interpolation, Property, Track};
