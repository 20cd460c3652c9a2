use std::fs;

use engine_core::{
    assets::{LoadOptions, Source, load_environment, load_image, load_model},
    prelude::*,
    scene::{EnvironmentMap, Model, Texels, Topology, UvSet},
};
use pollster::block_on;
use serde_json::json;

use crate::support::{Result, gltf::Gltf};

fn load_bytes(bytes: &[u8]) -> Result<Model> {
    let folder = tempfile::tempdir()?;
    fs::write(folder.path().join("model.glb"), bytes)?;
    Ok(block_on(load_model(folder.path().join("model.glb"), &LoadOptions::default()))?)
}

fn only_mesh(model: &Model) -> Mesh {
    Mesh::clone(model.scene().mesh_table().iter().next().unwrap().1)
}

#[test]
fn a_gltf_file_loads_alike_however_it_was_saved() -> Result {
    let (file, folder) = (Gltf::square(), tempfile::tempdir()?);
    let expected = only_mesh(&load_bytes(&file.glb())?);
    assert_eq!((expected.positions()[1], expected.indices()), (vec3(1.0, 1.0, 0.0), &[0, 2, 1, 1, 2, 3][..]));

    fs::write(folder.path().join("my dätä.bin"), &file.binary)?;
    let embedded: String = file.binary.iter().map(|byte| format!("%{byte:02x}")).collect();
    let texts = [
        ("plain.gltf", file.text("my%20d%C3%A4t%C3%A4.bin")),
        ("WINDOWS.GLTF", format!("\u{feff}{}", file.text("my dätä.bin").replace('\n', "\r\n"))),
        ("misnamed.glb", file.text(&format!("data:application/octet-stream,{embedded}"))),
    ];
    for (name, text) in texts {
        fs::write(folder.path().join(name), text)?;
        assert_eq!(
            only_mesh(&block_on(load_model(folder.path().join(name), &LoadOptions::default()))?),
            expected,
            "{name}"
        );
    }
    Ok(())
}

#[test]
fn accessors_may_be_interleaved_normalised_or_sparse() -> Result {
    let mut file = Gltf::square();
    let uvs = file.accessor(&[[0_u16, 65_535, 7, 7], [13_107, 0, 7, 7], [0; 4], [0; 4]], 5123, "VEC2");
    let colors = file.accessor(&[[255_u8, 51, 0]; 4], 5121, "VEC3");
    let (indices, values) = (file.view(&[2_u8]), file.view(&[5.0_f32, 6.0, 7.0]));
    file.json["bufferViews"][uvs]["byteStride"] = 8.into();
    [uvs, colors]
        .into_iter()
        .for_each(|accessor| file.json["accessors"][accessor]["normalized"] = true.into());
    file.json["accessors"][0]["sparse"] = json!({ "count": 1, "indices": { "bufferView": indices, "componentType": 5121 }, "values": { "bufferView": values } });
    file.json["meshes"][0]["primitives"][0] =
        json!({ "attributes": { "POSITION": 0, "TEXCOORD_1": uvs, "COLOR_0": colors }, "mode": 5 });

    let mesh = only_mesh(&load_bytes(&file.glb())?);
    assert_eq!(mesh.positions()[1..3], [vec3(1.0, 1.0, 0.0), vec3(5.0, 6.0, 7.0)]);
    assert_eq!(mesh.uvs(UvSet::Second).unwrap()[..2], [Vec2::Y, vec2(0.2, 0.0)]);
    assert_eq!((mesh.colors().unwrap()[3], mesh.indices()), ([1.0, 0.2, 0.0, 1.0], &[0, 1, 2, 1, 3, 2][..]));
    Ok(())
}

#[test]
fn node_transforms_compose() -> Result {
    let mut file = Gltf::square();
    let quarter_turn = [0.0, 0.0, 0.5_f32.sqrt(), 0.5_f32.sqrt()];
    let flattening = [3, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 1, 0, 0, 1];
    file.json["nodes"] = json!([{ "children": [1], "translation": [0, 0, 9], "rotation": quarter_turn }, { "mesh": 0, "matrix": flattening }]);
    let bounds = load_bytes(&file.glb())?.bounds();
    assert!(
        bounds.min.abs_diff_eq(vec3(-1.0, -2.0, 9.0), 1e-5)
            && bounds.max.abs_diff_eq(vec3(1.0, 4.0, 9.0), 1e-5),
        "{bounds:?}"
    );
    Ok(())
}

