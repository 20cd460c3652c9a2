use engine_resources::{Gpu, Texture, TextureDesc};

use crate::Result;

struct Pooled {
    /// The description without its label.
    shape: TextureDesc,
    texture: Texture,
    is_taken: bool,
    was_used: bool,
}

struct Kept {
    view: Option<usize>,
    /// The previous and the current.
    textures: [Texture; 2],
    was_used: bool,
}

/// The textures behind transient slots. One is free again after the last step that uses its slot.
#[derive(Default)]
pub(crate) struct TexturePool {
    transients: Vec<Pooled>,
    histories: Vec<Kept>,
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
    }

    /// Also returns whether they are new.
    pub(super) fn history(
        &mut self,
        gpu: &Gpu,
        view: Option<usize>,
        desc: TextureDesc,
    ) -> Result<([Texture; 2], bool)> {
        if let Some(kept) =
            self.histories.iter_mut().find(|kept| kept.view == view && *kept.textures[0].desc() == desc)
        {
            kept.was_used = true;
            return Ok((kept.textures.clone(), false));
        }
        let textures = [gpu.texture(&desc)?, gpu.texture(&desc)?];
        self.histories.push(Kept { view, textures: textures.clone(), was_used: true });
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
