//! Finds the longest side that scene textures may have, so that all that the GPU holds fits a budget.

use engine_resources::{Gpu, Texture, TextureDesc, TextureUsages};
use engine_scene::{Revision, Scene, Texels};

use super::{backlog::at, texels::desc_within};
use crate::Result;

/// The longest sides that a budget may reduce textures to.
const SIDES: [u32; 9] = [16384, 8192, 4096, 2048, 1024, 512, 256, 128, 64];

/// Textures grow again only if they then leave one part in this many of their room free, so that they do not go back
/// and forth.
const SLACK: u64 = 8;

/// A byte count for each of `SIDES`.
type Bytes = [u64; SIDES.len()];

#[derive(Default)]
pub(super) struct TextureBudget {
    side: Option<u32>,
    /// The bytes that each slot's texture would take, and their total. They are kept only while there is a budget.
    of_slot: Vec<Bytes>,
    total: Bytes,
    /// The bytes of the textures that were made for the scene, and have not been freed.
    held: u64,
    /// The textures that the scene no longer needs. A bind group keeps one alive for some frames.
    retired: Vec<Texture>,
}

fn desc_at(gpu: &Gpu, source: &engine_scene::Texture, side: Option<u32>) -> Result<TextureDesc> {
    let side = side.filter(|_| *source.image.texels() != Texels::Drawn).unwrap_or(u32::MAX);
    let desc = desc_within(&source.image, source.color_space, side.min(gpu.profile().max_texture_size()))?;
    let drawn = TextureUsages::TEXTURE_BINDING | TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC;
    let is_storage = source.is_storage && gpu.profile().has_compute();
    Ok(if is_storage {
        desc.usage(drawn | TextureUsages::COPY_DST | TextureUsages::STORAGE_BINDING)
    } else {
        desc
    })
}

impl TextureBudget {
    pub(super) fn desc_for(&self, gpu: &Gpu, source: &engine_scene::Texture) -> Result<TextureDesc> {
        desc_at(gpu, source, self.side)
    }

    /// Counts a new texture's bytes. Of an array, one layer counts.
    pub(super) fn count(&mut self, made: &Texture) {
        self.held += made.desc().bytes() / u64::from(made.layers());
    }

    pub(super) fn retire(&mut self, texture: Texture) {
        match texture.layers() {
            1 => self.retired.push(texture),
            layers => self.held -= texture.desc().bytes() / u64::from(layers),
        }
    }

    /// Chooses the longest side that fits the budget, and returns whether it has changed.
    pub(super) fn fit(&mut self, gpu: &Gpu, scene: &Scene, after: Revision, budget: Option<u64>) -> bool {
        self.held -= self
            .retired
            .extract_if(.., |texture| !texture.is_shared())
            .map(|freed| freed.desc().bytes())
            .sum::<u64>();
        let Some(budget) = budget else {
            (self.of_slot, self.total) = Default::default();
            return self.side.take().is_some();
        };
        let table = scene.texture_table();
        for slot in table.changed(self.side.map_or(Revision::default(), |_| after)) {
            let bytes = |side| {
                table
                    .at(slot)
                    .and_then(|(_, source)| desc_at(gpu, source, Some(side)).ok())
                    .map_or(0, |desc| desc.bytes())
            };
            let now = SIDES.map(bytes);
            let before = std::mem::replace(at(&mut self.of_slot, slot), now);
            self.total = std::array::from_fn(|index| self.total[index] + now[index] - before[index]);
        }
        let room = budget.saturating_sub(gpu.memory().bytes.saturating_sub(self.held));
        let slack = |side| if self.side.is_some_and(|now| side > now) { room / SLACK } else { 0 };
        let fitting = SIDES.into_iter().zip(self.total).find(|&(side, bytes)| bytes + slack(side) <= room);
        let least = SIDES[SIDES.len() - 1];
        if fitting.is_none() {
            gpu.warn_once(format!(
                "the budget of {budget} bytes is too small, even for textures of {least} pixels"
            ));
        }
        let side = fitting.map_or(least, |(side, _)| side);
        self.side.replace(side) != Some(side)
    }
}
