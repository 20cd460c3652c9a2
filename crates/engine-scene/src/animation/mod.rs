//! Keyframes, the player that blends them onto nodes and materials, and what characters need beyond that.
//!
//! A step runs only `animator`, `playback`, `throttle` and `track`. The other files are linked into games that call
//! them.

mod additive;
mod animator;
mod clip;
mod controls;
mod events;
mod gaits;
mod look_at;
mod playback;
mod played_range;
mod property;
mod resample;
mod retarget;
mod root_motion;
mod throttle;
mod track;
mod two_bone_ik;

pub use additive::AdditiveBase;
pub use animator::Animator;
pub(crate) use animator::check_time_scale;
pub use clip::Clip;
pub use events::ClipEvent;
pub use gaits::Gait;
pub use look_at::LookAt;
pub use playback::Playback;
pub use property::{MaterialProperty, Property, Subject};
pub use retarget::{RestPose, Retarget, RetargetReport};
pub use root_motion::RootMotion;
pub(crate) use throttle::Step;
pub use track::{Interpolation, Track};
pub use two_bone_ik::TwoBoneIk;
