use std::{collections::BTreeMap, sync::Arc};

use glam::{Vec2, Vec3, Vec4};

use crate::{
    SceneError, TextureSlot,
    error::{Result, ensure},
};

/// An `f32`, a `vec2f`, a `vec3f` or a `vec4f` for a [`CustomMaterial`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Parameter {
    numbers: Vec4,
    width: u8,
}

impl Parameter {
    /// Its numbers, padded with zeros, and how many are its own.
    #[doc(hidden)]
    pub fn numbers(self) -> (Vec4, u8) {
        (self.numbers, self.width)
    }
}

macro_rules! parameter_from {
    ($($source:ty, $width:literal, $pad:expr;)*) => {$(
        impl From<$source> for Parameter {
            fn from(value: $source) -> Self {
                let pad: fn($source) -> Vec4 = $pad;
                Self { numbers: pad(value), width: $width }
            }
        }
    )*};
}

parameter_from! {
    f32, 1, |value| Vec4::X * value;
    Vec2, 2, |value| value.extend(0.0).extend(0.0);
    Vec3, 3, |value| value.extend(0.0);
    Vec4, 4, |value| value;
}

/// A game's own shader code for a material. It defines any of `surface`, `displace` and `light`, and is given the
/// struct `Parameters`, and each texture as `NAME` and `NAME_sampler`. Materials that differ only in their
/// parameters' values share a draw call.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CustomMaterial {
    /// The file name that errors show.
    pub file: Arc<str>,
    /// WESL.
    pub source: Arc<str>,
    /// The members of `Parameters`.
    pub parameters: BTreeMap<String, Parameter>,
    /// They count among the material's 8, before any other.
    pub textures: BTreeMap<String, TextureSlot>,
    /// The farthest that `displace` moves a vertex, in metres. Culling allows for it.
    pub reach: f32,
    embedding: Option<Embedding>,
}

/// What [`custom_material!`](crate::custom_material) embedded, and in which Rust file.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Embedding {
    text: &'static str,
    rust_file: &'static str,
}

/// Embeds a [`CustomMaterial`]'s file, found as [`include_str!`] finds it.
#[macro_export]
macro_rules! custom_material {
    ($path:literal) => {
        $crate::CustomMaterial::embedded(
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
}

impl CustomMaterial {
    /// Code with no parameters or textures yet.
    pub fn new(file: impl Into<Arc<str>>, source: impl Into<Arc<str>>) -> Self {
        Self {
            file: file.into(),
            source: source.into(),
            parameters: BTreeMap::new(),
            textures: BTreeMap::new(),
            reach: 0.0,
            embedding: None,
        }
    }

    /// As [`new`](Self::new), with the Rust file to whose folder `file` is relative. Hot reload finds the file by it.
    #[doc(hidden)]
    pub fn embedded(file: &str, text: &'static str, rust_file: Option<&'static str>) -> Self {
        Self { embedding: rust_file.map(|rust_file| Embedding { text, rust_file }), ..Self::new(file, text) }
    }

    /// The Rust file that embedded the code, as `file!()` gave it. `None` once the game has replaced `source`.
    #[doc(hidden)]
    pub fn rust_file(&self) -> Option<&'static str> {
        self.embedding
            .filter(|embedding| *embedding.text == *self.source)
            .map(|embedding| embedding.rust_file)
    }

    /// Adds a parameter, or changes its value.
    pub fn parameter(mut self, name: impl Into<String>, value: impl Into<Parameter>) -> Self {
        self.parameters.insert(name.into(), value.into());
        self
    }

    /// Adds a texture.
    pub fn texture(mut self, name: impl Into<String>, slot: impl Into<TextureSlot>) -> Self {
        self.textures.insert(name.into(), slot.into());
        self
    }

    /// Says how far `displace` moves a vertex.
    pub fn reach(self, reach: f32) -> Self {
        Self { reach, ..self }
    }

    pub(super) fn check(&self) -> Result<()> {
        for name in self.parameters.keys().chain(self.textures.keys()) {
            let is_word = name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
            ensure(is_word && name.starts_with(char::is_alphabetic), SceneError::ShaderName(name.clone()))?;
        }
        ensure(
            self.textures.len() <= super::Material::MAX_TEXTURES,
            SceneError::OutOfRange("a custom material has at most 8 textures"),
        )?;
        let is_finite =
            self.reach.is_finite() && self.parameters.values().all(|value| value.numbers.is_finite());
        ensure(is_finite, SceneError::NotFinite("a custom material's numbers"))
    }
}
