//! Materials, from glTF files where the loader has a part in the result.

use engine_core::{
    prelude::*,
    render::passes::{Channel, DebugView},
    scene::{ColorSpace, Image, Texture, TextureRole},
};
use serde_json::json;

use crate::support::{Result, Studio, assert_near, gltf::Gltf, ktx, linear_to_srgb};

/// The value of a data channel in the middle of the picture.
fn channel(studio: &mut Studio, channel: Channel) -> Result<Vec3> {
    studio.engine.find_pass_mut::<DebugView>()?.channel = Some(channel);
    let shown = studio.render(9)?.center();
    Ok(if matches!(channel, Channel::BaseColor | Channel::Emissive) {
        shown
    } else {
        shown.map(linear_to_srgb)
    })
}

fn glowing(color: Vec3) -> Material {
    Material::metal(Vec3::ZERO, 1.0).emissive(color)
}

#[test]
fn each_texture_multiplies_its_factor() -> Result {
    let mut file = Gltf::square();
    // The same bytes are light in a colour texture (188 is 0.503), and plain numbers in a data texture.
    let shared = file.texture(&[[188, 102, 51, 255]]);
    file.json["materials"][0] = json!({
        "pbrMetallicRoughness": {
            "baseColorTexture": shared, "baseColorFactor": [0.5, 1.0, 1.0, 1.0],
            "metallicRoughnessTexture": shared, "roughnessFactor": 0.5, "metallicFactor": 1.0,
        },
        "occlusionTexture": { "index": shared["index"], "strength": 0.5 },
        "emissiveTexture": shared, "emissiveFactor": [1.0, 1.0, 0.0],
        "extensions": { "KHR_materials_emissive_strength": { "emissiveStrength": 4.0 } },
    });
    let (mut studio, _) = Studio::showing(&file)?;
    let expected = [
        (Channel::BaseColor, vec3(0.2514, 0.1329, 0.0331)),
        (Channel::Roughness, Vec3::splat(0.2)),
        (Channel::Metallic, Vec3::splat(0.2)),
        (Channel::Occlusion, Vec3::splat(0.5 + 0.5 * 188.0 / 255.0)),
        (Channel::Emissive, vec3(2.0115, 0.5315, 0.0)),
        (Channel::Normal, vec3(0.5, 0.5, 1.0)),
        (Channel::Depth, Vec3::splat(10.0 / 15.0)),
    ];
    for (shown, value) in expected {
        assert_near(channel(&mut studio, shown)?, value, 0.01, shown);
    }
    Ok(())
}

#[test]
fn a_normal_texture_tilts_alike_with_given_generated_and_estimated_tangents() -> Result {
    // To the right and up the image: (0.48, 0.6, 0.64).
    let texel = [189, 204, 209, 255];
    let mut generated = Gltf::square();
    generated.json["materials"][0]["normalTexture"] = generated.texture(&[texel]);
    generated.json["materials"][0]["doubleSided"] = true.into();
    let mut given = generated.clone();
    given.json["meshes"][0]["primitives"][0]["attributes"]["TANGENT"] =
        given.accessor(&[[1.0_f32, 0.0, 0.0, 1.0]; 4], 5126, "VEC4").into();
    let mut estimated = generated.clone();
    estimated.json["meshes"][0]["primitives"][0]["attributes"].as_object_mut().unwrap().remove("NORMAL");

    for (name, file) in [("given", given), ("generated", generated), ("estimated", estimated)] {
        let (mut studio, root) = Studio::showing(&file)?;
        let poses = [
            (Transform::IDENTITY, vec3(0.48, 0.6, 0.64)),
            (Transform::IDENTITY.scaled(vec3(-1.0, 1.0, 1.0)), vec3(-0.48, 0.6, 0.64)),
            // From behind, the whole normal is reversed.
            (
                Transform::IDENTITY.rotated(Quat::from_rotation_y(std::f32::consts::PI)),
                vec3(0.48, -0.6, 0.64),
            ),
        ];
        for (pose, normal) in poses {
            studio.scene().set_transform(root, pose)?;
            assert_near(channel(&mut studio, Channel::Normal)?, normal * 0.5 + 0.5, 0.01, (name, pose));
        }
    }
    Ok(())
}

