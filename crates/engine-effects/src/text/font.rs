//! Fonts, and text layout.

use std::sync::{
    Arc,
    atomic::{AtomicU64, Ordering},
};

use glam::Vec2;
use skrifa::{
    FontRef, GlyphId, MetadataProvider,
    instance::{LocationRef, Size},
    metrics::Metrics,
};

use super::Align;

/// Why a file cannot be loaded as a [`Font`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum FontError {
    #[error("it is not a TrueType or OpenType font; a WOFF file must be converted first")]
    NotAFont,
    #[error("the font has no outlines, or is cut short")]
    NoOutlines,
}

/// A TrueType or OpenType font. Clones share its data.
#[derive(Clone)]
pub struct Font(Arc<Face>);

struct Face {
    id: u64,
    bytes: harfrust::font::Blob,
    shaper: harfrust::Font,
    metrics: Metrics,
}

impl std::fmt::Debug for Font {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Font").field("bytes", &self.0.bytes.len()).finish_non_exhaustive()
    }
}

/// Shaped text, in ems from the top left of its box.
#[derive(Clone, Debug)]
pub(super) struct Layout {
    source: (u64, String, Align),
    /// Each glyph, with its pen position on the baseline.
    pub(super) glyphs: Vec<(GlyphId, Vec2)>,
    pub(super) size: Vec2,
    /// The first character that the font lacks.
    pub(super) missing: Option<char>,
}

impl Layout {
    pub(super) fn is_of(&self, font: &Font, content: &str, align: Align) -> bool {
        (self.source.0, self.source.1.as_str(), self.source.2) == (font.id(), content, align)
    }
}

impl Font {
    /// Loads a `.ttf` or `.otf` file, or the first font of a `.ttc` collection.
    pub fn new(bytes: impl Into<Vec<u8>>) -> Result<Self, FontError> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let bytes = harfrust::font::Blob::from(bytes.into());
        let file = FontRef::from_index(&bytes, 0).map_err(|_| FontError::NotAFont)?;
        let metrics = file.metrics(Size::unscaled(), LocationRef::default());
        if file.outline_glyphs().format().is_none() || metrics.units_per_em == 0 {
            return Err(FontError::NoOutlines);
        }
        let shaper = harfrust::Font::new(bytes.clone(), 0).ok_or(FontError::NotAFont)?;
        Ok(Self(Arc::new(Face { id: NEXT_ID.fetch_add(1, Ordering::Relaxed), bytes, shaper, metrics })))
    }

    /// The width and height of a text's box, in ems.
    pub fn measure(&self, content: &str) -> Vec2 {
        self.lay_out(content, Align::Left).size
    }

    pub(super) fn id(&self) -> u64 {
        self.0.id
    }

    pub(super) fn file(&self) -> Option<FontRef<'_>> {
        FontRef::from_index(&self.0.bytes, 0).ok()
    }

    pub(super) fn lay_out(&self, content: &str, align: Align) -> Layout {
        let Metrics { units_per_em, ascent, descent, leading, .. } = self.0.metrics;
        let (em, shaper) = (f32::from(units_per_em), harfrust::ShaperFont::new(&self.0.shaper));
        let (mut lines, mut missing, mut baseline) = (Vec::new(), None, ascent);
        for line in content.lines().map(|line| line.replace('\t', "    ")) {
            let (mut buffer, mut pen) = (harfrust::Buffer::new(), Vec2::new(0.0, baseline));
            buffer.push_str(&line);
            buffer.guess_segment_properties();
            if harfrust::shape(&shaper, &mut buffer, harfrust::ShapeOptions::new()).is_err() {
                missing = missing.or(line.chars().next());
                buffer.clear();
            }
            let mut glyphs = Vec::new();
            for (glyph, place) in buffer.glyph_infos().iter().zip(buffer.glyph_positions()) {
                let letter = line.get(glyph.cluster as usize..).and_then(|rest| rest.chars().next());
                missing = missing.or(letter.filter(|_| glyph.glyph_id == 0));
                glyphs.push((
                    GlyphId::new(glyph.glyph_id),
                    pen + Vec2::new(place.x_offset as f32, -place.y_offset as f32),
                ));
                pen.x += place.x_advance as f32;
            }
            lines.push((glyphs, pen.x));
            baseline += ascent - descent + leading;
        }
        let size = Vec2::new(
            lines.iter().map(|&(_, width)| width).fold(0.0, f32::max),
            (baseline - ascent - leading).max(0.0),
        );
        let fraction = match align {
            Align::Left => 0.0,
            Align::Center => 0.5,
            Align::Right => 1.0,
        };
        let glyphs = lines.into_iter().flat_map(|(glyphs, width)| {
            glyphs
                .into_iter()
                .map(move |(glyph, pen)| (glyph, (pen + Vec2::X * fraction * (size.x - width)) / em))
        });
        Layout {
            source: (self.id(), content.to_owned(), align),
            glyphs: glyphs.collect(),
            size: size / em,
            missing,
        }
    }
}
