use std::panic::{AssertUnwindSafe, catch_unwind};

use engine_compat::{Profile, Violation};

use crate::{
    Binding, EntryPoint, Shader, ShaderError, VariantOptions,
    check::{self, Module},
    emit,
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
    /// The text to compile, which has only what the entry points reach.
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
    // naga's evaluator panics at a few constants.
    catch_unwind(AssertUnwindSafe(|| checked(&linked, profile, options))).unwrap_or_else(|_| {
        Err(linked.invalid(
            None,
            "naga failed on this shader, likely at a constant: give its parts to `let`s".to_owned(),
        ))
    })
}

fn checked(linked: &Linked, profile: &Profile, options: &VariantOptions) -> Result<Variant, ShaderError> {
    let mut module =
        Module::parse(&linked.text).map_err(|error| linked.invalid(error.offset, error.message))?;
    // A rewrite that does not validate is discarded: the shader has a use that the rewrite cannot express.
    let mut validate = |text: &str| Module::parse(text).map(|valid| module = valid).is_ok();
    let (lowered, Reflected { wgsl, mut entry_points, bindings }) =
        lower_and_reflect(linked, profile, options, &mut validate)?;
    let subject = check::Subject {
        profile,
        options,
        linked,
        lowered: &lowered,
        module: &module,
        bindings: bindings.as_deref().unwrap_or_default(),
    };
    let broken = check::entry_points(subject, &mut entry_points)?;
    let (warnings, violations): (_, Vec<_>) =
        broken.into_iter().partition(|violation| violation.rule().is_advisory());
    // A resource that cannot be bound breaks a rule, which says more.
    let bindings = if violations.is_empty() { bindings? } else { bindings.unwrap_or_default() };
    Ok(Variant { wgsl, entry_points, bindings, violations, warnings })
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
    let (_, Reflected { wgsl, entry_points, bindings }) =
        lower_and_reflect(&linked, profile, options, &mut |_| true)?;
    Ok(Variant { wgsl, entry_points, bindings: bindings?, violations: Vec::new(), warnings: Vec::new() })
}

struct Reflected {
    wgsl: String,
    entry_points: Vec<EntryPoint>,
    bindings: Result<Vec<Binding>, ShaderError>,
}

fn lower_and_reflect(
    linked: &Linked,
    profile: &Profile,
    options: &VariantOptions,
    validate: &mut dyn FnMut(&str) -> bool,
) -> Result<(Lowered, Reflected), ShaderError> {
    let written = Program::new(&linked.text);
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
        wgsl: emit::text(&program, &entries, options).map_err(invalid)?,
        entry_points: entries
            .iter()
            .map(|&entry| reflect::entry_point(&program, entry, options).map_err(invalid))
            .collect::<Result<_, _>>()?,
        bindings: reflect::bindings(&program, &entries, &lowered.replacements, options).map_err(invalid),
    };
    Ok((lowered, reflected))
}
