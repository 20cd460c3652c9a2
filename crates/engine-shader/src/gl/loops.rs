//! Keeps in variables the values that a loop's body hands to its `continuing`.
//!
//! naga's GLSL has that block before the body, where it computes such a value again from what has changed, or panics.

use std::collections::BTreeSet;

use naga::{Expression, Function, Module, Statement};
use rustc_hash::FxHashMap;

use super::builder::{Builder, Rewrite};
use crate::ir::{Value, for_each_input, for_each_statement, operands_of, result_of};

fn values_of(statement: &Statement) -> Vec<Value> {
    match statement {
        Statement::Emit(values) => values.clone().collect(),
        _ => result_of(statement).into_iter().collect(),
    }
}

/// The values of a loop's body that its `continuing` uses.
fn handed_on(function: &Function, statement: &Statement) -> BTreeSet<Value> {
    let Statement::Loop { body, continuing, break_if } = statement else { return BTreeSet::new() };
    let mut used = Vec::from_iter(*break_if);
    for_each_statement(continuing, &mut |statement, _| {
        used.extend(
            values_of(statement).into_iter().flat_map(|value| operands_of(&function.expressions[value])),
        );
        for_each_input(&mut statement.clone(), &mut |input| used.push(*input));
    });
    body.iter().flat_map(values_of).filter(|value| used.contains(value)).collect()
}

pub(super) fn is_needed(module: &Module) -> bool {
    let mut is_needed = false;
    for function in module
        .functions
        .iter()
        .map(|(_, function)| function)
        .chain(module.entry_points.iter().map(|entry| &entry.function))
    {
        for_each_statement(&function.body, &mut |statement, _| {
            is_needed |= !handed_on(function, statement).is_empty()
        });
    }
    is_needed
}

#[derive(Default)]
pub(super) struct Carrier {
    /// The pointer to the variable that keeps each old value.
    homes: FxHashMap<Value, Value>,
}

impl Carrier {
    fn keep(&self, builder: &mut Builder, old: Value, value: Value) {
        self.homes
            .get(&old)
            .into_iter()
            .for_each(|&pointer| builder.add_statement(Statement::Store { pointer, value }));
    }
}

impl Rewrite for Carrier {
    fn begin(&mut self, _builder: &mut Builder) -> Option<()> {
        self.homes.clear();
        Some(())
    }

    fn expression(&mut self, builder: &mut Builder, old: Value) -> Option<Vec<Value>> {
        Some(vec![builder.copy(old).inspect(|&new| self.keep(builder, old, new))?])
    }

    fn statement(&mut self, builder: &mut Builder, old: &Statement) -> Option<bool> {
        let Statement::Loop { body, continuing, break_if } = old else {
            builder.copy_statement(self, old)?;
            result_of(old)
                .into_iter()
                .try_for_each(|result| builder.only(result).map(|new| self.keep(builder, result, new)))?;
            return Some(true);
        };
        // A variable cannot keep a pointer, so a pointer is made again from its indices.
        let (own, mut wanted) =
            (BTreeSet::from_iter(body.iter().flat_map(values_of)), handed_on(builder.old, old));
        let mut carried = Vec::new();
        while let Some(value) = wanted.pop_last() {
            if builder.is_made_at_start(value) {
                continue;
            } else if builder.type_of(value).pointer_space().is_some() {
                wanted.extend(
                    operands_of(&builder.old.expressions[value])
                        .into_iter()
                        .filter(|operand| own.contains(operand)),
                );
            } else {
                let ty = builder.type_handle_of(value);
                let local = builder.add_local(None, ty);
                self.homes.insert(value, builder.add(Expression::LocalVariable(local)));
            }
            carried.push(value);
        }
        let body = builder.nested(|builder| builder.statements(self, body))?;
        let continuing = builder.nested(|builder| {
            for &value in carried.iter().rev() {
                let again = match self.homes.get(&value) {
                    Some(&pointer) => builder.add(Expression::Load { pointer }),
                    None => builder.copy(value)?,
                };
                builder.set_parts(value, vec![again]);
            }
            builder.statements(self, continuing)
        })?;
        let break_if = break_if.and_then(|condition| builder.only(condition));
        builder.add_statement(Statement::Loop { body, continuing, break_if });
        Some(true)
    }
}
