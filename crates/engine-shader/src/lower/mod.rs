//! Rewrites what a profile forbids. Whatever cannot be rewritten is left as it is, for the checks to report.

mod alignment;
mod approximate;
mod data_array;
mod data_loader;
mod depth;
mod splice;
mod zero_vectors;

pub(crate) use data_array::unpacked_uniform;
pub use data_loader::data_texture_side;
use engine_compat::{Level, Profile};
use rustc_hash::FxHashMap;
pub(crate) use splice::Splice;

use crate::{
    Lowering, TypeLayout, VariantOptions,
    program::{Global, Program},
};

/// A binding that lowering declared.
pub(crate) struct Replacement {
    pub(crate) written_name: String,
    pub(crate) role: BindingRole,
    pub(crate) layout: Option<TypeLayout>,
}

/// The bindings that lowering declared, by their names in the lowered text.
pub(crate) type Replacements = FxHashMap<String, Replacement>;

/// The text edits and new bindings of one lowering step.
#[derive(Default)]
struct Rewrite {
    splice: Splice,
    replacements: Replacements,
}

pub(crate) struct Lowered {
    pub(crate) text: String,
    pub(crate) replacements: Replacements,
    splices: Vec<Splice>,
}

type Step<'s> = &'s dyn Fn(&Program) -> Option<Rewrite>;

/// `validate` is given the text after each rewrite, and says whether it stays.
pub(crate) fn lower(
    written: &Program,
    entries: &[Global],
    profile: &Profile,
    options: &VariantOptions,
    validate: &mut dyn FnMut(&str) -> bool,
) -> Lowered {
    let (lowering, is_below_core) = (options.lowering, profile.level < Level::Core);
    // A rewrite only appends declarations, so `entries` hold for each step. A step seldom has anything to change, which
    // spares the next reading the text again.
    let steps: [(bool, Step); 5] = [
        (true, &zero_vectors::rewrite),
        (written.tokens.text().contains("align"), &alignment::rewrite),
        (lowering >= Lowering::Exact && is_below_core && has_depth(written), &depth::rewrite),
        (lowering >= Lowering::Exact, &|program| {
            Some(data_array::rewrite(program, entries, profile, options))
        }),
        (lowering >= Lowering::Approximate && is_below_core, &approximate::rewrite),
    ];
    let text = written.tokens.text().to_owned();
    let mut lowered = Lowered { text, replacements: Replacements::default(), splices: Vec::new() };
    for (_, step) in steps.into_iter().filter(|&(is_needed, _)| is_needed) {
        let rewrite =
            if lowered.is_as_written() { step(written) } else { step(&Program::new(&lowered.text)) };
        let Some(Rewrite { mut splice, replacements }) = rewrite.filter(|rewrite| !rewrite.splice.is_empty())
        else {
            continue;
        };
        if let Some(text) = splice.apply(&lowered.text).filter(|text| validate(text)) {
            lowered.text = text;
            lowered.replacements.extend(replacements);
            lowered.splices.push(splice);
        }
    }
    lowered
}

fn has_depth(program: &Program) -> bool {
    program.tokens.text().contains("texture_depth")
}

impl Lowered {
    pub(crate) fn is_as_written(&self) -> bool {
        self.splices.is_empty()
    }

    /// Maps a byte offset in the lowered text to the offset before lowering.
    pub(crate) fn offset_as_written(&self, offset: usize) -> Option<usize> {
        self.splices.iter().rev().try_fold(offset, |offset, splice| splice.offset_before(offset))
    }

    /// A variable's name in the author's source.
    pub(crate) fn name_as_written<'n>(&'n self, name: &'n str) -> &'n str {
        self.replacements.get(name).map_or(name, |replacement| &replacement.written_name)
    }
}

/// The kind of resource that a binding needs after lowering.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[doc(hidden)]
pub enum BindingRole {
    /// The resource that the author declared.
    AsWritten,
    /// A read-only storage buffer, as a data texture.
    DataTexture,
    /// A depth texture, as unfilterable floats.
    DepthAsFloat,
    /// A nearest sampler that lowering added, and that the engine binds itself.
    NearestSampler,
}
