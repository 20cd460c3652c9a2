//! WGSL's alias analysis, which naga leaves out. GLSL copies a pointer's value in and out, so an alias would go stale.

use std::collections::BTreeMap;

use engine_compat::Rule;
use naga::{Expression, Function, GlobalVariable, Handle, LocalVariable, Span, Statement, Type, UniqueArena};
use rustc_hash::FxHashMap;

use super::{Checker, module::start_of};
use crate::ir::{Value, for_each_statement, root_of};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Root {
    Parameter(u32),
    Local(Handle<LocalVariable>),
    Global(Handle<GlobalVariable>),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Access {
    /// GLSL copies what a parameter points to, even if that is never used.
    Copy,
    Read,
    Write,
}

/// What a function accesses, itself or through calls.
type Accesses = BTreeMap<Root, Access>;

fn root(function: &Function, pointer: Value) -> Option<Root> {
    match *root_of(function, pointer) {
        Expression::FunctionArgument(position) => Some(Root::Parameter(position)),
        Expression::LocalVariable(local) => Some(Root::Local(local)),
        Expression::GlobalVariable(global) => Some(Root::Global(global)),
        _ => None,
    }
}

/// `callees` has the functions that this one calls. The calls with an alias are added to `faults`, with the rule that each breaks.
fn accesses(
    types: &UniqueArena<Type>,
    function: &Function,
    callees: &FxHashMap<Handle<Function>, Accesses>,
    faults: &mut Vec<(Rule, Span)>,
) -> Accesses {
    let pointers = (0..)
        .zip(&function.arguments)
        .filter(|(_, argument)| types[argument.ty].inner.pointer_space().is_some());
    let mut all =
        Accesses::from_iter(pointers.map(|(position, _)| (Root::Parameter(position), Access::Copy)));
    let mut note = |root: Option<Root>, access: Access| {
        root.into_iter().for_each(|root| {
            _ = all.entry(root).and_modify(|known| *known = access.max(*known)).or_insert(access)
        });
    };
    for (_, expression) in function.expressions.iter() {
        if let Expression::Load { pointer } = *expression {
            note(root(function, pointer), Access::Read);
        }
    }
    for_each_statement(&function.body, &mut |statement, span| match *statement {
        Statement::Store { pointer, .. } | Statement::Atomic { pointer, .. } => {
            note(root(function, pointer), Access::Write)
        }
        Statement::Call { function: callee, ref arguments, .. } => {
            let mut seen = Accesses::new();
            for (&inner, &access) in callees.get(&callee).into_iter().flatten() {
                let outer = match inner {
                    Root::Parameter(position) => root(function, arguments[position as usize]),
                    Root::Global(_) => Some(inner),
                    Root::Local(_) => None,
                };
                let earlier = outer.and_then(|outer| seen.get(&outer).copied());
                seen.extend(outer.map(|outer| (outer, access.max(earlier.unwrap_or(access)))));
                match earlier.map(|earlier| (earlier.min(access), earlier.max(access))) {
                    Some((Access::Copy, Access::Write)) => faults.push((Rule::GlAliasing, span)),
                    Some((_, Access::Write)) => faults.push((Rule::Aliasing, span)),
                    _ => {}
                }
                note(outer, access);
            }
        }
        _ => {}
    });
    all
}

impl Checker<'_> {
    pub(super) fn aliasing(&mut self, entry: usize) {
        let module = self.variant.module;
        let (reached, mut callees, mut faults) = (module.reached_by(entry), FxHashMap::default(), Vec::new());
        // naga lists a function after those that it calls.
        for (handle, function) in module.ir.functions.iter() {
            if reached.iter().any(|&(other, _)| std::ptr::eq(other, function)) {
                callees.insert(handle, accesses(&module.ir.types, function, &callees, &mut faults));
            }
        }
        accesses(&module.ir.types, &module.ir.entry_points[entry].function, &callees, &mut faults);
        for (rule, span) in faults {
            let at = start_of(span);
            let problem = format!(
                "gives `{}` a pointer to a variable that it also reaches in another way, and writes",
                self.word_at(at)
            );
            self.forbid(rule, at, problem);
        }
    }
}
