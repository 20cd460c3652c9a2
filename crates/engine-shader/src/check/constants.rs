//! Checks constants, and the constant arguments of operators and built-in functions.

use std::collections::BTreeSet;

use engine_compat::Rule;
use naga::{
    Arena, BinaryOperator, Expression, Function, Handle, MathFunction, Module, ScalarKind, Type, TypeInner,
    front::Typifier, proc::ResolveContext,
};

use super::{Checker, folding::Folder, module::start_of};
use crate::ir::{Value, for_each_call, for_each_statement, numbers_of, operands_of, result_of};

/// The types of a function's expressions, which are resolved only if one is asked for.
struct Types<'m> {
    module: &'m Module,
    function: &'m Function,
    typifier: Typifier,
}

impl Types<'_> {
    fn of(&mut self, value: Value) -> Option<&TypeInner> {
        let context = ResolveContext::with_locals(
            self.module,
            &self.function.local_variables,
            &self.function.arguments,
        );
        self.typifier.grow(value, &self.function.expressions, &context).ok()?;
        Some(self.typifier.get(value, &self.module.types))
    }

    /// The length of a vector, a matrix or an array, or of one that is pointed to.
    fn length_of(&mut self, value: Value) -> Option<u32> {
        let module = self.module;
        let ty = self.of(value)?;
        ty.pointer_base_type()
            .map_or_else(|| ty.components(), |base| base.inner_with(&module.types).components())
    }
}

fn is_evaluated(expressions: &Arena<Expression>, value: Value) -> bool {
    let expression = &expressions[value];
    matches!(expression, Expression::Literal(_) | Expression::Constant(_) | Expression::ZeroValue(_))
        || (matches!(expression, Expression::Compose { .. } | Expression::Splat { .. })
            && operands_of(expression).into_iter().all(|part| is_evaluated(expressions, part)))
}

/// What is wrong with the constants among an expression's operands.
fn fault(expression: &Expression, folder: &Folder, types: &mut Types) -> Option<String> {
    let find = |value: Value, is_wrong: &dyn Fn(f64) -> bool| {
        folder.numbers(value)?.into_iter().find(|&number| is_wrong(number))
    };
    let pairs = |first: Value, second: Option<Value>| {
        Some(folder.numbers(first)?.into_iter().zip(folder.numbers(second?)?))
    };
    match *expression {
        Expression::Binary { op: BinaryOperator::Divide | BinaryOperator::Modulo, right, .. } => {
            find(right, &|number| number == 0.0)?;
            (types.of(right)?.scalar_kind()? != ScalarKind::Float)
                .then(|| "divides an integer by 0".to_owned())
        }
        Expression::Binary { op: BinaryOperator::ShiftLeft | BinaryOperator::ShiftRight, right, .. } => {
            find(right, &|bits| bits >= 32.0).map(|bits| format!("shifts by {bits} bits"))
        }
        Expression::Access { base, index } => {
            let index = folder.numbers(index)?[0];
            let is_beyond = index < 0.0 || types.length_of(base).is_some_and(|length| index >= length.into());
            is_beyond.then(|| format!("has the index {index}, which is out of bounds"))
        }
        Expression::ImageSample { offset: Some(offset), .. } => {
            let offsets = numbers_of(types.module, &types.function.expressions, offset)?;
            let beyond = offsets.into_iter().find(|texels| !(-8.0..=7.0).contains(texels))?;
            Some(format!("samples at an offset of {beyond}; offsets are from -8 to 7"))
        }
        Expression::Math { fun, arg, arg1, arg2, arg3 } => match fun {
            MathFunction::Clamp => {
                let (low, high) = pairs(arg1?, arg2)?.find(|(low, high)| low > high)?;
                Some(format!("clamps between {low} and {high}, which is lower"))
            }
            MathFunction::SmoothStep => {
                let (edge, _) = pairs(arg, arg1)?.find(|(low, high)| low == high)?;
                Some(format!("calls `smoothstep` with both edges at {edge}"))
            }
            MathFunction::Ldexp => {
                let most = if types.of(arg)?.scalar_width()? == 2 { 16.0 } else { 128.0 };
                find(arg1?, &|exponent| exponent > most)
                    .map(|exponent| format!("calls `ldexp` with {exponent}, above {most}"))
            }
            MathFunction::ExtractBits | MathFunction::InsertBits => {
                let mut fields = if arg3.is_some() { pairs(arg2?, arg3) } else { pairs(arg1?, arg2) }?;
                fields
                    .find(|(offset, count)| offset + count > 32.0)
                    .map(|_| "has a bit field beyond bit 31".to_owned())
            }
            _ => None,
        },
        _ => None,
    }
}

