//! Makes a custom material's text into the module `package::material`, by adding what its values and textures need.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use engine_resources::{Gpu, PipelineDesc, Shader};
use engine_scene::CustomMaterial;

/// The binding of the first custom texture, after the standard ones of `modules/material_textures.wesl`.
const FIRST_BINDING: usize = 40;

#[derive(Debug, PartialEq, Eq, Hash)]
pub(super) struct Code {
    module: Shader,
    has_surface: bool,
    pub(super) has_displace: bool,
    pub(super) has_light: bool,
    pub(super) reads_snapshot: bool,
}

impl Code {
    pub(super) fn of(gpu: &Gpu, custom: &CustomMaterial) -> Self {
        let (mut members, mut values) = (String::new(), String::new());
        for (index, (name, parameter)) in custom.parameters.iter().enumerate() {
            let width = usize::from(parameter.numbers().1);
            members += &format!("{name}: {},", ["f32", "vec2f", "vec3f", "vec4f"][width - 1]);
            values += &format!(
                "engine::object_data::object_floats(record - {}u).{},",
                custom.parameters.len() - index,
                &"xyzw"[..width]
            );
        }
        // A struct cannot be empty.
        let [members, values] =
            if members.is_empty() { ["unused: f32", "0.0"] } else { [&members, &values].map(String::as_str) };
        let mut text = format!(
            "{}\n{}",
            gpu.edited(&Shader::embedded(&*custom.file, &custom.source, custom.rust_file())).text(),
            engine_shaders::CUSTOM_MATERIAL.replace("MEMBERS", members).replace("VALUES", values)
        );
        for (binding, name) in (FIRST_BINDING..).step_by(2).zip(custom.textures.keys()) {
            text += &format!("@group(2) @binding({binding}) var {name}: texture_2d<f32>;\n");
            text += &format!("@group(2) @binding({}) var {name}_sampler: sampler;\n", binding + 1);
        }
        let module = Shader::new(&*custom.file, text);
        let [has_surface, has_displace, has_light] =
            ["surface", "displace", "light"].map(|name| module.declares(name));
        Self { has_surface, has_displace, has_light, reads_snapshot: module.imports("snapshot"), module }
    }

    /// A hash of the code. It is the same in every run, since it decides the order of draws.
    pub(super) fn fingerprint(&self) -> u64 {
        BuildHasherDefault::<DefaultHasher>::default().hash_one(&self.module)
    }

    pub(super) fn specialize(&self, desc: PipelineDesc) -> PipelineDesc {
        desc.module("material", self.module.clone())
            .flag("custom_code", true)
            .flag("custom_surface", self.has_surface)
            .flag("custom_displace", self.has_displace)
            .flag("custom_light", self.has_light)
    }
}
