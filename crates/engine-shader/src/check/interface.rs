//! Checks the inputs and outputs of an entry point.

use engine_compat::{Limit, Rule};
use naga::{Binding, BuiltIn, Handle, Interpolation, Sampling, ScalarKind, Type, TypeInner};

use super::Checker;
use crate::ShaderStage;

struct Variable<'m> {
    name: &'m str,
    binding: &'m Binding,
    ty: Handle<Type>,
    at: Option<usize>,
}

fn count_builtins(variables: &[Variable], counts: impl Fn(BuiltIn) -> bool) -> u32 {
    let is_counted =
        |variable: &&Variable| matches!(*variable.binding, Binding::BuiltIn(builtin) if counts(builtin));
    variables.iter().filter(is_counted).count() as u32
}

impl<'j> Checker<'j> {
    /// Checks an entry point's inputs and outputs. Returns how many of `vertex_index` and `instance_index` it
    /// reads.
    pub(super) fn interface(&mut self, entry: &'j naga::EntryPoint) -> u32 {
        let (inputs, outputs) = (self.inputs(entry), self.outputs(entry));
        inputs.iter().chain(&outputs).for_each(|variable| self.builtin(variable));

        let at = self.word_in(&entry.name, &entry.name);
        let index_builtins = count_builtins(&inputs, |builtin| {
            matches!(builtin, BuiltIn::VertexIndex | BuiltIn::InstanceIndex)
        });
        match ShaderStage::of(entry) {
            ShaderStage::Vertex => {
                let attributes = self.locations(&inputs, Limit::VertexAttributes);
                let allowed = self.profile.limit(Limit::VertexAttributes);
                if index_builtins > 0 && u64::from(attributes + index_builtins) > allowed {
                    let problem = format!(
                        "has {attributes} attributes and {index_builtins} index built-ins; together they may be {allowed}"
                    );
                    self.forbid(Rule::IndexAttributes, at, problem);
                }
                self.inter_stage(&outputs, self.clip_distance_variables(&outputs), at);
            }
            ShaderStage::Fragment => {
                let builtins =
                    count_builtins(&inputs, |builtin| !matches!(builtin, BuiltIn::Position { .. }));
                self.inter_stage(&inputs, builtins, at);
                self.locations(&outputs, Limit::ColorAttachments);
                self.output_precision(&outputs);
            }
            ShaderStage::Compute => {}
        }
        index_builtins
    }

    fn inputs(&self, entry: &'j naga::EntryPoint) -> Vec<Variable<'j>> {
        let of_argument = |argument: &'j naga::FunctionArgument| {
            let name = argument.name.as_deref().unwrap_or_default();
            self.variables(entry, name, argument.ty, argument.binding.as_ref())
        };
        entry.function.arguments.iter().flat_map(of_argument).collect()
    }

