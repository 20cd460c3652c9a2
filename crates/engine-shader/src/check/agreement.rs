//! Refuses a size that the generator evaluates otherwise than naga, which a shipped site would get wrong in silence.

use super::{Checker, module::start_of};
use crate::ShaderError;

const ADVICE: &str = "the engine evaluates this otherwise than WGSL does: write its numbers more plainly";

impl Checker<'_> {
    pub(super) fn buffer_sizes(&self) -> Result<(), ShaderError> {
        let (program, module) = (self.program, self.module);
        for (handle, _) in module.ir.global_variables.iter() {
            let buffer = program
                .named(module.name_of(handle))
                .filter(|&variable| program.space_of(variable).is_some());
            if buffer
                .and_then(|buffer| program.type_of(buffer).ok())
                .is_some_and(|ty| ty.size() != module.size_of(handle))
            {
                return Err(self.disagreement(start_of(module.ir.global_variables.get_span(handle))));
            }
        }
        Ok(())
    }

    pub(super) fn disagreement(&self, at: Option<usize>) -> ShaderError {
        self.linked.invalid(at.and_then(|at| self.lowered.offset_as_written(at)), ADVICE.to_owned())
    }
}
