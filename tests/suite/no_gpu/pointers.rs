//! `KHR_animation_pointer`, `KHR_node_visibility`, and files with one clip for each object.

use engine_core::{
    glam::Affine2,
    prelude::*,
    scene::{AlphaMode, Clip, LightKind, Projection, TextureRole},
};
use serde_json::json;

use crate::support::{Result, gltf::Gltf};

/// A square that carries a spot light and a camera.
fn stage() -> Gltf {
    let mut file = Gltf::square();
    let mut texture = file.texture(&[[255; 4]]);
    texture["extensions"] = json!({ "KHR_texture_transform": { "scale": [2, -3] } });
    file.json["materials"][0] = json!({
        "pbrMetallicRoughness": { "baseColorTexture": texture }, "alphaMode": "MASK", "emissiveFactor": [1, 0.5, 0],
        "extensions": { "KHR_materials_emissive_strength": { "emissiveStrength": 4 }, "KHR_materials_iridescence": {} },
    });
    file.json["cameras"] =
        json!([{ "type": "orthographic", "orthographic": { "xmag": 1, "ymag": 1, "znear": 0, "zfar": 9 } }]);
    file.json["extensions"] =
        json!({ "KHR_lights_punctual": { "lights": [{ "type": "spot", "spot": {} }] } });
    (file.json["nodes"][0]["camera"], file.json["animations"]) = (0.into(), json!([]));
    file.json["nodes"][0]["extensions"] = json!({ "KHR_lights_punctual": { "light": 0 } });
    file.require("KHR_animation_pointer");
    file
}

/// Adds a clip in which each pointer runs from zeros to some numbers in two seconds.
fn add_clip(file: &mut Gltf, channels: &[(&str, &[f32])]) {
    let (times, mut clip) =
        (file.accessor(&[0.0_f32, 2.0], 5126, "SCALAR"), json!({ "samplers": [], "channels": [] }));
    for (sampler, (pointer, end)) in channels.iter().enumerate() {
        let output = file.accessor(
            &[&vec![0.0; end.len()], *end].concat(),
            5126,
            ["SCALAR", "VEC2", "VEC3", "VEC4"][end.len() - 1],
        );
        file.json["accessors"][output]["count"] = 2.into();
        let target =
            json!({ "path": "pointer", "extensions": { "KHR_animation_pointer": { "pointer": pointer } } });
        clip["samplers"].as_array_mut().unwrap().push(json!({ "input": times, "output": output }));
        clip["channels"].as_array_mut().unwrap().push(json!({ "sampler": sampler, "target": target }));
    }
    file.json["animations"].as_array_mut().unwrap().push(clip);
}

fn material_of(scene: &Scene, root: NodeId) -> Result<Material> {
    Ok(scene.material(scene.renderable(scene.children(root)?[0])?.unwrap().material)?.clone())
}

