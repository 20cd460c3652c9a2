use std::ops::Range;

/// Edits to a text, and declarations to add after it.
#[derive(Default)]
pub(crate) struct Splice {
    edits: Vec<(Range<usize>, String)>,
    appendix: String,
    appendix_start: usize,
}

impl Splice {
    pub(crate) fn replace(&mut self, bytes: Range<usize>, text: impl Into<String>) {
        self.edits.push((bytes, text.into()));
    }

    pub(crate) fn insert(&mut self, at: usize, text: impl Into<String>) {
        self.replace(at..at, text);
    }

    pub(crate) fn append(&mut self, declaration: &str) {
        self.appendix.push('\n');
        self.appendix.push_str(declaration);
        self.appendix.push('\n');
    }

    pub(crate) fn extend(&mut self, other: Self) {
        self.edits.extend(other.edits);
        self.appendix.push_str(&other.appendix);
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.edits.is_empty()
    }

    /// Returns the edited text, or `None` if edits overlap.
    pub(crate) fn apply(&mut self, text: &str) -> Option<String> {
        self.edits.sort_by_cached_key(|(bytes, _)| (bytes.start as u64) << 32 | bytes.end as u64);
        let mut spliced = String::new();
        let mut copied = 0;
        for (bytes, replacement) in &self.edits {
            spliced.push_str(text.get(copied..bytes.start)?);
            spliced.push_str(replacement);
            copied = bytes.end;
        }
        spliced.push_str(text.get(copied..)?);
        self.appendix_start = spliced.len();
        Some(spliced + &self.appendix)
    }

    /// Maps a byte offset in the edited text to the original text. Appended declarations have no original
    /// offset.
    pub(crate) fn offset_before(&self, offset: usize) -> Option<usize> {
        let (mut added, mut removed) = (0, 0);
        for (bytes, replacement) in &self.edits {
            let start = bytes.start + added - removed;
            if offset < start {
                break;
            } else if offset < start + replacement.len() {
                return Some(bytes.start);
            }
            (added, removed) = (added + replacement.len(), removed + bytes.len());
        }
        (offset < self.appendix_start).then(|| offset + removed - added)
    }
}
