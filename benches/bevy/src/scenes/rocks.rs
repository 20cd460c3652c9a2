//! `many-meshes`: no two objects share a mesh.

use std::f32::consts::PI;

use bevy::{asset::RenderAssetUsages, image::ImageSampler, prelude::*};
use image::{Rgba, RgbaImage, imageops};

use super::{
    Builder, cell, roughness,
    sheets::{around, sheets},
};

const SIDE: u32 = 64;

fn checks(m: u32) -> Image {
    let (side, color) = (4 + m % 13, [(m * 37) as u8, (m * 91) as u8, (m * 53) as u8, 255]);
    let top = RgbaImage::from_fn(SIDE, SIDE, |x, y| {
        Rgba(if (x / side + y / side).is_multiple_of(2) { color } else { [230, 230, 230, 255] })
    });
    // Bevy makes no mips.
    let mips = (0..=SIDE.ilog2()).map(|mip| imageops::thumbnail(&top, SIDE >> mip, SIDE >> mip).into_raw());
    let size = wgpu::Extent3d { width: SIDE, height: SIDE, depth_or_array_layers: 1 };
    let format = wgpu::TextureFormat::Rgba8UnormSrgb;
    let mut image = Image::new_uninit(size, wgpu::TextureDimension::D2, format, RenderAssetUsages::default());
    image.texture_descriptor.mip_level_count = SIDE.ilog2() + 1;
    Image { data: Some(mips.flatten().collect()), sampler: ImageSampler::linear(), ..image }
}

pub fn spawn(mut builder: Builder, mut images: ResMut<Assets<Image>>) {
    builder.sun();
    builder.floor(220.0);
    let material = |m: u32| {
        let base_color_texture = Some(images.add(checks(m)));
        builder.materials.add(StandardMaterial {
            base_color_texture,
            perceptual_roughness: roughness(m),
            ..default()
        })
    };
    let materials: Vec<_> = (0..500).map(material).collect();
    for (i, material) in (0..5_000).zip(materials.into_iter().cycle()) {
        let rock = builder.meshes.add(sheets(1, UVec2::new(6 + i % 7, 4 + i / 7 % 5), |_, uv| {
            let direction = (around(uv.x) * (PI * uv.y).sin()).with_y((PI * uv.y).cos());
            (direction * (0.7 + 0.2 * (9.0 * uv.y + i as f32).sin()), direction)
        }));
        builder.object(
            rock,
            material,
            Transform::from_xyz(cell(i % 100, 100, 2.0), 1.0, cell(i / 100, 50, 2.0)),
        );
    }
}
