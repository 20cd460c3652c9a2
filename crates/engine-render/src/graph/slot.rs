//! The textures that steps read and write.

use engine_resources::{Attachment, TextureDesc};

/// A texture that steps of one view read and write. It has memory only while they need it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot {
    pub(super) graph: u32,
    pub(super) index: usize,
    pub(super) layer: Option<u32>,
    pub(super) mip: Option<u32>,
}

impl Slot {
    /// One layer or cube face of the slot, to draw to. Reading the result still binds all layers.
    pub fn layer(self, layer: u32) -> Self {
        Self { layer: Some(layer), ..self }
    }

    /// One mip, to draw to or to read alone. A step can read one mip while it draws to another.
    pub fn mip(self, mip: u32) -> Self {
        Self { mip: Some(mip), ..self }
    }

    /// The layer and the mip that a step draws to.
    pub(super) fn part(self) -> [u32; 2] {
        [self.layer, self.mip].map(Option::unwrap_or_default)
    }
}

/// Two textures that swap roles in each frame.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct History {
    /// What the last frame left in `current`.
    pub previous: Slot,
    /// For this frame to write.
    pub current: Slot,
    /// Whether `previous` holds zeros: this is the first frame, or the description or the device has changed.
    pub is_new: bool,
}

pub(crate) struct SlotData {
    pub(crate) desc: TextureDesc,
    /// The slot's clear colour. With none, its first step finds what it held before.
    pub(crate) clear: Option<[f32; 4]>,
    /// A texture that outlives the frame, in place of one from the pool.
    pub(crate) imported: Option<Attachment>,
    pub(crate) is_written: bool,
}
