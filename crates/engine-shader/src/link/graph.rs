//! Finds the declarations that a shader's entry points reach, through all of its modules.

use std::{ops::Range, rc::Rc};

use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    conditions::IsSet,
    invalid,
    module::{ENGINE, Module, written},
};
use crate::{
    Shader, ShaderError, ShaderStage,
    syntax::{Declaration, Kind, Locals, Scope, mentions_in},
};

/// A chain of published imports that is longer than this is taken for a circle.
const MAX_HOPS: usize = 32;

/// A declaration of a module.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct ItemId {
    pub(super) module: usize,
    pub(super) declaration: usize,
}

/// A declaration that is reached.
pub(super) struct Item<'s> {
    /// The tokens that name another declaration, in order.
    pub(super) links: Vec<(Range<usize>, ItemId)>,
    pub(super) locals: Locals<'s>,
}

pub(super) struct Graph<'s, 'f> {
    root: &'s Shader,
    is_set: IsSet<'f>,
    /// The root shader comes first.
    pub(super) modules: Vec<Rc<Module<'s>>>,
    pub(super) items: FxHashMap<ItemId, Item<'s>>,
    /// The names that are used, and are WGSL's own or unknown.
    pub(super) free_names: FxHashSet<&'s str>,
    unvisited: Vec<ItemId>,
}

impl<'s, 'f> Graph<'s, 'f> {
    pub(super) fn new(
        root: &'s Shader,
        is_set: IsSet<'f>,
        keeps_unreached: bool,
    ) -> Result<Self, ShaderError> {
        let (modules, items, free_names, unvisited) = Default::default();
        let mut graph = Self { root, is_set, modules, items, free_names, unvisited };
        graph.load(&[])?;
        if keeps_unreached {
            graph.unvisited.extend(
                (0..graph.modules[0].declarations.len()).map(|declaration| ItemId { module: 0, declaration }),
            );
        }
        while let Some(id) = graph.unvisited.pop() {
            if !graph.items.contains_key(&id) {
                graph.visit(id)?;
            }
        }
        Ok(graph)
    }

    pub(super) fn declaration(&self, id: ItemId) -> &Declaration<'s> {
        &self.modules[id.module].declarations[id.declaration]
    }

    /// Whether a declaration is one of the root shader's entry points.
    pub(super) fn is_entry_point(&self, id: ItemId) -> bool {
        id.module == 0 && ShaderStage::declared_by(&self.modules[0].tokens, self.declaration(id)).is_some()
    }

    /// The index of a module, if there is one at a path.
    fn load(&mut self, path: &[&'s str]) -> Result<Option<usize>, ShaderError> {
        if let Some(index) = self.modules.iter().position(|module| module.path == path) {
            return Ok(Some(index));
        }
        let source = match path {
            [] => Some((self.root.name(), self.root.text())),
            [ENGINE, name] => engine_shaders::module(name).map(|file| (file.path, file.text)),
            _ => self.root.module(&path.join("/")).map(|module| (module.name(), module.text())),
        };
        let Some((file, text)) = source else { return Ok(None) };
        let module = Module::new(path.to_vec(), file, text, self.is_set)
            .map_err(|problem| invalid(file, text, problem))?;
        let (index, count) = (self.modules.len(), module.declarations.len());
        self.modules.push(Rc::new(module));
        for id in (0..count).map(|declaration| ItemId { module: index, declaration }) {
            if self.is_entry_point(id) || matches!(self.declaration(id).kind, Kind::Assertion) {
                self.unvisited.push(id);
            }
        }
        Ok(Some(index))
    }

    fn visit(&mut self, id: ItemId) -> Result<(), ShaderError> {
        let module = self.modules[id.module].clone();
        let ((mentions, locals), mut links) = (mentions_in(&module.tokens, self.declaration(id)), Vec::new());
        for mention in mentions.into_iter().filter(|mention| mention.scope == Scope::Outer) {
            let (first, name) = (mention.tokens.start, module.tokens.get(mention.tokens.start));
            let target = if mention.tokens.len() > 1 {
                let names =
                    Vec::from_iter(mention.tokens.clone().step_by(3).map(|index| module.tokens.get(index)));
                self.find(&module.path_of(&names), &module, first)?
            } else if let Some(&declaration) = module.declared.get(name) {
                ItemId { declaration, ..id }
            } else if let Some(import) = module.imports.get(name) {
                self.find(&import.path, &module, import.token)?
            } else {
                self.free_names.insert(name);
                continue;
            };
            self.unvisited.push(target);
            links.push((mention.tokens, target));
        }
        self.items.insert(id, Item { links, locals });
        Ok(())
    }

    /// The declaration at a path, which a module names at a token.
    fn find(&mut self, path: &[&'s str], user: &Module, token: usize) -> Result<ItemId, ShaderError> {
        let refuse = |message| invalid(user.file, user.tokens.text(), user.tokens.problem(token, message));
        let mut path = path.to_vec();
        for _ in 0..MAX_HOPS {
            let name = path.pop().unwrap_or_default();
            let Some(index) = self.load(&path)? else {
                return Err(refuse(format!("module not found: `{}`", written(&path))));
            };
            let module = &self.modules[index];
            path = match (module.declared.get(name), module.imports.get(name)) {
                (Some(&declaration), _) => return Ok(ItemId { module: index, declaration }),
                (None, Some(import)) if import.is_published => import.path.clone(),
                (None, Some(_)) => {
                    return Err(refuse(format!(
                        "module `{}` imports `{name}`, but does not publish it",
                        written(&path)
                    )));
                }
                (None, None) => {
                    return Err(refuse(format!("module `{}` has no declaration `{name}`", written(&path))));
                }
            };
        }
        Err(refuse(format!("`{}` is published in a circle", written(&path))))
    }
}
