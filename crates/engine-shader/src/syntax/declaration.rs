//! The top level of a shader.

use std::ops::Range;

use super::Tokens;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Function,
    Struct,
    Variable,
    Const,
    Override,
    Alias,
    Assertion,
    /// `enable`, `requires` or `diagnostic`.
    Directive,
    Import,
    /// What is none of those, and so is not WGSL.
    Unknown,
}

impl Kind {
    pub(crate) fn of(keyword: &str) -> Self {
        match keyword {
            "fn" => Self::Function,
            "struct" => Self::Struct,
            "var" => Self::Variable,
            "const" => Self::Const,
            "override" => Self::Override,
            "alias" => Self::Alias,
            "const_assert" => Self::Assertion,
            "enable" | "requires" | "diagnostic" => Self::Directive,
            "import" => Self::Import,
            _ => Self::Unknown,
        }
    }

    fn has_name(self) -> bool {
        !matches!(self, Self::Assertion | Self::Directive | Self::Import | Self::Unknown)
    }
}

#[derive(Clone)]
pub(crate) struct Declaration<'t> {
    pub(crate) kind: Kind,
    /// Empty for the kinds that have none.
    pub(crate) name: &'t str,
    /// All of its tokens, from any attributes to the last `;` or `}`.
    pub(crate) tokens: Range<usize>,
    pub(crate) keyword: usize,
    /// The name's token, or else the keyword's.
    pub(crate) name_at: usize,
}

/// A member of a struct, or a parameter of a function.
pub(crate) struct Field {
    /// Its first token, which may be an attribute's.
    pub(crate) start: usize,
    pub(crate) name_at: usize,
    pub(crate) ty: Range<usize>,
}

impl Declaration<'_> {
    /// A struct's members, or a function's parameters.
    pub(crate) fn fields(&self, tokens: &Tokens) -> Vec<Field> {
        let field = |item: Range<usize>| {
            let name_at = tokens.after_attributes(item.start);
            Field { start: item.start, name_at, ty: name_at + 2..item.end }
        };
        tokens.arguments(self.name_at + 1).unwrap_or_default().into_iter().map(field).collect()
    }

    /// The type after the name, which is empty if none is written.
    pub(crate) fn written_type(&self, tokens: &Tokens) -> Range<usize> {
        self.name_at + 2..tokens.find_outer(self.name_at, b"=;").unwrap_or(0)
    }

    /// What follows the `=`.
    pub(crate) fn value(&self, tokens: &Tokens) -> Option<Range<usize>> {
        let equals = tokens.find_outer(self.name_at, b"=;").filter(|&at| tokens.mark(at) == b'=')?;
        Some(equals + 1..self.tokens.end - 1)
    }
}

impl<'t> Tokens<'t> {
    /// The token of the name that a `var`, `let`, `fn` or the like at `keyword` declares.
    pub(crate) fn declared_name(&self, keyword: usize) -> usize {
        let list_end = (self.mark(keyword + 1) == b'<').then(|| self.find_outer(keyword, b">;")).flatten();
        list_end.unwrap_or(keyword) + 1
    }

    pub(crate) fn declarations(&self) -> impl Iterator<Item = Declaration<'t>> {
        let (mut start, count) = (0, self.indices().end);
        std::iter::from_fn(move || {
            start = (start..count).find(|&index| self.mark(index) != b';')?;
            let keyword = self.after_attributes(start);
            let kind = Kind::of(self.get(keyword));
            let last = match kind {
                Kind::Function | Kind::Struct | Kind::Unknown => {
                    self.find_outer(keyword, b";{").map(|stop| self.closing(stop).unwrap_or(stop))
                }
                _ => self.find_outer(keyword, b";"),
            };
            let end = last.map_or(count, |last| last + 1);
            let name_at = if kind.has_name() { self.declared_name(keyword) } else { keyword };
            let name = if kind.has_name() { self.get(name_at) } else { "" };
            Some(Declaration {
                kind,
                name,
                tokens: std::mem::replace(&mut start, end)..end,
                keyword,
                name_at,
            })
        })
    }

    /// The top-level declaration of `name`.
    pub(crate) fn declaration(&self, name: &str) -> Option<Declaration<'t>> {
        self.declarations().find(|declaration| declaration.name == name)
    }
}
