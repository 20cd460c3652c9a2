//! Shader text as words and single punctuation marks, without comments.

use std::ops::Range;

use super::Problem;

#[derive(Clone, Copy)]
struct Token<'t> {
    text: &'t str,
    offset: usize,
    /// For an opening bracket, the index of the one that closes it. For any other token, its own.
    last: usize,
}

pub(crate) struct Tokens<'t> {
    text: &'t str,
    tokens: Vec<Token<'t>>,
    /// The first bracket that has no partner.
    unmatched: Option<usize>,
}

/// WGSL's blank space beyond ASCII. The first three also end a line.
const WIDE_BLANKS: [char; 5] = ['\u{85}', '\u{2028}', '\u{2029}', '\u{200e}', '\u{200f}'];

fn is_word(c: char) -> bool {
    c == '_' || c.is_ascii_alphanumeric() || !(c.is_ascii() || WIDE_BLANKS.contains(&c))
}

fn ends_line(c: char) -> bool {
    matches!(c, '\n'..='\r') || WIDE_BLANKS[..3].contains(&c)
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
        let (mut tokens, mut rest) = (Vec::with_capacity(text.len() / 3), text);
        while let Some(first) = rest.chars().next() {
            let (len, is_token) = match first {
                '/' if rest.starts_with("//") => (rest.find(ends_line).unwrap_or(rest.len()), false),
                '/' if rest.starts_with("/*") => (block_comment_len(rest), false),
                _ if is_word(first) => (rest.find(|c| !is_word(c)).unwrap_or(rest.len()), true),
                _ => (first.len_utf8(), first.is_ascii() && !matches!(first, ' ' | '\t'..='\r')),
            };
            let (token, after) = rest.split_at(len);
            if is_token {
                tokens.push(Token { text: token, offset: text.len() - rest.len(), last: 0 });
            }
            rest = after;
        }
        Self::matched(text, tokens)
    }

    fn matched(text: &'t str, mut tokens: Vec<Token<'t>>) -> Self {
        let (mut open, mut unmatched) = (Vec::new(), None);
        for index in 0..tokens.len() {
            tokens[index].last = index;
            match tokens[index].text.as_bytes()[0] {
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
        self.tokens.get(index).map_or("", |token| token.text)
    }

    /// A token's first byte, which is all of a punctuation mark. Past either end it is 0.
    pub(crate) fn mark(&self, index: usize) -> u8 {
        self.tokens.get(index).map_or(0, |token| token.text.as_bytes()[0])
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
        self.tokens.get(index).map_or(end..end, |token| token.offset..token.offset + token.text.len())
    }

    /// The index of the token at or after a byte offset.
    pub(crate) fn at(&self, offset: usize) -> usize {
        self.tokens.partition_point(|token| token.offset + token.text.len() <= offset)
    }

    pub(crate) fn find(&self, mut within: Range<usize>, text: &str) -> Option<usize> {
        within.find(|&index| self.get(index) == text)
    }

    /// The first mark from `start` that is one of `stops` and is not inside brackets opened since.
    pub(crate) fn find_outer(&self, start: usize, stops: &[u8]) -> Option<usize> {
        let (mut index, mut template_depth) = (start, 0);
        loop {
            let (last, mark) = (self.tokens.get(index)?.last, self.mark(index));
            match mark {
                b',' if template_depth > 0 => {}
                _ if stops.contains(&mark) => return Some(index),
                b'<' if template_depth > 0 || takes_a_list(self.before(index, 1)) => template_depth += 1,
                b'>' if template_depth > 0 => template_depth -= 1,
                _ => {}
            }
            index = last + 1;
        }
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
