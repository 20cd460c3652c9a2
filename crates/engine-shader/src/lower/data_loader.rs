//! Writes the WGSL that reads typed values out of a data texture, or out of a uniform array of texels.
//!
//! A data texture is an `rgba32uint` 2d-array that holds a buffer's bytes in order, by rows and then by
//! layers. The first word of its very last texel is the buffer's size in bytes.

use std::fmt::Write;

use engine_compat::Profile;

use crate::{
    ScalarType,
    program::{StructField, Type},
};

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
    variable: &'m str,
    /// What each loader function loads: a type, and the value's byte offset within a texel, where that is known.
    loaded: Vec<(String, Option<u32>)>,
    text: String,
}

impl<'m> Loaders<'m> {
    pub(super) fn of_texture(variable: &'m str, profile: &Profile) -> Self {
        let side = format!("{}u", data_texture_side(profile));
        Self::new(variable, &engine_shaders::LOWERED_DATA_ARRAY.replace("SIDE", &side))
    }

    pub(super) fn of_uniform(variable: &'m str) -> Self {
        Self::new(variable, engine_shaders::LOWERED_UNIFORM)
    }

    fn new(variable: &'m str, access: &str) -> Self {
        let text = [access, engine_shaders::LOWERED_WORD].concat().replace("ARRAY", variable);
        Self { variable, loaded: Vec::new(), text }
    }

    /// The name of the WGSL function that computes an array's length from its offset and stride.
    pub(super) fn length(&self) -> String {
        format!("engine_length_of_{}", self.variable)
    }

    /// The name of the WGSL function that loads a value of type `ty` from a byte offset. The function is
    /// generated on first use.
    pub(super) fn loader(&mut self, ty: &Type, phase: Option<u32>) -> Option<String> {
        let (variable, key) = (self.variable, (ty.to_string(), phase));
        let name = |index: usize| format!("engine_load{index}_of_{variable}");
        if let Some(index) = self.loaded.iter().position(|known| *known == key) {
            return Some(name(index));
        }
        let size = Some(ty.size()).filter(|&size| size <= MAX_LOADED_BYTES)?;
        let (name, value) = (name(self.loaded.len()), self.value(ty, 0, phase)?);
        writeln!(self.text, "fn {name}(engine_at: u32) -> {ty} {{").ok()?;
        for texel in 0..phase.map_or(0, |phase| (phase + size).div_ceil(16)) {
            writeln!(
                self.text,
                "    let engine_{texel} = engine_texel_of_{variable}(engine_at / 16u + {texel}u);"
            )
            .ok()?;
        }
        writeln!(self.text, "    return {value};\n}}").ok()?;
        self.loaded.push(key);
        Some(name)
    }

    fn value(&self, ty: &Type, offset: u32, phase: Option<u32>) -> Option<String> {
        let scalars = |scalar: ScalarType, start: u32, count: u32| {
            (0..count).map(move |index| self.scalar(scalar, start + index * scalar.size(), phase))
        };
        let parts: Vec<String> = match *ty {
            Type::Scalar(scalar) => return Some(self.scalar(scalar, offset, phase)),
            Type::Vector { scalar, size } => scalars(scalar, offset, size).collect(),
            Type::Matrix { scalar, columns, rows } => {
                let stride = Type::column_stride(scalar, rows);
                (0..columns).flat_map(|column| scalars(scalar, offset + column * stride, rows)).collect()
            }
            Type::Array { ref element, count, stride } => {
                let count = count.filter(|_| stride > 0)?;
                (0..count)
                    .map(|index| self.value(element, offset + index * stride, phase))
                    .collect::<Option<_>>()?
            }
            Type::Struct { ref fields, .. } => {
                let value = |field: &StructField| self.value(&field.ty, offset + field.offset, phase);
                fields.iter().map(value).collect::<Option<_>>()?
            }
        };
        Some(format!("{ty}({})", parts.join(", ")))
    }

    fn scalar(&self, scalar: ScalarType, offset: u32, phase: Option<u32>) -> String {
        let word = match phase.map(|phase| phase + offset) {
            Some(byte) => format!("engine_{}.{}", byte / 16, ["x", "y", "z", "w"][byte as usize % 16 / 4]),
            None => format!("engine_word_of_{}(engine_at + {offset}u)", self.variable),
        };
        match scalar {
            ScalarType::U32 => word,
            ScalarType::I32 | ScalarType::F32 => format!("bitcast<{}>({word})", scalar.name()),
            ScalarType::F16 => format!("f16(unpack2x16float({word})[(engine_at + {offset}u) / 2u % 2u])"),
        }
    }

    pub(super) fn finish(self) -> String {
        self.text
    }
}
