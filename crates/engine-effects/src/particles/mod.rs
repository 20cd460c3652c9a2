//! Particles whose paths are worked out in the vertex shader. The CPU only notes when and where runs of them were born.

mod drawing;
mod puffs;

use engine_render::Result;
use engine_scene::{TextureId, Transform};
use glam::{Vec3, Vec4};
use puffs::Puffs;

use crate::ensure;

/// `KEYS` in `particles.wesl`.
const MOST_KEYS: usize = 8;
const MOST_ALIVE: u32 = 1_000_000;

/// Particles, which leave their node along its +Y. Where a field has two numbers, each particle takes one between them.
/// A change to any but the `rate` also holds for those in flight, and makes them jump if it alters their path.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Emitter {
    /// How many are born in a second. It starts at 0, for bursts alone.
    pub rate: f32,
    /// In seconds.
    pub lifetime: [f32; 2],
    /// In metres a second. The node's scale applies.
    pub speed: [f32; 2],
    /// The widest angle from +Y. At pi they go every way.
    pub spread: f32,
    /// The size of the box around the node in which they are born.
    pub area: Vec3,
    /// Their acceleration, in the world.
    pub gravity: Vec3,
    /// Each second multiplies their speed by `exp(-drag)`.
    pub drag: f32,
    /// Their width in metres, at up to 8 even steps through their life.
    pub size: Vec<f32>,
    /// Their colour and alpha, likewise. Unless they are lit, the colour is radiance.
    pub color: Vec<Vec4>,
    /// The most radians a second that one turns. Above 0, they also start at any angle.
    pub spin: f32,
    /// The seconds of travel by which each is lengthened. Above 0, they point along their path, and do not spin.
    pub stretch: f32,
    /// With none, each is a soft dot.
    pub texture: Option<TextureId>,
    /// The columns and rows of a flipbook, which plays once through each life, from the top left.
    pub frames: [u8; 2],
    /// The metres over which they fade as they near an opaque surface or the camera. Above 0, the view is copied once.
    pub softness: f32,
    /// Whether they scatter the scene's light, with its shadows, as smoke does.
    pub is_lit: bool,
    /// Whether they only add light, as sparks do.
    pub is_additive: bool,
    /// Whether those in flight move with the node.
    pub follows_node: bool,
    /// Whether it starts as if it had long been running.
    pub starts_full: bool,
    puffs: Puffs,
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
            puffs: Puffs::default(),
        }
    }
}

setters!(Emitter: rate: f32, lifetime: [f32; 2], speed: [f32; 2], spread: f32, area: Vec3, gravity: Vec3, drag: f32,
    size: impl Into<Vec<f32>>, color: impl Into<Vec<Vec4>>, spin: f32, stretch: f32, texture: TextureId, frames: [u8; 2],
    softness: f32, follows_node: bool, starts_full: bool);

impl Emitter {
    /// Has the scene light them.
    pub fn lit(self) -> Self {
        Self { is_lit: true, ..self }
    }

    /// Has them only add light.
    pub fn additive(self) -> Self {
        Self { is_additive: true, ..self }
    }

    /// Releases some at once, from the node, in the next frame. A hidden node releases none.
    pub fn burst(&mut self, count: u32) {
        self.puffs.ask(count, None);
    }

    /// As [`burst`](Self::burst), from a place in the world and along a direction. One emitter can so serve many places.
    pub fn burst_at(&mut self, count: u32, position: Vec3, direction: Vec3) {
        let rotation = glam::Quat::from_rotation_arc(Vec3::Y, direction.normalize_or(Vec3::Y));
        self.puffs.ask(count, Some(Transform::at(position).rotated(rotation).to_affine()));
    }

    /// How many were born within the longest lifetime, or are to be released. At 0, a finished burst's node can be removed.
    pub fn alive(&self) -> u32 {
        self.puffs.count()
    }

    fn check_fields(&self) -> Result<()> {
        let is_amount = |number: &f32| number.is_finite() && *number >= 0.0;
        let rises = |[least, most]: [f32; 2]| least.is_finite() && most.is_finite() && least <= most;
        ensure(
            [self.rate, self.spread, self.drag, self.spin, self.stretch, self.softness].iter().all(is_amount),
            "an emitter's rate, spread, drag, spin, stretch and softness must be finite, and not negative",
        )?;
        ensure(
            rises(self.lifetime) && self.lifetime[0] > 0.0,
            "an emitter's lifetimes must be above 0, the least first",
        )?;
        ensure(rises(self.speed), "an emitter's speeds must be finite, the least first")?;
        ensure(
            self.area.is_finite() && self.gravity.is_finite(),
            "an emitter's area and gravity must be finite",
        )?;
        ensure(
            [self.size.len(), self.color.len()].iter().all(|keys| (1..=MOST_KEYS).contains(keys)),
            "an emitter must have from 1 to 8 sizes, and from 1 to 8 colours",
        )?;
        ensure(
            self.size.iter().chain(self.color.iter().flat_map(AsRef::as_ref)).all(is_amount),
            "an emitter's sizes and colours must be finite, and not negative",
        )?;
        ensure(!self.frames.contains(&0), "a flipbook must have a column and a row")?;
        ensure(
            self.rate * self.lifetime[1] <= MOST_ALIVE as f32,
            "an emitter's rate times its lifetime can be at most a million",
        )
    }

    /// How far a particle's edge can get from where it was born, under a node's scale.
    fn reach(&self, scale: f32) -> f32 {
        let (seconds, speed) =
            (self.lifetime[1] + self.stretch, self.speed[0].abs().max(self.speed[1].abs()));
        let coasting = seconds.min(self.drag.recip() + self.stretch);
        let falling = self.gravity.length() * (seconds * seconds / 2.0).min(seconds / self.drag);
        (self.area.length() / 2.0 + speed * coasting) * scale
            + falling
            + self.size.iter().copied().fold(0.0, f32::max)
    }
}
