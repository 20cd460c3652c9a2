//! Lowers `flat` to `flat, either`, and fine derivatives to plain ones. Both rewrites can change the picture.

use naga::{DerivativeControl, Expression};

use super::Rewrite;
use crate::{
    module::{Module, start_of},
    tokens::Tokens,
};

pub(super) fn rewrite(module: &Module, tokens: &Tokens) -> Option<Rewrite> {
    let mut rewrite = Rewrite::default();
    for index in tokens.indices() {
        if [0, 1, 2, 3].map(|ahead| tokens.get(index + ahead)) == ["@", "interpolate", "(", "flat"] {
            let close = tokens.closing(index + 2)?;
            rewrite.splice.replace(tokens.span(index + 3).end..tokens.span(close).start, ", either");
        }
    }
    for (function, _) in module.functions() {
        for (handle, expression) in function.expressions.iter() {
            if let Expression::Derivative { ctrl: DerivativeControl::Fine, .. } = expression {
                let name = tokens.at(start_of(function.expressions.get_span(handle))?);
                rewrite.splice.replace(tokens.span(name), tokens.get(name).strip_suffix("Fine")?);
            }
        }
    }
    Some(rewrite)
}
