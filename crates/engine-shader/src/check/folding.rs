//! Evaluates the constant expressions that naga leaves to run time. A browser evaluates them, and refuses a bad result.

use std::collections::BTreeMap;

use half::f16;
use naga::{
    Expression, Function, Handle, Literal, LocalVariable, MathFunction, Module, Scalar, Span, Statement,
    Type, TypeInner,
    front::Typifier,
    proc::{ConstantEvaluator, ConstantEvaluatorError, ExpressionKindTracker, Layouter, ResolveContext},
};

use crate::ir::{
    Value, for_each_operand, for_each_statement, literals_of, number_of, numbers_of, operands_of,
};

/// How a `pack` or `unpack` function lays out its fields.
#[derive(Clone, Copy)]
struct Packing {
    bits: u32,
    is_signed: bool,
    scale: f64,
}

impl Packing {
    fn of(function: MathFunction) -> Option<Self> {
        use MathFunction::*;
        let (bits, is_signed, scale) = match function {
            Pack4x8snorm | Unpack4x8snorm => (8, true, 127.0),
            Pack4x8unorm | Unpack4x8unorm => (8, false, 255.0),
            Pack2x16snorm | Unpack2x16snorm => (16, true, 32767.0),
            Pack2x16unorm | Unpack2x16unorm => (16, false, 65535.0),
            Pack4xI8 | Pack4xI8Clamp | Unpack4xI8 => (8, true, 1.0),
            Pack4xU8 | Pack4xU8Clamp | Unpack4xU8 => (8, false, 1.0),
            _ => return None,
        };
        Some(Self { bits, is_signed, scale })
    }

    fn unpack(self, word: u32) -> Vec<f64> {
        let field = |index: u32| {
            let top = word << (32 - self.bits * (index + 1));
            let shift = 32 - self.bits;
            let number =
                if self.is_signed { f64::from(top.cast_signed() >> shift) } else { f64::from(top >> shift) };
            if self.scale > 1.0 { (number / self.scale).max(-1.0) } else { number }
        };
        (0..32 / self.bits).map(field).collect()
    }

    fn pack(self, numbers: &[f64], wraps: bool) -> f64 {
        let count = f64::from(1 << self.bits);
        let (low, high) = match (self.is_signed, self.scale > 1.0) {
            (true, true) => (-self.scale, self.scale),
            (true, false) => (-count / 2.0, count / 2.0 - 1.0),
            (false, _) => (0.0, count - 1.0),
        };
        let field =
            |number: f64| if wraps { number } else { (number * self.scale + 0.5).floor().clamp(low, high) };
        numbers.iter().rev().fold(0.0, |word, &number| word * count + field(number).rem_euclid(count))
    }
}

fn determinant(columns: &[f64]) -> f64 {
    let side = columns.len().isqrt();
    let minor = |row: usize| {
        let kept = columns.iter().enumerate().filter(|(index, _)| index / side > 0 && index % side != row);
        Vec::from_iter(kept.map(|(_, &number)| number))
    };
    let term =
        |row: usize| columns[row] * determinant(&minor(row)) * if row.is_multiple_of(2) { 1.0 } else { -1.0 };
    if side == 0 { 1.0 } else { (0..side).map(term).sum() }
}

fn math(function: MathFunction, operands: &[Vec<f64>], result: &TypeInner) -> Option<Vec<f64>> {
    use MathFunction::*;
    let first = &operands[0];
    let at = |operand: usize, index: usize| operands[operand][index % operands[operand].len()];
    let each = |apply: &dyn Fn(usize) -> f64| (0..first.len()).map(apply).collect();
    let half =
        |number: f64| f16::from_f64(if number.abs() > f16::MAX.into() { f64::INFINITY } else { number });
    Some(match (function, result) {
        (Mix, _) => each(&|index| at(0, index) * (1.0 - at(2, index)) + at(1, index) * at(2, index)),
        (SmoothStep, _) => each(&|index| {
            let share = ((at(2, index) - at(0, index)) / (at(1, index) - at(0, index))).clamp(0.0, 1.0);
            share * share * (3.0 - 2.0 * share)
        }),
        (Transpose, &TypeInner::Matrix { columns, rows, .. }) => {
            each(&|index| first[index % rows as usize * columns as usize + index / rows as usize])
        }
        (Determinant, _) => vec![determinant(first)],
        (QuantizeToF16, _) => each(&|index| half(first[index]).into()),
        (Pack2x16float, _) => {
            let bits =
                |number| if half(number).is_finite() { half(number).to_bits().into() } else { f64::INFINITY };
            vec![bits(first[0]) + bits(first[1]) * 65536.0]
        }
        (Unpack2x16float, _) => {
            [0, 16].map(|shift| f16::from_bits((first[0] as u32 >> shift) as u16).into()).into()
        }
        _ if first.len() == 1 => Packing::of(function)?.unpack(first[0] as u32),
        _ => vec![Packing::of(function)?.pack(first, matches!(function, Pack4xI8 | Pack4xU8))],
    })
}

