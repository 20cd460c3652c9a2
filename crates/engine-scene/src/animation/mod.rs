//! Keyframes, and the player that blends them onto nodes and materials.

mod animator;
mod clip;
mod property;

pub use animator::{Animator, Playback};
pub use clip::{Clip, Interpolation, Track};
pub(crate) use property::Subject;
pub use property::{MaterialProperty, Property};