impl Checker<'_> {
    /// Finds the constant vectors with a zero vector for a part, which lowering has not seen since it came from a larger zero.
    fn zero_parts(&mut self, module: &Module, expressions: &Arena<Expression>) {
        let is_vector = |ty: Handle<Type>| matches!(module.types[ty].inner, TypeInner::Vector { .. });
        for (value, expression) in expressions.iter() {
            if let Expression::Compose { ty, ref components } = *expression
                && is_vector(ty)
                && components
                    .iter()
                    .any(|&part| matches!(expressions[part], Expression::ZeroValue(ty) if is_vector(ty)))
                && is_evaluated(expressions, value)
            {
                let problem = "builds a vector from a part of a value that has no arguments";
                self.forbid(Rule::SpirvConstant, start_of(expressions.get_span(value)), problem);
            }
        }
    }

    /// Finds an operand that is never computed. As naga applies overrides, it evaluates a part of a `let` of a constant, and
    /// may lose what is computed just before that.
    fn lost_operands(&mut self, function: &Function) {
        let Function { expressions, body, .. } = function;
        let mut is_computed =
            Vec::from_iter(expressions.iter().map(|(_, expression)| expression.needs_pre_emit()));
        for_each_statement(body, &mut |statement, _| match statement {
            naga::Statement::Emit(values) => {
                values.clone().for_each(|value| is_computed[value.index()] = true)
            }
            other => result_of(other).into_iter().for_each(|value| is_computed[value.index()] = true),
        });
        let is_lost = |operand: &Value| !is_computed[operand.index()] && !is_evaluated(expressions, *operand);
        let mut users = expressions.iter().filter(|(value, _)| is_computed[value.index()]);
        if let Some((user, _)) = users.find(|(_, expression)| operands_of(expression).iter().any(is_lost)) {
            let problem = "reads a part of a `let` of a constant, in a shader with overrides";
            self.forbid(Rule::SpirvConstant, start_of(expressions.get_span(user)), problem);
        }
    }

    /// `module` has the overrides applied, since a browser checks them as constants when it makes the pipeline.
    pub(super) fn constants(&mut self, module: &Module, entry: &str) {
        let mut functions =
            Vec::from_iter(module.entry_points.iter().filter(|ir| ir.name == entry).map(|ir| &ir.function));
        let mut seen = BTreeSet::new();
        self.zero_parts(module, &module.global_expressions);
        while let Some(function) = functions.pop() {
            for_each_call(&function.body, &mut |callee, _| {
                functions.extend(seen.insert(callee).then(|| &module.functions[callee]))
            });
            let (mut folder, mut types) =
                (Folder::new(module, function), Types { module, function, typifier: Typifier::new() });
            self.zero_parts(module, &function.expressions);
            self.lost_operands(function);
            let is_resolved = !function
                .expressions
                .iter()
                .any(|(_, expression)| matches!(expression, Expression::Override(_)));
            for (local, variable) in function.local_variables.iter().filter(|_| is_resolved) {
                if variable.init.is_some_and(|init| !is_evaluated(&function.expressions, init)) {
                    let problem = format!(
                        "starts `{}` with overrides that naga cannot evaluate",
                        variable.name.as_deref().unwrap_or_default()
                    );
                    self.forbid(
                        Rule::SpirvConstant,
                        start_of(function.local_variables.get_span(local)),
                        problem,
                    );
                }
            }
            for (value, expression) in function.expressions.iter() {
                let problem = fault(expression, &folder, &mut types).or_else(|| {
                    folder
                        .fold(value)
                        .err()
                        .map(|cause| format!("has a constant that cannot be evaluated: {cause}"))
                });
                if let Some(problem) = problem {
                    self.forbid(Rule::Constant, start_of(function.expressions.get_span(value)), problem);
                }
            }
        }
    }
}
