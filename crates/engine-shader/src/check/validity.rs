//! Checks the uses of textures, atomics and address spaces that naga takes, and that WGSL or GLSL does not.

use engine_compat::Rule;
use naga::{
    AddressSpace, ArraySize, Expression, Handle, ImageClass, ImageDimension, ImageQuery, SampleLevel,
    Statement, StorageAccess, Type, TypeInner,
};

use super::{Checker, module::start_of};
use crate::ir::for_each_statement;

impl Checker<'_> {
    pub(super) fn validity(&mut self, entry: usize) {
        let module = self.variant.module;
        let types = &module.ir.types;
        for (function, info) in module.reached_by(entry) {
            for (value, expression) in function.expressions.iter() {
                let at = start_of(function.expressions.get_span(value));
                if let Expression::ImageSample { image, .. } | Expression::ImageQuery { image, .. } =
                    *expression
                {
                    self.texture_call(expression, info[image].ty.inner_with(types), at);
                }
            }
            for argument in &function.arguments {
                if let (TypeInner::Image { class: ImageClass::Storage { .. }, .. }, Some(name)) =
                    (&types[argument.ty].inner, &argument.name)
                {
                    let at = self.word_in(function.name.as_deref().unwrap_or_default(), name);
                    self.forbid(
                        Rule::GlShaderBuiltin,
                        at,
                        format_args!("passes a storage texture as `{name}`"),
                    );
                }
            }
            for_each_statement(&function.body, &mut |statement, span| {
                if let Statement::Store { pointer, .. } = *statement
                    && info[pointer].ty.inner_with(types).is_atomic_pointer(types)
                    && self.word_at(start_of(span)) != "atomicStore"
                {
                    self.forbid(
                        Rule::Validity,
                        start_of(span),
                        "assigns to an atomic, which needs `atomicStore`",
                    );
                }
            });
        }
        let is_compute = module.ir.entry_points[entry].stage == naga::ShaderStage::Compute;
        for global in module.globals_of(entry) {
            let (variable, name) = (&module.ir.global_variables[global], self.name_as_written(global));
            let problem = match variable.space {
                AddressSpace::WorkGroup if !is_compute => "which is workgroup memory",
                AddressSpace::Storage { access }
                    if !access.contains(StorageAccess::STORE) && self.holds_atomic(variable.ty) =>
                {
                    "whose atomics need `read_write`"
                }
                _ if self.is_copied_whole(variable) => "whose length is an override, as a value",
                _ => continue,
            };
            self.forbid(Rule::Validity, self.place_of(global), format_args!("uses `{name}`, {problem}"));
        }
    }

    fn texture_call(&mut self, call: &Expression, texture: &TypeInner, at: Option<usize>) {
        let (&TypeInner::Image { dim, arrayed, class }, name) = (texture, self.word_at(at)) else { return };
        match *call {
            Expression::ImageSample { offset, level, depth_ref, .. } => {
                let is_line = dim == ImageDimension::D1;
                if offset.is_some() && (is_line || dim == ImageDimension::Cube) {
                    self.forbid(
                        Rule::Validity,
                        at,
                        format_args!("gives `{name}` an offset, which its texture does not take"),
                    );
                } else if is_line && matches!(level, SampleLevel::Gradient { .. } | SampleLevel::Bias(_)) {
                    self.forbid(Rule::Validity, at, format_args!("calls `{name}` on a 1d texture"));
                } else if offset.is_some() && arrayed && depth_ref.is_some() && level == SampleLevel::Auto {
                    self.forbid(
                        Rule::GlShaderBuiltin,
                        at,
                        format_args!("calls `{name}` on an array with an offset"),
                    );
                }
            }
            Expression::ImageQuery { query: ImageQuery::NumLayers, .. }
                if matches!(class, ImageClass::Storage { .. }) =>
            {
                self.forbid(Rule::GlShaderBuiltin, at, format_args!("calls `{name}` on a storage texture"));
            }
            _ => {}
        }
    }

    fn holds_atomic(&self, ty: Handle<Type>) -> bool {
        match self.module.ir.types[ty].inner {
            TypeInner::Atomic(_) => true,
            TypeInner::Array { base, .. } => self.holds_atomic(base),
            TypeInner::Struct { ref members, .. } => {
                members.iter().any(|member| self.holds_atomic(member.ty))
            }
            _ => false,
        }
    }

    /// Whether an array with an override for its length is named with neither an index nor `&`.
    fn is_copied_whole(&self, variable: &naga::GlobalVariable) -> bool {
        let (program, tokens) = (self.program, self.tokens);
        let own = variable.name.as_deref().and_then(|name| program.named(name));
        matches!(
            self.module.ir.types[variable.ty].inner,
            TypeInner::Array { size: ArraySize::Pending(_), .. }
        ) && program.globals().flat_map(|user| program.globals_in(user)).any(|(token, global)| {
            Some(global) == own && tokens.get(token + 1) != "[" && tokens.before(token, 1) != "&"
        })
    }
}
