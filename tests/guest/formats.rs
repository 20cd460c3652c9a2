//! The desktop's tests run this too.

use anyhow::{Result, ensure};
use engine_core::{
    bytemuck::cast_slice,
    gpu::{TextureDesc, TextureFormat::*},
    prelude::*,
};

/// Every colour format that can be drawn to, in a part of a layer of an array.
pub(crate) async fn each_comes_back_as_it_was_written(gpu: &Gpu) -> Result<()> {
    let bytes: Vec<u8> = (0..96_u32).map(|index| (index * 89 + 3) as u8).collect();
    let floats: Vec<f32> = (0..24_u8).map(|index| (f32::from(index) - 7.5) * 1.37).collect();
    let halves: Vec<_> = floats.iter().map(|&float| half::f16::from_f32(float)).collect();
    let families: [(&[_], &[u8]); 6] = [
        (&[R8Unorm, Rg8Unorm, Rgba8Unorm, Rgba8UnormSrgb, Bgra8Unorm, Rgb10a2Unorm], &bytes),
        (&[R8Uint, Rg8Uint, Rgba8Uint, R16Uint, Rg16Uint, Rgba16Uint, R32Uint, Rg32Uint, Rgba32Uint], &bytes),
        (&[R8Sint, Rg8Sint, Rgba8Sint, R16Sint, Rg16Sint, Rgba16Sint, R32Sint, Rg32Sint, Rgba32Sint], &bytes),
        (&[Rgb10a2Uint], &bytes),
        (&[R16Float, Rg16Float, Rgba16Float], cast_slice(&halves)),
        (&[R32Float, Rg32Float, Rgba32Float], cast_slice(&floats)),
    ];
    for (formats, texels) in families {
        for &format in formats {
            let texture = gpu.texture(&TextureDesc::d2_array("texels", format, 4, 4, 2))?;
            let region = texture.region().layer(1).rect(1, 2, 3, 2);
            let written = &texels[..6 * format.block_copy_size(None).unwrap_or_default() as usize];
            gpu.write_texture(&region, written)?;
            let read = gpu.read_texture(&region)?.finish().await?;
            ensure!(read.format == format && read.bytes == written, "{written:?} came back as {read:?}");
        }
    }
    Ok(())
}
