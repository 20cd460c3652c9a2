use std::{
    borrow::Cow,
    collections::{BTreeMap, BTreeSet},
};

use crate::{
    ShaderStage,
    flags::Flags,
    program::{Global, Program},
    syntax::Kind,
};

/// How far the generator may rewrite a shader to make it legal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Lowering {
    /// No rewriting: the shader is checked as written.
    Off,
    /// Rewrites that give the same results: read-only storage to a data texture, and depth loads and plain
    /// depth samples to float samples.
    #[default]
    Exact,
    /// The exact rewrites, and two that can change the picture: `flat` to `flat, either`, and fine
    /// derivatives to plain ones.
    Approximate,
}

/// Which variant of a shader to make.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct VariantOptions {
    pub(crate) flags: Flags,
    pub(crate) lowering: Lowering,
    pub(crate) unfiltered: BTreeSet<Cow<'static, str>>,
    pub(crate) data_textures: BTreeSet<Cow<'static, str>>,
    /// The values of `override` constants, as bits, because `f64` has no `Eq` or `Hash`.
    pub(crate) overrides: BTreeMap<Cow<'static, str>, u64>,
    pub(crate) stages: Vec<(ShaderStage, Option<Cow<'static, str>>)>,
    /// Whether all of the shader's own declarations are linked, though no entry point reaches them.
    pub(crate) keeps_unreached: bool,
}

impl VariantOptions {
    /// Sets a flag for `@if`. The profile sets `core`, `compat` (any level below core), `fallback` and `f16`.
    pub fn flag(mut self, flag: impl Into<Cow<'static, str>>, is_on: bool) -> Self {
        self.flags.set(flag.into(), is_on);
        self
    }

    /// Sets how far the generator may rewrite the shader.
    pub fn lowering(mut self, lowering: Lowering) -> Self {
        self.lowering = lowering;
        self
    }

    /// Gives an `override` a value, by its name or its `@id`.
    pub fn constant(mut self, name: impl Into<Cow<'static, str>>, value: f64) -> Self {
        self.overrides.insert(name.into(), value.to_bits());
        self
    }

    /// Says that a sampled texture will hold depth or 32-bit floats, and that its sampler does not filter.
    pub fn unfiltered(mut self, texture: impl Into<Cow<'static, str>>) -> Self {
        self.unfiltered.insert(texture.into());
        self
    }

    /// Lowers a `var<storage, read>` to a data texture at every level. Mesa's software driver reads zeros
    /// from a storage buffer just outside a triangle, which spoils the derivatives of whatever depends on it.
    pub fn data_texture(mut self, variable: impl Into<Cow<'static, str>>) -> Self {
        self.data_textures.insert(variable.into());
        self
    }

    /// Makes the variant for one pipeline, with this entry point for a stage. With no entry point or stage
    /// chosen, the variant is for all entry points, each on its own.
    pub fn entry_point(mut self, stage: ShaderStage, name: impl Into<Cow<'static, str>>) -> Self {
        self.stages.retain(|&(earlier, _)| earlier != stage);
        self.stages.push((stage, Some(name.into())));
        self
    }

    /// Makes the variant for one pipeline, with the shader's only entry point for a stage, unless one was
    /// named. A shader need not have a fragment stage.
    pub fn stage(mut self, stage: ShaderStage) -> Self {
        if self.stages.iter().all(|&(earlier, _)| earlier != stage) {
            self.stages.push((stage, None));
        }
        self
    }

    /// The values given to [`constant`](Self::constant).
    #[doc(hidden)]
    pub fn constants(&self) -> impl Iterator<Item = (&str, f64)> {
        self.overrides.iter().map(|(name, &bits)| (name.as_ref(), f64::from_bits(bits)))
    }

    pub(crate) fn is_one_pipeline(&self) -> bool {
        !self.stages.is_empty()
    }

    /// The entry points that the variant is for.
    pub(crate) fn choose_entries(&self, program: &Program) -> Result<Vec<Global>, String> {
        let all = program.all(Kind::Function).filter(|&function| program.stage_of(function).is_some());
        let all = Vec::from_iter(all);
        if !self.is_one_pipeline() {
            return Ok(all);
        }
        let mut chosen = Vec::new();
        for (stage, name) in &self.stages {
            let fits = |&entry: &Global| {
                program.stage_of(entry) == Some(*stage)
                    && name.as_ref().is_none_or(|name| name == program[entry].name)
            };
            let found = Vec::from_iter(all.iter().copied().filter(fits));
            match (found.as_slice(), name) {
                ([only], _) => chosen.push(*only),
                ([], None) if *stage == ShaderStage::Fragment => {}
                ([], None) => return Err(format!("there is no @{} entry point", stage.name())),
                ([], Some(name)) => {
                    return Err(format!("there is no @{} entry point named `{name}`", stage.name()));
                }
                _ => {
                    return Err(format!(
                        "there are {} @{} entry points; name one",
                        found.len(),
                        stage.name()
                    ));
                }
            }
        }
        Ok(chosen)
    }
}
