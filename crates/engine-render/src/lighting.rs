//! The lighting contract. A pass provides a term as a shader module with its bindings, and every lit pipeline takes it.

use engine_resources::{PipelineDesc, Shader};

use crate::Input;

/// A part of the lighting that a pass can provide. The manual's page on custom passes has each term's functions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Term {
    /// How much of each light reaches a point.
    Shadows,
    /// How much ambient light reaches an opaque pixel, and from where.
    Occlusion,
    /// What lies between a point and the camera.
    Fog,
    /// Diffuse light from all around, in place of that of the environment, the probes and the ambient light.
    IndirectLight,
    /// Glossy light from all around, in place of that of the environment, the probes and the ambient light.
    Reflections,
    /// A factor on HDR colour before the tone curve, from a pass that [joins the tone map](crate::View::joins_tone_map).
    Exposure,
    /// A change to display colour after the tone curve, from such a pass.
    Grading,
}

impl Term {
    /// The name of the term's module, and of the flag that says there is one.
    fn name(self) -> &'static str {
        match self {
            Self::Shadows => "provided_shadows",
            Self::Occlusion => "provided_occlusion",
            Self::Fog => "provided_fog",
            Self::IndirectLight => "provided_indirect_light",
            Self::Reflections => "provided_reflections",
            Self::Exposure => "provided_exposure",
            Self::Grading => "provided_grading",
        }
    }
}

/// One term of the lighting, for [`View::provide`](crate::View::provide).
#[derive(Clone, Debug)]
#[must_use]
pub struct Provider<'f> {
    term: Term,
    module: Shader,
    helpers: Vec<(&'static str, Shader)>,
    detail: Option<f32>,
    flags: Vec<&'static str>,
    inputs: Vec<(&'f str, Input)>,
}

impl<'f> Provider<'f> {
    /// A provider whose `module` defines the term's functions.
    pub fn new(term: Term, module: impl Into<Shader>) -> Self {
        Self {
            term,
            module: module.into(),
            helpers: Vec::new(),
            detail: None,
            flags: Vec::new(),
            inputs: Vec::new(),
        }
    }

    /// Sets a flag that the module tests with `@if`.
    pub fn flag(mut self, flag: &'static str, is_on: bool) -> Self {
        self.flags.extend(is_on.then_some(flag));
        self
    }

    /// Adds a module that the provider imports as `package::NAME`. A name that starts with `provided_` keeps the
    /// module's own names from clashing with a game's.
    pub fn helper(mut self, name: &'static str, module: Shader) -> Self {
        self.helpers.push((name, module));
        self
    }

    /// Says that the provider's light already includes the occlusion by all that is further than this from a surface,
    /// in metres. Ambient occlusion then looks no further.
    pub fn detail(self, metres: f32) -> Self {
        Self { detail: Some(metres), ..self }
    }

    /// Binds a slot or a resource to the module's variable of a name.
    pub fn read(mut self, name: &'f str, input: impl Into<Input>) -> Self {
        self.inputs.push((name, input.into()));
        self
    }
}

/// A view's lighting so far.
#[derive(Default)]
pub(crate) struct Lighting<'f> {
    /// The shader flags of the scene's own lights, environment and probes.
    pub(crate) flags: Vec<&'static str>,
    providers: Vec<Provider<'f>>,
    pub(crate) inputs: Vec<(&'f str, Input)>,
}

impl<'f> Lighting<'f> {
    pub(crate) fn provide(&mut self, provider: Provider<'f>) {
        self.providers.retain(|earlier| earlier.term != provider.term);
        self.providers.push(provider);
        self.inputs = self.providers.iter().flat_map(|provider| provider.inputs.clone()).collect();
    }

    pub(crate) fn has(&self, term: Term) -> bool {
        self.providers.iter().any(|provider| provider.term == term)
    }

    pub(crate) fn detail(&self) -> Option<f32> {
        self.providers.iter().filter_map(|provider| provider.detail).reduce(f32::min)
    }

    pub(crate) fn specialize(&self, desc: PipelineDesc, takes: impl Fn(Term) -> bool) -> PipelineDesc {
        let set = |desc: PipelineDesc, flag: &&'static str| desc.flag(*flag, true);
        let providers = self.providers.iter().filter(|provider| takes(provider.term));
        providers.fold(
            self.flags.iter().fold(desc, set),
            |desc, Provider { term, module, helpers, flags, .. }| {
                let desc =
                    helpers.iter().fold(desc, |desc, (name, helper)| desc.module(*name, helper.clone()));
                flags.iter().chain([&term.name()]).fold(desc.module(term.name(), module.clone()), set)
            },
        )
    }
}
