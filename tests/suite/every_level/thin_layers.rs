//! Iridescence, anisotropy, dispersion and diffuse transmission, against values worked out from their definitions.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use engine_core::{
    glam::Mat3,
    prelude::*,
    scene::{ColorSpace, Image, Texture, TextureRole},
};
use serde_json::{Value, json};

use crate::support::{Result, Studio, assert_near, gltf::Gltf};

fn square(base: Value, extensions: impl FnOnce(&mut Gltf) -> Value) -> Result<Studio> {
    let mut file = Gltf::square();
    file.json["materials"][0] = json!({ "pbrMetallicRoughness": base, "extensions": extensions(&mut file) });
    Ok(Studio::showing(&file)?.0)
}

/// The CIE observer, by the fit of Wyman, Sloan and Shirley (2013).
fn observer(nanometres: f32) -> Vec3 {
    let lobe = |peak: f32, below: f32, above: f32| {
        (-0.5 * ((nanometres - peak) / if nanometres < peak { below } else { above }).powi(2)).exp()
    };
    vec3(
        1.056 * lobe(599.8, 37.9, 31.0) + 0.362 * lobe(442.0, 16.0, 26.7) - 0.065 * lobe(501.1, 20.4, 26.2),
        0.821 * lobe(568.8, 46.9, 40.5) + 0.286 * lobe(530.9, 16.3, 31.1),
        1.217 * lobe(437.0, 11.8, 36.0) + 0.681 * lobe(459.0, 26.0, 13.8),
    )
}

/// Airy's sum for each wavelength, head-on. As in the specification, the part that does not interfere is white.
fn film_color(film: f32, thickness: f32, base: f32) -> Vec3 {
    let (top, bottom) = ((1.0 - film) / (1.0 + film), (film - base) / (film + base));
    let even = (top * top + bottom * bottom - 2.0 * (top * bottom).powi(2)) / (1.0 - (top * bottom).powi(2));
    let fringe = |nanometres: f32| {
        let cross = 2.0 * top * bottom * (TAU * 2.0 * film * thickness / nanometres).cos();
        (top * top + bottom * bottom + cross) / (1.0 + (top * bottom).powi(2) + cross) - even
    };
    let spectrum = (380..780_u16).map(f32::from);
    let xyz = spectrum.clone().map(|length| observer(length) * fringe(length)).sum::<Vec3>()
        / spectrum.map(observer).sum::<Vec3>().y;
    Mat3::from_cols_array(&[3.2405, -0.9693, 0.0556, -1.5371, 1.876, -0.204, -0.4985, 0.0416, 1.0572]) * xyz
        + even
}

#[test]
fn a_film_reflects_what_interference_gives() -> Result {
    let black = json!({ "baseColorFactor": [0, 0, 0, 1], "metallicFactor": 0, "roughnessFactor": 0 });
    for (film, thickness, base) in [(2.0, 250.0, 1.5), (2.0, 330.0, 1.5), (1.5, 300.0, 3.0)] {
        let mut studio = square(black.clone(), |file| {
            json!({ "KHR_materials_ior": { "ior": base }, "KHR_materials_iridescence": {
                "iridescenceFactor": 1, "iridescenceIor": film, "iridescenceTexture": file.texture(&[[255, 0, 0, 0], [0; 4]]),
                "iridescenceThicknessMinimum": thickness - 100.0, "iridescenceThicknessMaximum": thickness + 400.0,
                "iridescenceThicknessTexture": file.texture(&[[0, 51, 0, 0]]),
            } })
        })?;
        studio.scene().ambient = Vec3::ONE;
        studio.on_both_paths(9, |picture, path| {
            // The specification fits Gaussians to the observer.
            assert_near(
                picture.at(2, 4),
                film_color(film, thickness, base).max(Vec3::ZERO),
                0.05,
                (path, film, thickness),
            );
            assert_near(picture.at(6, 4), Vec3::splat(((base - 1.0) / (base + 1.0)).powi(2)), 0.015, "bare");
        })?;
    }
    Ok(())
}

/// D V (n.l), for a viewer along the normal, which is z, and a lobe that is stretched along x.
fn brushed(light: Vec3, along: f32, across: f32) -> f32 {
    let half = (light + Vec3::Z).normalize();
    let distribution = 1.0
        / (PI
            * along
            * across
            * ((half.x / along).powi(2) + (half.y / across).powi(2) + half.z.powi(2)).powi(2));
    distribution * 0.5 / (light.z + vec3(along * light.x, across * light.y, light.z).length()) * light.z
}

