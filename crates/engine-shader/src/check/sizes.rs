//! Checks the sizes and depths that Chrome's compilers limit, for WebGPU and for WebGL2.

use std::collections::BTreeSet;

use engine_compat::Rule;
use naga::{
    AddressSpace, ArraySize, Expression, Function, GlobalVariable, Handle, Type, TypeInner,
    valid::FunctionInfo,
};

use super::{Checker, module::start_of};
use crate::{
    gl,
    ir::{for_each_call, operands_of},
    syntax::Kind,
};

const MAX_PARAMETERS: usize = 255;
const MAX_ELEMENTS: u32 = 32767;
/// That many of the largest matrix. It also bounds how long a type takes to walk.
const MAX_BYTES: u32 = MAX_ELEMENTS * 64;

/// ANGLE allows a tree of 256 levels, of which statements may take half.
const WEBGL_EXPRESSION_DEPTH: usize = 120;
const WEBGL_CALL_DEPTH: usize = 250;
const WEBGL_STRUCT_DEPTH: usize = 4;
const WEBGL_VARIABLE_BYTES: u32 = 64 << 10;
/// ANGLE allows 1,024, and naga adds to a name.
const WEBGL_NAME_BYTES: usize = 1000;

impl Checker<'_> {
    pub(super) fn sizes(&mut self, entry: usize) {
        let module = self.variant.module;
        let is_fragment = module.ir.entry_points[entry].stage == naga::ShaderStage::Fragment;
        let (mut seen, kept) = (BTreeSet::new(), gl::kept_structs(&module.ir.types));
        for (function, info) in module.reached_by(entry) {
            let name = function.name.as_deref().unwrap_or_default();
            if function.arguments.len() > MAX_PARAMETERS {
                self.forbid(
                    Rule::Complexity,
                    self.word_in(name, name),
                    format_args!("gives `{name}` {} parameters", function.arguments.len()),
                );
            }
            for (value, expression) in function.expressions.iter() {
                let ty = match *expression {
                    Expression::LocalVariable(local) => Some(function.local_variables[local].ty),
                    Expression::GlobalVariable(global) => Some(&module.ir.global_variables[global])
                        .filter(|variable| variable.space == AddressSpace::Private)
                        .map(|variable| variable.ty),
                    _ => info[value].ty.handle(),
                };
                if let Some(ty) = ty.filter(|&ty| seen.insert(ty)) {
                    let at = start_of(function.expressions.get_span(value));
                    self.value_size(ty, at);
                    if let Some(name) =
                        module.ir.types[ty].name.as_ref().filter(|_| is_fragment && kept.contains(&ty))
                    {
                        let problem =
                            format!("uses `{name}`, which is within an array whose elements hold arrays");
                        self.forbid(Rule::GlStructPrecision, at, problem);
                    }
                }
            }
            if self.profile.enforces(Rule::ShaderLimit) {
                self.expression_depth(function, info);
            }
        }
        if self.profile.enforces(Rule::ShaderLimit)
            && self.violations.iter().all(|found| found.rule() != Rule::Complexity)
        {
            self.call_depth(entry);
            self.declared_for_webgl(&module.ir.entry_points[entry].name);
        }
    }

    /// Checks the type of a value or a variable outside buffers.
    fn value_size(&mut self, ty: Handle<Type>, at: Option<usize>) {
        let ir = &self.variant.module.ir;
        let bytes = ir.types[ty].inner.try_size(ir.to_ctx()).unwrap_or(u32::MAX);
        if bytes > MAX_BYTES {
            return self.forbid(Rule::Complexity, at, format_args!("has a value of {bytes} bytes"));
        }
        let longest = self.deepest(ty, &|inner, below| match *inner {
            TypeInner::Array { size: ArraySize::Constant(count), .. } => below.max(count.get() as usize),
            _ => below,
        });
        if longest > MAX_ELEMENTS as usize {
            self.forbid(Rule::Complexity, at, format_args!("has an array of {longest} elements"));
        } else if bytes > WEBGL_VARIABLE_BYTES {
            self.forbid(Rule::ShaderLimit, at, format_args!("has a value of {bytes} bytes"));
        }
    }

    /// Folds a type from its leaves up. `measure` is given a type, and the greatest measure of its parts.
    fn deepest(&self, ty: Handle<Type>, measure: &dyn Fn(&TypeInner, usize) -> usize) -> usize {
        let inner = &self.module.ir.types[ty].inner;
        let parts = match inner {
            TypeInner::Array { base, .. } => BTreeSet::from([*base]),
            TypeInner::Struct { members, .. } => members.iter().map(|member| member.ty).collect(),
            _ => BTreeSet::new(),
        };
        measure(inner, parts.into_iter().map(|part| self.deepest(part, measure)).max().unwrap_or(0))
    }

    /// naga's GLSL gives a name to a `let`, and to a value that is used twice.
    fn expression_depth(&mut self, function: &Function, info: &FunctionInfo) {
        let mut depths = Vec::<usize>::new();
        for (value, expression) in function.expressions.iter() {
            let depth =
                1 + operands_of(expression).iter().map(|operand| depths[operand.index()]).max().unwrap_or(0);
            if depth == WEBGL_EXPRESSION_DEPTH + 1 {
                self.forbid(
                    Rule::ShaderLimit,
                    start_of(function.expressions.get_span(value)),
                    "has too deep an expression",
                );
            }
            let is_named = function.named_expressions.contains_key(&value) || info[value].ref_count > 1;
            depths.push(if is_named { 1 } else { depth });
        }
    }

    fn call_depth(&mut self, entry: usize) {
        let (ir, mut depths) = (&self.variant.module.ir, Vec::<usize>::new());
        for function in
            ir.functions.iter().map(|(_, function)| function).chain([&ir.entry_points[entry].function])
        {
            let mut deepest = 0;
            for_each_call(&function.body, &mut |callee, _| deepest = deepest.max(depths[callee.index()]));
            depths.push(deepest + 1);
        }
        if let Some(depth) = depths.pop().filter(|&depth| depth > WEBGL_CALL_DEPTH) {
            self.forbid(Rule::ShaderLimit, None, format_args!("calls functions {depth} deep"));
        }
    }

    fn declared_for_webgl(&mut self, entry: &str) {
        let (program, tokens, ir) = (self.program, self.tokens, &self.variant.module.ir);
        for declaration in program.reached_by(program.named(entry)).into_iter().map(|global| &program[global])
        {
            let is_refused = |name: &str| {
                name.len() > WEBGL_NAME_BYTES || name.trim_start_matches('_').starts_with("webgl_")
            };
            if let Some(token) = declaration.tokens.clone().find(|&token| is_refused(tokens.get(token))) {
                self.forbid_token(Rule::ShaderLimit, token, "has a name that WebGL2 refuses");
            }
            let is_declared =
                |ty: &Type| declaration.kind == Kind::Struct && ty.name.as_deref() == Some(declaration.name);
            let declared = ir.types.iter().find(|(_, ty)| is_declared(ty)).map(|(ty, _)| (ty, 0));
            // A uniform's block counts as one more.
            let is_uniform = |variable: &&GlobalVariable| {
                variable.space == AddressSpace::Uniform && variable.name.as_deref() == Some(declaration.name)
            };
            let uniform = || {
                ir.global_variables
                    .iter()
                    .map(|(_, variable)| variable)
                    .find(is_uniform)
                    .map(|variable| (variable.ty, 1))
            };
            let Some((ty, around)) = declared.or_else(uniform) else { continue };
            let depth = around
                + self.deepest(ty, &|inner, below| {
                    below + usize::from(matches!(inner, TypeInner::Struct { .. }))
                });
            if depth > WEBGL_STRUCT_DEPTH {
                let problem = format!("nests structs {depth} deep in `{}`", declaration.name);
                self.forbid_token(Rule::ShaderLimit, declaration.name_at, problem);
            }
        }
    }
}
