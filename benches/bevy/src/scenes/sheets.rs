//! The meshes of `many-meshes`, `crowd` and `town`.

use std::f32::consts::TAU;

use bevy::{
    asset::RenderAssetUsages,
    mesh::{Indices, PrimitiveTopology},
    prelude::*,
};

pub fn around(turns: f32) -> Vec3 {
    Vec3::new((TAU * turns).cos(), 0.0, (TAU * turns).sin())
}

/// Sheets of quads, from a function of the sheet and the UV to a position and a normal.
pub fn sheets(count: u32, quads: UVec2, mut point: impl FnMut(u32, Vec2) -> (Vec3, Vec3)) -> Mesh {
    let (mut positions, mut normals, mut uvs, mut indices) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    let width = quads.x + 1;
    for sheet in 0..count {
        for corner in (0..=quads.y).flat_map(|y| (0..width).map(move |x| UVec2::new(x, y))) {
            if corner.cmplt(quads).all() {
                indices
                    .extend([0, 1, width, 1, width + 1, width].map(|offset| positions.len() as u32 + offset));
            }
            let uv = corner.as_vec2() / quads.as_vec2();
            let (position, normal) = point(sheet, uv);
            positions.push(position);
            normals.push(normal);
            uvs.push(uv);
        }
    }
    Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, positions)
        .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, normals)
        .with_inserted_attribute(Mesh::ATTRIBUTE_UV_0, uvs)
        .with_inserted_indices(Indices::U32(indices))
}
