//! Walks over naga's IR, for the checks and for GL's rewrites.

use naga::{
    Arena, AtomicFunction, Block, Expression, Function, Handle, ImageQuery, Literal, Module, SampleLevel,
    Span, Statement, TypeInner,
};

pub(crate) type Value = Handle<Expression>;

/// The blocks directly inside a statement.
pub(crate) fn blocks_of(statement: &Statement) -> Vec<&Block> {
    match statement {
        Statement::Block(inner) => vec![inner],
        Statement::If { accept: first, reject: second, .. }
        | Statement::Loop { body: first, continuing: second, .. } => vec![first, second],
        Statement::Switch { cases, .. } => cases.iter().map(|case| &case.body).collect(),
        _ => Vec::new(),
    }
}

/// Visits each statement in a block, at any depth.
pub(crate) fn for_each_statement<'b>(block: &'b Block, visit: &mut dyn FnMut(&'b Statement, Span)) {
    for (statement, &span) in block.span_iter() {
        visit(statement, span);
        blocks_of(statement).into_iter().for_each(|inner| for_each_statement(inner, visit));
    }
}

/// Visits each call in a block, with its arguments.
pub(crate) fn for_each_call(block: &Block, visit: &mut impl FnMut(Handle<Function>, &[Value])) {
    for_each_statement(block, &mut |statement, _| {
        if let Statement::Call { function, arguments, .. } = statement {
            visit(*function, arguments);
        }
    });
}

/// Visits an expression's operands. It knows what WebGPU has, and none of wgpu's native extensions.
pub(crate) fn for_each_operand(expression: &mut Expression, visit: &mut dyn FnMut(&mut Value)) {
    let mut all = |required: &mut [&mut Value], optional: &mut [&mut Option<Value>]| {
        required.iter_mut().for_each(|operand| visit(operand));
        optional.iter_mut().filter_map(|operand| operand.as_mut()).for_each(&mut *visit);
    };
    match expression {
        Expression::Compose { components, .. } => components.iter_mut().for_each(visit),
        Expression::AccessIndex { base: only, .. }
        | Expression::Splat { value: only, .. }
        | Expression::Swizzle { vector: only, .. }
        | Expression::Load { pointer: only }
        | Expression::Unary { expr: only, .. }
        | Expression::Derivative { expr: only, .. }
        | Expression::Relational { argument: only, .. }
        | Expression::As { expr: only, .. }
        | Expression::Bitcast { expr: only, .. }
        | Expression::ArrayLength(only) => visit(only),
        Expression::Access { base: first, index: second }
        | Expression::Binary { left: first, right: second, .. } => {
            all(&mut [first, second], &mut []);
        }
        Expression::Select { condition, accept, reject } => all(&mut [condition, accept, reject], &mut []),
        Expression::Math { arg, arg1, arg2, arg3, .. } => all(&mut [arg], &mut [arg1, arg2, arg3]),
        Expression::ImageSample {
            image, sampler, coordinate, array_index, offset, level, depth_ref, ..
        } => {
            all(&mut [image, sampler, coordinate], &mut [array_index, offset, depth_ref]);
            match level {
                SampleLevel::Exact(only) | SampleLevel::Bias(only) => all(&mut [only], &mut []),
                SampleLevel::Gradient { x, y } => all(&mut [x, y], &mut []),
                SampleLevel::Auto | SampleLevel::Zero => {}
            }
        }
        Expression::ImageLoad { image, coordinate, array_index, sample, level } => {
            all(&mut [image, coordinate], &mut [array_index, sample, level]);
        }
        Expression::ImageQuery { image, query: ImageQuery::Size { level } } => {
            all(&mut [image], &mut [level])
        }
        Expression::ImageQuery { image, .. } => visit(image),
        _ => {}
    }
}

pub(crate) fn operands_of(expression: &Expression) -> Vec<Value> {
    let mut operands = Vec::new();
    for_each_operand(&mut expression.clone(), &mut |operand| operands.push(*operand));
    operands
}

