use std::ops::Range;

/// Shader text as words and single punctuation marks, without comments. naga keeps no spans for the
/// punctuation that splicing needs.
pub(crate) struct Tokens<'t> {
    text: &'t str,
    spans: Vec<Range<usize>>,
}

/// A top-level declaration: its name, and its tokens with any attributes.
pub(crate) struct Declaration<'t> {
    pub(crate) name: &'t str,
    pub(crate) tokens: Range<usize>,
}

fn is_word(c: char) -> bool {
    c == '_' || c.is_alphanumeric()
}

/// Whether a word names a type whose template list (`<…>`) can hold a comma.
fn takes_a_list(word: &str) -> bool {
    matches!(word, "array" | "ptr") || word.starts_with("texture_storage_")
}

fn block_comment_len(text: &str) -> usize {
    let (mut depth, mut at) = (0, 0);
    while let Some(pair) = text.as_bytes().get(at..at + 2) {
        (depth, at) = match pair {
            b"/*" => (depth + 1, at + 2),
            b"*/" if depth == 1 => return at + 2,
            b"*/" => (depth - 1, at + 2),
            _ => (depth, at + 1),
        };
    }
    text.len()
}

impl<'t> Tokens<'t> {
    pub(crate) fn new(text: &'t str) -> Self {
        let mut spans = Vec::new();
        let mut rest = text.trim_start();
        while let Some(first) = rest.chars().next() {
            let (len, is_token) = match first {
                '/' if rest.starts_with("//") => (rest.find(['\n', '\r']).unwrap_or(rest.len()), false),
                '/' if rest.starts_with("/*") => (block_comment_len(rest), false),
                _ if is_word(first) => (rest.find(|c| !is_word(c)).unwrap_or(rest.len()), true),
                _ => (first.len_utf8(), true),
            };
            let start = text.len() - rest.len();
            spans.extend(is_token.then_some(start..start + len));
            rest = rest[len..].trim_start();
        }
        Self { text, spans }
    }

    pub(crate) fn indices(&self) -> Range<usize> {
        0..self.spans.len()
    }

    /// A token's text. Past either end it is empty.
    pub(crate) fn get(&self, index: usize) -> &'t str {
        self.spans.get(index).map_or("", |span| &self.text[span.clone()])
    }

    /// The text of the token `distance` before another.
    pub(crate) fn before(&self, index: usize, distance: usize) -> &'t str {
        self.get(index.wrapping_sub(distance))
    }

    /// A token's byte range.
    pub(crate) fn span(&self, index: usize) -> Range<usize> {
        self.spans.get(index).cloned().unwrap_or(self.text.len()..self.text.len())
    }

    /// The index of the token at or after a byte offset.
    pub(crate) fn at(&self, offset: usize) -> usize {
        self.spans.partition_point(|span| span.end <= offset)
    }

    pub(crate) fn find(&self, mut within: Range<usize>, text: &str) -> Option<usize> {
        within.find(|&index| self.get(index) == text)
    }

    /// The first token from `start` that is one of `stops` and is not inside brackets opened since.
    pub(crate) fn find_outer(&self, start: usize, stops: &[&str]) -> Option<usize> {
        let (mut depth, mut template_depth) = (0, 0);
        (start..self.spans.len()).find(|&index| {
            let token = self.get(index);
            let found = depth == 0 && (template_depth == 0 || token != ",") && stops.contains(&token);
            let opens_template = token == "<" && (template_depth > 0 || takes_a_list(self.before(index, 1)));
            template_depth += i32::from(opens_template) - i32::from(token == ">" && template_depth > 0);
            depth +=
                i32::from(matches!(token, "(" | "[" | "{")) - i32::from(matches!(token, ")" | "]" | "}"));
            found
        })
    }

    /// The bracket that closes the one at `open`.
    pub(crate) fn closing(&self, open: usize) -> Option<usize> {
        self.find_outer(open + 1, &[")", "]", "}"])
    }

    /// The tokens of each argument in the parentheses at `open`.
    pub(crate) fn arguments(&self, open: usize) -> Option<Vec<Range<usize>>> {
        let close = self.closing(open)?;
        let mut arguments = Vec::new();
        let mut start = open + 1;
        while start < close {
            let end = self.find_outer(start, &[",", ")"])?;
            arguments.push(start..end);
            start = end + 1;
        }
        Some(arguments)
    }

    pub(crate) fn declarations(&self) -> impl Iterator<Item = Declaration<'t>> {
        let mut start = 0;
        std::iter::from_fn(move || {
            let stop = self.find_outer(start, &[";", "{"])?;
            let end = if self.get(stop) == "{" { self.closing(stop)? } else { stop } + 1;
            let is_keyword = |&index: &usize| {
                matches!(self.get(index), "fn" | "struct" | "var" | "const" | "override" | "alias")
            };
            let name = (start..stop).find(is_keyword).and_then(|keyword| match self.get(keyword + 1) {
                "<" => self.find(keyword..stop, ">"),
                _ => Some(keyword),
            });
            let tokens = std::mem::replace(&mut start, end)..end;
            Some(Declaration { name: name.map_or("", |before| self.get(before + 1)), tokens })
        })
    }

    /// The tokens of the top-level declaration of `name`.
    pub(crate) fn declaration(&self, name: &str) -> Option<Range<usize>> {
        self.declarations().find(|declaration| declaration.name == name).map(|declaration| declaration.tokens)
    }
}
