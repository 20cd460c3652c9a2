//! What a material has beyond metal and roughness.

use std::f32::consts::PI;

use engine_core::{
    prelude::*,
    scene::{AlphaMode, ColorSpace, Image, Texture, TextureRole, TextureSlot, UvSet},
};
use serde_json::json;

use crate::support::{Result, Studio, assert_near, chalk, gltf::Gltf, logged_warnings};

fn black_square(extensions: serde_json::Value) -> Result<Studio> {
    let mut file = Gltf::square();
    file.json["materials"][0] = json!({
        "pbrMetallicRoughness": { "baseColorFactor": [0, 0, 0, 1], "metallicFactor": 0, "roughnessFactor": 0 },
        "extensions": extensions,
    });
    Ok(Studio::showing(&file)?.0)
}

#[test]
fn a_black_mirror_reflects_what_its_ior_specular_and_coat_say() -> Result {
    let cases = [
        (json!({}), Vec3::splat(0.04)),
        (json!({ "KHR_materials_ior": { "ior": 3 } }), Vec3::splat(0.25)),
        (
            json!({ "KHR_materials_specular": { "specularFactor": 0.5, "specularColorFactor": [4, 1, 0] } }),
            vec3(0.08, 0.02, 0.0),
        ),
        (
            json!({ "KHR_materials_ior": { "ior": 3 }, "KHR_materials_clearcoat": { "clearcoatFactor": 1 } }),
            Vec3::splat(0.04 + 0.96 * 0.25),
        ),
    ];
    for (extensions, expected) in cases {
        let mut studio = black_square(extensions.clone())?;
        studio.scene().ambient = Vec3::ONE;
        studio.on_both_paths(9, |picture, path| {
            assert_near(picture.center(), expected, 0.015, (path, &extensions))
        })?;
    }
    Ok(())
}

#[test]
fn a_coat_and_sheen_have_their_own_highlights() -> Result {
    // Head-on, a coat of roughness 0.5 gives D V F = 5.093 * 1/4 * 0.04. With the light 60 degrees aside, sheen of
    // roughness 1 has D = 3 sin(30) / (2 pi) and V = 1/4, and the cosine is 1/2.
    let cases = [
        (
            "KHR_materials_clearcoat",
            json!({ "clearcoatFactor": 1, "clearcoatRoughnessFactor": 0.5 }),
            Vec3::Z,
            Vec3::splat(0.050_93),
        ),
        (
            "KHR_materials_sheen",
            json!({ "sheenColorFactor": [1, 0.5, 0], "sheenRoughnessFactor": 1 }),
            vec3(0.866, 0.0, 0.5),
            vec3(1.0, 0.5, 0.0) * 0.029_84,
        ),
    ];
    for (name, layer, light, expected) in cases {
        let mut studio =
            black_square(json!({ name: layer, "KHR_materials_specular": { "specularFactor": 0 } }))?;
        studio.scene().add(Node::sun(-light, 10.0))?;
        studio.on_both_paths(9, |picture, path| {
            assert_near(picture.center(), expected * 10.0, 0.01, (path, name))
        })?;
    }
    Ok(())
}

fn half_lit_wall() -> Result<Studio> {
    let mut studio = Studio::new()?;
    studio.add_card(4.0, Material::unlit(Vec3::ONE), vec3(2.0, 0.0, -1.0))?;
    Ok(studio)
}

#[test]
fn glass_absorbs_by_beers_law_and_bends_by_snells() -> Result {
    let mut studio = half_lit_wall()?;
    let mut glass = Material::glass(Vec3::ONE, 0.0, 1.0);
    (glass.attenuation_color, glass.attenuation_distance) = (vec3(1.0, 0.5, 0.1), 0.5);
    let pane = studio.add_card(4.0, glass, Vec3::ZERO)?;
    studio.on_both_paths(64, |picture, path| {
        assert_near(picture.at(48, 32), vec3(1.0, 0.25, 0.01) * 0.96, 0.01, path)
    })?;

    // At 30 degrees a ray goes on at asin(1/3), which is 10.53 degrees from its way, or 0.183 aside after a metre.
    studio.scene().set_rotation(pane, Quat::from_rotation_y(PI / 6.0))?;
    let picture = studio.render(200)?;
    assert!(picture.showing(Vec3::X * 0.165).x < 0.05 && picture.showing(Vec3::X * 0.2).x > 0.9);
    Ok(())
}