/// Visits the values that a statement reads, but not those that its blocks read.
pub(crate) fn for_each_input(statement: &mut Statement, visit: &mut dyn FnMut(&mut Value)) {
    match statement {
        Statement::If { condition: only, .. }
        | Statement::Switch { selector: only, .. }
        | Statement::Loop { break_if: Some(only), .. }
        | Statement::Return { value: Some(only) }
        | Statement::WorkGroupUniformLoad { pointer: only, .. } => visit(only),
        Statement::Store { pointer, value } => [pointer, value].into_iter().for_each(visit),
        Statement::ImageStore { image, coordinate, array_index, value } => {
            [image, coordinate, value].into_iter().chain(array_index).for_each(visit);
        }
        Statement::Atomic {
            pointer,
            fun: AtomicFunction::Exchange { compare: Some(compare) },
            value,
            ..
        } => {
            [pointer, compare, value].into_iter().for_each(visit);
        }
        Statement::Atomic { pointer, value, .. } => [pointer, value].into_iter().for_each(visit),
        Statement::Call { arguments, .. } => arguments.iter_mut().for_each(visit),
        _ => {}
    }
}

/// The value that a statement gives.
pub(crate) fn result_of(statement: &Statement) -> Option<Value> {
    match *statement {
        Statement::Call { result, .. } | Statement::Atomic { result, .. } => result,
        Statement::WorkGroupUniformLoad { result, .. } => Some(result),
        _ => None,
    }
}

/// A value or a pointer, and then each whole that it is a part of.
pub(crate) fn access_chain(function: &Function, part: Value) -> impl Iterator<Item = Value> {
    std::iter::successors(Some(part), |&step| match function.expressions[step] {
        Expression::Access { base, .. } | Expression::AccessIndex { base, .. } => Some(base),
        _ => None,
    })
}

/// The variable or the parameter that a pointer points into.
pub(crate) fn root_of(function: &Function, pointer: Value) -> &Expression {
    &function.expressions[access_chain(function, pointer).last().unwrap_or(pointer)]
}

/// The components of a scalar, a vector or a matrix that naga has evaluated.
pub(crate) fn literals_of(
    module: &Module,
    expressions: &Arena<Expression>,
    value: Value,
) -> Option<Vec<Literal>> {
    Some(match expressions[value] {
        Expression::Literal(literal) => vec![literal],
        Expression::Constant(constant) => {
            literals_of(module, &module.global_expressions, module.constants[constant].init)?
        }
        Expression::Splat { size, value } => literals_of(module, expressions, value)?.repeat(size as usize),
        Expression::Compose { ref components, .. } => {
            let parts = components.iter().map(|&part| literals_of(module, expressions, part));
            parts.collect::<Option<Vec<_>>>()?.concat()
        }
        Expression::ZeroValue(ty) => match module.types[ty].inner {
            TypeInner::Scalar(scalar) => vec![Literal::zero(scalar)?],
            TypeInner::Vector { size, scalar } => vec![Literal::zero(scalar)?; size as usize],
            TypeInner::Matrix { columns, rows, scalar } => {
                vec![Literal::zero(scalar)?; columns as usize * rows as usize]
            }
            _ => return None,
        },
        _ => return None,
    })
}

/// As [`literals_of`], as numbers.
pub(crate) fn numbers_of(module: &Module, expressions: &Arena<Expression>, value: Value) -> Option<Vec<f64>> {
    literals_of(module, expressions, value)?.into_iter().map(number_of).collect()
}

pub(crate) fn number_of(literal: Literal) -> Option<f64> {
    match literal {
        Literal::F32(number) => Some(number.into()),
        Literal::F16(number) => Some(number.into()),
        Literal::U32(number) => Some(number.into()),
        Literal::I32(number) => Some(number.into()),
        _ => None,
    }
}
