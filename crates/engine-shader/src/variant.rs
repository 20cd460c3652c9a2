use engine_compat::{Profile, Violation};

use crate::{
    Binding, EntryPoint, Shader, ShaderError, VariantOptions, check,
    compose::Composed,
    lower::{self, Lowered},
    module::Module,
    reflect,
};

/// A shader as plain WGSL for one profile, with what it binds and the rules that it still breaks.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Variant {
    /// The text to compile.
    pub wgsl: String,
    /// The entry points that the variant was made for.
    #[doc(hidden)]
    pub entry_points: Vec<EntryPoint>,
    /// The resources that the entry points use, ordered by group and binding.
    #[doc(hidden)]
    pub bindings: Vec<Binding>,
    /// The rules that the variant still breaks after lowering. The variant is usable only if there are none.
    pub violations: Vec<Violation>,
    /// The [advisory](engine_compat::Rule::is_advisory) rules that the variant breaks.
    pub warnings: Vec<Violation>,
}

/// Generates the variant of a shader for a profile. Only the code that the chosen entry points use is
/// checked.
pub fn generate(
    shader: &Shader,
    profile: &Profile,
    options: &VariantOptions,
) -> Result<Variant, ShaderError> {
    let composed = Composed::new(shader, profile, options)?;
    check::directives(&composed, profile)?;
    let written = Module::parse(&composed.text).map_err(|error| ShaderError::Invalid {
        file: shader.name().to_owned(),
        location: error.offset.and_then(|offset| composed.locate(offset)),
        message: error.message,
    })?;
    let entries = options
        .choose_entries(&written)
        .map_err(|message| ShaderError::EntryPoint { file: shader.name().to_owned(), message })?;

    let lowered: Lowered = lower::lower(&composed.text, written, &entries, profile, options);
    let (entry_points, broken) = check::entry_points(&composed, &lowered, &entries, profile, options)?;
    let (warnings, violations) = broken.into_iter().partition(|violation| violation.rule().is_advisory());
    let bindings = reflect::bindings(&lowered.module, &entries, &lowered.replacements, options);
    Ok(Variant { wgsl: lowered.text, entry_points, bindings, violations, warnings })
}
