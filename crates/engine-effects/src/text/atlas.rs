//! The glyph atlas: every font's glyphs in one texture, by shelf packing.

use engine_render::Result;
use engine_resources::{Gpu, Texture, TextureDesc, TextureFormat};
use glam::{UVec2, Vec2, Vec4};
use rustc_hash::FxHashMap;
use skrifa::GlyphId;

use super::{
    Font,
    sdf::{DistanceField, EM},
};

/// The atlas's initial and maximum sides. Every device allows the maximum, which holds about 1,100 glyphs that fill
/// their em.
const SIDES: [u32; 2] = [512, 2048];

/// The fewest frames between two evictions of a full-size atlas.
const EVICTION_INTERVAL: u64 = 300;

#[derive(Clone, Copy, Debug)]
pub(super) struct Tile {
    /// The offset from the pen to the tile's top left, in ems.
    pub(super) offset: Vec2,
    pub(super) size: Vec2,
    /// The tile's left, top, right and bottom in the atlas, in texels.
    pub(super) texels: Vec4,
}

#[derive(Debug)]
#[allow(unreachable_pub, reason = "it is part of a sealed trait")]
pub struct Atlas {
    texture: Texture,
    /// Each glyph's tile, or `None` for a glyph that did not fit.
    tiles: FxHashMap<(u64, GlyphId), Option<Tile>>,
    next: UVec2,
    shelf_bottom: u32,
    /// The frame before which the atlas is not evicted again.
    kept_until: u64,
}

impl Atlas {
    pub(super) fn new(gpu: &Gpu) -> Result<Self> {
        Self::of_side(gpu, SIDES[0], 0)
    }

    fn of_side(gpu: &Gpu, side: u32, kept_until: u64) -> Result<Self> {
        let texture = gpu.texture(&TextureDesc::d2("glyphs", TextureFormat::R8Unorm, side, side))?;
        Ok(Self { texture, tiles: FxHashMap::default(), next: UVec2::ZERO, shelf_bottom: 0, kept_until })
    }

    pub(super) fn texture(&self) -> &Texture {
        &self.texture
    }

    /// A glyph's tile, which is rasterized on first use. Returns `None` if it does not fit.
    pub(super) fn tile(&mut self, gpu: &Gpu, font: &Font, glyph: GlyphId) -> Result<Option<Tile>> {
        if let Some(&known) = self.tiles.get(&(font.id(), glyph)) {
            return Ok(known);
        }
        let (DistanceField { offset, size, bytes }, side) =
            (DistanceField::of(font, glyph), self.texture.width());
        let place = if self.next.x + size.x > side { UVec2::new(0, self.shelf_bottom) } else { self.next };
        let (end, texels) = (place + size, (place.as_vec2(), (place + size).as_vec2()).into());
        let tile = (end.y <= side).then_some(Tile { offset: offset / EM, size: size.as_vec2() / EM, texels });
        if tile.is_some() && !bytes.is_empty() {
            gpu.write_texture(&self.texture.region().rect(place.x, place.y, size.x, size.y), &bytes)?;
            (self.next, self.shelf_bottom) = (place.with_x(end.x), self.shelf_bottom.max(end.y));
        }
        self.tiles.insert((font.id(), glyph), tile);
        Ok(tile)
    }

    /// Restarts the atlas in a new texture, since earlier views of the frame still use the old one. Returns whether a
    /// retry can help.
    pub(super) fn make_room(&mut self, gpu: &Gpu, frame: u64) -> Result<bool> {
        if frame < self.kept_until {
            gpu.warn_once("some text is left out, because about 1,100 different glyphs can show at once");
            return Ok(false);
        }
        let side = self.texture.width();
        *self = Self::of_side(
            gpu,
            (2 * side).min(SIDES[1]),
            if side == SIDES[1] { frame + EVICTION_INTERVAL } else { 0 },
        )?;
        Ok(true)
    }
}
