use engine_core::{
    prelude::*,
    scene::{ColorSpace, Image, MaterialId, Texture, TextureRole, UvSet},
};

use super::Result;

const SIDE: u32 = 256;

/// How high a point of the two-by-two pattern is, from 0 in a joint to 1 on a tile.
fn height(x: f32, y: f32) -> f32 {
    let from_edge =
        |at: f32| (at / SIDE as f32 * 2.0).rem_euclid(1.0).min((-at / SIDE as f32 * 2.0).rem_euclid(1.0));
    let rise = (from_edge(x).min(from_edge(y)) / 0.03).min(1.0);
    rise * rise * (3.0 - 2.0 * rise)
}

/// Polished tiles in two colours, with colour, roughness, normal and occlusion textures.
pub(super) fn material(scene: &mut Scene, colors: [Vec3; 2]) -> Result<MaterialId> {
    let mut texture = |space, texel: &dyn Fn(f32, f32) -> Vec3| {
        let bytes = |x, y| {
            (texel(x as f32 + 0.5, y as f32 + 0.5).extend(1.0) * 255.0)
                .round()
                .to_array()
                .map(|value| value as u8)
        };
        Image::rgba8(SIDE, SIDE, bytes).map(|image| scene.add_texture(Texture::new(image, space)))
    };
    let half = SIDE as f32 / 2.0;
    let color = texture(ColorSpace::Srgb, &|x, y| {
        colors[usize::from((x < half) == (y < half))] * (0.6 + 0.4 * height(x, y))
    })?;
    let packed =
        texture(ColorSpace::Linear, &|x, y| vec3(0.5 + 0.5 * height(x, y), 0.9 - 0.6 * height(x, y), 0.0))?;
    let normal = texture(ColorSpace::Linear, &|x, y| {
        vec3(height(x - 1.0, y) - height(x + 1.0, y), height(x, y + 1.0) - height(x, y - 1.0), 1.5)
            .normalize()
            * 0.5
            + 0.5
    })?;
    scene.add_material(
        Material::dielectric(Vec3::ONE, 1.0)
            .texture(TextureRole::BaseColor, color)
            .texture(TextureRole::MetallicRoughness, packed)
            .texture(TextureRole::Occlusion, packed)
            .texture(TextureRole::Normal, normal),
    )
}

/// A square floor whose tiles are `tile` metres wide.
pub(super) fn floor(side: f32, tile: f32) -> Result<Mesh> {
    let plane = Mesh::plane(side);
    let uvs = plane.positions().iter().map(|position| vec2(position.x, position.z) / (2.0 * tile)).collect();
    plane.with_uvs(UvSet::First, uvs)
}
