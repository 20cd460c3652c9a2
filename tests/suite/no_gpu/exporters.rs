//! What real exporters write: shared vertex lists, and glTF that is not quite valid.

use engine_core::{
    assets::{LoadOptions, Source, load_model},
    prelude::*,
    scene::{Bounds, Model, TextureRole},
};
use pollster::block_on;
use serde_json::{Value, json};

use crate::support::{Result, gltf::Gltf, rigs};

fn meshes(model: &Model) -> Vec<&Mesh> {
    let scene = model.scene();
    let drawn = scene
        .roots()
        .flat_map(|root| scene.descendants(root))
        .filter_map(|node| scene.renderable(node).unwrap());
    drawn.map(|drawn| scene.mesh(drawn.mesh).unwrap()).collect()
}

#[track_caller]
fn assert_warns(model: &Model, parts: &[&str]) {
    let [warning] = model.warnings() else { panic!("{:?}", model.warnings()) };
    assert!(parts.iter().all(|part| warning.contains(part)), "{warning}");
}

#[test]
fn primitives_take_only_what_they_use_of_a_shared_list() -> Result {
    let mut file = Gltf::square();
    let positions: Vec<_> =
        (0..30_000_u16).map(|index| vec3(f32::from(index), f32::from(index % 2), 0.0)).collect();
    let attributes = json!({ "POSITION": file.accessor(&positions, 5126, "VEC3") });
    let mut own = |first: u32| json!({ "attributes": attributes, "indices": file.accessor(&[first + 2, first, first + 1], 5125, "SCALAR") });
    let few: Vec<_> = (0..300).map(|number| own(number * 100)).collect();
    file.json["meshes"][0]["primitives"] =
        few.into_iter().chain(vec![json!({ "attributes": attributes }); 300]).collect();
    // A copy for each would take 216 MB.
    let mut options = LoadOptions::default();
    options.max_bytes = 2 << 20;
    let model = block_on(load_model(file.source(), &options))?;
    let meshes = meshes(&model);
    assert_eq!((meshes[7].positions(), meshes[7].indices()), (&positions[700..703], &[2, 0, 1][..]));
    assert!(meshes.len() == 600 && std::ptr::eq(meshes[300], meshes[599]));
    Ok(())
}

#[test]
fn an_unused_vertex_is_in_no_bounds() -> Result {
    let mesh = Mesh::new(vec![Vec3::ZERO, Vec3::X, Vec3::splat(200.0), Vec3::Y], vec![0, 1, 3])?;
    let expected = Bounds { min: Vec3::ZERO, max: vec3(1.0, 1.0, 0.0) };
    assert_eq!(mesh.bounds(), expected);
    assert_eq!(rigs::plain(&mesh.with_normals(vec![Vec3::Z; 4])?).load()?.bounds(), expected);
    Ok(())
}

#[test]
fn a_nan_costs_what_touches_it() -> Result {
    let spoil = |accessor: usize, number: f32| {
        let mut file = rigs::bending();
        file.json["meshes"][0]["name"] = "lid".into();
        let start = file.json["bufferViews"][accessor]["byteOffset"].as_u64().unwrap() as usize;
        file.binary[start..][..4].copy_from_slice(&number.to_le_bytes());
        file.load()
    };
    for number in [f32::NAN, f32::INFINITY] {
        let torn = spoil(0, number)?;
        assert_warns(&torn, &["mesh 0, primitive 0 (\"lid\")", "position"]);
        assert_eq!(meshes(&torn)[0].indices(), [1, 2, 3]);
        // A normal, a texture coordinate, a joint's matrix, a morph delta and a key.
        for (accessor, part) in
            [(1, "mesh 0"), (2, "mesh 0"), (6, "skin 0"), (7, "mesh 0"), (9, "animation 0, channel 0")]
        {
            let model = spoil(accessor, number)?;
            assert_warns(&model, &[part]);
            assert_eq!(meshes(&model)[0].indices().len(), 6);
        }
    }
    Ok(())
}

