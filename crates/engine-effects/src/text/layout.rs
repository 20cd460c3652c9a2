//! Breaks text into lines, and places their glyphs.

use std::{collections::BTreeMap, ops::Range};

use glam::Vec2;
use skrifa::{GlyphId, metrics::Metrics};
use unicode_linebreak::{BreakOpportunity, linebreaks};

use super::{Align, Font, font::Face, shaping::Paragraph};

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Style {
    pub(super) font: Font,
    pub(super) align: Align,
    /// The greatest width of a line, in ems.
    pub(super) wrap: Option<f32>,
}

#[derive(Clone, Debug)]
pub(super) struct PlacedGlyph {
    pub(super) face: Face,
    pub(super) id: GlyphId,
    /// The pen's position on the baseline.
    pub(super) pen: Vec2,
}

/// Shaped text, in ems from the top left of its box.
#[derive(Clone, Debug)]
pub(super) struct Layout {
    content: String,
    style: Style,
    pub(super) glyphs: Vec<PlacedGlyph>,
    pub(super) size: Vec2,
    /// The first character that the font and its fallbacks lack.
    pub(super) missing: Option<char>,
}

impl Layout {
    pub(super) fn new(content: &str, style: Style) -> Self {
        let Metrics { units_per_em, ascent, descent, leading, .. } = *style.font.first.metrics();
        let [ascent, descent, leading] =
            [ascent, descent, leading].map(|units| units / f32::from(units_per_em));
        let (mut lines, mut missing) = (Vec::new(), None);
        for text in content.lines().map(|text| text.replace('\t', "    ")) {
            let paragraph = Paragraph::new(&text, &style.font);
            let ranges =
                style.wrap.map_or(Vec::from_iter(Some(0..text.len())), |width| wrapped(&paragraph, width));
            for glyphs in ranges.into_iter().map(|line| paragraph.shape(line)) {
                let lacking = glyphs
                    .iter()
                    .filter(|glyph| glyph.id == GlyphId::NOTDEF)
                    .map(|glyph| glyph.cluster)
                    .min();
                missing = missing.or(lacking.and_then(|byte| text.get(byte..)?.chars().next()));
                lines.push((glyphs.iter().map(|glyph| glyph.advance).sum::<f32>(), glyphs));
            }
        }
        let line_height = ascent - descent + leading;
        let size = Vec2::new(
            lines.iter().map(|&(width, _)| width).fold(0.0, f32::max),
            (lines.len() as f32 * line_height - leading).max(0.0),
        );
        let indent = match style.align {
            Align::Left => 0.0,
            Align::Center => 0.5,
            Align::Right => 1.0,
        };
        let mut glyphs = Vec::new();
        for (number, (width, line)) in lines.into_iter().enumerate() {
            let mut pen = Vec2::new(indent * (size.x - width), ascent + number as f32 * line_height);
            for glyph in line {
                glyphs.push(PlacedGlyph { face: glyph.face, id: glyph.id, pen: pen + glyph.offset });
                pen.x += glyph.advance;
            }
        }
        Self { content: content.to_owned(), style, glyphs, size, missing }
    }

    pub(super) fn is_of(&self, content: &str, style: &Style) -> bool {
        self.content == content && self.style == *style
    }
}

/// The bytes of each line, without the spaces at its end. Lines break where Unicode's algorithm allows (UAX #14), and
/// within a word only if that is longer than a line.
fn wrapped(paragraph: &Paragraph, max_width: f32) -> Vec<Range<usize>> {
    let (text, mut advances) = (paragraph.text, BTreeMap::<usize, f32>::new());
    for glyph in paragraph.shape(0..text.len()) {
        *advances.entry(glyph.cluster).or_default() += glyph.advance;
    }
    let trimmed = |bytes: Range<usize>| bytes.start..bytes.start + text[bytes].trim_end().len();
    let width_of = |bytes: Range<usize>| advances.range(bytes).map(|(_, advance)| advance).sum::<f32>();
    let (mut lines, mut line_start, mut word_start, mut width) = (Vec::new(), 0, 0, 0.0);
    for (word_end, opportunity) in linebreaks(text) {
        let word = trimmed(word_start..word_end);
        if width + width_of(word.clone()) > max_width && word.start > line_start {
            lines.push(trimmed(line_start..word.start));
            (line_start, width) = (word.start, 0.0);
        }
        for (&cluster, advance) in advances.range(word.clone()) {
            if width + advance > max_width && cluster > line_start.max(word.start) {
                lines.push(line_start..cluster);
                (line_start, width) = (cluster, 0.0);
            }
            width += advance;
        }
        (width, word_start) = (width + width_of(word.end..word_end), word_end);
        if opportunity == BreakOpportunity::Mandatory && word_end < text.len() {
            lines.push(trimmed(line_start..word_end));
            (line_start, width) = (word_end, 0.0);
        }
    }
    lines.push(trimmed(line_start..text.len()));
    lines
}
