//! The textures that a view's steps read and draw to: transient, imported, or kept between frames.

use engine_resources::{Attachment, Texture, TextureDesc, TextureFormat};
use engine_scene::TextureId;

use super::{SceneTexture, View, ViewKind};
use crate::{History, Result, Slot};

impl<'f> View<'f> {
    /// A new texture of the view's size. Its first step finds it cleared to zero.
    pub fn transient(&mut self, label: &'static str, format: TextureFormat) -> Slot {
        let [width, height] = self.camera().size;
        self.transient_from(TextureDesc::d2(label, format, width, height))
    }

    /// A new texture of any description.
    pub fn transient_from(&mut self, desc: TextureDesc) -> Slot {
        self.graph.transient(desc, [0.0; 4])
    }

    /// A new texture like another.
    pub fn transient_like(&mut self, slot: Slot) -> Result<Slot> {
        Ok(self.transient_from(self.desc(slot)?.clone()))
    }

    /// A slot for a texture that a pass owns. Its contents are kept, and steps that write it always run.
    pub fn import(&mut self, attachment: impl Into<Attachment>) -> Slot {
        self.graph.import(attachment.into(), None)
    }

    /// A slot for one of the scene's textures, to read or to draw to. A texture that is not uploaded yet is white.
    pub fn scene_texture(&mut self, id: TextureId) -> Result<Slot> {
        Ok(self.import(self.setup.cache.texture(self.gpu(), self.scene(), id)?))
    }

    /// One of the scene's textures, only to sample, once it is uploaded. It is never a layer of an array.
    pub fn sampled_texture(&self, id: TextureId) -> Result<Option<SceneTexture<'f>>> {
        self.scene().texture(id)?;
        self.setup.cache.sampled_texture(self.gpu(), id)
    }

    /// Textures of the view's size that last from frame to frame, for as long as every frame asks for them.
    pub fn history(&mut self, label: &'static str, format: TextureFormat) -> Result<History> {
        let [width, height] = self.camera().size;
        self.history_from(TextureDesc::d2(label, format, width, height))
    }

    /// A history of any description. Each view has its own for each description, label and all.
    pub fn history_from(&mut self, desc: TextureDesc) -> Result<History> {
        let ([previous, current], is_new) =
            self.persistent.pool.history(self.setup.gpu, (self.kind().pane(), self.is_warm_up()), desc)?;
        Ok(History { previous: self.import(&previous), current: self.import(&current), is_new })
    }

    /// The texture of a slot that outlives the frame, such as a history's, to read back what an earlier frame drew.
    pub fn lasting_texture(&self, slot: Slot) -> Result<Option<Texture>> {
        Ok(self.graph.slot(slot)?.imported.as_ref().map(|attachment| attachment.texture().clone()))
    }

    /// A texture that keeps its layers for as long as every frame asks for it. It may have more than were asked for.
    pub fn kept(&mut self, desc: TextureDesc) -> Result<Slot> {
        let (ViewKind::Shown(pane) | ViewKind::Texture(pane)) = self.kind() else {
            return Ok(self.transient_from(desc));
        };
        let texture = self.persistent.pool.kept(self.setup.gpu, pane, &desc)?;
        Ok(self.import(&texture))
    }

    /// Notes what a layer of a [`kept`](Self::kept) texture holds, for a later frame.
    pub fn leave_note<T: 'static>(&mut self, layer: Slot, note: T) -> Result<()> {
        if let Some(place) = self.persistent.pool.note(self.graph.slot(layer)?, layer) {
            *place = Some(Box::new(note));
        }
        Ok(())
    }

    /// The note that was left on a layer. With none, what the layer holds is unknown.
    pub fn take_note<T: 'static>(&mut self, layer: Slot) -> Result<Option<T>> {
        let note = self.persistent.pool.note(self.graph.slot(layer)?, layer).and_then(Option::take);
        Ok(note.and_then(|note| note.downcast().ok()).map(|note| *note))
    }

    /// The description of a slot's texture.
    pub fn desc(&self, slot: Slot) -> Result<&TextureDesc> {
        Ok(&self.graph.slot(slot)?.desc)
    }

    /// Whether an earlier step has written a slot, so that it can be read.
    pub fn is_written(&self, slot: Slot) -> bool {
        self.graph.slot(slot).is_ok_and(|data| data.is_written)
    }

    /// Offers a slot to later passes.
    pub fn publish(&mut self, name: &'f str, slot: Slot) {
        self.graph.publish(name, slot);
    }

    /// The slot that was last published under a name.
    pub fn published(&self, name: &str) -> Result<Slot> {
        self.graph.published(name)
    }

    /// Gives a transient slot a full mip chain. Returns false for an imported slot, which stays as it is.
    pub fn add_mips(&mut self, slot: Slot) -> Result<bool> {
        let data = self.graph.slot_mut(slot)?;
        if data.imported.is_none() {
            data.desc = data.desc.clone().all_mips();
        }
        Ok(data.imported.is_none())
    }

    /// Adds a step that fills a slot's later mips from its first.
    pub fn generate_mips(&mut self, slot: Slot) -> Result<()> {
        self.graph.generate_mips(slot)
    }

    /// The mean of each pixel's samples in a multisampled slot, as they are now. It takes no pass of its own.
    pub fn resolve(&mut self, samples: Slot) -> Result<Slot> {
        self.graph.resolve(samples)
    }
}
