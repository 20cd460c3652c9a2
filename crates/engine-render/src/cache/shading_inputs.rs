//! What a material's [`Shading`](super::shading::Shading) is made from: its code, its plugins' code, and what they all bind.

use std::{borrow::Cow, rc::Rc};

use engine_resources::{AddressMode, FilterMode, Gpu, Resource, SamplerDesc};
use engine_scene::{CustomMaterial, Filter, HandleKind, PluginId, Sampling, Scene, SceneError, Wrap};

use super::{
    custom_code::{HookFile, variable_name},
    shared_data::SharedData,
    textures::Textures,
};
use crate::Result;

/// The anisotropic filtering level: enough to keep a floor sharp into the distance, at half the most that hardware
/// offers.
const ANISOTROPY: u16 = 8;

pub(super) type Bindings = Vec<(Cow<'static, str>, Resource)>;

#[derive(Clone, Copy)]
pub(super) struct ShadingInputs<'s> {
    pub(super) gpu: &'s Gpu,
    pub(super) scene: &'s Scene,
    pub(super) textures: &'s Textures,
    pub(super) shared: &'s SharedData,
}

/// A material's own code, or a plugin's, with the resources that it reads.
#[derive(Clone)]
pub(super) struct BoundCode {
    pub(super) file: Rc<HookFile>,
    pub(super) bindings: Bindings,
    pub(super) texture_count: usize,
}

impl ShadingInputs<'_> {
    pub(super) fn has_textures_of(&self, custom: &CustomMaterial) -> bool {
        !custom.textures.values().any(|slot| self.textures.is_pending(slot.texture))
    }

    pub(super) fn bind(&self, custom: &CustomMaterial, plugin: Option<PluginId>) -> Result<BoundCode> {
        let Self { gpu, textures, shared, .. } = *self;
        let mut bindings = Bindings::new();
        for (name, slot) in &custom.textures {
            bindings.push((variable_name(plugin, name), textures.or_white(gpu, slot.texture)?.into()));
            bindings.push((variable_name(plugin, &format!("{name}_sampler")), self.sampler(slot.sampling)?));
        }
        for (name, &id) in &custom.arrays {
            let array = shared.array(id).ok_or(SceneError::Stale(HandleKind::Array))?;
            bindings.push((variable_name(plugin, name), array.into()));
        }
        if custom.parameters.values().any(|parameter| parameter.global_slot().is_some()) {
            bindings.push(("engine_globals".into(), shared.globals(gpu)?.into()));
        }
        let file = Rc::new(HookFile::new(gpu, custom, plugin));
        Ok(BoundCode { file, bindings, texture_count: custom.texture_count() })
    }

    pub(super) fn sampler(&self, sampling: Sampling) -> Result<Resource> {
        let filter =
            |filter| if filter == Filter::Nearest { FilterMode::Nearest } else { FilterMode::Linear };
        let [u, v] = sampling.wrap.map(|wrap| match wrap {
            Wrap::Repeat => AddressMode::Repeat,
            Wrap::Mirror => AddressMode::MirrorRepeat,
            Wrap::Clamp => AddressMode::ClampToEdge,
        });
        let mut desc = SamplerDesc::LINEAR;
        (desc.address, desc.anisotropy) = ([u, v, v], ANISOTROPY);
        (desc.magnify, desc.minify, desc.mips) =
            (filter(sampling.magnify), filter(sampling.minify), sampling.mips.map(filter));
        Ok(self.gpu.sampler(desc)?.into())
    }
}
