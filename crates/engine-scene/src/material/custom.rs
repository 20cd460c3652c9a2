use std::collections::BTreeMap;

use super::{Parameter, ShaderFile};
use crate::{
    ArrayId, SceneError, TextureSlot,
    error::{Result, ensure},
};

/// A game's own shader code, for one material or, as a [plugin](crate::Scene::add_plugin), for many. It defines any of
/// `displace`, `is_cut_away`, `surface`, `light` and `final_color`. It is given the struct `Parameters`, each texture as
/// `NAME` and `NAME_sampler`, and each array as `NAME`. Materials that differ only in their parameters' values share a draw call.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CustomMaterial {
    /// The file that has the hooks.
    pub code: ShaderFile,
    /// The files that the code imports as `package::NAME`.
    pub modules: BTreeMap<String, ShaderFile>,
    /// The members of `Parameters`.
    pub parameters: BTreeMap<String, Parameter>,
    /// They count among the material's 8, before any other.
    pub textures: BTreeMap<String, TextureSlot>,
    /// Each is an `array<vec4f>`, and counts as a texture.
    pub arrays: BTreeMap<String, ArrayId>,
    /// The farthest that `displace` moves a vertex, in metres. Culling allows for it.
    pub reach: f32,
}

/// Embeds a [`CustomMaterial`]'s file, found as [`include_str!`] finds it. Any further files are its modules:
/// after `custom_material!("grass.wesl", "wind.wesl")`, the first can `import package::wind::gust;`.
#[macro_export]
macro_rules! custom_material {
    (@file $path:literal) => {
        $crate::ShaderFile::embedded(
            $path,
            include_str!($path),
            // `file!()` is absolute in a crate outside the workspace, and a release build must not hold such a path.
            const {
                match file!().as_bytes() {
                    [b'/' | b'\\', ..] | [_, b':', ..] if !cfg!(debug_assertions) => None,
                    _ => Some(file!()),
                }
            },
        )
    };
    ($path:literal $(, $module:literal)* $(,)?) => {
        $crate::CustomMaterial::from($crate::custom_material!(@file $path))$(.module($crate::custom_material!(@file $module)))*
    };
}

impl From<ShaderFile> for CustomMaterial {
    fn from(code: ShaderFile) -> Self {
        super::note_custom_code();
        let (modules, parameters, textures, arrays) = Default::default();
        Self { code, modules, parameters, textures, arrays, reach: 0.0 }
    }
}

impl CustomMaterial {
    /// Code with no parameters or textures yet. `file` is the name that errors show, and `source` is WESL.
    pub fn new(file: impl Into<std::sync::Arc<str>>, source: impl Into<std::sync::Arc<str>>) -> Self {
        ShaderFile::new(file, source).into()
    }

    /// Adds a module, which is named after its file: `shaders/wind.wesl` is `package::wind`.
    pub fn module(mut self, module: ShaderFile) -> Self {
        self.modules.insert(module.stem().to_owned(), module);
        self
    }

    /// Adds a parameter, or changes its value. A [`Global`](crate::Global) makes it follow the scene's value.
    pub fn parameter(mut self, name: impl Into<String>, value: impl Into<Parameter>) -> Self {
        self.parameters.insert(name.into(), value.into());
        self
    }

    /// Adds a texture.
    pub fn texture(mut self, name: impl Into<String>, slot: impl Into<TextureSlot>) -> Self {
        self.textures.insert(name.into(), slot.into());
        self
    }

    /// Adds one of the scene's data arrays.
    pub fn array(mut self, name: impl Into<String>, array: ArrayId) -> Self {
        self.arrays.insert(name.into(), array);
        self
    }

    /// Says how far `displace` moves a vertex.
    pub fn reach(self, reach: f32) -> Self {
        Self { reach, ..self }
    }

    /// How many of a material's 8 textures the code takes.
    pub fn texture_count(&self) -> usize {
        self.textures.len() + self.arrays.len()
    }

    /// The parameter of a name, which must have the type of `value`.
    pub(crate) fn parameter_like(&self, name: &str, value: Parameter) -> Result<Parameter> {
        let unknown = || SceneError::unknown("parameter", name, self.parameters.keys().map(String::as_str));
        let known = *self.parameters.get(name).ok_or_else(unknown)?;
        let (declared, given) = (known.type_name(), value.type_name());
        if declared != given {
            return Err(SceneError::ParameterType { name: name.to_owned(), declared, given });
        }
        value.check().map(|()| known)
    }

    pub(crate) fn check(&self) -> Result<()> {
        let bound = || self.textures.keys().chain(self.arrays.keys());
        for name in self.parameters.keys().chain(bound()).chain(self.modules.keys()) {
            let is_word = name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
            ensure(is_word && name.starts_with(char::is_alphabetic), SceneError::ShaderName(name.clone()))?;
        }
        ensure(
            self.texture_count() <= super::Material::MAX_TEXTURES,
            SceneError::OutOfRange("a custom material has at most 8 textures and arrays"),
        )?;
        ensure(self.reach.is_finite(), SceneError::NotFinite("a custom material's numbers"))?;
        self.parameters.values().try_for_each(|value| value.check())
    }
}