/// One member of the struct that `frexp` or `modf` returns.
fn member_of(function: MathFunction, member: u32, number: f64) -> f64 {
    let exponent = if number == 0.0 { 0.0 } else { number.abs().log2().floor() + 1.0 };
    match (function, member) {
        (MathFunction::Frexp, 0) => number / exponent.exp2(),
        (MathFunction::Frexp, _) => exponent,
        (_, 0) => number.fract(),
        _ => number.trunc(),
    }
}

fn bitcast(literal: Literal, to: Scalar) -> Option<f64> {
    let bits = match literal {
        Literal::F32(number) => number.to_bits(),
        Literal::I32(number) => number.cast_unsigned(),
        Literal::U32(number) => number,
        _ => return None,
    };
    match to {
        Scalar::F32 => Some(f32::from_bits(bits).into()),
        Scalar::I32 => Some(bits.cast_signed().into()),
        _ => (to == Scalar::U32).then_some(bits.into()),
    }
}

/// naga lowers `&&` and `||` to an `if` that stores to a nameless variable, even between constants. This gives the `select`
/// that each such variable stands for.
fn short_circuits(function: &Function) -> BTreeMap<Handle<LocalVariable>, Expression> {
    let mut selects = BTreeMap::new();
    for_each_statement(&function.body, &mut |statement, _| {
        if let Statement::If { condition, accept, reject } = statement
            && let Some(&Statement::Store { pointer, value: accept }) = accept.last()
            && let Some(&Statement::Store { value: reject, .. }) = reject.last()
            && let Expression::LocalVariable(local) = function.expressions[pointer]
            && function.local_variables[local].name.is_none()
        {
            selects.insert(local, Expression::Select { condition: *condition, accept, reject });
        }
    });
    selects
}

/// The values of one function's constant expressions.
pub(super) struct Folder<'m> {
    module: &'m Module,
    function: &'m Function,
    /// A module with the same types and constants, whose global expressions take the results. It is made at first need.
    scratch: Option<Box<Scratch>>,
    /// Where each constant that naga has not evaluated is in `scratch`.
    folded: Vec<Option<Value>>,
    short_circuits: BTreeMap<Handle<LocalVariable>, Expression>,
}

struct Scratch {
    module: Module,
    kinds: ExpressionKindTracker,
    layouter: Layouter,
    types: Typifier,
}

impl Scratch {
    fn evaluate(&mut self, expression: Expression) -> Result<Value, ConstantEvaluatorError> {
        ConstantEvaluator::for_wgsl_module(&mut self.module, &mut self.kinds, &mut self.layouter, false)
            .try_eval_and_append(expression, Span::UNDEFINED)
    }

    fn compose(&mut self, ty: &TypeInner, literals: &[Literal]) -> Option<Value> {
        let (part, count) = match *ty {
            TypeInner::Matrix { rows, scalar, .. } => {
                (TypeInner::Vector { size: rows, scalar }, rows as usize)
            }
            TypeInner::Vector { scalar, .. } => (TypeInner::Scalar(scalar), 1),
            _ => return self.evaluate(Expression::Literal(*literals.first()?)).ok(),
        };
        let components =
            literals.chunks(count).map(|literals| self.compose(&part, literals)).collect::<Option<_>>()?;
        let ty = self.module.types.insert(Type { name: None, inner: ty.clone() }, Span::UNDEFINED);
        self.evaluate(Expression::Compose { ty, components }).ok()
    }
}

impl<'m> Folder<'m> {
    pub(super) fn new(module: &'m Module, function: &'m Function) -> Self {
        Self {
            module,
            function,
            scratch: None,
            folded: vec![None; function.expressions.len()],
            short_circuits: short_circuits(function),
        }
    }

    /// A `let` is no constant, whatever its value.
    fn is_constant(&self, value: Value) -> bool {
        !self.function.named_expressions.contains_key(&value)
            && (self.folded[value.index()].is_some() || self.is_evaluated(value))
    }

    fn is_evaluated(&self, value: Value) -> bool {
        match &self.function.expressions[value] {
            Expression::Literal(_) | Expression::Constant(_) | Expression::ZeroValue(_) => true,
            &Expression::Splat { value, .. } => self.is_constant(value) && self.is_evaluated(value),
            Expression::Compose { components, .. } => {
                components.iter().all(|&part| self.is_constant(part) && self.is_evaluated(part))
            }
            _ => false,
        }
    }

    /// The components of a constant scalar or vector.
    pub(super) fn numbers(&self, value: Value) -> Option<Vec<f64>> {
        match self.folded[Some(value).filter(|&value| self.is_constant(value))?.index()]
            .zip(self.scratch.as_ref())
        {
            Some((folded, scratch)) => {
                numbers_of(&scratch.module, &scratch.module.global_expressions, folded)
            }
            None => numbers_of(self.module, &self.function.expressions, value),
        }
    }

