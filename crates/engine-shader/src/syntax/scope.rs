//! Finds the names that a declaration uses, and tells those that it declares itself from the others.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{Declaration, Kind, Tokens};

/// Where a name is declared.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Scope {
    /// At the top level, in another module, or by WGSL itself.
    Outer,
    /// As the function's parameter at a position.
    Parameter(usize),
    Local,
    /// By a `let` whose value is just the name at a token, as a texture's or a sampler's must be.
    Copy(usize),
}

/// A use of a name, or of a path such as `engine::camera::camera`.
pub(crate) struct Mention {
    pub(crate) tokens: Range<usize>,
    pub(crate) scope: Scope,
}

/// The parameters and locals of a function, and the tokens that see each.
#[derive(Default)]
pub(crate) struct Locals<'t>(FxHashMap<&'t str, Vec<(Range<usize>, Scope)>>);

impl<'t> Locals<'t> {
    fn declare(&mut self, name: &'t str, seen_by: Range<usize>, scope: Scope) {
        self.0.entry(name).or_default().push((seen_by, scope));
    }

    /// What a name means at a token.
    pub(crate) fn scope_of(&self, name: &str, token: usize) -> Scope {
        let found =
            self.0.get(name).and_then(|all| all.iter().rfind(|(seen_by, _)| seen_by.contains(&token)));
        found.map_or(Scope::Outer, |&(_, scope)| scope)
    }
}

/// The mentions in a declaration, in order, and its locals. Keywords count as outer names.
pub(crate) fn mentions_in<'t>(tokens: &Tokens<'t>, declaration: &Declaration) -> (Vec<Mention>, Locals<'t>) {
    let (mut mentions, mut locals, end) = (Vec::new(), Locals::default(), declaration.tokens.end);
    let is_function = declaration.kind == Kind::Function;
    let body = tokens.find_outer(declaration.name_at, b"{;").filter(|_| is_function).unwrap_or(end);
    if is_function {
        for (position, field) in declaration.fields(tokens).iter().enumerate() {
            locals.declare(tokens.get(field.name_at), body..end, Scope::Parameter(position));
        }
    }
    // The last token of each block, and of each `for` with its header, that is open.
    let (mut block_ends, mut next) = (Vec::new(), declaration.tokens.start);
    while next < end {
        let index = next;
        next += 1;
        if !tokens.is_name(index) && !matches!(tokens.mark(index), b'@' | b'.' | b'{') {
            continue;
        }
        while block_ends.pop_if(|&mut last| last < index).is_some() {}
        match tokens.get(index) {
            _ if index == declaration.keyword => next = declaration.name_at + 1,
            "@" if matches!(tokens.get(next), "builtin" | "interpolate" | "diagnostic") => {
                next = tokens.after_attribute(index);
            }
            "@" | "." if tokens.is_name(next) => next += 1,
            "{" => block_ends.extend(tokens.closing(index)),
            "for" => block_ends.extend(tokens.find_outer(index, b"{").and_then(|open| tokens.closing(open))),
            keyword @ ("let" | "var" | "const") => {
                let (name, last) =
                    (tokens.declared_name(index), tokens.find_outer(index, b";").unwrap_or(end));
                let is_copy = keyword == "let" && tokens.before(last, 2) == "=" && tokens.is_name(last - 1);
                let scope = if is_copy { Scope::Copy(last - 1) } else { Scope::Local };
                locals.declare(tokens.get(name), last..block_ends.last().copied().unwrap_or(end), scope);
                next = name + 1;
            }
            name if tokens.is_name(index) => {
                while tokens.is_path_separator(next) && tokens.is_name(next + 2) {
                    next += 3;
                }
                let is_field_name = index < body && tokens.mark(next) == b':';
                let scope = if next == index + 1 { locals.scope_of(name, index) } else { Scope::Outer };
                mentions.extend((!is_field_name).then_some(Mention { tokens: index..next, scope }));
            }
            _ => {}
        }
    }
    (mentions, locals)
}
