//! Turns a game's material code into shader modules: one for the material's own, one for each plugin, and one that calls them.

use std::{
    borrow::Cow,
    fmt::Write,
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash, Hasher},
    rc::Rc,
};

use engine_resources::{Gpu, GpuError, Hook, PipelineDesc, Shader, ShaderError};
use engine_scene::{CustomMaterial, PluginId, ShaderFile, uses_custom_code};

use crate::{RenderError, Result};

/// The binding of the first custom texture, after the standard ones of `modules/material_textures.wesl`.
const FIRST_BINDING: usize = 40;
/// The bindings of one file: a texture and a sampler, eight times.
const BINDINGS_EACH: usize = 16;

#[derive(Clone, Copy)]
pub(super) enum HookKind {
    Displace,
    Cut,
    Surface,
    Light,
    FinalColor,
}

/// For each [`HookKind`]: its shader flag, and its signature.
const HOOKS: [(&str, Hook); 5] = [
    ("custom_displace", Hook { name: "displace", parameters: &["Point", "Parameters"], result: "Point" }),
    ("custom_cut", Hook { name: "is_cut_away", parameters: &["Point", "Parameters"], result: "bool" }),
    (
        "custom_surface",
        Hook { name: "surface", parameters: &["Surface", "Point", "Parameters"], result: "Surface" },
    ),
    (
        "custom_light",
        Hook { name: "light", parameters: &["Surface", "Point", "Parameters"], result: "vec3f" },
    ),
    (
        "custom_final_color",
        Hook {
            name: "final_color",
            parameters: &["vec3f", "Surface", "Point", "Parameters"],
            result: "vec3f",
        },
    ),
];

/// One file of hooks, with what the engine declares for it.
#[derive(Debug)]
pub(super) struct HookFile {
    plugin: Option<PluginId>,
    module: Shader,
    imports: Vec<(String, Shader)>,
    /// Whether the file defines each of `HOOKS`.
    hooks: Result<[bool; HOOKS.len()], ShaderError>,
    reads_snapshot: bool,
    follows_time: bool,
}

/// The variable that a file's texture or array is bound to. A plugin's is renamed, since any material may have the same name.
pub(super) fn variable_name(plugin: Option<PluginId>, name: &str) -> Cow<'static, str> {
    plugin.map_or_else(|| name.to_owned(), |id| format!("engine_{}_{name}", id.slot())).into()
}

fn module_name(plugin: Option<PluginId>) -> String {
    format!("engine_hooks_{}", plugin.map_or(0, PluginId::slot))
}

/// `Parameters`, the function that fills one, and the textures and arrays.
fn declarations(custom: &CustomMaterial, plugin: Option<PluginId>) -> String {
    // A struct cannot be empty.
    let (mut members, mut values) = (String::new(), String::new());
    for (index, (name, parameter)) in custom.parameters.iter().enumerate() {
        members += &format!("{name}: {},", parameter.type_name());
        values += &match parameter.global_slot() {
            Some(slot) => format!("engine::globals::global_parameter({slot}u)"),
            None => {
                format!("engine::object_data::object_floats(record - {}u)", custom.parameters.len() - index)
            }
        };
        values += &format!(".{},", &"xyzw"[..parameter.numbers().1.into()]);
    }
    let mut text = format!(
        "struct Parameters {{ {members} engine_unused: f32 }}\n\
         fn engine_parameters(record: u32) -> Parameters {{ return Parameters({values} 0.0); }}\n"
    );
    let textures = custom
        .textures
        .keys()
        .flat_map(|name| [("", name.clone(), "texture_2d<f32>"), ("", format!("{name}_sampler"), "sampler")]);
    let arrays = custom.arrays.keys().map(|name| ("<storage, read>", name.clone(), "array<vec4f>"));
    let first = FIRST_BINDING + BINDINGS_EACH * plugin.map_or(0, PluginId::slot);
    for (binding, (space, name, ty)) in (first..).zip(textures.chain(arrays)) {
        let variable = variable_name(plugin, &name);
        _ = writeln!(text, "@group(2) @binding({binding}) var{space} {variable}: {ty};");
        if plugin.is_some() {
            _ = writeln!(text, "import package::{}::{variable} as {name};", module_name(plugin));
        }
    }
    text
}

impl HookFile {
    pub(super) fn new(gpu: &Gpu, custom: &CustomMaterial, plugin: Option<PluginId>) -> Self {
        let edited = |file: &ShaderFile| {
            let edited = gpu.edited(&Shader::embedded(file.name(), file.text(), file.rust_file()));
            Shader::new(file.name(), edited.text())
        };
        let own = edited(&custom.code);
        let imports = Vec::from_iter(custom.modules.iter().map(|(name, file)| (name.clone(), edited(file))));
        let files = || imports.iter().map(|(_, file)| file).chain([&own]);
        let (reads_snapshot, follows_time) =
            (files().any(|file| file.imports("snapshot")), files().any(|file| file.mentions("seconds")));
        Self {
            plugin,
            module: Shader::new(own.name(), format!("{}\n{}", own.text(), declarations(custom, plugin))),
            hooks: own.hooks(HOOKS.map(|(_, hook)| hook)),
            reads_snapshot,
            follows_time,
            imports,
        }
    }

