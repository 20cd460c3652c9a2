//! Replaces each struct outside buffers by its members, and each array of structs by an array for each member.
//!
//! Adreno 6xx keeps 16 bits of a struct's members in a fragment shader, whatever their precision. A buffer's are not
//! affected. A function returns its members through private variables.

mod leaves;

use leaves::Leaves;
pub(crate) use leaves::kept_structs;
use naga::{
    AddressSpace, Constant, Expression, Function, FunctionArgument, FunctionResult, GlobalVariable, Handle,
    LocalVariable, MemoryDecorations, Module, Span, Statement, Type, TypeInner,
};
use rustc_hash::FxHashMap;

use super::builder::{Builder, Owner, Rewrite};
use crate::ir::{Value, operands_of};

pub(super) struct Splitter {
    leaves: Leaves,
    constants: FxHashMap<Handle<Constant>, Vec<Handle<Constant>>>,
    globals: FxHashMap<Handle<GlobalVariable>, Vec<Handle<GlobalVariable>>>,
    /// The variables through which each function returns a struct.
    results: FxHashMap<Handle<Function>, Vec<Handle<GlobalVariable>>>,
    /// The new positions of each of the current function's parameters, and the new variables for each of its own.
    arguments: Vec<std::ops::Range<u32>>,
    locals: Vec<Vec<Handle<LocalVariable>>>,
}

fn is_split_space(space: AddressSpace) -> bool {
    matches!(space, AddressSpace::Function | AddressSpace::Private)
}

fn add_private(
    module: &mut Module,
    name: Option<String>,
    ty: Handle<Type>,
    init: Option<Value>,
) -> Handle<GlobalVariable> {
    let (space, memory_decorations) = (AddressSpace::Private, MemoryDecorations::empty());
    module
        .global_variables
        .append(GlobalVariable { name, space, binding: None, ty, init, memory_decorations }, Span::UNDEFINED)
}

impl Splitter {
    pub(super) fn new(module: &Module) -> Self {
        let (constants, globals, results, arguments, locals) = Default::default();
        Self { leaves: Leaves::new(module), constants, globals, results, arguments, locals }
    }

    /// The type of an old value that is split, or that an old pointer to split variables points to.
    fn split_type(&mut self, builder: &mut Builder, old: Value) -> Option<Handle<Type>> {
        let ty = match builder.type_of(old) {
            TypeInner::Pointer { base, space } if is_split_space(space) => base,
            TypeInner::Struct { .. } | TypeInner::Array { .. } => builder.type_handle_of(old),
            _ => return None,
        };
        self.leaves.is_split(ty).then_some(ty)
    }

    fn constant(&mut self, module: &mut Module, old: Handle<Constant>) -> Option<Vec<Handle<Constant>>> {
        if !self.constants.contains_key(&old) {
            let Constant { name, ty, init } = module.constants[old].clone();
            let parts = self.leaves.of_global(module, init, ty)?.into_iter().zip(self.leaves.of(module, ty));
            let constants = parts.map(|(init, ty)| {
                module.constants.append(Constant { name: name.clone(), ty, init }, Span::UNDEFINED)
            });
            self.constants.insert(old, constants.collect());
        }
        self.constants.get(&old).cloned()
    }

    fn global(
        &mut self,
        module: &mut Module,
        old: Handle<GlobalVariable>,
    ) -> Option<Vec<Handle<GlobalVariable>>> {
        if !self.globals.contains_key(&old) {
            let GlobalVariable { name, ty, init, .. } = module.global_variables[old].clone();
            let inits = init.map_or(Some(Vec::new()), |init| self.leaves.of_global(module, init, ty))?;
            let leaves = self.leaves.of(module, ty).into_iter().enumerate();
            self.globals.insert(
                old,
                leaves
                    .map(|(leaf, ty)| add_private(module, name.clone(), ty, inits.get(leaf).copied()))
                    .collect(),
            );
        }
        self.globals.get(&old).cloned()
    }

    /// The leaves of a new value that is whole, or of what a new pointer to a buffer points to.
    fn take_apart(
        &mut self,
        builder: &mut Builder,
        whole: Value,
        ty: Handle<Type>,
        is_pointer: bool,
    ) -> Vec<Value> {
        if !self.leaves.is_split(ty) {
            return vec![if is_pointer { builder.add(Expression::Load { pointer: whole }) } else { whole }];
        }
        let mut components = Vec::new();
        for (index, ty) in (0..).zip(leaves::components_of(builder.module, ty)) {
            let component = builder.add(Expression::AccessIndex { base: whole, index });
            components.push(self.take_apart(builder, component, ty, is_pointer));
        }
        self.compose(builder, ty, components)
    }

