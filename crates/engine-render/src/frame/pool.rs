use engine_resources::{Gpu, Texture, TextureDesc};

use crate::Result;

struct Pooled {
    /// The description without its label.
    shape: TextureDesc,
    texture: Texture,
    is_taken: bool,
    was_used: bool,
}

/// The textures behind transient slots. One is free again after the last step that uses its slot.
#[derive(Default)]
pub(crate) struct TexturePool(Vec<Pooled>);

impl TexturePool {
    /// Frees what the last frame did not use.
    pub(crate) fn begin_frame(&mut self) {
        self.0.retain_mut(|pooled| {
            pooled.is_taken = false;
            std::mem::take(&mut pooled.was_used)
        });
    }

    pub(super) fn take(&mut self, gpu: &Gpu, desc: &TextureDesc) -> Result<Texture> {
        let shape = desc.clone().label("");
        let index = self
            .0
            .iter()
            .position(|pooled| !pooled.is_taken && pooled.shape == shape)
            .unwrap_or(self.0.len());
        if index == self.0.len() {
            self.0.push(Pooled { shape, texture: gpu.texture(desc)?, is_taken: false, was_used: false });
        }
        let pooled = &mut self.0[index];
        (pooled.is_taken, pooled.was_used) = (true, true);
        Ok(pooled.texture.clone())
    }

    pub(super) fn give_back(&mut self, texture: &Texture) {
        self.0
            .iter_mut()
            .filter(|pooled| pooled.texture == *texture)
            .for_each(|pooled| pooled.is_taken = false);
    }
}
