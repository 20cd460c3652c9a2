use std::marker::PhantomData;

use glam::{Vec2, Vec3, Vec4};

use crate::{
    SceneError,
    error::{Result, ensure},
    id::{GlobalId, slot_of},
};

/// An `f32`, a `vec2f`, a `vec3f` or a `vec4f` for a [`CustomMaterial`](crate::CustomMaterial), or a [`Global`] of one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Parameter {
    pub(crate) numbers: Vec4,
    width: u8,
    pub(crate) global: Option<GlobalId>,
}

/// A parameter that any materials and plugins of a scene can share. See [`Scene::add_global`](crate::Scene::add_global).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Global<T> {
    pub(crate) id: GlobalId,
    pub(crate) of: PhantomData<T>,
}

/// A type that a parameter can have: `f32`, `Vec2`, `Vec3` or `Vec4`.
pub trait ParameterValue: Into<Parameter> + Default {}

impl Parameter {
    /// The parameter's own numbers, padded with zeros, and how many count.
    #[doc(hidden)]
    pub fn numbers(self) -> (Vec4, u8) {
        (self.numbers, self.width)
    }

    /// The slot of the global that the parameter follows.
    #[doc(hidden)]
    pub fn global_slot(self) -> Option<usize> {
        self.global.map(slot_of)
    }

    /// The parameter's type in WGSL.
    pub fn type_name(self) -> &'static str {
        ["f32", "vec2f", "vec3f", "vec4f"][usize::from(self.width) - 1]
    }

    pub(crate) fn check(self) -> Result<()> {
        ensure(self.numbers.is_finite(), SceneError::NotFinite("a custom material's numbers"))
    }
}

impl<T: ParameterValue> From<Global<T>> for Parameter {
    fn from(global: Global<T>) -> Self {
        Self { global: Some(global.id), ..T::default().into() }
    }
}

macro_rules! parameter_values {
    ($($source:ty, $width:literal, $pad:expr;)*) => {$(
        impl ParameterValue for $source {}

        impl From<$source> for Parameter {
            fn from(value: $source) -> Self {
                let pad: fn($source) -> Vec4 = $pad;
                Self { numbers: pad(value), width: $width, global: None }
            }
        }
    )*};
}

parameter_values! {
    f32, 1, |value| Vec4::X * value;
    Vec2, 2, |value| value.extend(0.0).extend(0.0);
    Vec3, 3, |value| value.extend(0.0);
    Vec4, 4, |value| value;
}
