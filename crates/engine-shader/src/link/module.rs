//! One source file, as the flags leave it: its declarations, and the names that it imports.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::conditions::{self, IsSet};
use crate::syntax::{Declaration, Kind, Problem, Tokens};

/// The package of the built-in modules. In a path it lies within the game's.
pub(super) const ENGINE: &str = "engine";

/// How deep the braces of an import may nest.
const MAX_DEPTH: usize = 16;

/// The names that lead from the root shader to a module, or on to one of its declarations.
pub(super) type Path<'s> = Vec<&'s str>;

pub(super) struct Import<'s> {
    pub(super) path: Path<'s>,
    /// The token of the name, for errors.
    pub(super) token: usize,
    /// Whether other modules may import it from this one.
    pub(super) is_published: bool,
}

pub(super) struct Module<'s> {
    pub(super) path: Path<'s>,
    pub(super) file: &'s str,
    pub(super) tokens: Tokens<'s>,
    pub(super) declarations: Vec<Declaration<'s>>,
    /// The index of each name's declaration.
    pub(super) declared: FxHashMap<&'s str, usize>,
    pub(super) imports: FxHashMap<&'s str, Import<'s>>,
}

impl<'s> Module<'s> {
    pub(super) fn new(path: Path<'s>, file: &'s str, text: &'s str, is_set: IsSet) -> Result<Self, Problem> {
        let tokens = Tokens::new(text);
        tokens.check_brackets()?;
        let tokens = conditions::apply(tokens, is_set)?;
        let declarations = Vec::from_iter(tokens.declarations());
        let (declared, imports) = Default::default();
        let mut module = Self { path, file, tokens, declarations: Vec::new(), declared, imports };
        for declaration in declarations {
            module.check_end(&declaration)?;
            if declaration.kind == Kind::Import {
                let is_published = module.tokens.attribute(declaration.tokens.start, "publish").is_some();
                module.import(&[], declaration.keyword + 1..declaration.tokens.end - 1, is_published)?;
                continue;
            }
            if !declaration.name.is_empty() {
                module.check_new(declaration.name_at)?;
                module.declared.insert(declaration.name, module.declarations.len());
            }
            module.declarations.push(declaration);
        }
        Ok(module)
    }

    /// Refuses a declaration that would swallow the next, which would then only seem to be missing.
    fn check_end(&self, declaration: &Declaration) -> Result<(), Problem> {
        let (tokens, Range { end, .. }) = (&self.tokens, &declaration.tokens);
        match declaration.kind {
            Kind::Unknown => Err(tokens.problem(declaration.keyword, "expected a declaration")),
            Kind::Function | Kind::Struct => Ok(()),
            _ => {
                let starts_next = |&index: &usize| {
                    tokens.mark(index) == b'@' || Kind::of(tokens.get(index)) != Kind::Unknown
                };
                let next = (declaration.keyword + 1..*end).find(starts_next);
                let missing = next.or((tokens.mark(end - 1) != b';').then_some(*end));
                missing.map_or(Ok(()), |index| Err(tokens.problem(index - 1, "expected `;` after this")))
            }
        }
    }

    fn check_new(&self, token: usize) -> Result<(), Problem> {
        let name = self.tokens.get(token);
        if self.declared.contains_key(name) || self.imports.contains_key(name) {
            return Err(self.tokens.problem(token, format!("`{name}` is declared twice")));
        }
        Ok(())
    }

    /// Adds `a::b`, `a::b as c` or `a::{…}`, after the names in `prefix`.
    fn import(&mut self, prefix: &[&'s str], item: Range<usize>, is_published: bool) -> Result<(), Problem> {
        let (mut names, mut next) = (prefix.to_vec(), item.start);
        while self.tokens.is_name(next) && self.tokens.is_path_separator(next + 1) {
            names.push(self.tokens.get(next));
            next += 3;
        }
        if self.tokens.mark(next) == b'{'
            && self.tokens.closing(next) == Some(item.end - 1)
            && names.len() < MAX_DEPTH
        {
            let items = self.tokens.split(next + 1..item.end - 1);
            return items.into_iter().try_for_each(|item| self.import(&names, item, is_published));
        }
        let local = if self.tokens.get(next + 1) == "as" { next + 2 } else { next };
        if !self.tokens.is_name(next) || !self.tokens.is_name(local) || local + 1 != item.end {
            return Err(self
                .tokens
                .problem(next, "expected an import such as `engine::camera::{camera, view_ray}`"));
        }
        names.push(self.tokens.get(next));
        let import = Import { path: self.path_of(&names), token: next, is_published };
        // Importing the same name again is harmless.
        if self.imports.get(self.tokens.get(local)).is_none_or(|earlier| earlier.path != import.path) {
            self.check_new(local)?;
            self.imports.insert(self.tokens.get(local), import);
        }
        Ok(())
    }

    /// Where some names lead, as this module writes them. An unknown package is kept as an empty name and its own.
    pub(super) fn path_of(&self, names: &[&'s str]) -> Path<'s> {
        let supers = names.iter().take_while(|&&name| name == "super").count();
        match names {
            ["package", rest @ ..] => rest.to_vec(),
            [ENGINE, ..] => names.to_vec(),
            _ if supers > 0 => {
                [&self.path[..self.path.len().saturating_sub(supers)], &names[supers..]].concat()
            }
            [first, rest @ ..] if self.imports.contains_key(first) => {
                [&self.imports[first].path, rest].concat()
            }
            _ => [&[""], names].concat(),
        }
    }
}

/// A path as an author would write it.
pub(super) fn written(path: &[&str]) -> String {
    match path {
        ["", package @ ..] => package.join("::"),
        [ENGINE, ..] => path.join("::"),
        _ => [&["package"], path].concat().join("::"),
    }
}
