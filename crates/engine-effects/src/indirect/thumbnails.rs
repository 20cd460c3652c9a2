//! Small copies of the textures that rays meet, in one atlas. They are drawn, so any format will do.

use engine_render::{Result, Slot, View};
use engine_resources::{Gpu, PipelineDesc, Texture, TextureDesc, TextureFormat};
use engine_scene::{Texels, TextureId};
use rustc_hash::{FxHashMap, FxHashSet};

/// `THUMBNAIL_SIDE` in `rays.wesl`.
const SIDE: u32 = 32;
const MOST: usize = 1024;

/// A texture as it is now.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Source {
    texture: Texture,
    layer: Option<u32>,
    /// A layer may be given other texels.
    texels: *const Texels,
}

impl Source {
    /// Once it has arrived.
    pub(super) fn of(view: &View, id: TextureId) -> Option<Self> {
        let engine_render::SceneTexture { texture, layer, .. } = view.material_texture(id)?;
        Some(Self { texture: texture.clone(), layer, texels: view.scene().texture(id).ok()?.image.texels() })
    }

    /// One for each pipeline.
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
    /// Each texture's place in the atlas.
    places: FxHashMap<Source, u32>,
    undrawn: Vec<Source>,
}

fn atlas(gpu: &Gpu, count: usize) -> Result<Texture> {
    let side = ((count as f32).sqrt().ceil() as u32).next_power_of_two() * SIDE;
    Ok(gpu.texture(&TextureDesc::d2("thumbnails", TextureFormat::Rgba8UnormSrgb, side, side))?)
}

impl Thumbnails {
    pub(super) fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self { atlas: atlas(gpu, 1)?, places: FxHashMap::default(), undrawn: Vec::new() })
    }

    /// Keeps these alone. The most important come first. Returns whether any is new.
    #[expect(clippy::mutable_key_type, reason = "a texture hashes by its identity")]
    pub(super) fn want(&mut self, gpu: &Gpu, textures: &[Source]) -> Result<bool> {
        let mut seen = FxHashSet::default();
        let mut wanted = Vec::from_iter(textures.iter().filter(|&texture| seen.insert(texture)));
        if wanted.len() > MOST {
            gpu.warn_once(format!(
                "indirect light takes colour from only {MOST} textures, and the rest count as white"
            ));
            wanted.drain(MOST..).for_each(|texture| _ = seen.remove(texture));
        }
        if wanted.len() > (self.atlas.width() / SIDE).pow(2) as usize {
            self.atlas = atlas(gpu, wanted.len())?;
            self.places.clear();
        }
        self.places.retain(|texture, _| seen.contains(texture));
        let taken = FxHashSet::from_iter(self.places.values().copied());
        wanted.retain(|texture| !self.places.contains_key(texture));
        self.undrawn.retain(|texture| self.places.contains_key(texture));
        for (&texture, place) in wanted.iter().zip((0..).filter(|place| !taken.contains(place))) {
            self.places.insert(texture.clone(), place);
            self.undrawn.push(texture.clone());
        }
        Ok(!wanted.is_empty())
    }

    /// What shaders know one by. That of none is 0.
    pub(super) fn number(&self, texture: Option<Source>) -> u32 {
        texture.and_then(|texture| self.places.get(&texture)).map_or(0, |place| place + 1)
    }

    /// Draws those that are new.
    pub(super) fn plan<'f>(&mut self, view: &mut View<'f>, desc: &'f PipelineDesc) -> Result<Slot> {
        let (atlas, across) = (view.import(&self.atlas), self.atlas.width() / SIDE);
        let new = Vec::from_iter(
            self.undrawn.drain(..).filter_map(|texture| Some((*self.places.get(&texture)?, texture))),
        );
        if new.is_empty() {
            return Ok(atlas);
        }
        view.render("thumbnails").target(atlas).record(move |draw| {
            for (place, Source { texture, layer, .. }) in new {
                draw.set_pipeline(&draw.gpu().pipeline(&desc.clone().flag("layered", layer.is_some()))?)?;
                draw.pass().set_viewport([place % across * SIDE, place / across * SIDE, SIDE, SIDE])?;
                draw.bind("source", &texture);
                let layer = layer.unwrap_or(0);
                draw.draw(0..3, layer..layer + 1)?;
            }
            Ok(())
        })?;
        Ok(atlas)
    }
}