#[test]
fn normals_stay_at_right_angles_under_uneven_scale() -> Result {
    let mut studio = Studio::new()?;
    let parent = studio.scene().add(Node::default().at(Transform::IDENTITY.scaled(vec3(1.0, 1.0, 2.0))))?;
    let slope = Transform::IDENTITY.rotated(Quat::from_rotation_x(std::f32::consts::FRAC_PI_4));
    let card = studio.add(Mesh::plane(2.0), Material::default(), slope)?;
    studio.scene().set_parent(card, Some(parent))?;
    assert_near(
        channel(&mut studio, Channel::Normal)?,
        vec3(0.0, 2.0, 1.0).normalize() * 0.5 + 0.5,
        0.01,
        "normal",
    );
    Ok(())
}

#[test]
fn alpha_is_ignored_cut_or_blended() -> Result {
    for (mode, left, right) in [("OPAQUE", 1.0, 1.0), ("MASK", 0.0, 1.0), ("BLEND", 0.2, 0.8)] {
        let mut file = Gltf::square();
        let texture = file.texture(&[[0, 0, 0, 51], [0, 0, 0, 204]]);
        file.json["materials"][0] = json!({ "pbrMetallicRoughness": { "baseColorTexture": texture }, "emissiveFactor": [1, 0, 0], "alphaMode": mode });
        let (mut studio, _) = Studio::showing(&file)?;
        studio.scene().background = Background::Color(Vec3::Z);
        let picture = studio.render(8)?;
        assert_near(picture.at(1, 4), Vec3::Z.lerp(Vec3::X, left), 0.005, mode);
        assert_near(picture.at(6, 4), Vec3::Z.lerp(Vec3::X, right), 0.005, mode);
    }
    Ok(())
}

#[test]
fn blended_surfaces_are_drawn_far_to_near_and_hidden_by_opaque_ones() -> Result {
    let mut studio = Studio::new()?;
    studio.add_card(2.0, glowing(Vec3::X).blended(0.5), Vec3::Z * 2.0)?;
    studio.add_card(2.0, glowing(Vec3::ONE).blended(0.5), Vec3::NEG_Z)?;
    studio.add_card(2.0, glowing(Vec3::Y).blended(0.5), Vec3::Z)?;
    studio.add_card(2.0, glowing(Vec3::Z), Vec3::ZERO)?;
    assert_near(studio.render(9)?.center(), vec3(0.5, 0.25, 0.25), 0.005, "layers");
    Ok(())
}

#[test]
fn a_transparent_background_has_straight_alpha() -> Result {
    let mut studio = Studio::new()?;
    studio.scene().background = Background::Transparent;
    studio.add_card(1.0, glowing(vec3(1.0, 0.2158, 0.0)).blended(0.4), Vec3::ZERO)?;
    let picture = pollster::block_on(studio.engine.screenshot())?;
    assert_eq!((picture.pixels[0], picture.pixels[32 * 64 + 32]), ([0; 4], [255, 128, 0, 102]));
    Ok(())
}

#[test]
fn only_a_double_sided_surface_shows_its_back_even_when_mirrored() -> Result {
    for (is_double_sided, scale, expected) in [
        (false, vec3(-1.0, 1.0, 1.0), 1.0),
        (false, vec3(1.0, 1.0, -1.0), 0.0),
        (true, vec3(1.0, 1.0, -1.0), 1.0),
    ] {
        let mut file = Gltf::square();
        file.json["materials"][0] = json!({ "emissiveFactor": [1, 1, 1], "doubleSided": is_double_sided });
        file.json["nodes"][0]["matrix"] = json!(engine_core::glam::Mat4::from_scale(scale).to_cols_array());
        assert_near(
            Studio::showing(&file)?.0.render(9)?.center(),
            Vec3::splat(expected),
            0.005,
            (is_double_sided, scale),
        );
    }
    Ok(())
}

#[test]
fn a_replaced_texture_shows_in_the_next_frame() -> Result {
    let mut studio = Studio::new()?;
    let flat = |side, texel| {
        Image::rgba8(side, side, |_, _| texel).map(|image| Texture::new(image, ColorSpace::Srgb))
    };
    let texture = studio.scene().add_texture(flat(64, [255, 0, 0, 255])?);
    let material = glowing(Vec3::ONE).texture(TextureRole::Emissive, texture);
    studio.add_card(2.0, material, Vec3::ZERO)?;
    assert_near(studio.render(9)?.center(), Vec3::X, 0.005, "first");
    for (side, texel, color) in [(64, [0, 255, 0, 255], Vec3::Y), (31, [0, 0, 255, 255], Vec3::Z)] {
        studio.scene().set_texture(texture, flat(side, texel)?)?;
        assert_near(studio.render(9)?.center(), color, 0.005, side);
    }
    Ok(())
}

