use std::any::Any;

use engine_resources::{Gpu, Texture, TextureDesc};

use super::{Slot, slot::SlotData};
use crate::Result;

struct Pooled {
    /// The description without its label.
    shape: TextureDesc,
    texture: Texture,
    is_taken: bool,
    was_used: bool,
}

/// The view that owns a history: a pane, or none for probes, and whether the view is a warm-up.
type Owner = (Option<usize>, bool);

struct HistoryPair {
    view: Owner,
    /// The previous frame's texture, and the current frame's.
    textures: [Texture; 2],
    was_used: bool,
}

/// A pass's note of what a layer holds.
type Note = Option<Box<dyn Any>>;

struct Kept {
    view: usize,
    texture: Texture,
    notes: Vec<Note>,
    was_used: bool,
}

/// The textures behind slots. A transient's texture is free again after the last step that uses it.
#[derive(Default)]
pub(crate) struct TexturePool {
    transients: Vec<Pooled>,
    histories: Vec<HistoryPair>,
    kept: Vec<Kept>,
}

impl TexturePool {
    /// Frees what the last frame did not use.
    pub(crate) fn begin_frame(&mut self) {
        self.transients.retain_mut(|pooled| {
            pooled.is_taken = false;
            std::mem::take(&mut pooled.was_used)
        });
        self.histories.retain_mut(|kept| {
            kept.textures.swap(0, 1);
            std::mem::take(&mut kept.was_used)
        });
        self.kept.retain_mut(|kept| std::mem::take(&mut kept.was_used));
    }

    /// A texture with at least the layers of a description. It never shrinks, so that it is seldom made again.
    pub(crate) fn kept(&mut self, gpu: &Gpu, view: usize, desc: &TextureDesc) -> Result<Texture> {
        let [.., layers] = desc.size();
        let is_alike =
            |kept: &Kept| kept.view == view && kept.texture.desc().clone().with_layers(layers) == *desc;
        self.kept.retain(|kept| !is_alike(kept) || kept.texture.layers() >= layers);
        if let Some(kept) = self.kept.iter_mut().find(|kept| is_alike(kept)) {
            kept.was_used = true;
            return Ok(kept.texture.clone());
        }
        let texture = gpu.texture(desc)?;
        self.kept.push(Kept {
            view,
            texture: texture.clone(),
            notes: (0..layers).map(|_| None).collect(),
            was_used: true,
        });
        Ok(texture)
    }

    /// The note of a layer. Only the layers of kept textures have one.
    pub(crate) fn note(&mut self, data: &SlotData, layer: Slot) -> Option<&mut Note> {
        let texture = data.imported.as_ref()?.texture();
        self.kept.iter_mut().find(|kept| kept.texture == *texture)?.notes.get_mut(layer.part()[0] as usize)
    }

    /// Has every layer drawn again, as after a frame that failed.
    pub(crate) fn forget_contents(&mut self) {
        self.kept.iter_mut().for_each(|kept| kept.notes.fill_with(|| None));
    }

    /// A view's two history textures for a description, and whether they are new.
    pub(crate) fn history(
        &mut self,
        gpu: &Gpu,
        view: Owner,
        desc: TextureDesc,
    ) -> Result<([Texture; 2], bool)> {
        if let Some(kept) =
            self.histories.iter_mut().find(|kept| kept.view == view && *kept.textures[0].desc() == desc)
        {
            kept.was_used = true;
            return Ok((kept.textures.clone(), false));
        }
        let textures = [gpu.texture(&desc)?, gpu.texture(&desc)?];
        self.histories.push(HistoryPair { view, textures: textures.clone(), was_used: true });
        Ok((textures, true))
    }

    pub(super) fn take(&mut self, gpu: &Gpu, desc: &TextureDesc) -> Result<Texture> {
        let shape = desc.clone().label("");
        let index = self
            .transients
            .iter()
            .position(|pooled| !pooled.is_taken && pooled.shape == shape)
            .unwrap_or(self.transients.len());
        if index == self.transients.len() {
            self.transients.push(Pooled {
                shape,
                texture: gpu.texture(desc)?,
                is_taken: false,
                was_used: false,
            });
        }
        let pooled = &mut self.transients[index];
        (pooled.is_taken, pooled.was_used) = (true, true);
        Ok(pooled.texture.clone())
    }

    pub(super) fn give_back(&mut self, texture: &Texture) {
        self.transients
            .iter_mut()
            .filter(|pooled| pooled.texture == *texture)
            .for_each(|pooled| pooled.is_taken = false);
    }
}
