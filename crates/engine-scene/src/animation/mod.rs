//! Keyframes, and the player that blends them onto nodes and materials.

mod animator;
mod clip;
mod pace;
mod property;

pub use animator::{Animator, Playback};
pub use clip::{Clip, Interpolation, Track};
pub(crate) use pace::Step;
pub(crate) use property::Subject;
pub use property::{MaterialProperty, Property};
