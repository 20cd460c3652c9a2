//! Copies the expressions of `gl_polyfills.wgsl` into a function.

use std::collections::hash_map::Entry;

use naga::{Expression, Module, Scalar, ScalarKind, Statement, TypeInner, VectorSize};
use rustc_hash::FxHashMap;

use super::builder::Builder;
use crate::{
    ir::{Value, for_each_operand},
    syntax::Tokens,
};

/// A scalar or a vector type.
type Shape = (Option<VectorSize>, Scalar);

/// The functions that have been parsed, by their names and their first arguments' types.
#[derive(Default)]
pub(super) struct Templates(FxHashMap<(&'static str, Shape), Module>);

fn parse(name: &str, (size, scalar): Shape) -> Option<Module> {
    let tokens = Tokens::new(engine_shaders::GL_POLYFILLS);
    let function = tokens.declaration(name)?.tokens;
    let function = &tokens.text()[tokens.span(function.start).start..tokens.span(function.end - 1).end];
    let own = match scalar.kind {
        ScalarKind::Uint => "u32",
        ScalarKind::Sint => "i32",
        _ => "f32",
    };
    let [t, i, u] = [own, "i32", "u32"]
        .map(|scalar| size.map_or(scalar.to_owned(), |size| format!("vec{}<{scalar}>", size as u8)));
    naga::front::wgsl::parse_str(&format!("alias T = {t}; alias I = {i}; alias U = {u}; {function}")).ok()
}

impl Templates {
    /// Adds a function's expression for some new values. `first` is the type of the first.
    pub(super) fn add(
        &mut self,
        builder: &mut Builder,
        name: &'static str,
        first: &TypeInner,
        arguments: &[Value],
    ) -> Option<Value> {
        let key = (name, first.vector_size_and_scalar()?);
        let template = match self.0.entry(key) {
            Entry::Occupied(parsed) => parsed.into_mut(),
            Entry::Vacant(place) => place.insert(parse(name, key.1)?),
        };
        let (_, function) = template.functions.iter().next()?;
        let mut copies = Vec::<Value>::new();
        for (_, expression) in function.expressions.iter() {
            let mut expression = expression.clone();
            for_each_operand(&mut expression, &mut |operand| *operand = copies[operand.index()]);
            if let Expression::Compose { ty, .. }
            | Expression::ZeroValue(ty)
            | Expression::Bitcast { ty, .. } = &mut expression
            {
                *ty = builder.add_type(template.types[*ty].inner.clone());
            }
            copies.push(match expression {
                Expression::FunctionArgument(position) => *arguments.get(position as usize)?,
                _ => builder.add(expression),
            });
        }
        function.body.iter().find_map(|statement| match *statement {
            Statement::Return { value } => Some(copies[value?.index()]),
            _ => None,
        })
    }
}
