//! Font files, and lists of them to fall back through.

use std::sync::{
    Arc,
    atomic::{AtomicU64, Ordering},
};

use glam::Vec2;
use skrifa::{
    FontRef, MetadataProvider,
    instance::{LocationRef, Size},
    metrics::Metrics,
};

use super::{
    Align,
    layout::{Layout, Style},
};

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

/// A TrueType or OpenType font, with any [fallbacks](Self::fallback). Clones share its data.
#[derive(Clone, Debug, PartialEq)]
pub struct Font {
    pub(super) first: Face,
    fallbacks: Arc<[Face]>,
}

/// One font file. Clones share its data, and are equal.
#[derive(Clone)]
pub(super) struct Face(Arc<FaceData>);

struct FaceData {
    id: u64,
    bytes: harfrust::font::Blob,
    shaper: harfrust::Font,
    metrics: Metrics,
}

impl std::fmt::Debug for Face {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Face").field("bytes", &self.0.bytes.len()).finish_non_exhaustive()
    }
}

impl PartialEq for Face {
    fn eq(&self, other: &Self) -> bool {
        self.id() == other.id()
    }
}

impl Face {
    pub(super) fn id(&self) -> u64 {
        self.0.id
    }

    pub(super) fn file(&self) -> Option<FontRef<'_>> {
        FontRef::from_index(&self.0.bytes, 0).ok()
    }

    pub(super) fn shaper(&self) -> &harfrust::Font {
        &self.0.shaper
    }

    pub(super) fn metrics(&self) -> &Metrics {
        &self.0.metrics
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
        let first = FaceData { id: NEXT_ID.fetch_add(1, Ordering::Relaxed), bytes, shaper, metrics };
        Ok(Self { first: Face(first.into()), fallbacks: Arc::default() })
    }

    /// This font, with another for the characters that it and its earlier fallbacks lack. Lines keep this font's height.
    pub fn fallback(&self, other: &Self) -> Self {
        let fallbacks = self.fallbacks.iter().chain(other.faces()).cloned().collect();
        Self { first: self.first.clone(), fallbacks }
    }

    /// The width and height of a text's box, in ems, if it does not wrap.
    pub fn measure(&self, content: &str) -> Vec2 {
        Layout::new(content, Style { font: self.clone(), align: Align::Left, wrap: None }).size
    }

    pub(super) fn faces(&self) -> impl Iterator<Item = &Face> {
        std::iter::once(&self.first).chain(&*self.fallbacks)
    }
}
