use engine_compat::{Profile, Violation};

use crate::{
    Binding, EntryPoint, Shader, ShaderError, VariantOptions,
    check::{self, Module},
    link::Linked,
    lower::{self, Lowered},
    program::Program,
    reflect,
    syntax::Problem,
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
    let linked = Linked::new(shader, profile, options)?;
    check::directives(&linked, profile)?;
    let mut module =
        Module::parse(&linked.text).map_err(|error| linked.invalid(error.offset, error.message))?;
    let written = Program::new(&linked.text);
    check::buffer_sizes(&linked, &written, &module)?;
    // A rewrite that does not validate is discarded: the shader has a use that the rewrite cannot express.
    let mut validate = |text: &str| Module::parse(text).map(|valid| module = valid).is_ok();
    let (lowered, Reflected { mut entry_points, bindings }) =
        lower_and_reflect(&linked, written, profile, options, &mut validate)?;
    let broken = check::entry_points(&linked, &lowered, &module, &mut entry_points, profile, options)?;
    let (warnings, violations): (_, Vec<_>) =
        broken.into_iter().partition(|violation| violation.rule().is_advisory());
    // A resource that cannot be bound breaks a rule, which says more.
    let bindings = if violations.is_empty() { bindings? } else { bindings.unwrap_or_default() };
    Ok(Variant { wgsl: lowered.text, entry_points, bindings, violations, warnings })
}

/// As [`generate`], for a shader that has passed its checks elsewhere. A program that calls only this links no naga.
#[doc(hidden)]
pub fn generate_unchecked(
    shader: &Shader,
    profile: &Profile,
    options: &VariantOptions,
) -> Result<Variant, ShaderError> {
    let linked = Linked::new(shader, profile, options)?;
    check::directives(&linked, profile)?;
    let (lowered, Reflected { entry_points, bindings }) =
        lower_and_reflect(&linked, Program::new(&linked.text), profile, options, &mut |_| true)?;
    Ok(Variant {
        wgsl: lowered.text,
        entry_points,
        bindings: bindings?,
        violations: Vec::new(),
        warnings: Vec::new(),
    })
}

struct Reflected {
    entry_points: Vec<EntryPoint>,
    bindings: Result<Vec<Binding>, ShaderError>,
}

fn lower_and_reflect(
    linked: &Linked,
    written: Program,
    profile: &Profile,
    options: &VariantOptions,
    validate: &mut dyn FnMut(&str) -> bool,
) -> Result<(Lowered, Reflected), ShaderError> {
    let entries_of = |program: &Program| {
        options
            .choose_entries(program)
            .map_err(|message| ShaderError::EntryPoint { file: linked.file.to_owned(), message })
    };
    let lowered = lower::lower(&written, &entries_of(&written)?, profile, options, validate);
    let program = if lowered.is_as_written() { written } else { Program::new(&lowered.text) };
    let entries = entries_of(&program)?;
    let invalid =
        |problem: Problem| linked.invalid(lowered.offset_as_written(problem.offset), problem.message);
    let reflected = Reflected {
        entry_points: entries
            .iter()
            .map(|&entry| reflect::entry_point(&program, entry, options).map_err(invalid))
            .collect::<Result<_, _>>()?,
        bindings: reflect::bindings(&program, &entries, &lowered.replacements, options).map_err(invalid),
    };
    Ok((lowered, reflected))
}