#[test]
fn a_highlight_stretches_along_the_tangent_as_it_is_turned() -> Result {
    let (light, metal) = (vec3(0.5, 0.2, 0.8).normalize(), json!({ "roughnessFactor": 0.3 }));
    // The texture points along the bitangent, which is +Y, and halves the strength.
    for (rotation, texel, strength, angle) in [
        (0.0, None, 0.8, 0.0),
        (0.6, None, 0.8, 0.6),
        (0.6, Some([128, 255, 128, 0]), 0.4016, 0.6 + FRAC_PI_2),
    ] {
        let mut studio = square(metal.clone(), |file| {
            let mut brush = json!({ "anisotropyStrength": 0.8, "anisotropyRotation": rotation });
            texel.into_iter().for_each(|texel| brush["anisotropyTexture"] = file.texture(&[texel]));
            json!({ "KHR_materials_anisotropy": brush })
        })?;
        studio.scene().add(Node::sun(-light, 10.0))?;
        let expected =
            10.0 * brushed(Quat::from_rotation_z(-angle) * light, 0.09 + 0.91 * strength * strength, 0.09);
        studio.on_both_paths(9, |picture, path| {
            assert_near(picture.center(), Vec3::splat(expected), 0.03, (path, angle))
        })?;
    }
    Ok(())
}

#[test]
fn a_leaf_shares_its_light_between_its_sides() -> Result {
    let base = json!({ "baseColorFactor": [0.8, 0.4, 0.2, 1], "metallicFactor": 0 });
    let (kept, passed) = (vec3(0.8, 0.4, 0.2) * 0.75, vec3(0.2, 1.0, 0.0) * 0.25);
    for (sun, ambient, expected) in [
        (vec3(0.0, 0.6, 0.8), 0.0, kept * 0.8),
        (vec3(0.0, 0.8, -0.6), 0.0, passed * 0.6),
        (Vec3::Y, 1.0, kept + passed),
    ] {
        let mut studio = square(base.clone(), |file| {
            json!({ "KHR_materials_specular": { "specularFactor": 0 }, "KHR_materials_diffuse_transmission": {
                "diffuseTransmissionFactor": 0.5, "diffuseTransmissionTexture": file.texture(&[[0, 0, 0, 128]]),
                "diffuseTransmissionColorFactor": [0.2, 1, 1], "diffuseTransmissionColorTexture": file.texture(&[[255, 255, 0, 0]]),
            } })
        })?;
        studio.scene().add(Node::sun(-sun, PI))?;
        studio.scene().ambient = Vec3::splat(ambient);
        studio
            .on_both_paths(9, |picture, path| assert_near(picture.center(), expected, 0.01, (path, sun)))?;
    }
    Ok(())
}

#[test]
fn glass_bends_blue_more_than_red_by_its_abbe_number() -> Result {
    let mut studio = square(json!({ "metallicFactor": 0, "roughnessFactor": 0 }), |_| {
        json!({
            "KHR_materials_specular": { "specularFactor": 0 }, "KHR_materials_transmission": { "transmissionFactor": 1 },
            "KHR_materials_volume": { "thicknessFactor": 2 }, "KHR_materials_dispersion": { "dispersion": 10 },
        })
    })?;
    let (root, tilt) = (studio.scene().roots().last().unwrap(), 0.7_f32);
    studio.scene().set_rotation(root, Quat::from_rotation_y(tilt))?;
    // Its brightness is its x, from 0 to 2.
    let ramp = studio.scene().add_texture(Texture::new(
        Image::hdr(256, 1, |x, _| [(x as f32 + 0.5) / 128.0; 3])?,
        ColorSpace::Linear,
    ));
    studio.add_card(2.0, Material::unlit(Vec3::ONE).texture(TextureRole::BaseColor, ramp), Vec3::Z * -3.0)?;
    // Half of the spread is (1.5 - 1) * 10 / 40, and Snell's law gives each angle inside.
    let expected = vec3(1.375, 1.5, 1.625).map(|ior| 1.0 - 2.0 * (tilt - (tilt.sin() / ior).asin()).sin());
    studio.on_both_paths(129, |picture, path| assert_near(picture.center(), expected, 0.02, path))
}

#[test]
fn a_coat_is_lit_by_its_own_normal() -> Result {
    let mut file = Gltf::square();
    // The base leans 70 degrees to the left, and so faces away from a light that is 40 degrees to the right.
    file.json["materials"][0] = json!({
        "normalTexture": file.texture(&[[8, 128, 171, 255]]),
        "extensions": { "KHR_materials_clearcoat": { "clearcoatFactor": 1, "clearcoatRoughnessFactor": 0.6 } },
    });
    let (mut studio, light) =
        (Studio::showing(&file)?.0, Quat::from_rotation_y(40_f32.to_radians()) * Vec3::Z);
    studio.scene().add(Node::sun(-light, 10.0))?;
    studio.on_both_paths(9, |picture, path| {
        assert_near(picture.center(), Vec3::splat(10.0 * 0.04 * brushed(light, 0.36, 0.36)), 0.01, path)
    })
}

#[test]
fn a_material_without_them_has_none_of_their_code() {
    let text = |flags: &[&'static str]| {
        crate::support::variants::legal_variant(&engine_shaders::FORWARD.into(), flags, Level::Fallback).wgsl
    };
    let plain = text(&["normals", "transmission"]);
    for (flag, name) in [
        ("iridescence", "film_fresnel"),
        ("anisotropy", "stretched_ggx"),
        ("dispersion", "half_spread"),
        ("diffuse_transmission", "scattered_through"),
    ] {
        assert!(!plain.contains(name) && text(&["normals", "transmission", flag]).contains(name), "{flag}");
    }
}
