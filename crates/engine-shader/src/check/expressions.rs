//! Checks the built-in functions that an entry point calls, directly or through other functions.

use engine_compat::Rule;
use naga::{DerivativeControl, Expression, Handle, ImageClass, ImageQuery, MathFunction, TypeInner};

use super::Checker;
use super::module::start_of;

/// Whether naga translates a function into something that GLSL 330 or GLSL ES 300 lacks.
fn is_beyond_fallback(function: MathFunction) -> bool {
    use MathFunction::*;
    matches!(
        function,
        Pack2x16float
            | Unpack2x16float
            | QuantizeToF16
            | ExtractBits
            | InsertBits
            | CountOneBits
            | ReverseBits
            | FirstLeadingBit
            | FirstTrailingBit
            | CountLeadingZeros
            | CountTrailingZeros
            | Unpack4xU8
            | Unpack4xI8
            | Dot4I8Packed
            | Dot4U8Packed
            | Frexp
            | Ldexp
    )
}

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
                let name = at.map_or("", |at| self.tokens.get(self.tokens.at(at)));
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
                    Expression::Math { fun, .. } if is_beyond_fallback(fun) => {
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
