//! Finds the longest side that scene textures may have, so that all that the GPU holds fits a budget.

use engine_resources::{Gpu, Texture, TextureDesc};
use engine_scene::{Scene, Texels};

use super::texels::desc_within;
use crate::Result;

/// No budget reduces a texture below this.
const LEAST_SIDE: u32 = 64;

/// A texture that was dropped lives on for some frames, and would be taken for other memory.
const FRAMES_TO_FREE: u8 = 10;

/// Textures grow again only if they then leave this share of their room, so that they do not go back and forth.
const SLACK: u64 = 8;

#[derive(Default)]
pub(super) struct TextureBudget {
    side: Option<u32>,
    /// Of the scene's textures that are on the GPU.
    bytes: u64,
    /// Of everything else.
    other_bytes: u64,
    frames_until_freed: u8,
    /// What `side` was found for.
    room: Option<u64>,
}

fn desc_at(gpu: &Gpu, source: &engine_scene::Texture, side: Option<u32>) -> Result<TextureDesc> {
    let side = side.filter(|_| *source.image.texels() != Texels::Drawn).unwrap_or(u32::MAX);
    desc_within(&source.image, source.color_space, side.min(gpu.profile().max_texture_size()))
}

impl TextureBudget {
    pub(super) fn desc_for(&self, gpu: &Gpu, source: &engine_scene::Texture) -> Result<TextureDesc> {
        desc_at(gpu, source, self.side)
    }

    pub(super) fn exchange(&mut self, dropped: Option<&Texture>, added: Option<&Texture>) {
        let bytes = |texture: Option<&Texture>| texture.map_or(0, |texture| texture.desc().bytes());
        self.bytes = self.bytes + bytes(added) - bytes(dropped);
        self.frames_until_freed = dropped.map_or(self.frames_until_freed, |_| FRAMES_TO_FREE);
    }

    /// Returns whether the side has changed.
    pub(super) fn fit(&mut self, gpu: &Gpu, scene: &Scene, budget: Option<u64>, have_changed: bool) -> bool {
        self.frames_until_freed = self.frames_until_freed.saturating_sub(1);
        let Some(budget) = budget else {
            self.room = None;
            return self.side.take().is_some();
        };
        if self.frames_until_freed == 0 {
            self.other_bytes = gpu.memory().bytes.saturating_sub(self.bytes);
        }
        let room = budget.saturating_sub(self.other_bytes);
        if self.room.replace(room) == Some(room) && !have_changed {
            return false;
        }
        let fits = |&side: &u32| {
            let descs =
                scene.texture_table().iter().filter_map(|(_, source)| desc_at(gpu, source, Some(side)).ok());
            let slack = if self.side.is_some_and(|now| side > now) { room / SLACK } else { 0 };
            descs.map(|desc| desc.bytes()).sum::<u64>() + slack <= room
        };
        let halvings = std::iter::successors(Some(gpu.profile().max_texture_size()), |side| Some(side / 2));
        let side = halvings.take_while(|&side| side >= LEAST_SIDE).find(fits).unwrap_or_else(|| {
            gpu.warn_once(format!(
                "the budget of {budget} bytes is too small, even for textures of {LEAST_SIDE} pixels"
            ));
            LEAST_SIDE
        });
        self.side.replace(side) != Some(side)
    }
}
