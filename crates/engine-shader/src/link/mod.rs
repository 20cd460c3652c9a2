//! Links WESL modules into one WGSL text: what the flags leave, and the entry points reach.

mod conditions;
mod graph;
mod module;

use std::borrow::Cow;

use engine_compat::{Feature, Level, Location, Profile};
use graph::{Graph, ItemId};
use module::{ENGINE, Module};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{
    Shader, ShaderError, VariantOptions,
    syntax::{Kind, Problem, Scope, Tokens},
};

/// A run of the linked text that lies in one piece in a source file.
struct Origin<'s> {
    start: usize,
    file: &'s str,
    text: &'s str,
    offset: usize,
}

/// A shader as plain WGSL, and where each part of it was written.
pub(crate) struct Linked<'s> {
    pub(crate) text: Cow<'s, str>,
    pub(crate) file: &'s str,
    origins: Vec<Origin<'s>>,
}

fn location(file: &str, text: &str, offset: usize) -> Option<Location> {
    let before = text.get(..offset)?;
    let column = before.rsplit('\n').next()?.chars().count() + 1;
    Some(Location { file: file.to_owned(), line: before.matches('\n').count() + 1, column })
}

pub(crate) fn invalid(file: &str, text: &str, Problem { offset, message }: Problem) -> ShaderError {
    ShaderError::Invalid { file: file.to_owned(), location: location(file, text, offset), message }
}

fn is_wesl(tokens: &Tokens) -> bool {
    let is_condition = |index| tokens.mark(index) == b'@' && tokens.get(index + 1) == "if";
    tokens.indices().any(|index| tokens.is_path_separator(index) || is_condition(index))
}

impl<'s> Linked<'s> {
    pub(crate) fn new(
        root: &'s Shader,
        profile: &Profile,
        options: &VariantOptions,
    ) -> Result<Self, ShaderError> {
        let (file, text) = (root.name(), root.text());
        if !is_wesl(&Tokens::new(text)) {
            return Ok(Self {
                text: text.into(),
                file,
                origins: vec![Origin { start: 0, file, text, offset: 0 }],
            });
        }
        let is_set = |flag: &str| match flag {
            "core" => profile.level == Level::Core,
            "compat" => profile.level < Level::Core,
            "fallback" => profile.level == Level::Fallback,
            "f16" => profile.has(Feature::ShaderF16),
            _ => options.flags.has(flag),
        };
        let graph = Graph::new(root, &is_set, options.keeps_unreached)?;
        let mut linked = Self { text: String::new().into(), file, origins: Vec::new() };
        linked.write_directives(&graph);
        let ids = graph.modules.iter().enumerate().flat_map(|(module, found)| {
            (0..found.declarations.len()).map(move |declaration| ItemId { module, declaration })
        });
        let ids = Vec::from_iter(ids.filter(|id| graph.items.contains_key(id)));
        let names = new_names(&graph, &ids);
        ids.into_iter().try_for_each(|id| linked.write_item(&graph, id, &names))?;
        Ok(linked)
    }

    /// Maps a byte offset in the linked text to its location in the author's source.
    pub(crate) fn locate(&self, offset: usize) -> Option<Location> {
        let origin =
            &self.origins[self.origins.partition_point(|origin| origin.start <= offset).checked_sub(1)?];
        location(origin.file, origin.text, origin.offset + offset - origin.start)
    }

    /// The error for a problem in the linked text.
    pub(crate) fn invalid(&self, offset: Option<usize>, message: String) -> ShaderError {
        ShaderError::Invalid {
            file: self.file.to_owned(),
            location: offset.and_then(|offset| self.locate(offset)),
            message,
        }
    }

    fn write_directives(&mut self, graph: &Graph<'s, '_>) {
        let mut written = Vec::new();
        for module in &graph.modules {
            for directive in module.declarations.iter().filter(|found| found.kind == Kind::Directive) {
                let words = Vec::from_iter(directive.tokens.clone().map(|index| module.tokens.get(index)));
                if !written.contains(&words) {
                    directive
                        .tokens
                        .clone()
                        .for_each(|index| self.write(module, index, module.tokens.get(index)));
                    self.text.to_mut().push('\n');
                    written.push(words);
                }
            }
        }
    }

    fn write_item(
        &mut self,
        graph: &Graph<'s, '_>,
        id: ItemId,
        names: &FxHashMap<ItemId, String>,
    ) -> Result<(), ShaderError> {
        let (module, item, declaration) =
            (&graph.modules[id.module], &graph.items[&id], graph.declaration(id));
        let name_of = |id| names.get(&id).map_or(graph.declaration(id).name, String::as_str);
        let (mut links, mut index) = (item.links.iter().peekable(), declaration.tokens.start);
        while index < declaration.tokens.end {
            let (word, next) = match links.next_if(|(tokens, _)| tokens.start == index) {
                Some((tokens, target)) => (name_of(*target), tokens.end),
                None if index == declaration.name_at && !declaration.name.is_empty() => {
                    (name_of(id), index + 1)
                }
                None => (module.tokens.get(index), index + 1),
            };
            if word != module.tokens.get(index) && item.locals.scope_of(word, index) != Scope::Outer {
                let problem =
                    module.tokens.problem(index, format!("the local `{word}` hides this: rename the local"));
                return Err(invalid(module.file, module.tokens.text(), problem));
            }
            self.write(module, index, word);
            index = next;
        }
        self.text.to_mut().push('\n');
        Ok(())
    }

    /// Writes a word in place of a module's token, after the blank space that is before that.
    fn write(&mut self, module: &Module<'s>, index: usize, word: &str) {
        let (source, offset, text) =
            (module.tokens.text(), module.tokens.span(index).start, self.text.to_mut());
        let gap = &source[index.checked_sub(1).map_or(offset, |last| module.tokens.span(last).end)..offset];
        if !gap.is_empty() {
            let blank = &gap[gap.trim_ascii_end().len()..];
            text.push_str(if blank.is_empty() { " " } else { blank });
        }
        let goes_on = |last: &Origin| {
            std::ptr::eq(last.text, source) && last.offset + text.len() - last.start == offset
        };
        if !self.origins.last().is_some_and(goes_on) {
            self.origins.push(Origin { start: text.len(), file: module.file, text: source, offset });
        }
        text.push_str(word);
    }
}

/// New names for the declarations whose own are taken, by another module or by WGSL. The game's keep theirs before the
/// engine's, and what a pipeline finds by name is never renamed.
fn new_names(graph: &Graph, ids: &[ItemId]) -> FxHashMap<ItemId, String> {
    let is_fixed = |id| {
        graph.is_entry_point(id) || matches!(graph.declaration(id).kind, Kind::Variable | Kind::Override)
    };
    let mut taken: FxHashSet<&str> = graph.free_names.clone();
    taken.extend(ids.iter().filter(|&&id| is_fixed(id)).map(|&id| graph.declaration(id).name));
    let mut names = FxHashMap::default();
    for is_built_in in [false, true] {
        for &id in
            ids.iter().filter(|id| (graph.modules[id.module].path.first() == Some(&ENGINE)) == is_built_in)
        {
            let name = graph.declaration(id).name;
            if !name.is_empty() && !is_fixed(id) && !taken.insert(name) {
                names.insert(id, format!("engine_{}_{name}", id.module));
            }
        }
    }
    names
}
