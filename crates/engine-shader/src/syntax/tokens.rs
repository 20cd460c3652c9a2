//! Shader text as words and single punctuation marks, without comments.

use std::ops::Range;

use super::Problem;

#[derive(Clone, Copy)]
struct Token {
    start: usize,
    end: usize,
    /// For an opening bracket, the index of the one that closes it. For any other token, its own.
    last: usize,
    first_byte: u8,
}

pub(crate) struct Tokens<'t> {
    text: &'t str,
    tokens: Vec<Token>,
    /// The first bracket that has no partner.
    unmatched: Option<usize>,
}

/// WGSL's blank space beyond ASCII. The first three also end a line.
const WIDE_BLANKS: [&str; 5] = ["\u{85}", "\u{2028}", "\u{2029}", "\u{200e}", "\u{200f}"];

/// The length of the one of some blanks that a text starts with.
fn wide_blank_len(text: &[u8], blanks: &[&str]) -> Option<usize> {
    blanks.iter().find(|blank| text.starts_with(blank.as_bytes())).map(|blank| blank.len())
}

fn word_len(text: &[u8]) -> usize {
    let mut len = 0;
    loop {
        match text.get(len) {
            Some(b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_') => len += 1,
            Some(0x80..) if wide_blank_len(&text[len..], &WIDE_BLANKS).is_none() => len += 1,
            _ => return len,
        }
    }
}

fn line_len(text: &[u8]) -> usize {
    let ends_line = |&at: &usize| {
        matches!(text[at], b'\n'..=b'\r')
            || (!text[at].is_ascii() && wide_blank_len(&text[at..], &WIDE_BLANKS[..3]).is_some())
    };
    (0..text.len()).find(ends_line).unwrap_or(text.len())
}

/// Whether a word names a type whose template list (`<…>`) can hold a comma.
fn takes_a_list(word: &str) -> bool {
    matches!(
        word.as_bytes(),
        b"array" | b"atomic" | b"ptr" | [b'v', b'e', b'c', b'2'..=b'4'] | [b'm', b'a', b't', _, b'x', _]
    ) || word.starts_with("texture_storage_")
}

fn block_comment_len(text: &[u8]) -> usize {
    let (mut depth, mut at) = (0, 0);
    while let Some(pair) = text.get(at..at + 2) {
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
        let (mut tokens, mut start, bytes) = (Vec::with_capacity(text.len() / 3), 0, text.as_bytes());
        while let rest @ &[first_byte, ..] = &bytes[start..] {
            let (len, is_token) = match rest {
                [b' ' | b'\t'..=b'\r', ..] => (1, false),
                [b'/', b'/', ..] => (line_len(rest), false),
                [b'/', b'*', ..] => (block_comment_len(rest), false),
                _ => match word_len(rest) {
                    0 if first_byte.is_ascii() => (1, true),
                    0 => (wide_blank_len(rest, &WIDE_BLANKS).unwrap_or(1), false),
                    len => (len, true),
                },
            };
            if is_token {
                tokens.push(Token { start, end: start + len, last: 0, first_byte });
            }
            start += len;
        }
        Self::matched(text, tokens)
    }

    fn matched(text: &'t str, mut tokens: Vec<Token>) -> Self {
        let (mut open, mut unmatched) = (Vec::new(), None);
        for index in 0..tokens.len() {
            tokens[index].last = index;
            match tokens[index].first_byte {
                b'(' => open.push((index, b')')),
                b'[' => open.push((index, b']')),
                b'{' => open.push((index, b'}')),
                mark @ (b')' | b']' | b'}') => match open.pop() {
                    Some((start, closer)) if closer == mark => tokens[start].last = index,
                    opened => unmatched = unmatched.or(Some(opened.map_or(index, |(start, _)| start))),
                },
                _ => {}
            }
        }
        Self { text, tokens, unmatched: unmatched.or(open.last().map(|&(start, _)| start)) }
    }

    /// These tokens without some runs of them, which are in order.
    pub(crate) fn without(self, runs: &[Range<usize>]) -> Self {
        let (mut kept, mut from) = (Vec::with_capacity(self.tokens.len()), 0);
        for run in runs {
            kept.extend_from_slice(&self.tokens[from..run.start.max(from)]);
            from = run.end.max(from);
        }
        kept.extend_from_slice(&self.tokens[from..]);
        Self::matched(self.text, kept)
    }

    pub(crate) fn check_brackets(&self) -> Result<(), Problem> {
        let lone = |index| Err(self.problem(index, format!("this `{}` has no partner", self.get(index))));
        self.unmatched.map_or(Ok(()), lone)
    }

    pub(crate) fn problem(&self, index: usize, message: impl Into<String>) -> Problem {
        Problem { offset: self.span(index).start, message: message.into() }
    }

    pub(crate) fn text(&self) -> &'t str {
        self.text
    }

    pub(crate) fn indices(&self) -> Range<usize> {
        0..self.tokens.len()
    }

    /// A token's text. Past either end it is empty.
    pub(crate) fn get(&self, index: usize) -> &'t str {
        self.tokens.get(index).map_or("", |token| &self.text[token.start..token.end])
    }

    /// A token's first byte, which is all of a punctuation mark. Past either end it is 0.
    pub(crate) fn mark(&self, index: usize) -> u8 {
        self.tokens.get(index).map_or(0, |token| token.first_byte)
    }

    /// Whether a token is a name or a keyword.
    pub(crate) fn is_name(&self, index: usize) -> bool {
        matches!(self.mark(index), b'a'..=b'z' | b'A'..=b'Z' | b'_' | 0x80..)
    }

    /// Whether `::` starts at a token.
    pub(crate) fn is_path_separator(&self, index: usize) -> bool {
        self.mark(index) == b':' && self.mark(index + 1) == b':'
    }

    /// The text of the token `distance` before another.
    pub(crate) fn before(&self, index: usize, distance: usize) -> &'t str {
        self.get(index.wrapping_sub(distance))
    }

    /// A token's byte range.
    pub(crate) fn span(&self, index: usize) -> Range<usize> {
        let end = self.text.len();
        self.tokens.get(index).map_or(end..end, |token| token.start..token.end)
    }

    /// The index of the token at or after a byte offset.
    pub(crate) fn at(&self, offset: usize) -> usize {
        self.tokens.partition_point(|token| token.end <= offset)
    }

    pub(crate) fn find(&self, mut within: Range<usize>, text: &str) -> Option<usize> {
        within.find(|&index| self.get(index) == text)
    }

    /// The first mark from `start` that is one of `stops` and is not inside brackets opened since.
    pub(crate) fn find_outer(&self, start: usize, stops: &[u8]) -> Option<usize> {
        let (mut index, mut template_depth) = (start, 0);
        loop {
            let &Token { last, first_byte: mark, .. } = self.tokens.get(index)?;
            match mark {
                b',' if template_depth > 0 => {}
                b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' => {}
                _ if stops.contains(&mark) => return Some(index),
                b'<' if self.mark(index + 1) == b'<' || self.before(index, 1) == "<" => {}
                b'<' if template_depth > 0 || takes_a_list(self.before(index, 1)) => template_depth += 1,
                b'>' if template_depth > 0 => template_depth -= 1,
                _ => {}
            }
            index = last + 1;
        }
    }

    /// The token after the template list of one of WGSL's own words, if it has one.
    pub(crate) fn after_template_list(&self, word: usize) -> Option<usize> {
        let name = self.get(word);
        let may_have_one =
            takes_a_list(name) || name.starts_with("texture_") || matches!(name, "bitcast" | "var");
        let (mut index, mut depth) = (word + 1, 0);
        while may_have_one && (depth > 0 || self.mark(index) == b'<') {
            match self.tokens.get(index)?.first_byte {
                b'<' if self.is_name(index - 1) && self.mark(index + 1) != b'<' => depth += 1,
                b'>' if depth == 1 => return Some(index + 1),
                b'>' => depth -= 1,
                b';' | b'{' => return None,
                _ => {}
            }
            index = self.tokens[index].last + 1;
        }
        None
    }

    /// The bracket that closes the one at `open`.
    pub(crate) fn closing(&self, open: usize) -> Option<usize> {
        Some(self.tokens.get(open)?.last).filter(|&close| close > open)
    }

    /// The items of a list with commas.
    pub(crate) fn split(&self, list: Range<usize>) -> Vec<Range<usize>> {
        let (mut items, mut start) = (Vec::new(), list.start);
        while start < list.end {
            let end = self.find_outer(start, b",;)]}").map_or(list.end, |end| end.min(list.end));
            items.push(start..end);
            start = end + 1;
        }
        items
    }

    /// The items of the list in the brackets at `open`.
    pub(crate) fn arguments(&self, open: usize) -> Option<Vec<Range<usize>>> {
        Some(self.split(open + 1..self.closing(open)?))
    }

    /// The token after the attribute whose `@` is at `at`.
    pub(crate) fn after_attribute(&self, at: usize) -> usize {
        let close = self.closing(at + 2).filter(|_| self.mark(at + 2) == b'(' && self.get(at + 1) != "else");
        (close.unwrap_or(at + 1) + 1).min(self.tokens.len())
    }

    /// The `@` of each attribute in a row from `start`.
    pub(crate) fn attributes(&self, start: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(start), |&at| Some(self.after_attribute(at)))
            .take_while(|&at| self.mark(at) == b'@')
    }

    /// The first token from `start` that is not part of an attribute.
    pub(crate) fn after_attributes(&self, start: usize) -> usize {
        self.attributes(start).last().map_or(start, |at| self.after_attribute(at))
    }

    /// The arguments of one of the attributes in a row from `start`, if it is there.
    pub(crate) fn attribute(&self, start: usize, name: &str) -> Option<Vec<Range<usize>>> {
        let at = self.attributes(start).find(|&at| self.get(at + 1) == name)?;
        Some(self.arguments(at + 2).unwrap_or_default())
    }
}
