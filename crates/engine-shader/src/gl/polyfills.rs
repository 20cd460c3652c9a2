//! Replaces the operations that naga's GLSL lacks, gets wrong, or leaves undefined where WGSL defines them.

use naga::{
    BinaryOperator, Block, Expression, Literal, MathFunction, PredeclaredType, Scalar, ScalarKind, Statement,
    SwitchCase, SwitchValue, proc::any_statement,
};

use super::{
    builder::{Builder, Rewrite},
    templates::Templates,
};
use crate::ir::{Value, literals_of, numbers_of, operands_of};

#[derive(Default)]
pub(super) struct Polyfills(Templates);

/// The components of an old value that is a constant.
fn constant(builder: &Builder, old: Value) -> Option<Vec<f64>> {
    numbers_of(builder.old_module, &builder.old.expressions, old)
}

impl Polyfills {
    /// Adds a template for some old values.
    fn add(&mut self, builder: &mut Builder, name: &'static str, old: &[Value]) -> Option<Value> {
        let arguments = old.iter().map(|&value| builder.only(value)).collect::<Option<Vec<_>>>()?;
        self.0.add(builder, name, &builder.type_of(old[0]), &arguments)
    }

    fn right_operand(
        &mut self,
        builder: &mut Builder,
        operator: BinaryOperator,
        left: Value,
        right: Value,
    ) -> Option<Value> {
        let is_constant_and = |is_safe: fn(&f64) -> bool| {
            constant(builder, right).is_some_and(|numbers| numbers.iter().all(is_safe))
        };
        match (operator, builder.type_of(right).scalar_kind()?) {
            (BinaryOperator::ShiftLeft | BinaryOperator::ShiftRight, _)
                if !is_constant_and(|&bits| bits < 32.0) =>
            {
                self.add(builder, "shift_amount", &[right])
            }
            (
                BinaryOperator::Divide | BinaryOperator::Modulo,
                kind @ (ScalarKind::Uint | ScalarKind::Sint),
            ) if !is_constant_and(|&divisor| divisor != 0.0 && divisor != -1.0) => self.add(
                builder,
                if kind == ScalarKind::Uint { "divisor_u32" } else { "divisor_i32" },
                &[left, right],
            ),
            _ => builder.only(right),
        }
    }

    fn math(&mut self, builder: &mut Builder, old: Value, function: MathFunction) -> Option<Value> {
        use MathFunction::*;
        let operands = operands_of(&builder.old.expressions[old]);
        let is_signed = builder.type_of(operands[0]).scalar_kind() == Some(ScalarKind::Sint);
        let mut in_turn = |templates: &[&'static str]| {
            let ty = builder.type_of(operands[0]);
            templates
                .iter()
                .try_fold(builder.only(operands[0])?, |value, name| self.0.add(builder, name, &ty, &[value]))
        };
        let template = match function {
            CountOneBits => "count_one_bits",
            CountLeadingZeros => return in_turn(&["zeros_above_highest_one", "count_one_bits"]),
            CountTrailingZeros => return in_turn(&["zeros_below_lowest_one", "count_one_bits"]),
            FirstLeadingBit => {
                let magnitude = if is_signed { "without_sign_bits" } else { "identity" };
                return in_turn(&[magnitude, "zeros_above_highest_one", "count_one_bits", "index_from_top"]);
            }
            FirstTrailingBit => {
                return in_turn(&["zeros_below_lowest_one", "count_one_bits", "index_from_bottom"]);
            }
            QuantizeToF16 => "quantize_to_f16",
            ReverseBits => "reverse_bits",
            ExtractBits => "extract_bits",
            InsertBits => "insert_bits",
            Ldexp => "load_exponent",
            Dot4U8Packed => "dot_4xu8",
            Dot4I8Packed => "dot_4xi8",
            Pack4x8unorm => "pack_4x8_unorm",
            Pack4x8snorm => "pack_4x8_snorm",
            Pack2x16unorm => "pack_2x16_unorm",
            Pack2x16snorm => "pack_2x16_snorm",
            Pack2x16float => "pack_2x16_float",
            Pack4xI8 | Pack4xU8 => "pack_4x8",
            Pack4xI8Clamp => "pack_4xi8_clamp",
            Pack4xU8Clamp => "pack_4xu8_clamp",
            Unpack4x8unorm => "unpack_4x8_unorm",
            Unpack4x8snorm => "unpack_4x8_snorm",
            Unpack2x16snorm => "unpack_2x16_snorm",
            Unpack2x16float => "unpack_2x16_float",
            Unpack4xU8 => "unpack_4xu8",
            Unpack4xI8 => "unpack_4xi8",
            // naga's goes through signed integers.
            Abs if builder.type_of(old).scalar_kind() == Some(ScalarKind::Uint) => "identity",
            SmoothStep => {
                let edges = constant(builder, operands[0]).zip(constant(builder, operands[1]));
                if edges.is_some_and(|(low, high)| low.iter().zip(&high).all(|(low, high)| low < high)) {
                    return builder.copy(old);
                }
                "smooth_step"
            }
            Modf | Frexp => {
                let members = if function == Modf {
                    ["fractional_part", "whole_part"]
                } else {
                    ["significand", "exponent"]
                };
                let components = members
                    .into_iter()
                    .map(|name| self.add(builder, name, &operands))
                    .collect::<Option<_>>()?;
                let ty = builder.type_handle_of(old);
                return Some(builder.add(Expression::Compose { ty, components }));
            }
            _ => return builder.copy(old),
        };
        self.add(builder, template, &operands)
    }

