//! Small copies of the textures that rays hit, in one atlas. They are rendered, so a source may have any format.

use engine_render::{Result, Slot, View};
use engine_resources::{Gpu, PipelineDesc, Texture, TextureDesc, TextureFormat};
use engine_scene::{Texels, TextureId};
use glam::Vec3;
use rustc_hash::{FxHashMap, FxHashSet};

use super::changes::relative_change;
use crate::watcher::Watcher;

/// The thumbnails share an atlas of this side, and none is larger than a triangle's UVs tell apart. So a scene with few
/// textures keeps each cell of a palette.
const MAX_ATLAS_SIDE: u32 = 1024;
const FORMAT: TextureFormat = TextureFormat::Rgba8UnormSrgb;
const MAX_SIDE: u32 = 256;
const MAX_THUMBNAILS: usize = 1024;

/// Textures that a pane or a pass draws to are watched for changes, through copies of this side. So many are, and a
/// change in one's mean colour below this fraction is ignored.
const WATCHED_SIDE: u32 = 8;
const MAX_WATCHED: u32 = 8;
const LEAST_CHANGE: f32 = 0.03;

/// A texture that gets a thumbnail, identified by its current contents.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Source {
    texture: Texture,
    layer: Option<u32>,
    /// The identity of the texels, since an array layer may be given new ones.
    texels: *const Texels,
    /// Whether a pane or a pass draws to it.
    is_drawn: bool,
}

impl Source {
    /// The source for a scene texture, once that is uploaded.
    pub(super) fn of(view: &View, id: TextureId) -> Option<Self> {
        let engine_render::SceneTexture { texture, layer, .. } = view.material_texture(id)?;
        let texels = view.scene().texture(id).ok()?.image.texels();
        Some(Self { texture: texture.clone(), layer, texels, is_drawn: matches!(texels, Texels::Drawn) })
    }

    /// A dummy source for each pipeline: a 2D texture, and an array layer.
    pub(super) fn of_each_kind(gpu: &Gpu) -> Result<[Self; 2]> {
        let source = |desc, layer| {
            gpu.texture(&desc).map(|texture| Self {
                texture,
                layer,
                texels: std::ptr::null(),
                is_drawn: false,
            })
        };
        let format = TextureFormat::Rgba8Unorm;
        Ok([
            source(TextureDesc::d2("warm-up", format, 1, 1), None)?,
            source(TextureDesc::d2_array("warm-up", format, 1, 1, 1), Some(0))?,
        ])
    }
}

pub(super) struct Thumbnails {
    atlas: Texture,
    /// The thumbnails along a side of the atlas.
    across: u32,
    /// Each texture's slot in the atlas.
    slots: FxHashMap<Source, u32>,
    undrawn: Vec<Source>,
    /// The drawn textures, with the mean colours that their thumbnails have, and a row of their small copies.
    watched: Vec<(Source, Vec3)>,
    copies: Texture,
    watcher: Watcher,
}

fn atlas(gpu: &Gpu, across: u32) -> Result<Texture> {
    let side = (across * MAX_SIDE).min(MAX_ATLAS_SIDE);
    Ok(gpu.texture(&TextureDesc::d2("thumbnails", FORMAT, side, side))?)
}

impl Thumbnails {
    pub(super) fn new(gpu: &Gpu) -> Result<Self> {
        let copies = TextureDesc::d2("watched textures", FORMAT, WATCHED_SIDE * MAX_WATCHED, WATCHED_SIDE);
        Ok(Self {
            atlas: atlas(gpu, 1)?,
            across: 1,
            slots: FxHashMap::default(),
            undrawn: Vec::new(),
            watched: Vec::new(),
            copies: gpu.texture(&copies)?,
            watcher: Watcher::default(),
        })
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
        if wanted.len() > self.across.pow(2) as usize {
            self.across = ((wanted.len() as f32).sqrt().ceil() as u32).next_power_of_two();
            self.atlas = atlas(gpu, self.across)?;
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
        self.watched.retain(|(texture, _)| self.slots.contains_key(texture) && !wanted.contains(&texture));
        self.watched.extend(
            wanted.iter().filter(|texture| texture.is_drawn).map(|&texture| (texture.clone(), Vec3::ZERO)),
        );
        self.watched.truncate(MAX_WATCHED as usize);
        Ok(!wanted.is_empty())
    }

    /// Follows the textures that are drawn to. Returns the numbers of those that have changed, with the fractions.
    pub(super) fn watch<'f>(
        &mut self,
        view: &mut View<'f>,
        desc: &'f PipelineDesc,
    ) -> Result<Vec<(u32, f32)>> {
        let mut changed = Vec::new();
        if self.watched.is_empty() {
            return Ok(changed);
        }
        if let Some(read) = self.watcher.poll(view, &self.copies)? {
            let rows = read.bytes.as_chunks::<4>().0.chunks(WATCHED_SIDE as usize);
            for (index, (texture, mean)) in self.watched.iter_mut().enumerate() {
                let texels = rows.clone().skip(index).step_by(MAX_WATCHED as usize).flatten();
                let now = texels.map(|&[r, g, b, _]| Vec3::from([r, g, b].map(f32::from)).powf(2.2)).sum();
                let fraction = relative_change(*mean, now);
                if fraction > LEAST_CHANGE {
                    *mean = now;
                    self.undrawn.retain(|other| other != texture);
                    self.undrawn.push(texture.clone());
                    changed.extend(self.slots.get(texture).map(|slot| (slot + 1, fraction)));
                }
            }
        }
        let tiles = (0..).zip(&self.watched).map(|(index, (texture, _))| (index, texture.clone()));
        draw_tiles(view, desc, &self.copies, WATCHED_SIDE, tiles.collect()).map(|_| changed)
    }

    /// A thumbnail's side, in texels.
    pub(super) fn side(&self) -> u32 {
        self.atlas.width() / self.across
    }

    /// The number by which shaders find a texture's thumbnail, or 0 if it has none.
    pub(super) fn number(&self, texture: Option<Source>) -> u32 {
        texture.and_then(|texture| self.slots.get(&texture)).map_or(0, |slot| slot + 1)
    }

    /// Draws the new thumbnails, and returns the atlas.
    pub(super) fn plan<'f>(&mut self, view: &mut View<'f>, desc: &'f PipelineDesc) -> Result<Slot> {
        let side = self.side();
        let new = self.undrawn.drain(..).filter_map(|texture| Some((*self.slots.get(&texture)?, texture)));
        draw_tiles(view, desc, &self.atlas, side, new.collect())
    }
}

/// Draws textures to numbered square tiles of a target.
fn draw_tiles<'f>(
    view: &mut View<'f>,
    desc: &'f PipelineDesc,
    target: &Texture,
    side: u32,
    tiles: Vec<(u32, Source)>,
) -> Result<Slot> {
    let (across, target) = (target.width() / side, view.import(target));
    if tiles.is_empty() {
        return Ok(target);
    }
    view.render("thumbnails").target(target).record(move |draw| {
        for (tile, Source { texture, layer, .. }) in tiles {
            draw.set_pipeline(&draw.gpu().pipeline(&desc.clone().flag("layered", layer.is_some()))?)?;
            draw.pass().set_viewport([tile % across * side, tile / across * side, side, side])?;
            draw.bind("source", &texture);
            let layer = layer.unwrap_or(0);
            draw.draw(0..3, layer..layer + 1)?;
        }
        Ok(())
    })?;
    Ok(target)
}
