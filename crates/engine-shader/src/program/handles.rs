//! Follows textures and samplers through calls. WGSL can only name them, and hand them on.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{Global, Program};
use crate::syntax::{Kind, Mention, Scope};

/// What can hold a texture or a sampler.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Holder {
    Variable(Global),
    /// A function's parameter at a position.
    Parameter(Global, usize),
}

/// An argument that is just a name.
#[derive(Clone, Copy)]
pub(crate) struct Handed {
    pub(crate) holder: Holder,
    /// The token that names the holder: the argument's own, or that in the `let` which copies it.
    pub(crate) token: usize,
}

/// A call of one of the shader's functions, or of a texture built-in.
pub(crate) struct Call {
    /// The token of the function's name.
    pub(crate) name: usize,
    /// `None` for a built-in.
    pub(crate) callee: Option<Global>,
    pub(crate) arguments: Vec<Option<Handed>>,
}

/// A texture, and a sampler that it is sampled with.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Pair<T> {
    pub(crate) texture: T,
    pub(crate) sampler: T,
}

impl Call {
    /// The position of a built-in's texture. Only `textureGather` has a number before it.
    fn texture_position(&self, program: &Program) -> usize {
        let is_texture = |handed: &Handed| program.handle_type(handed.holder).starts_with("texture");
        self.arguments.iter().position(|argument| argument.as_ref().is_some_and(is_texture)).unwrap_or(0)
    }
}

impl<'t> Program<'t> {
    /// The word of a holder's type, such as `texture_depth_2d`.
    pub(crate) fn handle_type(&self, holder: Holder) -> &'t str {
        self.named_type(self.written_type_of(holder)).map_or("", |named| named.word)
    }

    pub(crate) fn written_type_of(&self, holder: Holder) -> Range<usize> {
        match holder {
            Holder::Variable(variable) => self[variable].written_type(&self.tokens),
            Holder::Parameter(function, position) => {
                self[function].fields(&self.tokens).into_iter().nth(position).map_or(0..0, |field| field.ty)
            }
        }
    }

    /// The calls in a function that hand on a variable or a parameter.
    pub(crate) fn calls_in(&self, function: Global) -> Vec<Call> {
        let call = |mention: &Mention| {
            let name = mention.tokens.start;
            let is_call = mention.scope == Scope::Outer && self.tokens.mark(name + 1) == b'(';
            let callee = is_call.then(|| self.named(self.tokens.get(name)))?;
            let is_built_in = || self.tokens.get(name).starts_with("texture");
            callee.map_or_else(is_built_in, |callee| self[callee].kind == Kind::Function).then_some(())?;
            let arguments =
                self.tokens.arguments(name + 1)?.into_iter().map(|tokens| self.handed(function, tokens));
            Some(Call { name, callee, arguments: arguments.collect() })
        };
        let calls = self.mentions[function.0].iter().filter_map(call);
        calls.filter(|call| call.arguments.iter().any(Option::is_some)).collect()
    }

    /// The texture or the sampler that a token in a function names.
    pub(crate) fn handle_at(&self, function: Global, token: usize) -> Option<Handed> {
        self.handed(function, token..token + 1).filter(|handed| {
            let ty = self.handle_type(handed.holder);
            self.named(ty).is_none() && (ty.starts_with("texture") || ty.starts_with("sampler"))
        })
    }

    /// The keyword of the `let` whose whole value is a token.
    pub(crate) fn copying_let(&self, token: usize) -> Option<usize> {
        let tokens = &self.tokens;
        (tokens.before(token, 1) == "=" && tokens.mark(token + 1) == b';').then_some(())?;
        let statement = (0..token).rev().take_while(|&index| !b";{}(".contains(&tokens.mark(index)));
        statement.last().filter(|&first| tokens.get(first) == "let")
    }

    fn handed(&self, function: Global, mut argument: Range<usize>) -> Option<Handed> {
        while self.tokens.mark(argument.start) == b'('
            && self.tokens.closing(argument.start)? + 1 == argument.end
        {
            argument = argument.start + 1..argument.end - 1;
        }
        let (mentions, mut token) =
            (&self.mentions[function.0], (argument.len() == 1).then_some(argument.start)?);
        loop {
            let mention =
                &mentions[mentions.binary_search_by_key(&token, |mention| mention.tokens.start).ok()?];
            let holder = match mention.scope {
                Scope::Copy(source) => {
                    token = source;
                    continue;
                }
                Scope::Parameter(position) => Holder::Parameter(function, position),
                Scope::Outer => Holder::Variable(
                    self.named(self.tokens.get(token)).filter(|&found| self[found].kind == Kind::Variable)?,
                ),
                Scope::Local => return None,
            };
            return Some(Handed { holder, token });
        }
    }

    /// The pairs that some entry points sample with.
    pub(crate) fn sampling_pairs(&self, entries: &[Global]) -> Vec<Pair<Global>> {
        let (mut by_function, mut of_variables) =
            (FxHashMap::<Global, Vec<Pair<Holder>>>::default(), Vec::new());
        for function in self.reached_by(entries.iter().copied()) {
            // The pairs that have a parameter of this function, and so depend on its caller.
            let mut open = Vec::new();
            for call in self.calls_in(function) {
                let at = |position: usize| Some(call.arguments.get(position)?.as_ref()?.holder);
                let in_caller = |holder| match holder {
                    Holder::Parameter(_, position) => at(position),
                    variable => Some(variable),
                };
                let holders: Vec<_> = match call.callee {
                    Some(callee) => {
                        let pairs = by_function.get(&callee).into_iter().flatten();
                        pairs
                            .filter_map(|pair| in_caller(pair.texture).zip(in_caller(pair.sampler)))
                            .collect()
                    }
                    None => {
                        let texture = call.texture_position(self);
                        let sampler =
                            at(texture + 1).filter(|&next| self.handle_type(next).starts_with("sampler"));
                        at(texture).zip(sampler).into_iter().collect()
                    }
                };
                for holders in holders {
                    match holders {
                        (Holder::Variable(texture), Holder::Variable(sampler)) => {
                            of_variables.push(Pair { texture, sampler })
                        }
                        (texture, sampler) => {
                            open.extend(Some(Pair { texture, sampler }).filter(|pair| !open.contains(pair)))
                        }
                    }
                }
            }
            by_function.insert(function, open);
        }
        of_variables
    }
}
