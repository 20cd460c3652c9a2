//! Every set of texture coordinates, morphed colours and coordinates, and generated tangents.

use engine_core::prelude::*;
use serde_json::json;

use crate::support::{Result, Studio, assert_near, gltf::Gltf};

const STRIPES: [[u8; 4]; 4] = [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [255; 4]];

#[test]
fn a_material_reads_the_sets_that_it_names() -> Result {
    for [base, glow] in [[2, 0], [3, 2], [5, 1], [4, 6]] {
        let mut file = Gltf::square();
        for set in 0..7 {
            let uvs = file.accessor(&[[(set % 3) as f32 / 4.0 + 0.125, 0.5_f32]; 4], 5126, "VEC2");
            file.primitive()["attributes"][format!("TEXCOORD_{set}")] = uvs.into();
        }
        let [mut first, mut second] = [(); 2].map(|()| file.texture(&STRIPES));
        (first["texCoord"], second["extensions"]) =
            (base.into(), json!({ "KHR_texture_transform": { "texCoord": glow } }));
        file.json["materials"][0] = json!({
            "pbrMetallicRoughness": { "baseColorTexture": first, "metallicFactor": 0 }, "emissiveTexture": second,
            "emissiveFactor": [0.25, 0.25, 0.25], "extensions": { "KHR_materials_specular": { "specularFactor": 0 } },
        });
        let mut studio = Studio::showing(&file)?.0;
        studio.scene().ambient = Vec3::ONE;
        assert_near(
            studio.render(9)?.center(),
            Vec3::AXES[base % 3] + Vec3::AXES[glow % 3] / 4.0,
            0.01,
            (base, glow),
        );
    }
    Ok(())
}

#[test]
fn colours_and_coordinates_are_morphed() -> Result {
    let mut file = Gltf::square();
    let (colors, uvs) = (
        file.accessor(&[[0.2_f32, 0.2, 0.2]; 4], 5126, "VEC3"),
        file.accessor(&[[0.125_f32, 0.5]; 4], 5126, "VEC2"),
    );
    let (brighter, onward) = (
        file.accessor(&[[0.0_f32, 0.0, 0.8]; 4], 5126, "VEC3"),
        file.accessor(&[[1.0_f32, 0.0]; 4], 5126, "VEC2"),
    );
    let aside = file.accessor(&[Vec3::X; 4], 5126, "VEC3");
    (file.primitive()["attributes"]["COLOR_0"], file.primitive()["attributes"]["TEXCOORD_0"]) =
        (colors.into(), uvs.into());
    file.primitive()["targets"] =
        json!([{ "COLOR_0": brighter }, { "TEXCOORD_0": onward, "POSITION": aside }]);
    file.json["meshes"][0]["weights"] = json!([0.25, 0.5]);
    file.json["materials"][0] = json!({ "pbrMetallicRoughness": { "baseColorTexture": file.texture(&STRIPES) }, "extensions": { "KHR_materials_unlit": {} } });
    Studio::showing(&file)?.0.on_both_paths(9, |picture, path| {
        assert_near(picture.center(), Vec3::Z * 0.4, 0.01, path);
        assert_near(picture.at(1, 4), Vec3::ZERO, 0.0, "it has moved away");
    })
}

#[test]
fn generated_tangents_follow_a_turned_or_mirrored_normal_map() -> Result {
    // The texel leans along +u. A quarter turn makes u run down the square, and a mirror to the left.
    for (transform, lean) in [
        (json!({}), Vec3::X),
        (json!({ "rotation": std::f32::consts::FRAC_PI_2 }), Vec3::NEG_Y),
        (json!({ "scale": [-1, 1] }), Vec3::NEG_X),
    ] {
        let mut file = Gltf::square();
        let mut map = file.texture(&[[204, 128, 230, 255]]);
        map["extensions"] = json!({ "KHR_texture_transform": transform });
        file.json["materials"][0] = json!({
            "pbrMetallicRoughness": { "metallicFactor": 0 }, "normalTexture": map,
            "extensions": { "KHR_materials_specular": { "specularFactor": 0 } },
        });
        let mut studio = Studio::showing(&file)?.0;
        studio.scene().add(Node::sun(-(lean * 0.6 + Vec3::Z * 0.8), std::f32::consts::PI))?;
        assert_near(studio.render(9)?.center(), Vec3::ONE, 0.01, lean);
    }
    Ok(())
}
