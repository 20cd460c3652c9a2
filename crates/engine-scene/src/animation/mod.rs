//! Keyframes, the player that blends them onto nodes and materials, and what characters need beyond that.
//!
//! A step runs only `animator`, `playback`, `pace` and `track`. The other files are linked into games that call them.

mod additive;
mod animator;
mod clip;
mod events;
mod gaits;
mod look_at;
mod pace;
mod playback;
mod property;
mod reach;
mod rekey;
mod retarget;
mod root_motion;
mod sweep;
mod track;
mod transport;

pub use additive::AdditiveBase;
pub use animator::Animator;
pub(crate) use animator::check_time_scale;
pub use clip::Clip;
pub use events::ClipEvent;
pub use gaits::Gait;
pub use look_at::LookAt;
pub(crate) use pace::Step;
pub use playback::Playback;
pub use property::{MaterialProperty, Property, Subject};
pub use reach::TwoBoneIk;
pub use retarget::{RestPose, Retarget, RetargetReport};
pub use root_motion::RootMotion;
pub use track::{Interpolation, Track};
