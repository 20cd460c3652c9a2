//! The two tables for image-based light that `build.rs` works out.

use engine_resources::{Gpu, Texture};

use crate::Result;

/// Half floats, in RGBA.
const TEXELS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/albedo_tables"));

/// The texture's width: the two square tables lie side by side.
pub(super) const WIDTH: u32 = (TEXELS.len() / size_of::<[u16; 4]>() * 2).isqrt() as u32;

/// Writes the tables into the corner of a texture's first layer.
pub(super) fn write(gpu: &Gpu, tables: &Texture) -> Result<()> {
    Ok(gpu.write_texture(&tables.region().layer(0).rect(0, 0, WIDTH, WIDTH / 2), TEXELS)?)
}
