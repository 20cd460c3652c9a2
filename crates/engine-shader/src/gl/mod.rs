//! Rewrites a variant so that naga's GLSL means what the WGSL does, on the drivers that phones have.
//!
//! GL needs naga anyway, so these rewrites work on its IR, which has types. wgpu is given the result in place of text.

mod builder;
mod layout;
mod loops;
mod narrowing;
mod polyfills;
mod structs;
mod templates;

pub(crate) use layout::check_layouts;
use naga::{
    back::pipeline_constants::process_overrides,
    valid::{Capabilities, ValidationFlags, Validator},
};
pub(crate) use structs::kept_structs;

use crate::VariantOptions;

/// Which rewrites [`module_for_gl`] makes beyond those that every GL needs.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub struct GlOptions {
    /// Replaces the structs of fragment shaders by their members.
    pub splits_structs: bool,
    /// Cuts the members of the structs that are left to 16 bits, as Adreno 6xx does.
    pub imitates_narrow_structs: bool,
}

/// The result has the variant's constants in place of overrides. It is `None` for a text that is not valid, whose error
/// wgpu then reports.
#[doc(hidden)]
pub fn module_for_gl(wgsl: &str, variant: &VariantOptions, options: GlOptions) -> Option<naga::Module> {
    let mut module = naga::front::wgsl::parse_str(&layout::with_plain_layouts(wgsl).ok()?).ok()?;
    if !module.overrides.is_empty() {
        let info = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module).ok()?;
        let constants = variant.constants().map(|(name, value)| (name.to_owned(), value)).collect();
        module = process_overrides(&module, &info, None, &constants).ok()?.0.into_owned();
    }
    if loops::is_needed(&module) {
        module = builder::rebuild(&module, &mut loops::Carrier::default())?;
    }
    module = builder::rebuild(&module, &mut polyfills::Polyfills::default())?;
    if options.splits_structs
        && module.entry_points.iter().any(|entry| entry.stage == naga::ShaderStage::Fragment)
    {
        module = builder::rebuild(&module, &mut structs::Splitter::new(&module))?;
    }
    if !engine_compat::IS_SHIPPED && options.imitates_narrow_structs {
        module = builder::rebuild(&module, &mut narrowing::Narrower::new(&module))?;
    }
    Some(module)
}
