//! Spells out the alignment of a member whose type has an `@align` within it. naga forgets that attribute in a nested struct,
//! and so gives the member another offset than WGSL does.

use super::Rewrite;
use crate::{program::Program, syntax::Kind};

pub(super) fn rewrite(program: &Program) -> Option<Rewrite> {
    let (tokens, mut rewrite) = (&program.tokens, Rewrite::default());
    for field in program.all(Kind::Struct).flat_map(|global| program[global].fields(tokens)) {
        if let Ok(ty) = program.buffer_type(field.ty)
            && ty.alignment() > ty.natural_alignment()
            && tokens.attribute(field.start, "align").is_none()
        {
            rewrite.splice.insert(tokens.span(field.start).start, format!("@align({}) ", ty.alignment()));
        }
    }
    Some(rewrite)
}
