//! Checks the built-in functions that an entry point calls, directly or through other functions.

use engine_compat::Rule;
use naga::{DerivativeControl, Expression, Handle, ImageClass, ImageQuery, TypeInner};

use super::{Checker, module::start_of};

impl Checker<'_> {
    pub(super) fn expressions(&mut self, entry: usize) {
        let types = &self.module.ir.types;
        for (function, info) in self.module.reached_by(entry) {
            let type_of = |handle: Handle<Expression>| info[handle].ty.inner_with(types);
            let is_depth =
                |image| matches!(type_of(image), TypeInner::Image { class: ImageClass::Depth { .. }, .. });
            let mut has_nested_array = false;
            for (handle, expression) in function.expressions.iter() {
                let at = start_of(function.expressions.get_span(handle));
                let name = self.word_at(at);
                match *expression {
                    Expression::ImageLoad { image, .. } if is_depth(image) => {
                        self.forbid(Rule::DepthLoad, at, "calls `textureLoad` on a depth texture");
                    }
                    Expression::ImageSample { image, depth_ref: None, .. } if is_depth(image) => {
                        self.forbid(
                            Rule::DepthSampler,
                            at,
                            format_args!("calls `{name}` on a depth texture with a plain sampler"),
                        );
                    }
                    Expression::Derivative { ctrl: DerivativeControl::Fine, .. } => {
                        self.forbid(Rule::FineDerivative, at, format_args!("calls `{name}`"));
                    }
                    Expression::ImageQuery { query: ImageQuery::NumLevels, .. } => {
                        self.forbid(Rule::GlTextureNumLevels, at, "calls `textureNumLevels`");
                    }
                    Expression::ImageSample { gather: Some(_), .. } => {
                        self.forbid(Rule::ShaderBuiltin, at, format_args!("calls `{name}`"));
                    }
                    _ if !has_nested_array && self.nests_arrays(type_of(handle)) => {
                        has_nested_array = true;
                        self.forbid(Rule::ShaderBuiltin, at, "uses an array of arrays");
                    }
                    _ => {}
                }
            }
        }
    }

    fn nests_arrays(&self, ty: &TypeInner) -> bool {
        let inner = |handle| &self.module.ir.types[handle].inner;
        match *ty {
            TypeInner::Pointer { base, .. } => self.nests_arrays(inner(base)),
            TypeInner::Array { base, .. } => {
                matches!(inner(base), TypeInner::Array { .. }) || self.nests_arrays(inner(base))
            }
            TypeInner::Struct { ref members, .. } => {
                members.iter().any(|member| self.nests_arrays(inner(member.ty)))
            }
            _ => false,
        }
    }
}
