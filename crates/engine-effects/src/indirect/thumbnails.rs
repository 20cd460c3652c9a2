//! Small copies of the textures that rays hit, in one atlas. They are rendered, so a source may have any format.

use engine_render::{Result, Slot, View};
use engine_resources::{Gpu, PipelineDesc, Texture, TextureDesc, TextureFormat};
use engine_scene::{Texels, TextureId};
use rustc_hash::{FxHashMap, FxHashSet};

/// `THUMBNAIL_SIDE` in `rays.wesl`.
const SIDE: u32 = 32;
const MAX_THUMBNAILS: usize = 1024;

/// A texture that gets a thumbnail, identified by its current contents.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Source {
    texture: Texture,
    layer: Option<u32>,
    /// The identity of the texels, since an array layer may be given new ones.
    texels: *const Texels,
}

impl Source {
    /// The source for a scene texture, once that is uploaded.
    pub(super) fn of(view: &View, id: TextureId) -> Option<Self> {
        let engine_render::SceneTexture { texture, layer, .. } = view.material_texture(id)?;
        Some(Self { texture: texture.clone(), layer, texels: view.scene().texture(id).ok()?.image.texels() })
    }

    /// A dummy source for each pipeline: a 2D texture, and an array layer.
    pub(super) fn of_each_kind(gpu: &Gpu) -> Result<[Self; 2]> {
        let source =
            |desc, layer| gpu.texture(&desc).map(|texture| Self { texture, layer, texels: std::ptr::null() });
        let format = TextureFormat::Rgba8Unorm;
        Ok([
            source(TextureDesc::d2("warm-up", format, 1, 1), None)?,
            source(TextureDesc::d2_array("warm-up", format, 1, 1, 1), Some(0))?,
        ])
    }
}

pub(super) struct Thumbnails {
    atlas: Texture,
    /// Each texture's slot in the atlas.
    slots: FxHashMap<Source, u32>,
    undrawn: Vec<Source>,
}

fn atlas(gpu: &Gpu, count: usize) -> Result<Texture> {
    let side = ((count as f32).sqrt().ceil() as u32).next_power_of_two() * SIDE;
    Ok(gpu.texture(&TextureDesc::d2("thumbnails", TextureFormat::Rgba8UnormSrgb, side, side))?)
}

impl Thumbnails {
    pub(super) fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self { atlas: atlas(gpu, 1)?, slots: FxHashMap::default(), undrawn: Vec::new() })
    }

    /// Keeps thumbnails for `textures` alone, of which the most important come first. Returns whether any is new.
    #[expect(clippy::mutable_key_type, reason = "a texture hashes by its identity")]
    pub(super) fn request(&mut self, gpu: &Gpu, textures: &[Source]) -> Result<bool> {
        let mut seen = FxHashSet::default();
        let mut wanted = Vec::from_iter(textures.iter().filter(|&texture| seen.insert(texture)));
        if wanted.len() > MAX_THUMBNAILS {
            gpu.warn_once(format!(
                "indirect light takes colour from only {MAX_THUMBNAILS} textures, and the rest count as white"
            ));
            wanted.drain(MAX_THUMBNAILS..).for_each(|texture| _ = seen.remove(texture));
        }
        if wanted.len() > (self.atlas.width() / SIDE).pow(2) as usize {
            self.atlas = atlas(gpu, wanted.len())?;
            self.slots.clear();
        }
        self.slots.retain(|texture, _| seen.contains(texture));
        let taken = FxHashSet::from_iter(self.slots.values().copied());
        wanted.retain(|texture| !self.slots.contains_key(texture));
        self.undrawn.retain(|texture| self.slots.contains_key(texture));
        for (&texture, slot) in wanted.iter().zip((0..).filter(|slot| !taken.contains(slot))) {
            self.slots.insert(texture.clone(), slot);
            self.undrawn.push(texture.clone());
        }
        Ok(!wanted.is_empty())
    }

    /// The number by which shaders find a texture's thumbnail, or 0 if it has none.
    pub(super) fn number(&self, texture: Option<Source>) -> u32 {
        texture.and_then(|texture| self.slots.get(&texture)).map_or(0, |slot| slot + 1)
    }

    /// Draws the new thumbnails, and returns the atlas.
    pub(super) fn plan<'f>(&mut self, view: &mut View<'f>, desc: &'f PipelineDesc) -> Result<Slot> {
        let (atlas, across) = (view.import(&self.atlas), self.atlas.width() / SIDE);
        let new = Vec::from_iter(
            self.undrawn.drain(..).filter_map(|texture| Some((*self.slots.get(&texture)?, texture))),
        );
        if new.is_empty() {
            return Ok(atlas);
        }
        view.render("thumbnails").target(atlas).record(move |draw| {
            for (slot, Source { texture, layer, .. }) in new {
                draw.set_pipeline(&draw.gpu().pipeline(&desc.clone().flag("layered", layer.is_some()))?)?;
                draw.pass().set_viewport([slot % across * SIDE, slot / across * SIDE, SIDE, SIDE])?;
                draw.bind("source", &texture);
                let layer = layer.unwrap_or(0);
                draw.draw(0..3, layer..layer + 1)?;
            }
            Ok(())
        })?;
        Ok(atlas)
    }
}