    fn compose(
        &mut self,
        builder: &mut Builder,
        ty: Handle<Type>,
        components: Vec<Vec<Value>>,
    ) -> Vec<Value> {
        match self.leaves.arrays_of(builder.module, ty, &components) {
            Some(arrays) => arrays.into_iter().map(|array| builder.add(array)).collect(),
            None => components.concat(),
        }
    }

    /// The leaves of one member or element.
    fn component(&self, builder: &mut Builder, ty: Handle<Type>, parts: &[Value], index: u32) -> Vec<Value> {
        match self.leaves.member_range(builder.module, ty, index) {
            Some(range) => parts[range].to_vec(),
            None => parts.iter().map(|&base| builder.add(Expression::AccessIndex { base, index })).collect(),
        }
    }

    fn store_in_buffer(&self, builder: &mut Builder, pointer: Value, ty: Handle<Type>, parts: &[Value]) {
        if !self.leaves.is_split(ty) {
            return builder.add_statement(Statement::Store { pointer, value: parts[0] });
        }
        for (index, component) in (0..).zip(leaves::components_of(builder.module, ty)) {
            let (pointer, parts) = (
                builder.add(Expression::AccessIndex { base: pointer, index }),
                self.component(builder, ty, parts, index),
            );
            self.store_in_buffer(builder, pointer, component, &parts);
        }
    }

    fn split_arguments(&mut self, builder: &mut Builder) {
        builder.new.arguments.clear();
        self.arguments.clear();
        for argument in &builder.old.arguments {
            let start = builder.new.arguments.len() as u32;
            let of_type = |ty| FunctionArgument { ty, ..argument.clone() };
            let new: Vec<_> = match builder.old_module.types[argument.ty].inner {
                TypeInner::Struct { ref members, .. }
                    if matches!(builder.owner, Owner::EntryPoint(_)) && self.leaves.is_split(argument.ty) =>
                {
                    members
                        .iter()
                        .map(|member| FunctionArgument {
                            name: member.name.clone(),
                            ty: member.ty,
                            binding: member.binding.clone(),
                        })
                        .collect()
                }
                TypeInner::Pointer { base, space } if is_split_space(space) => {
                    let leaves = self.leaves.of(builder.module, base).into_iter();
                    leaves.map(|base| of_type(builder.add_type(TypeInner::Pointer { base, space }))).collect()
                }
                _ => self.leaves.of(builder.module, argument.ty).into_iter().map(of_type).collect(),
            };
            builder.new.arguments.extend(new);
            self.arguments.push(start..builder.new.arguments.len() as u32);
        }
    }

    fn split_result(&mut self, builder: &mut Builder) {
        let Some(ty) =
            builder.old.result.as_ref().map(|result| result.ty).filter(|&ty| self.leaves.is_split(ty))
        else {
            return;
        };
        match (builder.owner, &builder.old_module.types[ty].inner) {
            (Owner::Function(function), _) => {
                let leaves = self.leaves.of(builder.module, ty).into_iter();
                self.results.insert(
                    function,
                    leaves
                        .map(|ty| add_private(builder.module, Some("result".to_owned()), ty, None))
                        .collect(),
                );
                builder.new.result = None;
            }
            (_, TypeInner::Struct { members, .. }) if members.len() == 1 => {
                builder.new.result =
                    Some(FunctionResult { ty: members[0].ty, binding: members[0].binding.clone() });
            }
            // Several outputs stay a struct, which naga knows no other way to write.
            _ => {}
        }
    }

    fn give_back(&mut self, builder: &mut Builder, ty: Handle<Type>, parts: Vec<Value>) {
        let value = match builder.owner {
            Owner::Function(function) => {
                for (&variable, value) in self.results[&function].iter().zip(parts) {
                    let pointer = builder.add(Expression::GlobalVariable(variable));
                    builder.add_statement(Statement::Store { pointer, value });
                }
                None
            }
            Owner::EntryPoint(_) if parts.len() == 1 => Some(parts[0]),
            Owner::EntryPoint(_) => Some(builder.add(Expression::Compose { ty, components: parts })),
        };
        builder.add_statement(Statement::Return { value });
    }
}

impl Rewrite for Splitter {
    fn begin(&mut self, builder: &mut Builder) -> Option<()> {
        self.split_arguments(builder);
        self.split_result(builder);
        builder.new.local_variables.clear();
        self.locals.clear();
        for (_, local) in builder.old.local_variables.iter() {
            let leaves = self.leaves.of(builder.module, local.ty).into_iter();
            self.locals.push(leaves.map(|ty| builder.add_local(local.name.clone(), ty)).collect());
        }
        Some(())
    }

