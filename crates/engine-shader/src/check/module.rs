use std::collections::BTreeSet;

use naga::{
    Function, GlobalVariable, Handle, Span,
    valid::{Capabilities, FunctionInfo, ModuleInfo, ValidationFlags, Validator},
};

use super::naga_errors::describe;
use crate::ir::for_each_call;

/// WGSL that naga has parsed and validated.
pub(crate) struct Module {
    pub(crate) ir: naga::Module,
    pub(crate) info: ModuleInfo,
}

/// A parse or validation error from naga, with its byte offset.
pub(crate) struct NagaError {
    pub(crate) message: String,
    pub(crate) offset: Option<usize>,
}

/// All of core WebGPU with its optional features, and none of wgpu's native extensions.
const WEBGPU: Capabilities = Capabilities::MULTISAMPLED_SHADING
    .union(Capabilities::CUBE_ARRAY_TEXTURES)
    .union(Capabilities::LINEAR_INTERPOLATION)
    .union(Capabilities::TEXTURE_EXTERNAL)
    .union(Capabilities::SHADER_FLOAT16)
    .union(Capabilities::DUAL_SOURCE_BLENDING)
    .union(Capabilities::CLIP_DISTANCES)
    .union(Capabilities::PRIMITIVE_INDEX);

pub(crate) fn start_of(span: Span) -> Option<usize> {
    span.to_range().map(|range| range.start)
}

impl Module {
    pub(crate) fn parse(text: &str) -> Result<Self, NagaError> {
        let ir = naga::front::wgsl::parse_str(text).map_err(|error| NagaError {
            message: error.message().to_owned(),
            offset: error.labels().find_map(|(span, _)| start_of(span)),
        })?;
        let info =
            Validator::new(ValidationFlags::all(), WEBGPU).validate(&ir).map_err(|error| NagaError {
                message: describe(&error, &ir, text),
                offset: error.spans().filter_map(|&(span, _)| start_of(span)).last(),
            })?;
        Ok(Self { ir, info })
    }

    /// An entry point's function, and those that it calls at any depth.
    pub(crate) fn reached_by(&self, entry: usize) -> Vec<(&Function, &FunctionInfo)> {
        let mut reached = vec![(&self.ir.entry_points[entry].function, self.info.get_entry_point(entry))];
        let mut seen = BTreeSet::new();
        let mut next = 0;
        while let Some(&(function, _)) = reached.get(next) {
            for_each_call(&function.body, &mut |callee, _| {
                if seen.insert(callee) {
                    reached.push((&self.ir.functions[callee], &self.info[callee]));
                }
            });
            next += 1;
        }
        reached
    }

    /// The module-scope variables that an entry point names, directly or in the functions that it calls.
    pub(crate) fn globals_of(&self, entry: usize) -> BTreeSet<Handle<GlobalVariable>> {
        let reached = self.reached_by(entry);
        let expressions = reached.iter().flat_map(|(function, _)| function.expressions.iter());
        let mut globals = BTreeSet::new();
        globals.extend(expressions.filter_map(|(_, expression)| match *expression {
            naga::Expression::GlobalVariable(global) => Some(global),
            _ => None,
        }));
        globals
    }

    pub(crate) fn name_of(&self, global: Handle<GlobalVariable>) -> &str {
        self.ir.global_variables[global].name.as_deref().unwrap_or_default()
    }

    pub(crate) fn type_of(&self, global: Handle<GlobalVariable>) -> &naga::TypeInner {
        &self.ir.types[self.ir.global_variables[global].ty].inner
    }

    pub(crate) fn size_of(&self, global: Handle<GlobalVariable>) -> u32 {
        self.type_of(global).try_size(self.ir.to_ctx()).unwrap_or(u32::MAX)
    }
}
