//! What a plain WGSL text declares and uses. Lowering and reflection read it.

mod constants;
mod handles;
mod types;

use std::{cell::Cell, ops::Range};

pub(crate) use handles::Holder;
use rustc_hash::FxHashMap;
pub(crate) use types::{Named, StructField, Type};

use crate::{
    ShaderStage,
    syntax::{Declaration, Kind, Mention, Problem, Scope, Tokens, mentions_in},
};

/// How deep types and constants may nest.
const MAX_DEPTH: u32 = 128;

/// How many types and operands one program may have read. Each is read anew at each use, so a few lines could ask for billions.
const MAX_STEPS: u32 = 4 << 20;

/// A top-level declaration, by its place in the text.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Global(usize);

pub(crate) struct Program<'t> {
    pub(crate) tokens: Tokens<'t>,
    declarations: Vec<Declaration<'t>>,
    by_name: FxHashMap<&'t str, Global>,
    /// The mentions in each declaration.
    mentions: Vec<Vec<Mention>>,
    /// Those that name another declaration: the token, and that other.
    links: Vec<Vec<(usize, Global)>>,
    depth: Cell<u32>,
    steps: Cell<u32>,
}

/// A resource's `@group` and `@binding`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Slot {
    pub(crate) group: u32,
    pub(crate) binding: u32,
}

/// The address space of a variable that is a buffer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Space {
    Uniform,
    Storage { read_only: bool },
}

impl<'t> std::ops::Index<Global> for Program<'t> {
    type Output = Declaration<'t>;

    fn index(&self, global: Global) -> &Declaration<'t> {
        &self.declarations[global.0]
    }
}

impl<'t> Program<'t> {
    pub(crate) fn new(text: &'t str) -> Self {
        let tokens = Tokens::new(text);
        let declarations = Vec::from_iter(tokens.declarations());
        let by_name: FxHashMap<_, _> =
            declarations.iter().enumerate().map(|(index, found)| (found.name, Global(index))).collect();
        let mentions = Vec::from_iter(declarations.iter().map(|found| mentions_in(&tokens, found).0));
        let link = |mention: &Mention| {
            let token = Some(mention.tokens.start).filter(|_| mention.scope == Scope::Outer)?;
            Some((token, *by_name.get(tokens.get(token))?))
        };
        let links = mentions.iter().map(|mentions| mentions.iter().filter_map(link).collect()).collect();
        Self { tokens, declarations, by_name, mentions, links, depth: Cell::new(0), steps: Cell::new(0) }
    }

    pub(crate) fn named(&self, name: &str) -> Option<Global> {
        self.by_name.get(name).copied()
    }

    pub(crate) fn globals(&self) -> impl Iterator<Item = Global> + use<> {
        (0..self.declarations.len()).map(Global)
    }

    pub(crate) fn all(&self, kind: Kind) -> impl Iterator<Item = Global> {
        self.globals().filter(move |&global| self[global].kind == kind)
    }

    pub(crate) fn stage_of(&self, function: Global) -> Option<ShaderStage> {
        ShaderStage::declared_by(&self.tokens, &self[function])
    }

    /// The tokens in a declaration that name another, and that other.
    pub(crate) fn globals_in(&self, user: Global) -> impl Iterator<Item = (usize, Global)> {
        self.links[user.0].iter().copied()
    }

    pub(crate) fn mentions_in(&self, user: Global) -> &[Mention] {
        &self.mentions[user.0]
    }

    /// Some declarations and all that they use at any depth, each after those that it uses.
    pub(crate) fn reached_by(&self, roots: impl IntoIterator<Item = Global>) -> Vec<Global> {
        let (mut is_seen, mut order) = (vec![false; self.declarations.len()], Vec::new());
        let mut stack = Vec::from_iter(roots.into_iter().map(|root| (root, false)));
        while let Some((global, is_finished)) = stack.pop() {
            if is_finished {
                order.push(global);
            } else if !std::mem::replace(&mut is_seen[global.0], true) {
                stack.push((global, true));
                stack.extend(self.globals_in(global).map(|(_, used)| (used, false)));
            }
        }
        order
    }

    /// The variables that an entry point uses, in the order of the text.
    pub(crate) fn variables_of(&self, entry: Global) -> Vec<Global> {
        let mut is_used = vec![false; self.declarations.len()];
        self.reached_by([entry]).into_iter().for_each(|global| is_used[global.0] = true);
        self.all(Kind::Variable).filter(|global| is_used[global.0]).collect()
    }

    pub(crate) fn space_of(&self, variable: Global) -> Option<Space> {
        let Declaration { keyword, name_at, .. } = self[variable];
        match self.tokens.get(keyword + 2) {
            "uniform" => Some(Space::Uniform),
            "storage" => {
                Some(Space::Storage { read_only: self.tokens.find(keyword..name_at, "read_write").is_none() })
            }
            _ => None,
        }
    }

    /// Where a variable is bound, if it is a resource.
    pub(crate) fn slot_of(&self, variable: Global) -> Result<Option<Slot>, Problem> {
        let index = |name| self.integer_attribute(self[variable].tokens.start, name);
        Ok(index("group")?.zip(index("binding")?).map(|(group, binding)| Slot { group, binding }))
    }

    /// The value of one of the attributes from a token on, if it is there.
    pub(crate) fn integer_attribute(&self, start: usize, name: &str) -> Result<Option<u32>, Problem> {
        let argument = self.tokens.attribute(start, name).and_then(|arguments| arguments.into_iter().next());
        argument.map(|expression| self.integer(expression, &constants::NO_OVERRIDES)).transpose()
    }

    /// Reads a type or an operand, unless that is beyond the limits.
    fn nested<T>(
        &self,
        tokens: &Range<usize>,
        read: impl FnOnce() -> Result<T, Problem>,
    ) -> Result<T, Problem> {
        if self.depth.get() == MAX_DEPTH || self.steps.get() == MAX_STEPS {
            return Err(self.tokens.problem(tokens.start, "types and constants nest too deeply here"));
        }
        self.steps.update(|steps| steps + 1);
        self.depth.update(|depth| depth + 1);
        let outcome = read();
        self.depth.update(|depth| depth - 1);
        outcome
    }
}
