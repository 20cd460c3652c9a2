//! Writes the text that a device is given.

use crate::{
    Lowering, VariantOptions,
    lower::Splice,
    program::{Global, Holder, Program},
    syntax::{Kind, Problem, Scope, mentions_in},
};

/// Browsers refuse a derivative in a branch without this, and every native backend takes one.
const ALLOW_DERIVATIVES: &str = "diagnostic(off, derivative_uniformity); ";

/// What some entry points reach: drivers refuse even unreached code that needs a feature which they lack.
pub(crate) fn text(
    program: &Program,
    entries: &[Global],
    options: &VariantOptions,
) -> Result<String, Problem> {
    let (tokens, mut splice) = (&program.tokens, Splice::default());
    // A pipeline may give a value to an override that it does not use.
    let is_root = |&global: &Global| {
        matches!(program[global].kind, Kind::Directive | Kind::Override | Kind::Assertion)
            || entries.is_empty()
            || entries.contains(&global)
    };
    let mut reached = program.reached_by(program.globals().filter(is_root));
    reached.sort_unstable();
    for global in program.globals() {
        let all = &program[global].tokens;
        if reached.binary_search(&global).is_err() {
            splice.replace(tokens.span(all.start).start..tokens.span(all.end - 1).end, "");
        } else if options.lowering >= Lowering::Exact && program[global].kind == Kind::Function {
            inline_handles(program, global, &mut splice)?;
        }
    }
    if allows_derivatives(program, options) {
        splice.insert(0, ALLOW_DERIVATIVES);
    }
    Ok(splice.apply(tokens.text()).unwrap_or_else(|| tokens.text().to_owned()))
}

/// Whether the text is given [`ALLOW_DERIVATIVES`]. An author's own choice stays.
pub(crate) fn allows_derivatives(program: &Program, options: &VariantOptions) -> bool {
    let chooses =
        |directive| program.tokens.find(program[directive].tokens.clone(), "derivative_uniformity").is_some();
    options.lowering >= Lowering::Exact
        && ["textureSample", "dpd", "fwidth"].iter().any(|name| program.tokens.text().contains(name))
        && !program.all(Kind::Directive).any(chooses)
}

/// Replaces each `let` of a texture or a sampler by what it names. Only some browsers have `texture_and_sampler_let`.
fn inline_handles(program: &Program, function: Global, splice: &mut Splice) -> Result<(), Problem> {
    let tokens = &program.tokens;
    for mention in program.mentions_in(function) {
        let (token, is_copy) = (mention.tokens.start, matches!(mention.scope, Scope::Copy(_)));
        let keyword = program.copying_let(token);
        if !is_copy && keyword.is_none() {
            continue;
        }
        let Some(source) = program.handle_at(function, token) else { continue };
        if let Some(keyword) = keyword {
            splice.replace(tokens.span(keyword).start..tokens.span(token).end, "");
            continue;
        }
        let name = tokens.get(source.token);
        let wanted = match source.holder {
            Holder::Variable(_) => Scope::Outer,
            Holder::Parameter(_, position) => Scope::Parameter(position),
        };
        let found = mentions_in(tokens, &program[function]).1.scope_of(name, token);
        if found != wanted && name != tokens.get(token) {
            return Err(
                tokens.problem(token, format!("the local `{name}` hides what this names: rename the local"))
            );
        }
        splice.replace(tokens.span(token), name);
    }
    Ok(())
}
