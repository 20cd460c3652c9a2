//! The *leaves* of a type: the types of the values that stand for one of it, once its structs are taken apart.

use std::{collections::BTreeSet, ops::Range};

use naga::{ArraySize, Expression, Handle, Module, Span, Type, TypeInner, UniqueArena};

use crate::ir::Value;

fn parts_of(ty: &TypeInner) -> Vec<Handle<Type>> {
    match ty {
        TypeInner::Struct { members, .. } => members.iter().map(|member| member.ty).collect(),
        TypeInner::Array { base, .. } => vec![*base],
        _ => Vec::new(),
    }
}

/// The structs that stay whole: those within an array whose element holds an array. GLSL ES 300 has no arrays of arrays.
pub(crate) fn kept_structs(types: &UniqueArena<Type>) -> BTreeSet<Handle<Type>> {
    let (mut holds_array, mut within) = (Vec::<bool>::new(), Vec::new());
    // naga lists a type after its parts.
    for (_, ty) in types.iter() {
        let has_inner = parts_of(&ty.inner).into_iter().any(|part| holds_array[part.index()]);
        holds_array.push(has_inner || matches!(ty.inner, TypeInner::Array { .. }));
        if let TypeInner::Array { base, size: ArraySize::Constant(_), .. } = ty.inner {
            within.extend(has_inner.then_some(base));
        }
    }
    let mut kept = BTreeSet::new();
    while let Some(ty) = within.pop() {
        if kept.insert(ty) {
            within.extend(parts_of(&types[ty].inner));
        }
    }
    kept.retain(|&ty| matches!(types[ty].inner, TypeInner::Struct { .. }));
    kept
}

/// The type of each of a struct's members, or of an array's elements.
pub(super) fn components_of(module: &Module, ty: Handle<Type>) -> Vec<Handle<Type>> {
    match module.types[ty].inner {
        TypeInner::Array { base, size: ArraySize::Constant(count), .. } => vec![base; count.get() as usize],
        ref other => parts_of(other),
    }
}

pub(super) struct Leaves {
    /// How many each of the old module's types has, unless it stays whole.
    counts: Vec<Option<usize>>,
}

impl Leaves {
    pub(super) fn new(module: &Module) -> Self {
        let (kept, mut counts) = (kept_structs(&module.types), Vec::<Option<usize>>::new());
        for (handle, ty) in module.types.iter() {
            counts.push(match ty.inner {
                TypeInner::Struct { ref members, .. } if !kept.contains(&handle) => {
                    Some(members.iter().map(|member| counts[member.ty.index()].unwrap_or(1)).sum())
                }
                TypeInner::Array { base, size: ArraySize::Constant(_), .. } => counts[base.index()],
                _ => None,
            });
        }
        Self { counts }
    }

    fn count(&self, ty: Handle<Type>) -> Option<usize> {
        *self.counts.get(ty.index())?
    }

    pub(super) fn is_split(&self, ty: Handle<Type>) -> bool {
        self.count(ty).is_some()
    }

    pub(super) fn of(&self, module: &mut Module, ty: Handle<Type>) -> Vec<Handle<Type>> {
        if !self.is_split(ty) {
            return vec![ty];
        }
        let leaves = Vec::from_iter(
            parts_of(&module.types[ty].inner).into_iter().flat_map(|part| self.of(module, part)),
        );
        let TypeInner::Array { size, .. } = module.types[ty].inner else { return leaves };
        let array = |base: Handle<Type>| {
            let (element, bytes) =
                (&module.types[base].inner, module.types[base].inner.size(module.to_ctx()));
            let stride =
                if matches!(element, TypeInner::Vector { .. }) { bytes.next_power_of_two() } else { bytes };
            module
                .types
                .insert(Type { name: None, inner: TypeInner::Array { base, size, stride } }, Span::UNDEFINED)
        };
        leaves.into_iter().map(array).collect()
    }

    /// Which of a struct's leaves are a member's. An array has none.
    pub(super) fn member_range(&self, module: &Module, ty: Handle<Type>, index: u32) -> Option<Range<usize>> {
        let TypeInner::Struct { members, .. } = &module.types[ty].inner else { return None };
        let start_of = |index: u32| {
            members.iter().take(index as usize).map(|member| self.count(member.ty).unwrap_or(1)).sum()
        };
        Some(start_of(index)..start_of(index + 1))
    }

    /// The leaves of an array, from those of its elements. A struct has none: its leaves are its members' own.
    pub(super) fn arrays_of(
        &self,
        module: &mut Module,
        ty: Handle<Type>,
        elements: &[Vec<Value>],
    ) -> Option<Vec<Expression>> {
        matches!(module.types[ty].inner, TypeInner::Array { .. }).then_some(())?;
        let array = |(leaf, ty): (usize, _)| Expression::Compose {
            ty,
            components: elements.iter().map(|element| element[leaf]).collect(),
        };
        Some(self.of(module, ty).into_iter().enumerate().map(array).collect())
    }

    /// The leaves of one of the module's own expressions.
    pub(super) fn of_global(
        &self,
        module: &mut Module,
        value: Value,
        ty: Handle<Type>,
    ) -> Option<Vec<Value>> {
        let new = match module.global_expressions[value].clone() {
            _ if !self.is_split(ty) => return Some(vec![value]),
            Expression::Constant(constant) => {
                return self.of_global(module, module.constants[constant].init, ty);
            }
            Expression::ZeroValue(_) => self.of(module, ty).into_iter().map(Expression::ZeroValue).collect(),
            Expression::Compose { components, .. } => {
                let typed = components.into_iter().zip(components_of(module, ty));
                let components =
                    typed.map(|(value, ty)| self.of_global(module, value, ty)).collect::<Option<Vec<_>>>()?;
                let Some(arrays) = self.arrays_of(module, ty, &components) else {
                    return Some(components.concat());
                };
                arrays
            }
            _ => return None,
        };
        Some(
            new.into_iter()
                .map(|expression| module.global_expressions.append(expression, Span::UNDEFINED))
                .collect(),
        )
    }
}
