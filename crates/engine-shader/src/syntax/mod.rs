//! As much of WGSL's grammar as linking, lowering and reflection need: tokens, declarations and scopes.
//!
//! A shipped site has no other parser, so any text, valid or not, must end in a result or in `None`.

mod declaration;
mod scope;
mod tokens;

pub(crate) use declaration::{Declaration, Kind};
pub(crate) use scope::{Locals, Mention, Scope, mentions_in};
pub(crate) use tokens::Tokens;

/// A problem in a text, and the byte offset at which it lies.
pub(crate) struct Problem {
    pub(crate) offset: usize,
    pub(crate) message: String,
}
