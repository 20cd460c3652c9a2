//! The glyph atlas: every font's glyphs in one texture, by shelf packing.

use engine_render::{Result, View};
use engine_resources::{Gpu, Texture, TextureDesc, TextureFormat};
use glam::{UVec2, Vec2, Vec4};
use rustc_hash::FxHashMap;
use skrifa::GlyphId;

use super::{layout::PlacedGlyph, sdf::DistanceField};

/// The atlas's initial and maximum sides. Every device allows the maximum, which holds about 1,100 glyphs that fill
/// their em.
const SIDES: [u32; 2] = [512, 2048];

/// If what is in view does not fit even in an empty atlas, this many frames pass before that is tried again.
const RETRY_FRAMES: u64 = 20;

/// The texels of new fields that a frame of play makes: about 20 letters.
const TEXELS_IN_FRAME: usize = 32 << 10;

#[derive(Clone, Copy, Debug)]
pub(super) struct Tile {
    /// The offset from the pen to the tile's top left, in ems.
    pub(super) offset: Vec2,
    pub(super) size: Vec2,
    /// The tile's left, top, right and bottom in the atlas, in texels.
    pub(super) texels: Vec4,
}

/// What the atlas has for a glyph.
#[derive(Clone, Copy, Debug)]
pub(super) enum Lookup {
    Tile(Tile),
    /// The glyph has no outline.
    Blank,
    /// The frame has made as many fields as it may.
    Later,
    NoRoom,
}

#[derive(Debug)]
struct Entry {
    field: Option<DistanceField>,
    lookup: Lookup,
}

/// Entries by their face's ID and their glyph.
type Entries = FxHashMap<(u64, GlyphId), Entry>;

#[derive(Debug)]
#[allow(unreachable_pub, reason = "it is part of a sealed trait")]
pub struct Atlas {
    texture: Texture,
    entries: Entries,
    /// The entries from before the last restart, whose fields need not be made again.
    evicted: Entries,
    next: UVec2,
    shelf_bottom: u32,
    /// The frames in which the full-size atlas last started again, and before which it does not again.
    restarted_in: Option<u64>,
    kept_until: u64,
    /// The frame that last made fields, and their texels.
    made: (u64, usize),
}

fn texture_of(gpu: &Gpu, side: u32) -> Result<Texture> {
    Ok(gpu.texture(&TextureDesc::d2("glyphs", TextureFormat::R8Unorm, side, side))?)
}

impl Atlas {
    pub(super) fn new(gpu: &Gpu) -> Result<Self> {
        let (entries, evicted, next, shelf_bottom, restarted_in, kept_until, made) = Default::default();
        let texture = texture_of(gpu, SIDES[0])?;
        Ok(Self { texture, entries, evicted, next, shelf_bottom, restarted_in, kept_until, made })
    }

    pub(super) fn texture(&self) -> &Texture {
        &self.texture
    }

    /// A glyph's tile, which is made on first use.
    pub(super) fn look_up(&mut self, view: &View, glyph: &PlacedGlyph) -> Result<Lookup> {
        let key = (glyph.face.id(), glyph.id);
        if let Some(known) = self.entries.get(&key) {
            return Ok(known.lookup);
        }
        let texels = if self.made.0 == view.frame_number() { self.made.1 } else { 0 };
        let field = match self.evicted.remove(&key) {
            Some(evicted) => evicted.field,
            None if texels >= TEXELS_IN_FRAME && view.must_spread_work() => return Ok(Lookup::Later),
            None => DistanceField::of(&glyph.face, glyph.id)
                .inspect(|field| self.made = (view.frame_number(), texels + field.bytes.len())),
        };
        let lookup = field.as_ref().map_or(Ok(Lookup::Blank), |field| self.pack(view.gpu(), field))?;
        self.entries.insert(key, Entry { field, lookup });
        Ok(lookup)
    }

    fn pack(&mut self, gpu: &Gpu, field: &DistanceField) -> Result<Lookup> {
        let (size, side) = (field.size, self.texture.width());
        let place = if self.next.x + size.x > side { UVec2::new(0, self.shelf_bottom) } else { self.next };
        let end = place + size;
        if end.y > side {
            return Ok(Lookup::NoRoom);
        }
        gpu.write_texture(&self.texture.region().rect(place.x, place.y, size.x, size.y), &field.bytes)?;
        (self.next, self.shelf_bottom) = (place.with_x(end.x), self.shelf_bottom.max(end.y));
        Ok(Lookup::Tile(Tile {
            offset: field.offset / field.texels_in_em,
            size: size.as_vec2() / field.texels_in_em,
            texels: (place.as_vec2(), end.as_vec2()).into(),
        }))
    }

    /// Restarts the atlas in a new texture, since earlier views of the frame still use the old one. Returns whether a
    /// retry can help.
    pub(super) fn make_room(&mut self, view: &View) -> Result<bool> {
        let (frame, side) = (view.frame_number(), self.texture.width());
        // A warm-up has all text, which need never show at once.
        if view.is_warm_up() && side == SIDES[1] {
            return Ok(false);
        }
        if self.restarted_in == Some(frame) {
            self.kept_until = frame + RETRY_FRAMES;
            view.gpu()
                .warn_once("some text is left out, because about 1,100 different glyphs can show at once");
        }
        if frame < self.kept_until {
            return Ok(false);
        }
        self.texture = texture_of(view.gpu(), (2 * side).min(SIDES[1]))?;
        if side == SIDES[1] {
            self.restarted_in = Some(frame);
            self.evicted.clear();
        }
        self.evicted.extend(self.entries.drain());
        (self.next, self.shelf_bottom) = (UVec2::ZERO, 0);
        Ok(true)
    }
}
