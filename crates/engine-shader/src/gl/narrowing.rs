//! Imitates Adreno 6xx: each number that a fragment shader reads from a struct outside buffers keeps 16 bits.

use naga::{
    AddressSpace, Expression, Function, Handle, Module, ScalarKind, ShaderStage, Statement, TypeInner,
};

use super::{
    builder::{Builder, Owner, Rewrite},
    templates::Templates,
};
use crate::ir::{Value, access_chain, for_each_call};

pub(super) struct Narrower {
    templates: Templates,
    /// The functions that a fragment stage calls.
    reached: Vec<Handle<Function>>,
}

impl Narrower {
    pub(super) fn new(module: &Module) -> Self {
        let fragments = module.entry_points.iter().filter(|entry| entry.stage == ShaderStage::Fragment);
        let (mut unvisited, mut reached) =
            (Vec::from_iter(fragments.map(|entry| &entry.function)), Vec::new());
        while let Some(function) = unvisited.pop() {
            for_each_call(&function.body, &mut |callee, _| {
                if !reached.contains(&callee) {
                    reached.push(callee);
                    unvisited.push(&module.functions[callee]);
                }
            });
        }
        Self { templates: Templates::default(), reached }
    }

    fn is_in_fragment_stage(&self, builder: &Builder) -> bool {
        match builder.owner {
            Owner::Function(function) => self.reached.contains(&function),
            Owner::EntryPoint(stage) => stage == ShaderStage::Fragment,
        }
    }

    fn narrow(&mut self, builder: &mut Builder, new: Value, ty: &TypeInner) -> Option<Value> {
        if let TypeInner::Matrix { columns, rows, scalar } = *ty {
            let column = |index| {
                let column = builder.add(Expression::AccessIndex { base: new, index });
                self.narrow(builder, column, &TypeInner::Vector { size: rows, scalar })
            };
            let (components, ty) =
                ((0..columns as u32).map(column).collect::<Option<_>>()?, builder.add_type(ty.clone()));
            return Some(builder.add(Expression::Compose { ty, components }));
        }
        let template = match ty.vector_size_and_scalar().map(|(_, scalar)| scalar.kind) {
            Some(ScalarKind::Float) => "narrow_f32",
            Some(ScalarKind::Uint) => "narrow_u32",
            Some(ScalarKind::Sint) => "narrow_i32",
            _ => return Some(new),
        };
        self.templates.add(builder, template, ty, &[new])
    }
}

/// Whether an old value or pointer is a part of a struct outside buffers.
fn is_in_struct(builder: &Builder, part: Value) -> bool {
    access_chain(builder.old, part).skip(1).any(|whole| match builder.type_of(whole) {
        TypeInner::Pointer { base, space: AddressSpace::Function | AddressSpace::Private } => {
            matches!(builder.old_module.types[base].inner, TypeInner::Struct { .. })
        }
        ty => matches!(ty, TypeInner::Struct { .. }),
    })
}

impl Rewrite for Narrower {
    fn expression(&mut self, builder: &mut Builder, old: Value) -> Option<Vec<Value>> {
        let new = builder.copy(old)?;
        let read =
            if let Expression::Load { pointer } = builder.old.expressions[old] { pointer } else { old };
        let is_narrowed = self.is_in_fragment_stage(builder) && is_in_struct(builder, read);
        Some(vec![if is_narrowed { self.narrow(builder, new, &builder.type_of(old))? } else { new }])
    }

    fn statement(&mut self, builder: &mut Builder, old: &Statement) -> Option<bool> {
        let (&Statement::Return { value: Some(outputs) }, Owner::EntryPoint(ShaderStage::Fragment)) =
            (old, builder.owner)
        else {
            return Some(false);
        };
        let TypeInner::Struct { members, .. } = builder.type_of(outputs) else { return Some(false) };
        let (base, mut components) = (builder.only(outputs)?, Vec::new());
        for (index, member) in (0..).zip(members) {
            let output = builder.add(Expression::AccessIndex { base, index });
            components.push(self.narrow(builder, output, &builder.old_module.types[member.ty].inner)?);
        }
        let ty = builder.type_handle_of(outputs);
        let value = Some(builder.add(Expression::Compose { ty, components }));
        builder.add_statement(Statement::Return { value });
        Some(true)
    }
}
