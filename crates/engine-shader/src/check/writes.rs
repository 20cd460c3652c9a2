//! Checks for the dynamically indexed writes that FXC cannot compile.

use engine_compat::Rule;
use naga::{AddressSpace, Expression, Handle, Statement, TypeInner};

use super::{Checker, module::start_of};
use crate::ir::for_each_statement;

impl Checker<'_> {
    /// Reports writes to a vector's component or a matrix's column at a variable index, which FXC cannot
    /// address. FXC tries to unroll the loops around such a write until the index is a constant, and rejects
    /// the shader if that fails.
    pub(super) fn indexed_writes(&mut self, entry: usize) {
        let types = &self.module.ir.types;
        for (function, info) in self.module.reached_by(entry) {
            let has_no_addresses = |pointer: Handle<Expression>| match *info[pointer].ty.inner_with(types) {
                // HLSL writes storage buffers by byte address.
                TypeInner::Pointer { space: AddressSpace::Storage { .. }, .. }
                | TypeInner::ValuePointer { space: AddressSpace::Storage { .. }, .. } => false,
                TypeInner::Pointer { base, .. } => {
                    matches!(types[base].inner, TypeInner::Vector { .. } | TypeInner::Matrix { .. })
                }
                _ => true,
            };
            for_each_statement(&function.body, &mut |statement, _| {
                let &Statement::Store { pointer, .. } = statement else { return };
                let steps = std::iter::successors(Some(pointer), |&step| match function.expressions[step] {
                    Expression::Access { base, .. } | Expression::AccessIndex { base, .. } => Some(base),
                    _ => None,
                });
                let mut indexed = steps.filter_map(|step| match function.expressions[step] {
                    Expression::Access { base, .. } => Some(base),
                    _ => None,
                });
                if indexed.any(has_no_addresses) {
                    let at = start_of(function.expressions.get_span(pointer));
                    self.forbid(
                        Rule::FxcIndexedWrite,
                        at,
                        "writes to a vector or a matrix at a variable index",
                    );
                }
            });
        }
    }
}
