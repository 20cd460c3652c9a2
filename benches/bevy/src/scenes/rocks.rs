//! `many-meshes`: no two objects share a mesh.

use std::f32::consts::PI;

use bevy::prelude::*;

use super::{
    Builder, cell, roughness,
    sheets::{around, sheets},
    texture::mipped,
};

const SIDE: u32 = 64;

fn checks(m: u32) -> Image {
    let (side, color) = (4 + m % 13, [(m * 37) as u8, (m * 91) as u8, (m * 53) as u8, 255]);
    mipped(SIDE, |x, y| if (x / side + y / side).is_multiple_of(2) { color } else { [230, 230, 230, 255] })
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