#[test]
fn a_broken_file_names_itself_and_the_cause() {
    let changed = |pointer: &str, key: &str, value: serde_json::Value| {
        let mut file = Gltf::square();
        file.json.pointer_mut(pointer).unwrap()[key] = value;
        file.glb()
    };
    let square = Gltf::square();
    let cases = [
        (Vec::new(), "neither a GLB file nor"),
        (square.glb()[..600].to_vec(), "cut short"),
        (b"glTF\x01\0\0\0".to_vec(), "binary glTF 1"),
        (b"version https://git-lfs.github.com/spec/v1".to_vec(), "Git LFS pointer"),
        (square.text("gone.bin").into_bytes(), "buffer 0: \"gone.bin\""),
        (square.text("/data.bin").into_bytes(), "not relative"),
        (square.text("https://example.invalid/data.bin").into_bytes(), "not relative"),
        (changed("/asset", "version", json!("1.0")), "only glTF 2"),
        (changed("", "extensionsRequired", json!(["ACME_magic"])), "requires the extension \"ACME_magic\""),
        (changed("/nodes/0", "children", json!([0])), "node 0 is its own ancestor"),
        (changed("/nodes/0", "mesh", json!(4)), "node 0: there is no mesh 4; the file has 1"),
        (
            changed("/accessors/0", "count", json!(5)),
            "mesh 0, primitive 0: accessor 0: it ends at byte 60, and buffer view 0 has 48",
        ),
        (changed("/accessors/0", "count", json!(3)), "3 vertices, and an index of 3"),
        (changed("/accessors/0", "count", json!(1_u64 << 60)), "the limit is 2147483648"),
        (changed("/bufferViews/1", "byteOffset", json!(1 << 20)), "buffer view 1: it ends at byte"),
    ];
    for (bytes, cause) in cases {
        let message = load_bytes(&bytes).unwrap_err().to_string();
        assert!(
            message.contains("model.glb") && message.contains(cause) && !message.contains('\n'),
            "{cause}: {message}"
        );
    }
}

#[test]
fn what_is_left_out_is_a_warning() -> Result {
    let mut file = Gltf::square();
    file.json["materials"][0]["emissiveTexture"] = file.texture(&[[0; 4]]);
    (file.json["images"][0], file.json["extensionsUsed"]) =
        (json!({ "uri": "gone.png" }), json!(["ACME_magic"]));
    let model = load_bytes(&file.glb())?;
    let [extension, image] = model.warnings() else { panic!("{:?}", model.warnings()) };
    assert!(extension.contains("ACME_magic") && image.contains("gone.png"), "{extension}, {image}");
    Ok(())
}

#[test]
fn a_folder_of_faces_is_read_in_order_under_any_usual_names() -> Result {
    let folder = tempfile::tempdir()?;
    for (index, name) in (0..).zip(["POSX.png", "nx.png", "Top.PNG", "negy.png", "front.png", "nz.png"]) {
        let missing =
            block_on(load_environment(folder.path(), &LoadOptions::default())).unwrap_err().to_string();
        assert!(missing.contains("the folder has no image named"), "{missing}");
        image::RgbImage::from_pixel(2, 2, [index; 3].into()).save(folder.path().join(name))?;
    }
    let environment = block_on(load_environment(folder.path(), &LoadOptions::default()))?;
    let EnvironmentMap::Cube(faces) = environment.map() else { panic!("it is not a cube") };
    (0..).zip(faces.iter()).for_each(|(index, face)| {
        assert_eq!(*face.texels(), Texels::Rgba8(vec![[index, index, index, 255]; 4]))
    });
    Ok(())
}

#[test]
fn an_hdr_image_above_the_limit_is_scaled_down_and_stays_bright() -> Result {
    let (folder, mut options) = (tempfile::tempdir()?, LoadOptions::default());
    image::Rgb32FImage::from_pixel(16, 8, [512.0, 64.0, 8.0].into()).save(folder.path().join("sky.hdr"))?;
    options.max_texture_size = 4;
    let image = block_on(load_image(folder.path().join("sky.hdr"), &options))?;
    let Texels::RgbF32(texels) = image.texels() else { panic!("it is not HDR") };
    assert!(
        image.size() == [4, 2] && Vec3::from(texels[5]).abs_diff_eq(vec3(512.0, 64.0, 8.0), 0.01),
        "{image:?}"
    );
    Ok(())
}