    /// Evaluates an expression if its operands are constants, which must have been folded already. An error says what is wrong.
    pub(super) fn fold(&mut self, value: Value) -> Result<(), String> {
        let operands = operands_of(&self.as_one_step(value));
        if operands.is_empty()
            || self.is_evaluated(value)
            || !operands.iter().all(|&operand| self.is_constant(operand))
        {
            return Ok(());
        }
        let mut scratch = self.scratch.take().unwrap_or_else(|| self.new_scratch());
        let folded = self.fold_into(&mut scratch, value);
        self.scratch = Some(scratch);
        self.folded[value.index()] = folded?;
        Ok(())
    }

    /// An expression in the form that is folded: `&&` and `||` are a `select`, and a member of the result of `frexp` or `modf`
    /// is that call, since no struct is ever folded.
    fn as_one_step(&self, value: Value) -> Expression {
        let Function { expressions, named_expressions, .. } = self.function;
        match expressions[value] {
            Expression::AccessIndex { base, .. }
                if !named_expressions.contains_key(&base)
                    && matches!(
                        expressions[base],
                        Expression::Math { fun: MathFunction::Frexp | MathFunction::Modf, .. }
                    ) =>
            {
                expressions[base].clone()
            }
            Expression::Load { pointer }
                if let Expression::LocalVariable(local) = expressions[pointer]
                    && let Some(select) = self.short_circuits.get(&local) =>
            {
                select.clone()
            }
            ref other => other.clone(),
        }
    }

    fn new_scratch(&self) -> Box<Scratch> {
        let Module { types, special_types, constants, overrides, global_expressions, .. } = self.module;
        let module = Module {
            types: types.clone(),
            special_types: special_types.clone(),
            constants: constants.clone(),
            overrides: overrides.clone(),
            global_expressions: global_expressions.clone(),
            ..Module::default()
        };
        let kinds = ExpressionKindTracker::from_arena(global_expressions);
        Box::new(Scratch { module, kinds, layouter: Layouter::default(), types: Typifier::new() })
    }

    fn fold_into(&self, scratch: &mut Scratch, value: Value) -> Result<Option<Value>, String> {
        let (mut expression, mut outcome) = (self.as_one_step(value), Ok(Some(value)));
        for_each_operand(&mut expression, &mut |operand| match self.folded[operand.index()]
            .map_or_else(|| self.fold_into(scratch, *operand), |folded| Ok(Some(folded)))
        {
            Ok(Some(folded)) => *operand = folded,
            failed => outcome = failed,
        });
        if outcome?.is_none() {
            return Ok(None);
        }
        match scratch.evaluate(expression.clone()) {
            Err(ConstantEvaluatorError::NotImplemented(_) | ConstantEvaluatorError::InvalidBinaryOpArgs) => {
                self.by_hand(scratch, value, &expression).transpose()
            }
            evaluated => evaluated.map(Some).map_err(|error| error.to_string()),
        }
    }

    /// Evaluates what naga cannot. The operands of `expression` are in `scratch`.
    fn by_hand(
        &self,
        scratch: &mut Scratch,
        value: Value,
        expression: &Expression,
    ) -> Option<Result<Value, String>> {
        let context = ResolveContext::with_locals(
            self.module,
            &self.function.local_variables,
            &self.function.arguments,
        );
        scratch.types.grow(value, &self.function.expressions, &context).ok()?;
        let ty = scratch.types.get(value, &self.module.types).clone();
        let literals = |operand| literals_of(&scratch.module, &scratch.module.global_expressions, operand);
        let operands = operands_of(expression).into_iter().map(literals).collect::<Option<Vec<_>>>()?;
        let scalar = ty.scalar()?;
        let numbers = match *expression {
            Expression::Bitcast { .. } => {
                operands[0].iter().map(|&part| bitcast(part, scalar)).collect::<Option<_>>()?
            }
            Expression::Math { fun, .. }
                if let Expression::AccessIndex { index, .. } = self.function.expressions[value] =>
            {
                operands[0]
                    .iter()
                    .map(|&part| Some(member_of(fun, index, number_of(part)?)))
                    .collect::<Option<_>>()?
            }
            Expression::Math { fun, .. } => {
                let numbers =
                    operands.into_iter().map(|operand| operand.into_iter().map(number_of).collect());
                math(fun, &numbers.collect::<Option<Vec<_>>>()?, &ty)?
            }
            _ => return None,
        };
        if let Some(number) = numbers.iter().find(|&&number| !(number as f32).is_finite()) {
            return Some(Err(format!("its value is {}", *number as f32)));
        }
        let literal = |&number: &f64| match scalar {
            Scalar::U32 => Literal::U32(number as u32),
            Scalar::I32 => Literal::I32(number as i32),
            Scalar::F16 => Literal::F16(f16::from_f64(number)),
            _ => Literal::F32(number as f32),
        };
        scratch.compose(&ty, &Vec::from_iter(numbers.iter().map(literal))).map(Ok)
    }
}