#[test]
fn each_texture_has_its_own_transform_coordinates_and_sampler() -> Result {
    let mut file = Gltf::square();
    let mut color = file.texture(&[[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [255; 4]]);
    let mut glow = file.texture(&[[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [255; 4]]);
    file.primitive()["attributes"]["TEXCOORD_1"] = file.accessor(&[[0.3_f32, 1.4]; 4], 5126, "VEC2").into();
    // In the middle u is 0.5 * 0.5 + 1.1, which repeats to the second texel.
    color["extensions"] = json!({ "KHR_texture_transform": { "offset": [1.1, 0], "scale": [0.5, 1] } });
    // A quarter turn makes u from v, 1.4, which mirrors to the third.
    glow["extensions"] =
        json!({ "KHR_texture_transform": { "rotation": std::f32::consts::FRAC_PI_2, "texCoord": 1 } });
    file.json["samplers"] = json!([{ "magFilter": 9728, "minFilter": 9728 }, { "magFilter": 9728, "minFilter": 9728, "wrapS": 33648 }]);
    file.json["textures"][1]["sampler"] = 1.into();
    file.json["materials"][0] = json!({ "pbrMetallicRoughness": { "baseColorTexture": color }, "emissiveTexture": glow, "emissiveFactor": [1, 1, 1] });
    let (mut studio, _) = Studio::showing(&file)?;
    assert_near(channel(&mut studio, Channel::BaseColor)?, Vec3::Y, 0.005, "colour");
    assert_near(channel(&mut studio, Channel::Emissive)?, Vec3::Z, 0.005, "glow");
    Ok(())
}

#[test]
fn a_basis_texture_has_its_colour_in_whatever_format_the_device_takes() -> Result {
    let mut file = Gltf::square();
    let texture =
        file.texture_of(&ktx::file(ktx::Format::Uastc, 4, 1, &ktx::uastc_block([188, 137, 99, 255])));
    file.json["textures"][0] = json!({ "extensions": { "KHR_texture_basisu": { "source": 0 } } });
    file.json["materials"][0] = json!({ "pbrMetallicRoughness": { "baseColorTexture": texture }, "extensions": { "KHR_materials_unlit": {} } });
    file.require("KHR_texture_basisu");
    assert_near(Studio::showing(&file)?.0.render(9)?.center(), vec3(0.503, 0.25, 0.125), 0.02, "colour");
    Ok(())
}

#[test]
fn a_variant_swaps_the_material_and_glossiness_becomes_roughness() -> Result {
    let mut file = Gltf::square();
    let glossy = json!({ "diffuseFactor": [0.5, 0.25, 0.125, 1], "specularFactor": [0.04, 0.04, 0.04], "glossinessFactor": 0.8 });
    file.json["materials"] = json!([{}, { "extensions": { "KHR_materials_pbrSpecularGlossiness": glossy } }]);
    file.json["extensions"] = json!({ "KHR_materials_variants": { "variants": [{ "name": "clay" }] } });
    file.primitive()["extensions"] =
        json!({ "KHR_materials_variants": { "mappings": [{ "material": 1, "variants": [0] }] } });
    let (mut studio, root) = Studio::showing(&file)?;
    for (variant, color, roughness) in [(Some("clay"), vec3(0.5, 0.25, 0.125), 0.2), (None, Vec3::ONE, 1.0)] {
        studio.scene().set_variant(root, variant)?;
        assert_near(channel(&mut studio, Channel::BaseColor)?, color, 0.01, variant);
        assert_near(channel(&mut studio, Channel::Roughness)?, Vec3::splat(roughness), 0.01, variant);
    }
    Ok(())
}

/// Lavapipe gives zeros for storage reads outside a triangle, which would spoil the derivatives along every edge.
#[test]
fn the_edges_of_small_triangles_sample_the_right_mip() -> Result {
    let mut studio = Studio::new()?;
    let image = Image::rgba8(32, 32, |x, _| [if x < 16 { 0 } else { 255 }; 4])?;
    let texture = studio.scene().add_texture(Texture::new(image, ColorSpace::Srgb));
    let material = Material::unlit(Vec3::ONE).texture(TextureRole::BaseColor, texture);
    studio.add(
        Mesh::grid(2.0, 37),
        material,
        Transform::IDENTITY.rotated(Quat::from_rotation_x(std::f32::consts::FRAC_PI_2)),
    )?;
    studio.on_both_paths(64, |picture, path| {
        (40..56).for_each(|step| assert_near(picture.at(step, step), Vec3::ONE, 0.005, (path, step)));
    })
}
