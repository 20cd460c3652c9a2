//! Finds which samplers each texture is sampled with.

use std::collections::{BTreeMap, BTreeSet};

use engine_compat::Rule;
use naga::{Expression, Function, GlobalVariable, Handle};
use wgpu_types::{BindingType, SamplerBindingType, TextureSampleType};

use super::Checker;
use crate::ir::{Value, for_each_call};

type Globals = BTreeSet<Handle<GlobalVariable>>;

/// The samplers of each texture.
pub(super) type Samplers = BTreeMap<Handle<GlobalVariable>, Globals>;

/// The variables that a value can be. `parameters` has those of each of the function's parameters.
fn sources(function: &Function, parameters: &[Globals], value: Value) -> Globals {
    match function.expressions[value] {
        Expression::GlobalVariable(global) => [global].into(),
        Expression::FunctionArgument(position) => {
            parameters.get(position as usize).cloned().unwrap_or_default()
        }
        _ => Globals::new(),
    }
}

impl Checker<'_> {
    pub(super) fn used_samplers(&self, entries: &[usize]) -> Samplers {
        let mut samplers = Samplers::new();
        for pair in entries.iter().flat_map(|&entry| &self.module.info.get_entry_point(entry).sampling_set) {
            samplers.entry(pair.image).or_default().insert(pair.sampler);
        }
        samplers
    }

    /// The samplers as Chrome counts them: it pairs each texture that a function is given with each sampler.
    pub(super) fn possible_samplers(&self, entry: usize) -> Samplers {
        let (ir, mut samplers) = (&self.module.ir, Samplers::new());
        let mut called = BTreeMap::<Handle<Function>, Vec<Globals>>::new();
        let mut next = Some((&ir.entry_points[entry].function, Vec::new()));
        while let Some((function, parameters)) = next {
            for (_, expression) in function.expressions.iter() {
                if let Expression::ImageSample { image, sampler, .. } = *expression {
                    for texture in sources(function, &parameters, image) {
                        samplers.entry(texture).or_default().extend(sources(function, &parameters, sampler));
                    }
                }
            }
            for_each_call(&function.body, &mut |callee, arguments| {
                let given = called.entry(callee).or_insert_with(|| vec![Globals::new(); arguments.len()]);
                given
                    .iter_mut()
                    .zip(arguments)
                    .for_each(|(given, &argument)| given.extend(sources(function, &parameters, argument)));
            });
            // naga lists a function before its callers, so the last has been given all that it will be.
            next = called.pop_last().map(|(callee, parameters)| (&ir.functions[callee], parameters));
        }
        samplers
    }

    pub(super) fn helper_pairs(&mut self, samplers: &Samplers) {
        let (ir, bindings) = (&self.variant.module.ir, self.variant.bindings);
        let type_of = |global: Handle<GlobalVariable>| {
            let slot = ir.global_variables[global].binding?;
            bindings
                .iter()
                .find(|binding| (binding.group, binding.binding) == (slot.group, slot.binding))
                .map(|binding| binding.ty)
        };
        let filters =
            |sampler: &&_| type_of(**sampler) == Some(BindingType::Sampler(SamplerBindingType::Filtering));
        for (&texture, samplers) in samplers {
            if let Some(BindingType::Texture { sample_type, .. }) = type_of(texture)
                && sample_type != (TextureSampleType::Float { filterable: true })
                && let Some(&sampler) = samplers.iter().find(filters)
            {
                let [texture_name, sampler_name] =
                    [texture, sampler].map(|global| self.name_as_written(global));
                let problem = format!(
                    "gives one function the unfilterable `{texture_name}` and the filtering `{sampler_name}`"
                );
                self.forbid(Rule::HelperPairs, self.place_of(texture), problem);
            }
        }
    }
}
