//! Rewrites what a profile forbids. Whatever cannot be rewritten is left as it is, for the checks to report.

mod approximate;
mod data_array;
mod data_loader;
mod depth;
mod splice;

use std::collections::BTreeMap;

pub use data_loader::data_texture_side;
use engine_compat::{Level, Profile};
pub(crate) use splice::Splice;

use crate::{Lowering, TypeLayout, VariantOptions, module::Module, tokens::Tokens};

/// A binding that lowering declared.
pub(crate) struct Replacement {
    pub(crate) written_name: String,
    pub(crate) role: BindingRole,
    pub(crate) layout: Option<TypeLayout>,
}

/// The bindings that lowering declared, by their names in the lowered text.
pub(crate) type Replacements = BTreeMap<String, Replacement>;

/// The text edits and new bindings of one lowering step.
#[derive(Default)]
struct Rewrite {
    splice: Splice,
    replacements: Replacements,
}

pub(crate) struct Lowered {
    pub(crate) text: String,
    pub(crate) module: Module,
    pub(crate) replacements: Replacements,
    splices: Vec<Splice>,
}

pub(crate) fn lower(
    text: &str,
    module: Module,
    entries: &[usize],
    profile: &Profile,
    options: &VariantOptions,
) -> Lowered {
    let lowering = options.lowering;
    let mut lowered =
        Lowered { text: text.to_owned(), module, replacements: Replacements::new(), splices: Vec::new() };
    if lowering >= Lowering::Exact {
        lowered.apply(|module, tokens| Some(data_array::rewrite(module, tokens, entries, profile, options)));
    }
    if lowering >= Lowering::Exact && profile.level < Level::Core {
        let _ = lowered.apply(|module, tokens| depth::rewrite(module, tokens, false))
            || lowered.apply(|module, tokens| depth::rewrite(module, tokens, true));
    }
    if lowering >= Lowering::Approximate && profile.level < Level::Core {
        lowered.apply(approximate::rewrite);
    }
    lowered
}

impl Lowered {
    /// Applies a rewrite, and returns whether it succeeded or had nothing to change. A result that does not
    /// validate is discarded: the shader has a use that the rewrite cannot express.
    fn apply(&mut self, rewrite: impl FnOnce(&Module, &Tokens) -> Option<Rewrite>) -> bool {
        let Some(Rewrite { mut splice, replacements }) = rewrite(&self.module, &Tokens::new(&self.text))
        else {
            return false;
        };
        if splice.is_empty() {
            return true;
        }
        let Some(text) = splice.apply(&self.text) else { return false };
        let Ok(module) = Module::parse(&text) else { return false };
        (self.text, self.module) = (text, module);
        self.replacements.extend(replacements);
        self.splices.push(splice);
        true
    }

    /// Maps a byte offset in the lowered text to the offset before lowering.
    pub(crate) fn offset_as_written(&self, offset: usize) -> Option<usize> {
        self.splices.iter().rev().try_fold(offset, |offset, splice| splice.offset_before(offset))
    }

    /// A variable's name in the author's source.
    pub(crate) fn name_as_written(&self, global: naga::Handle<naga::GlobalVariable>) -> &str {
        let name = self.module.name_of(global);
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
