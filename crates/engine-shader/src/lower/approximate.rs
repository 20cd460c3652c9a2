//! Lowers `flat` to `flat, either`, and fine derivatives to plain ones. Both rewrites can change the picture.

use super::Rewrite;
use crate::program::Program;

pub(super) fn rewrite(program: &Program) -> Option<Rewrite> {
    let (tokens, mut rewrite) = (&program.tokens, Rewrite::default());
    for index in tokens.indices() {
        match [0, 1, 2, 3].map(|ahead| tokens.get(index + ahead)) {
            ["@", "interpolate", "(", "flat"] => {
                let close = tokens.closing(index + 2)?;
                rewrite.splice.replace(tokens.span(index + 3).end..tokens.span(close).start, ", either");
            }
            [name @ ("dpdxFine" | "dpdyFine" | "fwidthFine"), "(", ..] if program.named(name).is_none() => {
                rewrite.splice.replace(tokens.span(index), name.strip_suffix("Fine")?);
            }
            _ => {}
        }
    }
    Some(rewrite)
}
