//! Checks the size and memory of a compute entry point's workgroup.

use engine_compat::{Limit, Rule};
use naga::AddressSpace;

use super::Checker;
use crate::ShaderError;

impl Checker<'_> {
    /// Checks the workgroup limits. `resolved` has the overrides applied.
    pub(super) fn workgroup(
        &mut self,
        entry: usize,
        reflected: [u32; 3],
        resolved: &naga::Module,
    ) -> Result<(), ShaderError> {
        let (module, name) = (self.module, &self.module.ir.entry_points[entry].name);
        let at = self.word_in(name, "workgroup_size");
        let size = resolved
            .entry_points
            .iter()
            .find(|entry| entry.name == *name)
            .map_or([1; 3], |entry| entry.workgroup_size);
        if size != reflected {
            return Err(self.disagreement(at));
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
