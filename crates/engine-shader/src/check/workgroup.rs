//! Checks the size and memory of a compute entry point's workgroup.

use engine_compat::{Limit, Rule};
use naga::{AddressSpace, back::pipeline_constants::process_overrides};

use super::{Checker, agreement::ADVICE};
use crate::{ShaderError, VariantOptions};

impl Checker<'_> {
    /// Checks the workgroup limits, with overrides applied.
    pub(super) fn workgroup(
        &mut self,
        entry: usize,
        reflected: [u32; 3],
        options: &VariantOptions,
    ) -> Result<(), ShaderError> {
        let (module, name) = (self.module, &self.module.ir.entry_points[entry].name);
        let at = self.word_in(name, "workgroup_size");
        let mut constants: naga::back::PipelineConstants =
            options.constants().map(|(name, value)| (name.to_owned(), value)).collect();
        if !options.is_one_pipeline() {
            // With no pipeline to give it a value, an override with no default is checked as 1, its smallest
            // size.
            for (_, constant) in module.ir.overrides.iter().filter(|(_, constant)| constant.init.is_none()) {
                let key = constant.id.map(|id| id.to_string()).or_else(|| constant.name.clone());
                constants.entry(key.unwrap_or_default()).or_insert(1.0);
            }
        }
        let only = Some((naga::ShaderStage::Compute, name.as_str()));
        let (resolved, _) =
            process_overrides(&module.ir, &module.info, only, &constants).map_err(|error| {
                ShaderError::EntryPoint {
                    file: self.linked.file.to_owned(),
                    message: format!("`{name}`: {error}"),
                }
            })?;
        let size = resolved
            .entry_points
            .iter()
            .find(|entry| entry.name == *name)
            .map_or([1; 3], |entry| entry.workgroup_size);
        if size != reflected {
            return Err(self
                .linked
                .invalid(at.and_then(|at| self.lowered.offset_as_written(at)), ADVICE.to_owned()));
        }
        if !self.profile.has_compute() {
            self.forbid(Rule::NoCompute, at, "needs compute shaders");
            return Ok(());
        }

        let axes = [Limit::ComputeWorkgroupSizeX, Limit::ComputeWorkgroupSizeY, Limit::ComputeWorkgroupSizeZ];
        for (limit, length) in axes.into_iter().zip(size) {
            self.within(limit, at, "a workgroup length of", length);
        }
        let invocations = size.iter().fold(1_u64, |product, &length| product.saturating_mul(length.into()));
        self.within(Limit::ComputeInvocationsPerWorkgroup, at, "an invocation count of", invocations);

        let used: Vec<_> =
            module.globals_of(entry).into_iter().map(|global| module.name_of(global)).collect();
        let shared = resolved.global_variables.iter().filter(|(_, variable)| {
            variable.space == AddressSpace::WorkGroup
                && used.contains(&variable.name.as_deref().unwrap_or_default())
        });
        let size_of =
            |ty| u64::from(resolved.types[ty].inner.try_size(resolved.to_ctx()).unwrap_or(u32::MAX));
        let bytes: u64 = shared.map(|(_, variable)| size_of(variable.ty).next_multiple_of(16)).sum();
        self.within(Limit::ComputeWorkgroupStorageSize, at, "workgroup memory in bytes of", bytes);
        Ok(())
    }
}
