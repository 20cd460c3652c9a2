//! Writes the WGSL that reads typed values out of a data texture.
//!
//! A data texture is an `rgba32uint` 2d-array that holds a buffer's bytes in order, by rows and then by
//! layers. The first word of its very last texel is the buffer's size in bytes.

use std::{collections::BTreeMap, fmt::Write};

use engine_compat::Profile;
use naga::{ArraySize, Handle, Scalar, ScalarKind, Type, TypeInner, common::wgsl::TypeContext};

/// The size of the largest value that can be loaded whole, since loads are unrolled. The parts of a larger
/// value can still be loaded.
const MAX_LOADED_BYTES: u32 = 16 << 10;

/// The width of a data texture, which is a power of two. It is also the greatest height: more data adds
/// layers.
#[doc(hidden)]
pub fn data_texture_side(profile: &Profile) -> u32 {
    // Wider rows would only waste memory on small arrays: this already gives 64 MiB a layer.
    1 << profile.max_texture_size().clamp(16, 2048).ilog2()
}

pub(super) struct Loaders<'m> {
    module: &'m naga::Module,
    texture: &'m str,
    side: u32,
    /// The loader functions' names, by type and by the value's byte offset within a texel, where that is
    /// known.
    names: BTreeMap<(Handle<Type>, Option<u32>), String>,
    text: String,
}

impl<'m> Loaders<'m> {
    pub(super) fn new(module: &'m naga::Module, texture: &'m str, profile: &Profile) -> Self {
        Self {
            module,
            texture,
            side: data_texture_side(profile),
            names: BTreeMap::new(),
            text: String::new(),
        }
    }

    /// The name of the WGSL function that computes an array's length from its offset and stride.
    pub(super) fn length(&self) -> String {
        format!("engine_length_of_{}", self.texture)
    }

    /// The name of the WGSL function that loads a value of type `ty` from a byte offset. The function is
    /// generated on first use.
    pub(super) fn loader(&mut self, ty: Handle<Type>, phase: Option<u32>) -> Option<String> {
        if let Some(name) = self.names.get(&(ty, phase)) {
            return Some(name.clone());
        }
        let context = self.module.to_ctx();
        let size = self.module.types[ty].inner.try_size(context).filter(|&size| size <= MAX_LOADED_BYTES)?;
        let (texture, value) = (self.texture, self.value(ty, 0, phase)?);
        let name = format!("engine_load{}_of_{texture}", self.names.len());
        writeln!(self.text, "fn {name}(engine_at: u32) -> {} {{", context.type_to_string(ty)).ok()?;
        for texel in 0..phase.map_or(0, |phase| (phase + size).div_ceil(16)) {
            writeln!(
                self.text,
                "    let engine_{texel} = engine_texel_of_{texture}(engine_at / 16u + {texel}u);"
            )
            .ok()?;
        }
        writeln!(self.text, "    return {value};\n}}").ok()?;
        self.names.insert((ty, phase), name.clone());
        Some(name)
    }

    fn value(&self, ty: Handle<Type>, offset: u32, phase: Option<u32>) -> Option<String> {
        let scalars = |scalar: Scalar, start: u32, count: u32| {
            (0..count).map(move |index| self.scalar(scalar, start + index * u32::from(scalar.width), phase))
        };
        let parts: Option<Vec<String>> = match self.module.types[ty].inner {
            TypeInner::Scalar(scalar) => return self.scalar(scalar, offset, phase),
            TypeInner::Vector { size, scalar } => scalars(scalar, offset, size as u32).collect(),
            TypeInner::Matrix { columns, rows, scalar } => {
                let stride = (rows as u32).next_power_of_two() * u32::from(scalar.width);
                (0..columns as u32)
                    .flat_map(|column| scalars(scalar, offset + column * stride, rows as u32))
                    .collect()
            }
            TypeInner::Array { base, size: ArraySize::Constant(count), stride } => {
                (0..count.get()).map(|index| self.value(base, offset + index * stride, phase)).collect()
            }
            TypeInner::Struct { ref members, .. } => {
                members.iter().map(|member| self.value(member.ty, offset + member.offset, phase)).collect()
            }
            _ => None,
        };
        Some(format!("{}({})", self.module.to_ctx().type_to_string(ty), parts?.join(", ")))
    }

    fn scalar(&self, scalar: Scalar, offset: u32, phase: Option<u32>) -> Option<String> {
        let word = match phase.map(|phase| phase + offset) {
            Some(byte) => format!("engine_{}.{}", byte / 16, ["x", "y", "z", "w"][byte as usize % 16 / 4]),
            None => format!("engine_word_of_{}(engine_at + {offset}u)", self.texture),
        };
        match (scalar.kind, scalar.width) {
            (ScalarKind::Uint, 4) => Some(word),
            (ScalarKind::Sint, 4) => Some(format!("bitcast<i32>({word})")),
            (ScalarKind::Float, 4) => Some(format!("bitcast<f32>({word})")),
            (ScalarKind::Float, 2) => {
                Some(format!("f16(unpack2x16float({word})[(engine_at + {offset}u) / 2u % 2u])"))
            }
            _ => None,
        }
    }

    pub(super) fn finish(self) -> String {
        let access = engine_shaders::LOWERED_DATA_ARRAY.replace("SIDE", &format!("{}u", self.side));
        access.replace("ARRAY", self.texture) + &self.text
    }
}