    fn expression(&mut self, builder: &mut Builder, old: Value) -> Option<Vec<Value>> {
        let (expression, split) = (&builder.old.expressions[old], self.split_type(builder, old));
        let first = operands_of(expression)
            .first()
            .and_then(|&first| Some((builder.parts(first), self.split_type(builder, first)?)));
        let new: Vec<Expression> = match (expression, split, first) {
            (&Expression::FunctionArgument(position), ..) => {
                self.arguments[position as usize].clone().map(Expression::FunctionArgument).collect()
            }
            (&Expression::LocalVariable(local), ..) => {
                self.locals[local.index()].iter().copied().map(Expression::LocalVariable).collect()
            }
            (&Expression::GlobalVariable(global), Some(_), _) => {
                self.global(builder.module, global)?.into_iter().map(Expression::GlobalVariable).collect()
            }
            (&Expression::Constant(constant), Some(_), _) => {
                self.constant(builder.module, constant)?.into_iter().map(Expression::Constant).collect()
            }
            (Expression::ZeroValue(_), Some(ty), _) => {
                self.leaves.of(builder.module, ty).into_iter().map(Expression::ZeroValue).collect()
            }
            (Expression::Compose { components, .. }, Some(ty), _) => {
                let components = components.iter().map(|&component| builder.parts(component)).collect();
                return Some(self.compose(builder, ty, components));
            }
            (&Expression::AccessIndex { index, .. }, _, Some((parts, ty))) => {
                return Some(self.component(builder, ty, &parts, index));
            }
            (&Expression::Access { index, .. }, _, Some((parts, _))) => {
                let index = builder.only(index)?;
                parts.into_iter().map(|base| Expression::Access { base, index }).collect()
            }
            (Expression::Load { .. }, _, Some((parts, _))) => {
                parts.into_iter().map(|pointer| Expression::Load { pointer }).collect()
            }
            (&Expression::Load { pointer }, Some(ty), None) => {
                return Some(self.take_apart(builder, builder.only(pointer)?, ty, true));
            }
            (_, Some(ty), _) => {
                return builder.copy(old).map(|whole| self.take_apart(builder, whole, ty, false));
            }
            _ => vec![builder.translated(old)?],
        };
        Some(new.into_iter().map(|expression| builder.add(expression)).collect())
    }

    fn statement(&mut self, builder: &mut Builder, old: &Statement) -> Option<bool> {
        match *old {
            Statement::Store { pointer, value } => {
                let Some(ty) = self.split_type(builder, value) else { return Some(false) };
                if self.split_type(builder, pointer).is_none() {
                    self.store_in_buffer(builder, builder.only(pointer)?, ty, &builder.parts(value));
                    return Some(true);
                }
                for (pointer, value) in builder.parts(pointer).into_iter().zip(builder.parts(value)) {
                    builder.add_statement(Statement::Store { pointer, value });
                }
            }
            Statement::Return { value: Some(value) } => {
                let Some(ty) = self.split_type(builder, value) else { return Some(false) };
                self.give_back(builder, ty, builder.parts(value));
            }
            Statement::Call { function, ref arguments, result } => {
                let arguments = arguments.iter().flat_map(|&argument| builder.parts(argument)).collect();
                let mut parts = Vec::from_iter(builder.call(function, arguments));
                for &variable in self.results.get(&function).into_iter().flatten() {
                    let pointer = builder.add(Expression::GlobalVariable(variable));
                    parts.push(builder.add(Expression::Load { pointer }));
                }
                result.into_iter().for_each(|result| builder.set_parts(result, parts.clone()));
            }
            Statement::Atomic { result: Some(result), .. }
            | Statement::WorkGroupUniformLoad { result, .. } => {
                builder.copy_statement(self, old)?;
                let (whole, ty) = (builder.only(result)?, builder.type_handle_of(result));
                let parts = self.take_apart(builder, whole, ty, false);
                builder.set_parts(result, parts);
            }
            _ => return Some(false),
        }
        Some(true)
    }

    fn end(&mut self, builder: &mut Builder) -> Option<()> {
        for ((_, old), locals) in builder.old.local_variables.iter().zip(&self.locals) {
            for (&local, init) in
                locals.iter().zip(old.init.map(|init| builder.parts(init)).unwrap_or_default())
            {
                builder.new.local_variables[local].init = Some(init);
            }
        }
        Some(())
    }
}