#[test]
fn a_nan_in_the_json_costs_its_member() -> Result {
    let mut file = Gltf::square();
    file.json["nodes"][0] =
        json!({ "mesh": 0, "name": "a \"NaN\" in a name\\", "translation": [1, 77, 1], "scale": [2, 2, 2] });
    file.json["accessors"][0]["min"] = json!([77, 0, 0]);
    let data: String = file.binary.iter().map(|byte| format!("%{byte:02x}")).collect();
    for word in ["NaN", "-Infinity", "null"] {
        let text = file.text(&format!("data:,{data}")).replace(" 77,", &format!(" {word},"));
        let model = block_on(load_model(Source::bytes("model.gltf", text), &LoadOptions::default()))?;
        assert_warns(&model, &["/nodes/0/translation", "NaN"]);
        assert_eq!(model.bounds().max, vec3(2.0, 2.0, 0.0));
        assert_eq!(model.scene().name(model.arrangement().roots[0])?, Some("a \"NaN\" in a name\\"));
    }
    Ok(())
}

#[test]
fn an_index_of_minus_one_names_nothing() -> Result {
    let mut file = rigs::bending();
    file.primitive()["targets"][0]["NORMAL"] = (-1).into();
    let model = file.load()?;
    assert_warns(&model, &["/meshes/0/primitives/0/targets/0/NORMAL", "-1"]);
    assert_eq!(meshes(&model)[0].morph_targets()[0].positions[1], Vec3::X);
    (file.json["nodes"][1]["mesh"], file.json["materials"][0]["normalTexture"]) =
        ((-1).into(), json!({ "index": -1 }));
    assert_warns(&file.load()?, &["-1", "2 more"]);
    Ok(())
}

#[test]
fn a_sheared_matrix_is_named() -> Result {
    let mut file = Gltf::square();
    file.json["nodes"][0]["matrix"] = json!([1, 0, 0, 0, 0.5, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1]);
    assert_warns(&file.load()?, &["node 0 (\"square\")", "shear"]);
    Ok(())
}

#[test]
fn an_error_names_its_place_in_the_document() {
    let cases: [(&str, Value, &str); 7] = [
        ("/accessors/2/count", json!("four"), "\"/accessors/2/count\""),
        ("/meshes/0/primitives/0/indices", json!(1.5), "\"/meshes/0/primitives/0/indices\""),
        ("/nodes/2/translation", json!([1, 2]), "\"/nodes/2/translation\""),
        (
            "/bufferViews/1",
            json!({ "buffer": 0 }),
            "\"/bufferViews/1\" is not valid glTF: missing field `byteLength`",
        ),
        (
            "/materials/0/pbrMetallicRoughness/metallicFactor",
            json!([]),
            "material 0: \"/pbrMetallicRoughness/metallicFactor\"",
        ),
        (
            "/meshes/0/primitives/0/targets/0/POSITION",
            json!(99),
            "mesh 0, primitive 0: morph target 0: there is no accessor 99",
        ),
        ("/animations/1/channels/0/sampler", json!("first"), "animation 1, channel 0: \"/sampler\""),
    ];
    for (pointer, value, place) in cases {
        let mut file = rigs::bending();
        *file.json.pointer_mut(pointer).unwrap() = value;
        let message = file.load().unwrap_err().to_string();
        assert!(message.contains(place), "{message}");
    }
}

#[test]
fn a_material_has_several_extensions_at_once() -> Result {
    let mut file = Gltf::square();
    let mut texture = file.texture(&[[255; 4]]);
    texture["extensions"] = json!({ "KHR_texture_transform": { "offset": [0.25, 0.5] } });
    file.json["materials"][0] = json!({ "emissiveFactor": [1, 0, 0], "emissiveTexture": texture, "extensions": {
        "KHR_materials_emissive_strength": { "emissiveStrength": 3 }, "KHR_materials_ior": { "ior": 2 },
        "KHR_materials_specular": { "specularFactor": 0.5 }, "KHR_materials_transmission": { "transmissionFactor": 0.25 },
        "KHR_materials_volume": { "thicknessFactor": 4 },
    } });
    let only_material = |file: &Gltf| -> Result<Material> {
        let model = file.load()?;
        Ok(model
            .scene()
            .material(model.scene().renderable(model.arrangement().roots[0])?.unwrap().material)?
            .clone())
    };
    let material = only_material(&file)?;
    assert_eq!(
        [material.emissive.x, material.ior, material.specular, material.transmission, material.thickness],
        [3.0, 2.0, 0.5, 0.25, 4.0]
    );
    assert_eq!(material.textures[&TextureRole::Emissive].transform.translation, vec2(0.25, 0.5));
    file.json["materials"][0]["extensions"] = json!({ "KHR_materials_unlit": {}, "KHR_materials_pbrSpecularGlossiness": { "glossinessFactor": 0.75 } });
    let material = only_material(&file)?;
    assert!(material.unlit && material.roughness == 0.25);
    Ok(())
}
