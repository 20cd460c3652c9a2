//! The textures that a view's steps read and write.

use engine_resources::{Attachment, TextureDesc, TextureFormat};
use engine_scene::TextureId;

use super::View;
use crate::{RenderError, Result};

/// A texture that steps of one view read and write. It has memory only while they need it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot {
    view: u32,
    pub(super) index: usize,
    pub(super) layer: Option<u32>,
}

impl Slot {
    pub(super) fn new(view: u32, index: usize) -> Self {
        Self { view, index, layer: None }
    }

    /// One layer or cube face, to draw to. Reading it still binds them all.
    pub fn layer(self, layer: u32) -> Self {
        Self { layer: Some(layer), ..self }
    }
}

/// Two textures that trade places in each frame.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct History {
    /// What the last frame left in `current`.
    pub previous: Slot,
    /// For this frame to write.
    pub current: Slot,
    /// If so, `previous` holds zeros: this is the first frame, or the description or the device has changed.
    pub is_new: bool,
}

pub(super) struct SlotData {
    pub(super) desc: TextureDesc,
    /// What its first step finds in it.
    pub(super) clear: [f32; 4],
    /// A texture that outlives the frame, in place of one from the pool.
    pub(super) imported: Option<Attachment>,
    pub(super) is_written: bool,
    /// Whether its first step finds what it held before.
    pub(super) is_kept: bool,
}

impl<'f> View<'f> {
    /// A new texture of the view's size. Its first step finds it cleared to zero.
    pub fn transient(&mut self, label: &'static str, format: TextureFormat) -> Slot {
        let [width, height] = self.camera().size;
        self.transient_from(TextureDesc::d2(label, format, width, height))
    }

    /// A new texture of any description.
    pub fn transient_from(&mut self, desc: TextureDesc) -> Slot {
        self.slots.push(SlotData {
            desc,
            clear: [0.0; 4],
            imported: None,
            is_written: false,
            is_kept: false,
        });
        Slot::new(self.id, self.slots.len() - 1)
    }

    /// A new texture like another.
    pub fn transient_like(&mut self, slot: Slot) -> Result<Slot> {
        Ok(self.transient_from(self.desc(slot)?.clone()))
    }

    /// A slot for a texture that a pass owns. Its contents are kept, and steps that write it always run.
    pub fn import(&mut self, attachment: impl Into<Attachment>) -> Slot {
        let attachment = attachment.into();
        let slot = self.transient_from(attachment.texture().desc().clone());
        let data = &mut self.slots[slot.index];
        (data.imported, data.is_written, data.is_kept) = (Some(attachment), true, true);
        slot
    }

    /// What a slot holds.
    pub fn desc(&self, slot: Slot) -> Result<&TextureDesc> {
        self.slots
            .get(slot.index)
            .filter(|_| slot.view == self.id)
            .map(|data| &data.desc)
            .ok_or(RenderError::ForeignSlot)
    }

    /// Whether an earlier step has written a slot, so that it can be read.
    pub fn is_written(&self, slot: Slot) -> bool {
        self.desc(slot).is_ok() && self.slots[slot.index].is_written
    }

    /// Offers a slot to later passes.
    pub fn publish(&mut self, name: &'f str, slot: Slot) {
        self.published.push((name, slot));
    }

    /// The slot that was last published under a name.
    pub fn published(&self, name: &str) -> Result<Slot> {
        let found = self.published.iter().rev().find(|(published, _)| *published == name);
        found.map(|&(_, slot)| slot).ok_or_else(|| RenderError::Unpublished(name.to_owned()))
    }

    /// A slot for one of the scene's textures, to read or to draw to.
    pub fn scene_texture(&mut self, id: TextureId) -> Result<Slot> {
        Ok(self.import(self.setup.cache.texture(id)?))
    }

    /// Textures of the view's size that last from frame to frame, for as long as every frame asks for them.
    pub fn history(&mut self, label: &'static str, format: TextureFormat) -> Result<History> {
        let [width, height] = self.camera().size;
        self.history_from(TextureDesc::d2(label, format, width, height))
    }

    /// A history of any description. Each view has its own for each description, label and all.
    pub fn history_from(&mut self, desc: TextureDesc) -> Result<History> {
        let ([previous, current], is_new) =
            self.scratch.pool.history(self.setup.gpu, self.setup.index, desc)?;
        Ok(History { previous: self.import(&previous), current: self.import(&current), is_new })
    }
}