    fn sample(&mut self, builder: &mut Builder, old: Value) -> Option<Value> {
        let Expression::ImageSample { image, coordinate, offset, .. } = builder.old.expressions[old] else {
            return None;
        };
        let mut sample = builder.translated(old)?;
        if let Expression::ImageSample {
            coordinate: new_coordinate, offset: new_offset, clamp_to_edge, ..
        } = &mut sample
        {
            if std::mem::take(clamp_to_edge) {
                *new_coordinate = self.add(builder, "clamped_to_edge", &[coordinate, image])?;
            }
            // naga panics at an offset that has a splat.
            if let Some(offset) = offset {
                let literals = literals_of(builder.old_module, &builder.old.expressions, offset)?;
                let components =
                    literals.into_iter().map(|literal| builder.add(Expression::Literal(literal))).collect();
                let ty = builder.type_handle_of(offset);
                *new_offset = Some(builder.add(Expression::Compose { ty, components }));
            }
        }
        Some(builder.add(sample))
    }
}

impl Rewrite for Polyfills {
    fn begin(&mut self, builder: &mut Builder) -> Option<()> {
        // naga would write its own function for each of these, called or not.
        builder
            .module
            .special_types
            .predeclared_types
            .retain(|ty, _| matches!(ty, PredeclaredType::AtomicCompareExchangeWeakResult(_)));
        Some(())
    }

    /// naga writes a `switch` with one body as a loop, which a `continue` in a `switch` within it then fails to leave.
    fn statement(&mut self, builder: &mut Builder, old: &Statement) -> Option<bool> {
        let Statement::Switch { cases, .. } = old else { return Some(false) };
        let (last, earlier) = cases.split_last()?;
        let holds = |is_wanted: fn(&Statement) -> bool| {
            any_statement(&last.body, &mut |statement| is_wanted(statement))
        };
        if !earlier.iter().all(|case| case.fall_through)
            || !holds(|statement| matches!(statement, Statement::Switch { .. }))
            || !holds(|statement| matches!(statement, Statement::Continue))
        {
            return Some(false);
        }
        let body = builder.nested(|builder| builder.statements(self, &last.body))?;
        let cases = [(SwitchValue::U32(1), Block::new()), (SwitchValue::Default, body)];
        let cases = cases.map(|(value, body)| SwitchCase { value, body, fall_through: false }).into();
        let selector = builder.add(Expression::Literal(Literal::U32(0)));
        builder.add_statement(Statement::Switch { selector, cases });
        Some(true)
    }

    fn expression(&mut self, builder: &mut Builder, old: Value) -> Option<Vec<Value>> {
        let new = match builder.old.expressions[old] {
            Expression::Binary { op, left, right } => {
                let (left, right) = (builder.only(left)?, self.right_operand(builder, op, left, right)?);
                builder.add(Expression::Binary { op, left, right })
            }
            Expression::As { expr, target: target @ (Scalar::U32 | Scalar::I32) }
                if builder.type_of(expr).scalar() == Some(Scalar::F32) =>
            {
                self.add(builder, if target == Scalar::U32 { "to_u32" } else { "to_i32" }, &[expr])?
            }
            Expression::Math { fun, .. } => self.math(builder, old, fun)?,
            Expression::ImageSample { .. } => self.sample(builder, old)?,
            _ => builder.copy(old)?,
        };
        Some(vec![new])
    }
}
