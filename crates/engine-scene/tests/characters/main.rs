//! Animation for characters. None of it needs a GPU.

mod additive;
mod clock;
mod events;
mod fades;
mod gaits;
mod ik;
mod keys;
mod retarget;
mod rigs;
mod root_motion;
mod support;