#[test]
fn every_primitive_mode_becomes_a_list() -> Result {
    use Topology::{Lines, Points, Triangles};
    let modes: [(u8, Topology, &[u32]); 7] = [
        (0, Points, &[0, 1, 2, 3]),
        (1, Lines, &[0, 1, 2, 3]),
        (2, Lines, &[0, 1, 1, 2, 2, 3, 3, 0]),
        (3, Lines, &[0, 1, 1, 2, 2, 3]),
        (4, Triangles, &[0, 1, 2]),
        (5, Triangles, &[0, 1, 2, 1, 3, 2]),
        (6, Triangles, &[1, 2, 0, 2, 3, 0]),
    ];
    for (mode, topology, indices) in modes {
        let mut file = Gltf::square();
        *file.primitive() = json!({ "attributes": { "POSITION": 0 }, "mode": mode });
        let mesh = only_mesh(&file.load()?);
        assert_eq!((mesh.topology(), mesh.indices()), (topology, indices), "mode {mode}");
    }
    Ok(())
}

#[test]
fn a_game_reads_names_extras_scenes_and_instanced_triangles() -> Result {
    let mut file = Gltf::square();
    let places = file.accessor(&[Vec3::ZERO, Vec3::Z * 2.0], 5126, "VEC3");
    file.json["nodes"] = json!([
        { "mesh": 0, "translation": [0, 0, 1], "extensions": { "EXT_mesh_gpu_instancing": { "attributes": { "TRANSLATION": places } } } },
        { "name": "spawn \"ü\"", "extras": { "team": 2 }, "translation": [4, 5, 6] },
    ]);
    file.json["scenes"] = json!([{ "nodes": [0] }, { "nodes": [1] }]);
    let (model, mut scene) = (file.load()?, Scene::default());
    let (first, second) = (scene.spawn(&model)?, scene.spawn(&model.arranged(1)?)?);
    let depths: Vec<_> = scene.triangles(first)?.iter().map(|triangle| triangle[0].z).collect();
    assert_eq!(depths, [1.0, 1.0, 3.0, 3.0]);
    let point = scene.find(second, "spawn \"ü\"").unwrap();
    assert_eq!(
        (scene.extras(point)?, scene.transform(point)?.translation),
        (Some(r#"{"team":2}"#), vec3(4.0, 5.0, 6.0))
    );
    Ok(())
}

#[test]
fn a_resolver_is_asked_for_each_file() -> Result {
    let file = Gltf::square();
    let text = file.text("buffers/data.bin").into_bytes();
    let source = Source::resolved("pack/model.gltf", move |path| {
        let is_buffer = path.ends_with("pack/buffers/data.bin");
        std::future::ready(Ok(if is_buffer { file.binary.clone() } else { text.clone() }))
    });
    let mut loading = load_model(source, &LoadOptions::default());
    let model = std::iter::repeat_with(|| loading.take()).flatten().next().unwrap()?;
    assert_eq!((only_mesh(&model).indices().len(), loading.progress()), (6, 1.0));
    Ok(())
}

#[test]
fn a_deep_hierarchy_loads() -> Result {
    let mut file = Gltf::square();
    let links = (1..50_000).map(|child| json!({ "children": [child], "translation": [1, 0, 0] }));
    file.json["nodes"] = links.chain([json!({ "mesh": 0 })]).collect();
    assert_eq!(file.load()?.bounds().center(), Vec3::X * 49_999.0);
    Ok(())
}

#[test]
fn images_of_any_depth_and_codec_give_the_same_texels() -> Result {
    use image::{DynamicImage, ImageFormat};
    let grey = DynamicImage::from(image::GrayImage::from_pixel(2, 2, [77].into()));
    let files = [
        (grey.clone(), ImageFormat::Png),
        (grey.to_rgb16().into(), ImageFormat::Png),
        (grey.to_rgb8().into(), ImageFormat::WebP),
    ];
    for (image, format) in files {
        let mut bytes = std::io::Cursor::new(Vec::new());
        image.write_to(&mut bytes, format)?;
        let image =
            block_on(load_image(Source::bytes("image", bytes.into_inner()), &LoadOptions::default()))?;
        assert_eq!(*image.texels(), Texels::Rgba8(vec![[77, 77, 77, 255]; 4]), "{format:?}");
    }
    Ok(())
}

#[test]
fn a_load_starts_before_it_is_awaited() {
    let asked = std::rc::Rc::new(std::cell::Cell::new(false));
    let seen = asked.clone();
    let source = Source::resolved("model.glb", move |_| {
        seen.set(true);
        std::future::ready(Ok(Gltf::square().glb()))
    });
    let loading = load_model(source, &LoadOptions::default());
    assert!(asked.get() && block_on(loading).is_ok());
}

#[test]
fn integers_may_be_written_as_decimals_and_a_later_minimum_version_is_refused() -> Result {
    let mut file = Gltf::square();
    let expected = only_mesh(&file.load()?);
    (file.json["accessors"][0]["count"], file.json["nodes"][0]["mesh"]) = (4.0.into(), 0.0.into());
    file.json["asset"]["version"] = "2.1".into();
    assert_eq!(only_mesh(&file.load()?), expected);
    file.json["asset"]["minVersion"] = "2.1".into();
    assert!(file.load().unwrap_err().to_string().contains("needs glTF \"2.1\""));
    Ok(())
}

#[test]
fn a_mesh_does_not_take_the_morph_weights_of_its_parent() -> Result {
    let mut file = Gltf::square();
    let deltas = file.accessor(&[[0.0_f32, 0.0, 3.0]; 4], 5126, "VEC3");
    file.json["meshes"][0]["primitives"][0]["targets"] = json!([{ "POSITION": deltas }]);
    file.json["nodes"] = json!([{ "mesh": 0, "weights": [1], "children": [1] }, { "mesh": 0 }]);
    let mut scene = Scene::default();
    let root = scene.spawn(&file.load()?)?;
    let heights: Vec<_> = scene.triangles(root)?.iter().map(|corners| corners[0].z).collect();
    assert_eq!(heights, [3.0, 3.0, 0.0, 0.0]);
    Ok(())
}

#[test]
fn a_volume_has_one_side() -> Result {
    let mut file = Gltf::square();
    file.json["materials"][0] = json!({ "doubleSided": true, "extensions": {
        "KHR_materials_transmission": { "transmissionFactor": 1 }, "KHR_materials_volume": { "thicknessFactor": 1 }
    } });
    let model = file.load()?;
    let mut materials = model.scene().material_table().iter().map(|(_, material)| material);
    assert_eq!(
        materials.find(|material| material.thickness > 0.0).unwrap().sides,
        engine_core::scene::Sides::Front
    );
    Ok(())
}

#[test]
fn several_loads_share_one_progress_by_their_sizes() -> Result {
    let (options, mut bar) = (LoadOptions::default(), engine_core::assets::LoadProgress::default());
    let is_open = std::rc::Rc::new(std::cell::Cell::new(false));
    // A model of a few kB, whose buffer comes when the gate opens.
    let (square, gate) = (Gltf::square(), is_open.clone());
    let text = square.text("square.bin");
    let early = vec![0; 3 * text.len()];
    let read = move |path: std::path::PathBuf| {
        let (is_buffer, gate) = (path.ends_with("square.bin"), gate.clone());
        let bytes = if is_buffer { square.binary.clone() } else { text.clone().into_bytes() };
        std::future::poll_fn(move |_| {
            if is_buffer && !gate.get() {
                std::task::Poll::Pending
            } else {
                std::task::Poll::Ready(Ok(bytes.clone()))
            }
        })
    };
    let mut model = bar.add(load_model(Source::resolved("square.gltf", read), &options));
    let font = bar.add(engine_core::assets::load_bytes(Source::bytes("font", early), &options));
    assert!(model.take().is_none() && font.progress() == 1.0);
    assert_eq!(bar.share(), 0.75);
    is_open.set(true);
    pollster::block_on(model)?;
    assert_eq!(bar.share(), 1.0);
    Ok(())
}
