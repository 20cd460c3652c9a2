//! Words naga's validation errors with the author's own expressions and types. naga names them by their numbers.

use std::error::Error;

use naga::{
    Expression, Function, Handle, WithSpan,
    common::wgsl::TypeContext,
    front::Typifier,
    proc::ResolveContext,
    valid::{CallError, EntryPointError, ExpressionError, FunctionError, ValidationError},
};

/// The longest expression that a message quotes whole, in characters.
const LONGEST_QUOTE: usize = 60;

pub(super) fn with_causes(error: &dyn Error) -> String {
    let causes = std::iter::successors(Some(error), |&cause| cause.source());
    causes.map(ToString::to_string).collect::<Vec<_>>().join(": ")
}

pub(super) fn describe(error: &WithSpan<ValidationError>, ir: &naga::Module, text: &str) -> String {
    let (function, source) = match error.as_inner() {
        ValidationError::Function { handle, source, .. } => (&ir.functions[*handle], source),
        ValidationError::EntryPoint { name, source: EntryPointError::Function(source), .. } => {
            let Some(entry) = ir.entry_points.iter().find(|entry| entry.name == *name) else {
                return with_causes(source);
            };
            (&entry.function, source)
        }
        ValidationError::EntryPoint { source: EntryPointError::BindingCollision(global), .. } => {
            return collision(ir, *global);
        }
        other => return with_causes(other),
    };
    format!(
        "in `{}`: {}",
        function.name.as_deref().unwrap_or_default(),
        Wording { ir, function, text }.of(source)
    )
}

/// Names all the variables that share a binding.
fn collision(ir: &naga::Module, global: Handle<naga::GlobalVariable>) -> String {
    let place = ir.global_variables[global].binding;
    let sharers = ir.global_variables.iter().filter(|(_, other)| other.binding == place);
    let mut names = Vec::from_iter(sharers.filter_map(|(_, other)| other.name.as_deref()));
    names.sort_unstable();
    let [group, binding] = place.map_or([0; 2], |place| [place.group, place.binding]);
    format!("`{}` share @group({group}) @binding({binding})", names.join("` and `"))
}

struct Wording<'w> {
    ir: &'w naga::Module,
    function: &'w Function,
    text: &'w str,
}

impl Wording<'_> {
    fn of(&self, error: &FunctionError) -> String {
        let name_of = |ty| self.ir.to_ctx().type_to_string(ty);
        match *error {
            FunctionError::InvalidStoreTypes { pointer, value } => {
                format!("{} cannot be assigned to {}", self.quote(value), self.quote(pointer))
            }
            FunctionError::InvalidReturnType { expression, expected_ty } => format!(
                "it returns {}, and is declared to return {}",
                expression.map_or("nothing".to_owned(), |value| self.quote(value)),
                expected_ty.map_or("nothing".to_owned(), name_of),
            ),
            FunctionError::InvalidCall {
                function,
                error: CallError::ArgumentType { index, required, seen_expression },
            } => format!(
                "`{}` takes {} as argument {}, and is given {}",
                self.ir.functions[function].name.as_deref().unwrap_or_default(),
                name_of(required),
                index + 1,
                self.quote(seen_expression),
            ),
            FunctionError::Expression {
                source: ExpressionError::InvalidBinaryOperandTypes { op, lhs_expr, rhs_expr, .. },
                ..
            } => format!(
                "the operation {op:?} cannot take {} and {}",
                self.quote(lhs_expr),
                self.quote(rhs_expr)
            ),
            FunctionError::Expression { handle, ref source } => {
                format!("{} is invalid: {}", self.quote(handle), with_causes(source))
            }
            FunctionError::InvalidIfType(condition) => {
                format!("the condition {} is no bool", self.quote(condition))
            }
            _ => with_causes(error),
        }
    }

    /// An expression as it is written, with its type if it has one. A variable has the type of what it holds.
    fn quote(&self, expression: Handle<Expression>) -> String {
        let Function { expressions, local_variables, arguments, .. } = self.function;
        let written = expressions.get_span(expression).to_range().and_then(|range| self.text.get(range));
        let written =
            written.filter(|written| written.chars().count() <= LONGEST_QUOTE && !written.contains('\n'));
        let written = written.map_or("a value".to_owned(), |written| format!("`{written}`"));
        let (mut types, context) =
            (Typifier::new(), ResolveContext::with_locals(self.ir, local_variables, arguments));
        if types.grow(expression, expressions, &context).is_err() {
            return written;
        }
        let held = types.get(expression, &self.ir.types).pointer_base_type();
        let ty = self.ir.to_ctx().type_resolution_to_string(held.as_ref().unwrap_or(&types[expression]));
        format!("{written} ({ty})")
    }
}
