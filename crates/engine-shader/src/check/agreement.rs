//! Refuses a size that the generator evaluates otherwise than naga, which a shipped site would get wrong in silence.

use super::{Module, module::start_of};
use crate::{ShaderError, link::Linked, program::Program};

pub(super) const ADVICE: &str =
    "the engine evaluates this otherwise than WGSL does: write its numbers more plainly";

/// `module` is of the linked text.
pub(crate) fn buffer_sizes(linked: &Linked, program: &Program, module: &Module) -> Result<(), ShaderError> {
    for (handle, _) in module.ir.global_variables.iter() {
        let buffer =
            program.named(module.name_of(handle)).filter(|&variable| program.space_of(variable).is_some());
        if buffer
            .and_then(|buffer| program.type_of(buffer).ok())
            .is_some_and(|ty| ty.size() != module.size_of(handle))
        {
            return Err(
                linked.invalid(start_of(module.ir.global_variables.get_span(handle)), ADVICE.to_owned())
            );
        }
    }
    Ok(())
}
