//! The textures of `many-meshes` and `town`.

use bevy::{asset::RenderAssetUsages, image::ImageSampler, prelude::*};
use image::{Rgba, RgbaImage, imageops};

/// A square sRGB texture with its mips, which Bevy does not make.
pub fn mipped(side: u32, texel: impl Fn(u32, u32) -> [u8; 4]) -> Image {
    let top = RgbaImage::from_fn(side, side, |x, y| Rgba(texel(x, y)));
    let mips = (0..=side.ilog2()).map(|mip| imageops::thumbnail(&top, side >> mip, side >> mip).into_raw());
    let size = wgpu::Extent3d { width: side, height: side, depth_or_array_layers: 1 };
    let format = wgpu::TextureFormat::Rgba8UnormSrgb;
    let mut image = Image::new_uninit(size, wgpu::TextureDimension::D2, format, RenderAssetUsages::default());
    image.texture_descriptor.mip_level_count = side.ilog2() + 1;
    Image { data: Some(mips.flatten().collect()), sampler: ImageSampler::linear(), ..image }
}