#[test]
fn pointers_move_materials_lights_cameras_and_nodes_of_one_spawn_alone() -> Result {
    let mut file = stage();
    add_clip(
        &mut file,
        &[
            ("/materials/0/pbrMetallicRoughness/baseColorFactor", &[1.0, 0.5, 0.0, 1.0]),
            ("/materials/0/alphaCutoff", &[0.5]),
            ("/materials/0/emissiveFactor", &[0.0, 0.0, 1.0]),
            ("/materials/0/extensions/KHR_materials_iridescence/iridescenceThicknessMaximum", &[600.0]),
            (
                "/materials/0/pbrMetallicRoughness/baseColorTexture/extensions/KHR_texture_transform/offset",
                &[1.0, 2.0],
            ),
            (
                "/materials/0/pbrMetallicRoughness/baseColorTexture/extensions/KHR_texture_transform/rotation",
                &[1.0],
            ),
            ("/extensions/KHR_lights_punctual/lights/0/intensity", &[10.0]),
            ("/extensions/KHR_lights_punctual/lights/0/spot/outerConeAngle", &[1.0]),
            ("/cameras/0/orthographic/ymag", &[6.0]),
            ("/nodes/0/translation", &[2.0, 0.0, 0.0]),
            ("/nodes/0/weights/1", &[1.0]),
        ],
    );
    let (model, mut scene) = (file.load()?, Scene::default());
    assert_eq!(model.warnings(), [""; 0]);
    let [root, other] = [scene.spawn(&model)?, scene.spawn(&model)?];
    let at_rest = material_of(&scene, other)?;
    scene.animator_mut(root)?.play("0")?;
    scene.advance(1.0);
    let (material, node) = (material_of(&scene, root)?, scene.children(root)?[0]);
    assert_eq!(
        (material.base_color, material.alpha_mode),
        (vec4(0.5, 0.25, 0.0, 0.5), AlphaMode::Mask(0.25))
    );
    assert_eq!(
        (material.emissive * material.emissive_strength, material.iridescence_thickness),
        (Vec3::Z * 2.0, [100.0, 300.0])
    );
    let transform = Affine2::from_scale_angle_translation(vec2(2.0, -3.0), -0.5, vec2(0.5, 1.0));
    assert!(material.textures[&TextureRole::BaseColor].transform.abs_diff_eq(transform, 1e-5));
    let light = scene.light(node)?.unwrap();
    assert_eq!((light.intensity, light.kind), (5.0, LightKind::Spot { inner_angle: 0.0, outer_angle: 0.5 }));
    assert_eq!(scene.camera(node)?.projection, Projection::Orthographic { height: 6.0, near: 0.0, far: 9.0 });
    assert_eq!((scene.transform(node)?.translation, scene.morph_weights(node)?), (Vec3::X, &[0.0, 0.5][..]));
    assert_eq!(material_of(&scene, other)?, at_rest);

    let own = scene.renderable(node)?.unwrap().material;
    scene.remove(root)?;
    assert!(scene.material(own).is_err());
    Ok(())
}

#[test]
fn a_hidden_node_is_shown_by_its_clip() -> Result {
    let mut file = stage();
    file.json["nodes"][0]["extensions"]["KHR_node_visibility"] = json!({ "visible": false });
    add_clip(&mut file, &[("/nodes/0/extensions/KHR_node_visibility/visible", &[1.0])]);
    file.json["animations"][0]["samplers"][0]["interpolation"] = "STEP".into();
    let keys = file.accessor(&[0_u8, 1], 5121, "SCALAR");
    file.json["animations"][0]["samplers"][0]["output"] = keys.into();
    let mut scene = Scene::default();
    let root = scene.spawn(&file.load()?)?;
    assert!(scene.bounds().is_empty());
    scene.animator_mut(root)?.play("0")?.looping = false;
    for is_hidden in [true, false] {
        scene.advance(1.5);
        assert_eq!(scene.bounds().is_empty(), is_hidden);
    }
    Ok(())
}

#[test]
fn a_channel_with_an_unknown_path_gets_a_warning_and_the_rest_play() -> Result {
    let mut file = stage();
    add_clip(
        &mut file,
        &[("/materials/0/glitter", &[1.0]), ("/nodes/0/scale", &[1.0; 3]), ("/nodes/0/scale", &[4.0; 3])],
    );
    file.json["animations"][0]["channels"][1]["target"] = json!({ "node": 0, "path": "wobble" });
    let (model, mut scene) = (file.load()?, Scene::default());
    let [pointer, path] = model.warnings() else { panic!("{:?}", model.warnings()) };
    assert!(
        pointer.contains("channel 0")
            && pointer.contains("glitter")
            && path.contains("channel 1")
            && path.contains("wobble")
    );
    let root = scene.spawn(&model)?;
    scene.animator_mut(root)?.play("0")?;
    scene.advance(1.0);
    assert_eq!(scene.bounds().max.x, 2.0);
    Ok(())
}

#[test]
fn clips_of_different_things_play_at_once() -> Result {
    let mut file = stage();
    add_clip(&mut file, &[("/nodes/0/translation", &[2.0, 0.0, 0.0])]);
    add_clip(&mut file, &[("/materials/0/pbrMetallicRoughness/roughnessFactor", &[1.0])]);
    let (model, mut scene) = (file.load()?, Scene::default());
    assert!(Clip::are_independent(model.clips()));
    let root = scene.spawn(&model)?;
    scene.animator_mut(root)?.play_all();
    scene.advance(1.0);
    assert_eq!((scene.bounds().center(), material_of(&scene, root)?.roughness), (Vec3::X, 0.5));
    add_clip(&mut file, &[("/nodes/0/scale", &[1.0; 3])]);
    assert!(!Clip::are_independent(file.load()?.clips()));
    Ok(())
}
