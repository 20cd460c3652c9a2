//! On a GPU, textured and custom materials read their records from a storage buffer. A software adapter takes another
//! variant, so these tests have it pose as hardware.

use engine_core::{
    device::Restrictions,
    prelude::*,
    scene::{AlphaMode, ColorSpace, CustomMaterial, TextureRole, UvSet},
};

use crate::support::{Result, Studio, assert_near, assert_same_picture, chalk};

fn hardware_studio() -> Result<Studio> {
    let studio = Studio::with(Requirements::default().restrict("hardware".parse::<Restrictions>()?))?;
    assert!(!studio.engine.gpu().capabilities().is_software);
    Ok(studio)
}

/// A triangle over the lower left half of the view, across which u and v run from 0 to 1. The tests stay clear of its edges,
/// where Mesa gets this variant's derivatives wrong.
fn triangle() -> Result<Mesh> {
    let corners = vec![vec3(-1.0, -1.0, 0.0), vec3(1.0, -1.0, 0.0), vec3(-1.0, 1.0, 0.0)];
    let uvs = corners.iter().map(|corner| vec2(corner.x, -corner.y) * 0.5 + 0.5).collect();
    Ok(Mesh::new(corners, vec![0, 1, 2])?.with_normals(vec![Vec3::Z; 3])?.with_uvs(UvSet::ALL[0], uvs)?)
}

#[test]
fn textures_and_parameters_give_their_values() -> Result {
    let mut studio = hardware_studio()?;
    let halves = |x, _| if x < 8 { [255, 0, 0, 255] } else { [0, 51, 0, 255] };
    let color = studio.add_texture([16, 16], ColorSpace::Linear, halves)?;
    let glow = studio.add_texture([1, 1], ColorSpace::Linear, |_, _| [0, 0, 102, 255])?;
    let code = "import engine::point::Point; import engine::surface::Surface;
        fn surface(found: Surface, at: Point, parameters: Parameters) -> Surface {
            var out = found;
            out.emissive *= parameters.gain;
            return out;
        }";
    let material = chalk()
        .emissive(Vec3::ONE)
        .texture(TextureRole::BaseColor, color)
        .texture(TextureRole::Emissive, glow);
    studio.add(
        triangle()?,
        material.custom(CustomMaterial::new("gain.wesl", code).parameter("gain", 2.0)),
        Vec3::ZERO,
    )?;
    studio.scene().ambient = Vec3::splat(0.5);
    studio.on_both_paths(32, |picture, path| {
        assert_near(picture.at(8, 20), vec3(0.5, 0.0, 0.8), 0.01, path);
        assert_near(picture.at(20, 28), vec3(0.0, 0.1, 0.8), 0.01, path);
    })
}

#[test]
fn a_material_with_every_common_texture_looks_as_it_does_in_the_software_variant() -> Result {
    for alpha_mode in [AlphaMode::Opaque, AlphaMode::Mask(0.5), AlphaMode::Blend] {
        let mut pictures = Vec::new();
        for mut studio in [hardware_studio()?, Studio::new()?] {
            use TextureRole::*;
            let mut material =
                Material::metal(Vec3::ONE, 1.0).emissive(Vec3::splat(0.2)).alpha_mode(alpha_mode);
            for (index, role) in (1..).zip([BaseColor, Normal, MetallicRoughness, Emissive, Occlusion]) {
                let texel = |x: u32, y: u32| {
                    [x * index, y * 2, 200 + (x ^ y) % 50, 255 - x % 64 * 3].map(|value| value as u8)
                };
                material = material.texture(role, studio.add_texture([256, 256], ColorSpace::Linear, texel)?);
            }
            studio.add(triangle()?, material, Vec3::ZERO)?;
            studio.scene().ambient = Vec3::splat(0.4);
            studio.scene().add(Node::light(Light::directional(1.0).casts_shadow(false)))?;
            pictures.push(image::imageops::crop_imm(&studio.screenshot()?, 2, 34, 28, 28).to_image());
        }
        assert!(pictures[0][(4, 4)] != pictures[0][(24, 20)]);
        assert_same_picture(&pictures[0], &pictures[1], alpha_mode);
    }
    Ok(())
}
