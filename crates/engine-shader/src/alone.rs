//! Checks one of a game's shader files without the game: a whole shader, a module, an effect or a custom material.

use engine_compat::{Feature, Level, Violation};

use crate::{
    Shader, ShaderError, VariantOptions, generate, portable_profile,
    syntax::{Kind, Tokens},
};

/// What a custom material's parameter can be. Only the game's Rust says which.
const PARAMETER_TYPES: [&str; 4] = ["f32", "vec3f", "vec4f", "vec2f"];

/// How many choices of those are tried.
const MAX_TRIALS: usize = 4096;

/// The first binding of a custom material's textures, in group 2.
const FIRST_TEXTURE_BINDING: usize = 40;

/// The rules that a file's entry points break at compat, once lowered. A file that is wrong in every use is an error, and
/// one that is wrong only with no flags or no other modules of the game's gives `None`.
#[doc(hidden)]
pub fn check_alone(shader: &Shader) -> Result<Option<Vec<Violation>>, ShaderError> {
    let tokens = Tokens::new(shader.text());
    let (parameters, textures) = (parameters_of(&tokens), textures_of(&tokens));
    let mut profile = portable_profile(Level::Compat);
    profile.features.extend(Feature::ALL);
    let trials = PARAMETER_TYPES.len().saturating_pow(parameters.len() as u32);
    let mut errors = Vec::new();
    for trial in 0..trials.min(MAX_TRIALS) {
        let whole = Shader::new(
            shader.name(),
            format!("{}\n{textures}{}", shader.text(), parameter_struct(&tokens, &parameters, trial)),
        );
        match generate(&whole, &profile, &VariantOptions { keeps_unreached: true, ..Default::default() }) {
            Ok(variant) => return Ok(Some(variant.violations)),
            Err(error) => errors.push(error),
        }
    }
    let has_context = tokens.indices().any(|index| {
        matches!([tokens.get(index), tokens.get(index + 1)], ["@", "if"] | ["package" | "super", ":"])
    });
    // The choice of types that gets furthest is likeliest to be the game's.
    let place = |error: &ShaderError| match error {
        ShaderError::Invalid { location: Some(location), .. } => (location.line, location.column),
        _ => (0, 0),
    };
    errors
        .into_iter()
        .rev()
        .max_by_key(place)
        .filter(|_| !has_context && trials <= MAX_TRIALS)
        .map_or(Ok(None), Err)
}

/// The members that are read of any value of the type `Parameters`.
fn parameters_of<'t>(tokens: &Tokens<'t>) -> Vec<&'t str> {
    let is_typed = |&index: &usize| [1, 2].map(|ahead| tokens.get(index + ahead)) == [":", "Parameters"];
    let values = Vec::from_iter(tokens.indices().filter(is_typed).map(|index| tokens.get(index)));
    let is_read = |&index: &usize| {
        tokens.get(index + 1) == "." && values.contains(&tokens.get(index)) && tokens.before(index, 1) != "."
    };
    let mut names = Vec::from_iter(tokens.indices().filter(is_read).map(|index| tokens.get(index + 2)));
    names.sort_unstable();
    names.dedup();
    if tokens.declaration("Parameters").is_some() { Vec::new() } else { names }
}

/// `Parameters`, with one choice of types, unless the file declares it.
fn parameter_struct(tokens: &Tokens, names: &[&str], trial: usize) -> String {
    if tokens.declaration("Parameters").is_some() {
        return String::new();
    }
    let choices = std::iter::successors(Some(trial), |rest| Some(rest / PARAMETER_TYPES.len()));
    let members = names
        .iter()
        .zip(choices)
        .map(|(name, choice)| format!("{name}: {},", PARAMETER_TYPES[choice % PARAMETER_TYPES.len()]));
    format!("struct Parameters {{ {} engine_unused: f32 }}", String::from_iter(members))
}

/// Declares each texture and array that the file reads and neither declares nor imports, as a custom material's are.
fn textures_of(tokens: &Tokens) -> String {
    let known = Vec::from_iter(tokens.declarations().flat_map(|found| match found.kind {
        Kind::Import => found.tokens,
        _ => found.name_at..found.name_at + 1,
    }));
    let is_known = |name: &str| known.iter().any(|&index| tokens.get(index) == name);
    let read = tokens.indices().filter_map(|index| {
        let is_argument = tokens.before(index, 1) == "("
            && tokens.before(index, 2).starts_with("texture")
            && tokens.is_name(index);
        tokens.get(index).strip_suffix("_sampler").or(is_argument.then(|| tokens.get(index)))
    });
    let mut names =
        Vec::from_iter(read.filter(|name| !is_known(name) && !is_known(&format!("{name}_sampler"))));
    names.sort_unstable();
    names.dedup();
    let declare = |(binding, name): (usize, &&str)| {
        format!(
            "@group(2) @binding({binding}) var {name}: texture_2d<f32>; @group(2) @binding({}) var {name}_sampler: sampler;\n",
            binding + 1
        )
    };
    // A local or a member would be declared before a `:` or a `=`.
    let is_declared = |name| {
        tokens.indices().any(|index| tokens.get(index) == name && [":", "="].contains(&tokens.get(index + 1)))
    };
    let indexed = tokens.indices().filter(|&index| {
        let is_measured = [tokens.before(index, 3), tokens.before(index, 1)] == ["arrayLength", "&"];
        tokens.is_name(index)
            && tokens.before(index, 1) != "."
            && (tokens.get(index + 1) == "[" || is_measured)
    });
    let mut arrays = Vec::from_iter(
        indexed.map(|index| tokens.get(index)).filter(|name| !is_known(name) && !is_declared(*name)),
    );
    arrays.sort_unstable();
    arrays.dedup();
    let arrays = (FIRST_TEXTURE_BINDING + 2 * names.len()..).zip(arrays).map(|(binding, name)| {
        format!("@group(2) @binding({binding}) var<storage, read> {name}: array<vec4f>;\n")
    });
    (FIRST_TEXTURE_BINDING..).step_by(2).zip(&names).map(declare).chain(arrays).collect()
}