#[test]
fn rough_glass_blurs_an_edge_evenly() -> Result {
    let mut studio = half_lit_wall()?;
    studio.add_card(4.0, Material::glass(Vec3::ONE, 0.5, 0.0), Vec3::ZERO)?;
    let picture = studio.render(128)?;
    let [far_left, left, right, far_right] = [8, 60, 67, 119].map(|x| picture.at(x, 64).x);
    assert!(far_left < 0.01 && (0.1..0.45).contains(&left), "{far_left}, {left}");
    assert_near(vec3(left + right, far_right, 0.96), Vec3::splat(0.96), 0.02, "the light that comes through");
    Ok(())
}

#[test]
fn a_lightmap_on_the_second_coordinates_replaces_diffuse_ambient_light() -> Result {
    let mut studio = Studio::new()?;
    let image = Image::hdr(16, 1, |x, _| [[0.0; 3], [3.0, 2.0, 1.0]][x as usize / 8])?;
    let lightmap = TextureSlot::from(studio.scene().add_texture(Texture::new(image, ColorSpace::Linear)));
    let mesh = Mesh::quad(2.0).with_uvs(UvSet::Second, vec![vec2(0.75, 0.5); 4])?;
    studio.add(mesh, chalk().texture(TextureRole::Lightmap, lightmap.uv_set(UvSet::Second)), Vec3::ZERO)?;
    studio.scene().ambient = Vec3::splat(9.0);
    studio.scene().add(Node::sun(Vec3::NEG_Z, PI))?;
    studio.on_both_paths(9, |picture, path| assert_near(picture.center(), vec3(4.0, 3.0, 2.0), 0.005, path))
}

#[test]
fn the_ninth_texture_is_left_out_with_one_warning() -> Result {
    use TextureRole::*;
    let mut studio = Studio::new()?;
    let mut flat = |texel| {
        studio
            .scene()
            .add_texture(Texture::new(Image::rgba8(1, 1, |_, _| texel).unwrap(), ColorSpace::Linear))
    };
    let [white, open, up, black] = [[255; 4], [255; 4], [128, 128, 255, 255], [0; 4]].map(&mut flat);
    let mut material = Material::dielectric(Vec3::ZERO, 0.0)
        .texture(Normal, up)
        .texture(Specular, black)
        .texture(Occlusion, open);
    (material.clearcoat, material.sheen_color) = (1e-6, Vec3::splat(1e-6));
    let roles = [BaseColor, MetallicRoughness, Emissive, Clearcoat, SheenColor, SpecularColor];
    studio.add_card(
        2.0,
        roles.into_iter().fold(material, |material, role| material.texture(role, white)),
        Vec3::ZERO,
    )?;
    studio.scene().ambient = Vec3::ONE;
    studio.on_both_paths(9, |picture, path| assert_near(picture.center(), Vec3::splat(0.04), 0.01, path))?;
    assert_eq!(
        logged_warnings(),
        [
            r#"engine_render::cache::materials: material "" has more than 8 textures, and is drawn without [Specular]"#
        ]
    );
    Ok(())
}

#[test]
fn each_way_of_blending_follows_its_formula() -> Result {
    let (behind, color) = (vec3(0.2, 0.4, 0.8), vec3(1.0, 0.5, 0.0));
    let cases = [
        (AlphaMode::Premultiplied, color + behind * 0.75),
        (AlphaMode::Additive, color * 0.25 + behind),
        (AlphaMode::Multiply, behind * Vec3::ONE.lerp(color, 0.25)),
    ];
    for (mode, expected) in cases {
        let mut studio = Studio::new()?;
        studio.scene().background = Background::Color(behind);
        studio.add_card(2.0, Material::unlit(color).blended(0.25).alpha_mode(mode), Vec3::ZERO)?;
        assert_near(studio.render(9)?.center(), expected, 0.005, mode);
    }
    Ok(())
}

#[test]
fn depth_state_and_order_decide_which_surface_shows() -> Result {
    type Change = fn(&mut Material);
    let cases: [(Change, Vec3); 4] = [
        (|_| (), Vec3::X),
        (|behind| behind.depth_test = false, Vec3::Y),
        (|behind| behind.depth_bias = 0.6, Vec3::Y),
        (|behind| (behind.depth_test, behind.draw_order) = (false, -1), Vec3::Z),
    ];
    for (index, (change, expected)) in cases.into_iter().enumerate() {
        let (mut studio, mut behind, mut last) =
            (Studio::new()?, Material::unlit(Vec3::Y), Material::unlit(Vec3::Z));
        change(&mut behind);
        last.depth_test = index < 3;
        studio.add_card(2.0, Material::unlit(Vec3::X), Vec3::ZERO)?;
        studio.add_card(2.0, behind, Vec3::NEG_Z * 0.5)?;
        studio.add_card(2.0, last, Vec3::NEG_Z)?;
        studio.on_both_paths(9, |picture, path| {
            assert_near(picture.center(), expected, 0.005, (path, index))
        })?;
    }
    Ok(())
}