    fn outputs(&self, entry: &'j naga::EntryPoint) -> Vec<Variable<'j>> {
        let result = entry.function.result.iter();
        result.flat_map(|result| self.variables(entry, "-", result.ty, result.binding.as_ref())).collect()
    }

    /// Checks that a pipeline's stages agree. wgpu lets the fragment stage take fewer components, and GL then cannot link.
    pub(super) fn stages_agree(&mut self, vertex: &'j naga::EntryPoint, fragment: &'j naga::EntryPoint) {
        let types = &self.module.ir.types;
        let described = |variable: &Variable| match *variable.binding {
            Binding::Location { location, interpolation, sampling, .. } => {
                let default = if interpolation == Some(Interpolation::Flat) {
                    Sampling::First
                } else {
                    Sampling::Center
                };
                Some((location, (&types[variable.ty].inner, interpolation, sampling.unwrap_or(default))))
            }
            Binding::BuiltIn(_) => None,
        };
        let outputs = Vec::from_iter(self.outputs(vertex).iter().filter_map(described));
        for input in self.inputs(fragment) {
            if let Some(wanted @ (location, _)) = described(&input).filter(|wanted| !outputs.contains(wanted))
            {
                let is_written = outputs.iter().any(|output| output.0 == wanted.0);
                let fault =
                    if is_written { "writes with another type or interpolation" } else { "does not write" };
                let problem = format!(
                    "reads `{}` at @location({location}), which the vertex stage {fault}",
                    input.name
                );
                self.forbid(Rule::StageInterface, input.at, problem);
            }
        }
    }

    /// Several outputs must be a struct, in which colours survive 16 bits.
    fn output_precision(&mut self, outputs: &[Variable]) {
        for &Variable { name, binding, ty, at } in outputs.iter().filter(|_| outputs.len() > 1) {
            let is_color = self.module.ir.types[ty].inner.scalar_kind() == Some(ScalarKind::Float);
            if !is_color || *binding == Binding::BuiltIn(BuiltIn::FragDepth) {
                self.forbid(
                    Rule::GlStructPrecision,
                    at,
                    format_args!("returns `{name}` beside another output"),
                );
            }
        }
    }

    fn variables(
        &self,
        entry: &naga::EntryPoint,
        name: &'j str,
        ty: Handle<Type>,
        binding: Option<&'j Binding>,
    ) -> Vec<Variable<'j>> {
        let declared = &self.module.ir.types[ty];
        match (binding, &declared.inner) {
            (Some(binding), _) => vec![Variable { name, binding, ty, at: self.word_in(&entry.name, name) }],
            (None, TypeInner::Struct { members, .. }) => {
                let variable = |member: &'j naga::StructMember| {
                    let name = member.name.as_deref()?;
                    let at = self.word_in(declared.name.as_deref()?, name);
                    Some(Variable { name, binding: member.binding.as_ref()?, ty: member.ty, at })
                };
                members.iter().filter_map(variable).collect()
            }
            (None, _) => Vec::new(),
        }
    }

    fn builtin(&mut self, variable: &Variable) {
        match variable.binding {
            Binding::BuiltIn(BuiltIn::SampleMask) => {
                self.forbid(Rule::SampleMask, variable.at, "uses `sample_mask`")
            }
            Binding::BuiltIn(BuiltIn::SampleIndex) => {
                self.forbid(Rule::SampleIndex, variable.at, "uses `sample_index`")
            }
            _ => {}
        }
    }

    /// Checks that each `@location` is below a limit, and counts them.
    fn locations(&mut self, variables: &[Variable], limit: Limit) -> u32 {
        let locations = variables.iter().filter_map(|variable| match *variable.binding {
            Binding::Location { location, .. } => Some((location, variable.at)),
            Binding::BuiltIn(_) => None,
        });
        if let Some((highest, at)) = locations.clone().max() {
            self.within(
                limit,
                at,
                format_args!("@location({highest}), so a count of"),
                u64::from(highest) + 1,
            );
        }
        locations.count() as u32
    }

    fn clip_distance_variables(&self, outputs: &[Variable]) -> u32 {
        let distances =
            outputs.iter().filter(|variable| *variable.binding == Binding::BuiltIn(BuiltIn::ClipDistances));
        distances
            .map(|variable| {
                self.module.ir.types[variable.ty].inner.size(self.module.ir.to_ctx()).div_ceil(16)
            })
            .sum()
    }

    fn inter_stage(&mut self, variables: &[Variable], builtins: u32, at: Option<usize>) {
        let located = self.locations(variables, Limit::InterStageShaderVariables);
        if builtins > 0 {
            let what = format!("{located} inter-stage variables and {builtins} for built-ins, so");
            self.within(Limit::InterStageShaderVariables, at, what, located + builtins);
        }
        for &Variable { name, binding, at, .. } in variables {
            let &Binding::Location { interpolation, sampling, .. } = binding else { continue };
            if interpolation == Some(Interpolation::Linear) {
                self.forbid(Rule::Interpolation, at, format_args!("interpolates `{name}` as `linear`"));
            } else if sampling == Some(Sampling::Sample) {
                self.forbid(Rule::Interpolation, at, format_args!("interpolates `{name}` at each `sample`"));
            } else if interpolation == Some(Interpolation::Flat) && sampling != Some(Sampling::Either) {
                self.forbid(
                    Rule::FlatEither,
                    at,
                    format_args!("takes the flat `{name}` from the first vertex"),
                );
            }
        }
    }
}