    fn defines(&self, hook: HookKind) -> bool {
        self.hooks.as_ref().is_ok_and(|hooks| hooks[hook as usize])
    }

    /// A call of one of the file's hooks, with some arguments before its parameters.
    fn call(&self, hook: HookKind, arguments: &str) -> String {
        let (module, name) = (module_name(self.plugin), HOOKS[hook as usize].1.name);
        format!("package::{module}::{name}({arguments}, package::{module}::engine_parameters(record))")
    }
}

/// All of a game's code that one surface is drawn with.
#[derive(Debug)]
pub(super) struct Code {
    /// The material's own file comes first.
    files: Vec<Rc<HookFile>>,
    /// The index of the file whose `light` runs.
    light: Option<usize>,
    /// The module that calls the files' hooks.
    chain: Shader,
}

impl Code {
    /// A material that is unlit, or is glass, `takes_plugin_light` from none.
    pub(super) fn new(files: Vec<Rc<HookFile>>, takes_plugin_light: bool) -> Option<Self> {
        if !uses_custom_code() {
            return None;
        }
        let has_light = |file: &Rc<HookFile>| file.defines(HookKind::Light);
        let own_light = (files.first()?.plugin.is_none() && has_light(&files[0])).then_some(0);
        let light = own_light.or(files.iter().rposition(has_light).filter(|_| takes_plugin_light));
        let each = |hook, arguments, statement: &str| {
            let defining = files.iter().filter(|file| file.defines(hook));
            String::from_iter(defining.map(|file| statement.replace("CALL", &file.call(hook, arguments))))
        };
        let lit = light
            .map(|index| files[index].call(HookKind::Light, "found, at"))
            .unwrap_or("vec3f(0.0)".to_owned());
        let text = engine_shaders::CUSTOM_MATERIAL
            .replace("DISPLACEMENTS", &each(HookKind::Displace, "at", "at = moved_alike(at, CALL);"))
            .replace("CUTS", &each(HookKind::Cut, "at", "is_cut |= CALL;"))
            .replace(
                "SURFACES",
                &each(HookKind::Surface, "found, at", "found = with_unit_normal(found, CALL);"),
            )
            .replace("LIGHT", &lit)
            .replace("COLORS", &each(HookKind::FinalColor, "color, found, at", "color = CALL;"));
        Some(Self { files, light, chain: Shader::new("the calls of a material's hooks", text) })
    }

    pub(super) fn has(&self, hook: HookKind) -> bool {
        match hook {
            HookKind::Light => self.light.is_some(),
            _ => self.files.iter().any(|file| file.defines(hook)),
        }
    }

    pub(super) fn reads_snapshot(&self) -> bool {
        self.files.iter().any(|file| file.reads_snapshot)
    }

    /// Whether the code reads the scene's time, and so may differ in every frame.
    pub(super) fn follows_time(&self) -> bool {
        self.files.iter().any(|file| file.follows_time)
    }

    /// The material's own module, which alone reads the parameters before its record.
    pub(super) fn own_module(&self) -> Option<&Shader> {
        self.files.first().filter(|file| file.plugin.is_none()).map(|file| &file.module)
    }

    /// A hash of the code. It is the same in every run, since it decides the order of draws.
    pub(super) fn fingerprint(&self) -> u64 {
        BuildHasherDefault::<DefaultHasher>::default().hash_one(self)
    }

    fn modules(&self) -> impl Iterator<Item = &Shader> {
        let of_files = self
            .files
            .iter()
            .flat_map(|file| file.imports.iter().map(|(_, import)| import).chain([&file.module]));
        of_files.chain([&self.chain])
    }

    pub(super) fn specialize(&self, mut desc: PipelineDesc) -> Result<PipelineDesc> {
        let mut imported = Vec::<&(String, Shader)>::new();
        for file in &self.files {
            file.hooks.clone().map_err(GpuError::from)?;
            desc = desc.module(module_name(file.plugin), file.module.clone());
            for import @ (name, module) in &file.imports {
                if imported.iter().any(|(known, other)| known == name && other.text() != module.text()) {
                    return Err(RenderError::ModuleClash(name.clone()));
                }
                imported.push(import);
                desc = desc.module(name, module.clone());
            }
        }
        let hooks =
            [HookKind::Displace, HookKind::Cut, HookKind::Surface, HookKind::Light, HookKind::FinalColor];
        let desc = desc.module("engine_hooks", self.chain.clone()).flag("custom_code", true);
        Ok(hooks.into_iter().fold(desc, |desc, hook| desc.flag(HOOKS[hook as usize].0, self.has(hook))))
    }
}

impl PartialEq for Code {
    fn eq(&self, other: &Self) -> bool {
        self.modules().eq(other.modules())
    }
}

impl Eq for Code {}

impl Hash for Code {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.modules().for_each(|module| module.hash(state));
    }
}
