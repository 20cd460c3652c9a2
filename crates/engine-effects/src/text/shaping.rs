//! Splits a paragraph into runs of one direction, script and font, and shapes them.

use std::ops::Range;

use glam::Vec2;
use harfrust::{Direction, ShapeOptions, ShaperFont, Tag};
use skrifa::{GlyphId, MetadataProvider};
use unicode_bidi::ParagraphBidiInfo;
use unicode_script::{Script, UnicodeScript};

use super::{Font, font::Face};

/// A glyph of a line. Its lengths are in ems, and y runs down.
pub(super) struct ShapedGlyph {
    pub(super) face: Face,
    pub(super) id: GlyphId,
    /// The byte at which the glyph's cluster starts.
    pub(super) cluster: usize,
    pub(super) offset: Vec2,
    pub(super) advance: f32,
}

/// Characters of one script and one face.
struct Item<'p> {
    bytes: Range<usize>,
    script: Script,
    face: &'p Face,
}

pub(super) struct Paragraph<'p> {
    pub(super) text: &'p str,
    bidi: ParagraphBidiInfo<'p>,
    items: Vec<Item<'p>>,
}

impl<'p> Paragraph<'p> {
    /// The paragraph's direction is that of its first letter.
    pub(super) fn new(text: &'p str, font: &'p Font) -> Self {
        let maps = Vec::from_iter(font.faces().filter_map(|face| Some((face, face.file()?.charmap()))));
        let own_script = |letter: char| {
            Some(letter.script())
                .filter(|script| !matches!(script, Script::Common | Script::Inherited | Script::Unknown))
        };
        let (mut items, mut script) =
            (Vec::<Item>::new(), text.chars().find_map(own_script).unwrap_or(Script::Common));
        for (start, letter) in text.char_indices() {
            // Spaces, digits and punctuation take the script before them. Marks and joiners take its face too.
            script = own_script(letter).unwrap_or(script);
            let face = match items.last() {
                Some(last) if letter.script() == Script::Inherited => last.face,
                _ => maps
                    .iter()
                    .find(|(_, map)| map.map(letter).is_some())
                    .map_or(&font.first, |&(face, _)| face),
            };
            let end = start + letter.len_utf8();
            match items.last_mut() {
                Some(last) if (last.script, last.face) == (script, face) => last.bytes.end = end,
                _ => items.push(Item { bytes: start..end, script, face }),
            }
        }
        Self { text, bidi: ParagraphBidiInfo::new(text, None), items }
    }

    /// The glyphs of a line of the paragraph, from left to right.
    pub(super) fn shape(&self, line: Range<usize>) -> Vec<ShapedGlyph> {
        let mut glyphs = Vec::new();
        if line.is_empty() {
            return glyphs;
        }
        let (levels, runs) = self.bidi.visual_runs(line);
        for run in runs {
            let (first, is_rtl) =
                (self.items.partition_point(|item| item.bytes.end <= run.start), levels[run.start].is_rtl());
            let mut items =
                Vec::from_iter(self.items[first..].iter().take_while(|item| item.bytes.start < run.end));
            if is_rtl {
                items.reverse();
            }
            for item in items {
                self.shape_run(
                    item,
                    item.bytes.start.max(run.start)..item.bytes.end.min(run.end),
                    is_rtl,
                    &mut glyphs,
                );
            }
        }
        glyphs
    }

    fn shape_run(&self, item: &Item, bytes: Range<usize>, is_rtl: bool, glyphs: &mut Vec<ShapedGlyph>) {
        let mut buffer = harfrust::Buffer::new();
        buffer.push_str(&self.text[bytes.clone()]);
        buffer.set_direction(if is_rtl { Direction::RightToLeft } else { Direction::LeftToRight });
        buffer.set_script(harfrust::Script::from_iso15924_tag(Tag::from_u32(item.script.as_iso15924_tag())));
        let (face, em) = (item.face, f32::from(item.face.metrics().units_per_em));
        if harfrust::shape(&ShaperFont::new(face.shaper()), &mut buffer, ShapeOptions::new()).is_err() {
            let (id, cluster) = (GlyphId::NOTDEF, bytes.start);
            return glyphs.push(ShapedGlyph {
                face: face.clone(),
                id,
                cluster,
                offset: Vec2::ZERO,
                advance: 1.0,
            });
        }
        glyphs.extend(buffer.glyph_infos().iter().zip(buffer.glyph_positions()).map(|(glyph, place)| {
            ShapedGlyph {
                face: face.clone(),
                id: GlyphId::new(glyph.glyph_id),
                cluster: bytes.start + glyph.cluster as usize,
                offset: Vec2::new(place.x_offset as f32, -place.y_offset as f32) / em,
                advance: place.x_advance as f32 / em,
            }
        }));
    }
}
