//! Rustdoc's types as text that changes only when a caller could notice. Parameters lose their names, and types the
//! private modules that define them.

use rustdoc_types::{
    AssocItemConstraintKind, Crate, Function, GenericArg, GenericArgs, GenericBound, GenericParamDefKind,
    Generics, Path, Term, TraitBoundModifier, Type, WherePredicate,
};

pub(super) struct Printer<'c>(pub(super) &'c Crate);

pub(super) fn joined(parts: impl IntoIterator<Item = String>, separator: &str) -> String {
    parts.into_iter().collect::<Vec<_>>().join(separator)
}

fn around(open: &str, inside: String, close: &str) -> String {
    if inside.is_empty() { inside } else { format!("{open}{inside}{close}") }
}

impl Printer<'_> {
    pub(super) fn ty(&self, ty: &Type) -> String {
        match ty {
            Type::ResolvedPath(path) => self.path(path),
            Type::Generic(name) | Type::Primitive(name) => name.clone(),
            Type::Tuple(types) => format!("({})", self.types(types)),
            Type::Slice(item) => format!("[{}]", self.ty(item)),
            Type::Array { type_, len } => format!("[{}; {len}]", self.ty(type_)),
            Type::ImplTrait(bounds) => format!("impl {}", self.bounds(bounds)),
            Type::DynTrait(object) => {
                let traits = object.traits.iter().map(|bound| self.path(&bound.trait_));
                format!("dyn {}", joined(traits.chain(object.lifetime.clone()), " + "))
            }
            Type::BorrowedRef { lifetime, is_mutable, type_ } => {
                let lifetime = around("", lifetime.clone().unwrap_or_default(), " ");
                format!("&{lifetime}{}{}", if *is_mutable { "mut " } else { "" }, self.ty(type_))
            }
            Type::QualifiedPath { name, self_type, .. } => format!("{}::{name}", self.ty(self_type)),
            Type::FunctionPointer(pointer) => {
                self.call("fn", pointer.sig.inputs.iter().map(|(_, ty)| ty), pointer.sig.output.as_ref())
            }
            other => panic!("no public item had such a type before: {other:?}"),
        }
    }

    fn types<'t>(&self, types: impl IntoIterator<Item = &'t Type>) -> String {
        joined(types.into_iter().map(|ty| self.ty(ty)), ", ")
    }

    fn call<'t>(
        &self,
        head: &str,
        inputs: impl IntoIterator<Item = &'t Type>,
        output: Option<&Type>,
    ) -> String {
        format!("{head}({}){}", self.types(inputs), around(" -> ", self.types(output), ""))
    }

    pub(super) fn path(&self, path: &Path) -> String {
        let name = self.0.paths.get(&path.id).and_then(|item| item.path.last()).unwrap_or(&path.path);
        match path.args.as_deref() {
            Some(GenericArgs::Parenthesized { inputs, output }) => self.call(name, inputs, output.as_ref()),
            Some(GenericArgs::AngleBracketed { args, constraints }) => {
                let args = args.iter().map(|arg| match arg {
                    GenericArg::Lifetime(name) => name.clone(),
                    GenericArg::Type(ty) => self.ty(ty),
                    GenericArg::Const(constant) => constant.expr.clone(),
                    GenericArg::Infer => "_".to_owned(),
                });
                let constraints = constraints.iter().map(|constraint| {
                    let value = match &constraint.binding {
                        AssocItemConstraintKind::Equality(Term::Type(ty)) => self.ty(ty),
                        AssocItemConstraintKind::Equality(Term::Constant(constant)) => constant.expr.clone(),
                        AssocItemConstraintKind::Constraint(bounds) => self.bounds(bounds),
                    };
                    format!("{} = {value}", constraint.name)
                });
                format!("{name}{}", around("<", joined(args.chain(constraints), ", "), ">"))
            }
            _ => name.clone(),
        }
    }

    pub(super) fn bounds(&self, bounds: &[GenericBound]) -> String {
        let bound = |bound: &GenericBound| match bound {
            GenericBound::TraitBound { trait_, modifier, .. } => {
                format!(
                    "{}{}",
                    if *modifier == TraitBoundModifier::Maybe { "?" } else { "" },
                    self.path(trait_)
                )
            }
            GenericBound::Outlives(lifetime) => lifetime.clone(),
            GenericBound::Use(captured) => format!("use<{}>", captured.len()),
        };
        joined(bounds.iter().map(bound), " + ")
    }

    pub(super) fn generics(&self, generics: &Generics) -> String {
        let parameters = generics.params.iter().filter_map(|parameter| match &parameter.kind {
            GenericParamDefKind::Type { is_synthetic: true, .. } => None,
            GenericParamDefKind::Type { bounds, default, .. } => {
                let (bounds, default) = (around(": ", self.bounds(bounds), ""), self.types(default));
                Some(format!("{}{bounds}{}", parameter.name, around(" = ", default, "")))
            }
            _ => Some(parameter.name.clone()),
        });
        let predicates = generics.where_predicates.iter().map(|predicate| match predicate {
            WherePredicate::BoundPredicate { type_, bounds, .. } => {
                format!("{}: {}", self.ty(type_), self.bounds(bounds))
            }
            other => format!("{other:?}"),
        });
        around("<", joined(parameters.chain(predicates), ", "), ">")
    }

    pub(super) fn function(&self, Function { sig, generics, header, .. }: &Function) -> String {
        let qualifiers = [(header.is_async, "async "), (header.is_unsafe, "unsafe ")];
        let qualifiers: String = qualifiers.iter().filter(|(has, _)| *has).map(|(_, word)| *word).collect();
        let is_method = sig.inputs.first().is_some_and(|(name, _)| name == "self");
        let head =
            format!("{qualifiers}{}{}", if is_method { "method" } else { "fn" }, self.generics(generics));
        self.call(&head, sig.inputs.iter().map(|(_, ty)| ty), sig.output.as_ref())
    }
}
