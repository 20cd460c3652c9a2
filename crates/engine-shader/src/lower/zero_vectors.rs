//! Writes `vec3f(0, 0, 0)` for `vec3f()`. For `vec4f(vec3f(), 1.0)`, naga's SPIR-V is not valid.

use super::Rewrite;
use crate::program::Program;

pub(super) fn rewrite(program: &Program) -> Option<Rewrite> {
    let mut rewrite = Rewrite::default();
    for (at, zeros) in program.tokens.indices().filter_map(|token| zeros_for(program, token)) {
        rewrite.splice.insert(at, zeros);
    }
    Some(rewrite)
}

/// The arguments for a vector's constructor that starts at a token and has none, and the byte offset for them.
fn zeros_for(program: &Program, token: usize) -> Option<(usize, String)> {
    let tokens = &program.tokens;
    let open = tokens.is_name(token).then(|| tokens.after_template_list(token).unwrap_or(token + 1))?;
    (tokens.mark(open) == b'(' && tokens.mark(open + 1) == b')').then_some(())?;
    let ty = program.named_type(token..open).ok().filter(|ty| program.named(ty.word).is_none())?;
    let &[b'v', b'e', b'c', size @ b'2'..=b'4', ..] = ty.word.as_bytes() else { return None };
    let scalar = ty.arguments.first().and_then(|scalar| program.named_type(scalar.clone()).ok());
    let zero = if scalar.is_some_and(|scalar| scalar.word == "bool") { "false" } else { "0" };
    Some((tokens.span(open).end, vec![zero; usize::from(size - b'0')].join(", ")))
}
