//! Checks the attributes that naga ignores, or checks only on an entry point's inputs and outputs.

use std::ops::Range;

use engine_compat::Rule;
use naga::{Binding, BuiltIn, Scalar, ScalarKind, StructMember, TypeInner, VectorSize};

use super::Checker;
use crate::{ShaderStage, program::Global, syntax::Kind};

fn fits(binding: &Binding, ty: &TypeInner) -> bool {
    let wanted = match binding {
        Binding::Location { .. } => {
            return ty.vector_size_and_scalar().is_some_and(|(_, scalar)| scalar.kind != ScalarKind::Bool);
        }
        Binding::BuiltIn(BuiltIn::ClipDistances) => return true,
        Binding::BuiltIn(BuiltIn::Position { .. }) => (Some(VectorSize::Quad), Scalar::F32),
        Binding::BuiltIn(BuiltIn::FragDepth) => (None, Scalar::F32),
        Binding::BuiltIn(BuiltIn::FrontFacing) => (None, Scalar::BOOL),
        Binding::BuiltIn(
            BuiltIn::GlobalInvocationId
            | BuiltIn::LocalInvocationId
            | BuiltIn::WorkGroupId
            | BuiltIn::NumWorkGroups,
        ) => (Some(VectorSize::Tri), Scalar::U32),
        Binding::BuiltIn(_) => (None, Scalar::U32),
    };
    ty.vector_size_and_scalar() == Some(wanted)
}

impl Checker<'_> {
    pub(super) fn attributes(&mut self, global: Global) {
        let (tokens, declaration) = (self.tokens, &self.program[global]);
        let is_compute = self.program.stage_of(global) == Some(ShaderStage::Compute);
        for at in tokens.attributes(declaration.tokens.start) {
            let name = tokens.get(at + 1);
            let is_in_place = match name {
                "workgroup_size" => is_compute,
                "id" => declaration.kind == Kind::Override,
                "group" | "binding" => declaration.kind == Kind::Variable,
                _ => declaration.kind == Kind::Function,
            };
            if !is_in_place {
                self.forbid_token(
                    Rule::Validity,
                    at,
                    format_args!("has `@{name}` on `{}`, which cannot take it", declaration.name),
                );
            }
        }
        let lengths = tokens.attribute(declaration.tokens.start, "workgroup_size").unwrap_or_default();
        let signs = Vec::from_iter(lengths.into_iter().filter_map(|length| self.is_signed(length)));
        if signs.contains(&true) && signs.contains(&false) {
            self.forbid_token(
                Rule::Validity,
                declaration.tokens.start,
                "mixes i32 and u32 in `@workgroup_size`",
            );
        }
        for field in declaration.fields(tokens).into_iter().filter(|_| declaration.kind == Kind::Struct) {
            if let Ok(Some(chosen)) = self.program.integer_attribute(field.start, "align")
                && let Some(least) = self
                    .program
                    .buffer_type(field.ty)
                    .ok()
                    .map(|ty| ty.alignment())
                    .filter(|&least| least > chosen)
            {
                let problem = format!(
                    "aligns `{}` to {chosen} bytes, and its type needs {least}",
                    tokens.get(field.name_at)
                );
                self.forbid_token(Rule::Validity, field.start, problem);
            }
        }
        let is_declared = |ty: &&naga::Type| {
            declaration.kind == Kind::Struct && ty.name.as_deref() == Some(declaration.name)
        };
        let declared = self.variant.module.ir.types.iter().map(|(_, ty)| ty).find(is_declared);
        if let Some(TypeInner::Struct { members, .. }) = declared.map(|ty| &ty.inner) {
            self.member_bindings(declaration.name, members);
        }
    }

    fn member_bindings(&mut self, owner: &str, members: &[StructMember]) {
        let place = |member: &StructMember| match member.binding {
            Some(Binding::Location { location, blend_src, .. }) => Some((location, blend_src)),
            _ => None,
        };
        for (index, member) in members.iter().enumerate() {
            let (Some(binding), Some(name)) = (&member.binding, &member.name) else { continue };
            let at = || self.word_in(owner, name);
            if !fits(binding, &self.module.ir.types[member.ty].inner) {
                self.forbid(
                    Rule::Validity,
                    at(),
                    format_args!("gives `{name}` a type that its attribute does not allow"),
                );
            } else if place(member).is_some()
                && members[..index].iter().any(|other| place(other) == place(member))
            {
                self.forbid(
                    Rule::Validity,
                    at(),
                    format_args!("gives `{name}` the `@location` of another member"),
                );
            }
        }
    }

    /// Whether an integer expression is an `i32` or a `u32`, going by its first part that has a type.
    fn is_signed(&self, mut expression: Range<usize>) -> Option<bool> {
        let (program, tokens) = (self.program, self.tokens);
        expression.find_map(|token| match (tokens.get(token), program.named(tokens.get(token))) {
            (_, Some(global)) => {
                let declaration = &program[global];
                let own = self.is_signed(declaration.name_at + 1..declaration.tokens.end);
                own.or((declaration.kind == Kind::Override).then_some(true))
            }
            ("i32", _) => Some(true),
            ("u32", _) => Some(false),
            (number, _) => {
                (!tokens.is_name(token) && number.ends_with(['i', 'u'])).then(|| number.ends_with('i'))
            }
        })
    }
}
