//! Stateless particles, whose paths the vertex shader computes. The CPU only records when and where batches of them
//! were emitted.

mod drawing;
mod emission;

use emission::Emission;
use engine_render::Result;
use engine_scene::{TextureId, Transform};
use glam::{Vec3, Vec4};

use crate::ensure;

/// `KEYS` in `particles.wesl`.
const MAX_KEYS: usize = 8;
const MAX_ALIVE: u32 = 1_000_000;

/// A particle emitter, which emits along its node's +Y. Where a field has two numbers, each particle takes a random
/// value between them. A change to any field but `rate` also applies to live particles, and makes them jump if it
/// alters their path.
///
/// ```
/// # use engine_effects::Emitter;
/// # use glam::{Vec3, vec4};
/// let fountain = Emitter::default().rate(200.0).speed([3.0, 4.0]).gravity(Vec3::Y * -9.8);
/// let mut sparks = Emitter::default().color([vec4(30.0, 14.0, 3.0, 1.0)]).additive();
/// sparks.burst(50);
/// assert_eq!(sparks.alive(), 50);
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Emitter {
    /// The number of particles emitted per second. The default is 0, for bursts alone.
    pub rate: f32,
    /// The range of lifetimes, in seconds.
    pub lifetime: [f32; 2],
    /// The range of initial speeds, in metres per second. The node's scale applies.
    pub speed: [f32; 2],
    /// The emission cone's half angle around +Y, in radians. At pi, particles go in every direction.
    pub spread: f32,
    /// The size of the box around the node in which particles are emitted.
    pub area: Vec3,
    /// The particles' acceleration, in world space.
    pub gravity: Vec3,
    /// Linear drag: each second multiplies a particle's speed by `exp(-drag)`.
    pub drag: f32,
    /// A particle's width in metres over its lifetime, as up to 8 evenly spaced keys.
    pub size: Vec<f32>,
    /// A particle's colour and alpha over its lifetime, as up to 8 evenly spaced keys. For unlit particles, the colour
    /// is radiance.
    pub color: Vec<Vec4>,
    /// The maximum angular speed, in radians per second. Above 0, particles also start at a random angle.
    pub spin: f32,
    /// Lengthens each particle by this many seconds of its travel. Above 0, particles align with their velocity, and do
    /// not spin.
    pub stretch: f32,
    /// The particles' texture. With `None`, each is a soft dot.
    pub texture: Option<TextureId>,
    /// The columns and rows of a flipbook, which plays once over each lifetime, from the top left.
    pub frames: [u8; 2],
    /// Soft particles: the distance in metres over which they fade near an opaque surface or the camera. Above 0, the
    /// view is copied once.
    pub softness: f32,
    /// Whether particles scatter the scene's light, with its shadows, as smoke does.
    pub is_lit: bool,
    /// Whether particles blend additively, as sparks do.
    pub is_additive: bool,
    /// Whether live particles move with the node: simulation in local space.
    pub follows_node: bool,
    /// Whether the emitter is prewarmed: it starts, and is shown again, as if it had long been running.
    pub starts_full: bool,
    emission: Emission,
}

impl Default for Emitter {
    fn default() -> Self {
        Self {
            rate: 0.0,
            lifetime: [1.0; 2],
            speed: [1.0; 2],
            spread: 0.3,
            area: Vec3::ZERO,
            gravity: Vec3::ZERO,
            drag: 0.0,
            size: vec![0.1],
            color: vec![Vec4::ONE],
            spin: 0.0,
            stretch: 0.0,
            texture: None,
            frames: [1; 2],
            softness: 0.0,
            is_lit: false,
            is_additive: false,
            follows_node: false,
            starts_full: false,
            emission: Emission::default(),
        }
    }
}

setters!(Emitter: rate: f32, lifetime: [f32; 2], speed: [f32; 2], spread: f32, area: Vec3, gravity: Vec3, drag: f32,
    size: impl Into<Vec<f32>>, color: impl Into<Vec<Vec4>>, spin: f32, stretch: f32, texture: TextureId, frames: [u8; 2],
    softness: f32, follows_node: bool, starts_full: bool);

impl Emitter {
    /// Makes the particles lit by the scene.
    pub fn lit(self) -> Self {
        Self { is_lit: true, ..self }
    }

    /// Makes the particles blend additively.
    pub fn additive(self) -> Self {
        Self { is_additive: true, ..self }
    }

    /// Emits `count` particles at once, from the node, in the next frame. A hidden node emits none.
    pub fn burst(&mut self, count: u32) {
        self.emission.queue_burst(count, None);
    }

    /// Like [`burst`](Self::burst), but from a world position and along a direction. One emitter can thus serve many
    /// places.
    pub fn burst_at(&mut self, count: u32, position: Vec3, direction: Vec3) {
        let rotation = glam::Quat::from_rotation_arc(Vec3::Y, direction.normalize_or(Vec3::Y));
        self.emission.queue_burst(count, Some(Transform::at(position).rotated(rotation).to_affine()));
    }

    /// The number of particles emitted within the longest lifetime, or queued in bursts. At 0, a finished burst's node
    /// can be removed.
    pub fn alive(&self) -> u32 {
        self.emission.count()
    }

    fn check_fields(&self) -> Result<()> {
        let is_amount = |number: &f32| number.is_finite() && *number >= 0.0;
        let is_range = |[min, max]: [f32; 2]| min.is_finite() && max.is_finite() && min <= max;
        ensure(
            [self.rate, self.spread, self.drag, self.spin, self.stretch, self.softness].iter().all(is_amount),
            "an emitter's rate, spread, drag, spin, stretch and softness must be finite, and not negative",
        )?;
        ensure(
            is_range(self.lifetime) && self.lifetime[0] > 0.0,
            "an emitter's lifetimes must be above 0, the least first",
        )?;
        ensure(is_range(self.speed), "an emitter's speeds must be finite, the least first")?;
        ensure(
            self.area.is_finite() && self.gravity.is_finite(),
            "an emitter's area and gravity must be finite",
        )?;
        ensure(
            [self.size.len(), self.color.len()].iter().all(|keys| (1..=MAX_KEYS).contains(keys)),
            "an emitter must have from 1 to 8 sizes, and from 1 to 8 colours",
        )?;
        ensure(
            self.size.iter().chain(self.color.iter().flat_map(AsRef::as_ref)).all(is_amount),
            "an emitter's sizes and colours must be finite, and not negative",
        )?;
        ensure(!self.frames.contains(&0), "a flipbook must have a column and a row")?;
        ensure(
            self.rate * self.lifetime[1] <= MAX_ALIVE as f32,
            "an emitter's rate times its lifetime can be at most a million",
        )
    }

    /// How far a particle's edge can get from its emission point, under a node's scale.
    fn max_distance(&self, scale: f32) -> f32 {
        let (seconds, speed) =
            (self.lifetime[1] + self.stretch, self.speed[0].abs().max(self.speed[1].abs()));
        let coasting = seconds.min(self.drag.recip() + self.stretch);
        let falling = self.gravity.length() * (seconds * seconds / 2.0).min(seconds / self.drag);
        (self.area.length() / 2.0 + speed * coasting) * scale
            + falling
            + self.size.iter().copied().fold(0.0, f32::max)
    }
}
