use std::{collections::HashSet, process::Command};

use image::RgbaImage;
use serde_json::{Value, json};

use super::{open, outcome, program, quietly, targets};
use crate::support::{Result, assert_same_picture, gltf::Gltf};

pub(super) fn viewer(args: &[&str]) -> Command {
    let mut command = program("viewer");
    command.args(args).envs(targets().swap_remove(0).1);
    command
}

pub(super) fn render(mut command: Command) -> RgbaImage {
    let folder = tempfile::tempdir().unwrap();
    quietly(command.arg("--out").arg(folder.path().join("out.png")));
    open(&folder.path().join("out.png"))
}

fn is_the_same_everywhere(scene: &str) {
    let with = |more: &[&str]| viewer(&[&["render", scene, "--size=480x270"], more].concat());
    let compat = render(with(&["--level=compat", "--floor"]));
    assert!(compat.pixels().collect::<HashSet<_>>().len() > 2000, "{scene} is nearly blank");
    assert_same_picture(&compat, &render(with(&["--level=core"])), (scene, "core"));
    assert_same_picture(&compat, &render(with(&["--path=forward"])), (scene, "forward"));
    for (target, environment) in targets().into_iter().skip(1) {
        let mut command = with(&[]);
        command.envs(environment);
        assert_same_picture(&compat, &render(command), (scene, target));
    }
}

#[test]
fn the_showcase_is_the_same_everywhere() {
    is_the_same_everywhere("showcase");
}

#[test]
fn the_cubemap_scene_is_the_same_everywhere() {
    is_the_same_everywhere("cubemap");
}

#[test]
fn the_gbuffer_scene_is_the_same_everywhere() {
    is_the_same_everywhere("gbuffer");
}

#[test]
fn each_target_is_the_device_that_it_claims_to_be() -> Result {
    use xtask::Target::*;
    for (target, environment) in targets() {
        let info: Value = serde_json::from_str(&quietly(viewer(&["info", "--json"]).envs(environment)))?;
        let (level, driver) = match target {
            Some(BareGles31) => ("compat", "OpenGL ES 3.1"),
            Some(Gles30) => ("fallback", "OpenGL ES 3.0"),
            Some(Gl33) => ("fallback", "3.3"),
            Some(Lavapipe) | None => ("compat", ""),
        };
        assert!(
            info["level"] == level && info["driver"].as_str().unwrap().starts_with(driver),
            "{target:?}: {info}"
        );
        assert_eq!(info["gbuffer"]["bytes_per_sample"], 24);
    }
    Ok(())
}

#[test]
fn the_environment_makes_an_unchanged_program_weaker() -> Result {
    let info =
        quietly(viewer(&["info", "--json"]).env("ENGINE_DEVICE", "maxColorAttachments=2,no-timestamp-query"));
    let info: Value = serde_json::from_str(&info)?;
    let row = |table: &str, name: &str| {
        info[table].as_array().unwrap().iter().find(|row| row["name"] == name).unwrap().clone()
    };
    assert_eq!(
        row("limits", "maxColorAttachments"),
        json!({ "name": "maxColorAttachments", "floor": 4, "adapter": 8, "granted": 2 })
    );
    assert_eq!(
        [row("features", "timestamp-query"), row("features", "shader-f16")].map(|row| row["why"].clone()),
        ["preferred, but blocked", "not asked for"]
    );
    Ok(())
}

#[test]
fn a_file_is_framed_lit_by_its_environment_and_seen_through_its_camera() -> Result {
    let (mut file, folder) = (Gltf::square(), tempfile::tempdir()?);
    file.json["cameras"] = json!([{ "type": "orthographic", "orthographic": { "xmag": 2, "ymag": 2, "znear": 0.1, "zfar": 9 } }]);
    file.json["nodes"] = json!([{ "mesh": 0, "scale": [0.001, 0.001, 0.001] }, { "camera": 0, "name": "away", "translation": [9, 0, 1] }]);
    file.json["scenes"][0]["nodes"] = json!([0, 1]);
    let (model, sky) = (file.save(folder.path()), folder.path().join("sky.hdr"));
    image::Rgb32FImage::from_pixel(8, 4, [0.25; 3].into()).save(&sky)?;
    let picture = |more: &[&str]| {
        let common = [
            "render",
            model.to_str().unwrap(),
            "--env",
            sky.to_str().unwrap(),
            "--size=33x65",
            "--tonemap=none",
            "--exposure=2",
            "--background=transparent",
        ];
        render(viewer(&[&common, more].concat()))
    };
    // A white surface under even light of 0.25, exposed twice, is 0.5, or 188 in sRGB.
    let framed = picture(&["--bloom=off", "--animation=none"]);
    assert!(
        framed[(16, 32)]
            .0
            .into_iter()
            .zip([188, 188, 188, 255])
            .all(|(byte, expected)| byte.abs_diff(expected) <= 1),
        "{:?}",
        framed[(16, 32)]
    );
    assert_eq!([framed[(0, 32)][3], framed[(32, 32)][3], framed[(8, 32)][3]], [0, 0, 255]);
    assert_eq!(picture(&["--camera=away"])[(16, 32)][3], 0);
    Ok(())
}

#[test]
fn the_name_of_a_picture_chooses_its_format() -> Result {
    let folder = tempfile::tempdir()?;
    let run =
        |args: &[&str]| outcome(viewer(args).args(["one-cube", "--size=16x16"]).current_dir(folder.path()));
    let format = |name| Some(image::guess_format(&std::fs::read(folder.path().join(name)).ok()?).unwrap());
    use image::ImageFormat::{Jpeg, Png};
    for (name, expected) in
        [("a.jpg", Some(Jpeg)), ("b.JPEG", Some(Jpeg)), ("c", Some(Png)), ("d.webp", None)]
    {
        let (code, _, errors) = run(&["render", "--out", name]);
        assert_eq!((format(name), code == Some(0)), (expected, !errors.contains("PNG or JPEG")), "{errors}");
    }
    run(&["bench", "--frames=1", "--out=e.jpg"]);
    assert_eq!(format("e.jpg"), Some(Jpeg));
    assert!(run(&["render", "--out=f.jpg", "--background=transparent"]).2.contains("needs a PNG"));
    Ok(())
}

#[test]
fn the_depth_view_spans_a_model_of_any_size() -> Result {
    for size in [0.001, 1000.0] {
        let (mut file, folder) = (Gltf::square(), tempfile::tempdir()?);
        let turned = engine_core::glam::Quat::from_rotation_y(1.0).to_array();
        file.json["nodes"] = json!([{ "mesh": 0, "scale": [size, size, size], "rotation": turned }]);
        let model = file.save(folder.path());
        let picture = render(viewer(&["render", model.to_str().unwrap(), "--size=64x64", "--view=depth"]));
        let shades: Vec<_> = (0..64).map(|x| picture[(x, 32)][0]).filter(|&shade| shade > 0).collect();
        assert!(
            shades.is_sorted_by(|a, b| a > b) && shades[0] - shades[shades.len() - 1] > 128,
            "{shades:?}"
        );
    }
    Ok(())
}

#[test]
fn a_tall_picture_shows_all_of_the_cubemap_scenes_row_of_spheres() {
    let picture = render(viewer(&["render", "cubemap", "--size=195x422", "--view=depth"]));
    let is_drawn = |x| (0..422).any(|y| picture[(x, y)][0] > 0);
    let columns: Vec<_> = (0..195).map(is_drawn).collect();
    assert_eq!(
        columns.chunk_by(|a, b| a == b).count(),
        13,
        "six spheres, with space around each: {columns:?}"
    );
}

#[test]
fn a_sheet_has_the_same_cell_however_a_file_was_saved_and_lists_what_fails() -> Result {
    let (file, folder) = (Gltf::square(), tempfile::tempdir()?);
    let text = file.text("data.bin");
    let files = [
        ("a.gltf", text.clone()),
        ("b.GLTF", format!("\u{feff}{}", text.replace('\n', "\r\n"))),
        ("c.gltf", text[..99].to_owned()),
    ];
    std::fs::write(folder.path().join("data.bin"), &file.binary)?;
    files.iter().try_for_each(|(name, text)| std::fs::write(folder.path().join(name), text))?;
    let (code, output, errors) =
        outcome(viewer(&["sheet", ".", "--size=32x32", "--out=sheet.png"]).current_dir(folder.path()));
    assert!(
        code == Some(1) && output.contains("2 of 3 files were drawn") && errors.contains("c.gltf"),
        "{output}{errors}"
    );
    let sheet = open(&folder.path().join("sheet.png"));
    let [clean, saved] = [0, 32].map(|x| image::imageops::crop_imm(&sheet, x, 0, 32, 32).to_image());
    assert!(clean == saved && clean[(16, 16)] != clean[(0, 0)] && sheet[(16, 48)].0 == [200, 0, 0, 255]);
    Ok(())
}

#[test]
fn a_hundred_thousand_cubes_take_one_draw() -> Result {
    let results: Value = serde_json::from_str(&quietly(&mut viewer(&[
        "bench",
        "cubes",
        "--size=32x18",
        "--frames=1",
        "--json",
        "--eye=200,0,0",
        "--target=200,0,1",
        "--fov=70",
    ])))?;
    assert_eq!((&results["draws"], &results["bind_groups_created"]), (&json!(1), &json!(0)));
    assert!((1000..30_000).contains(&results["visible_objects"].as_u64().unwrap()), "{results}");
    assert!(["median_ms", "p99_ms", "first_frame_ms"].iter().all(|key| results[key].is_f64()), "{results}");
    Ok(())
}

#[test]
#[cfg(target_os = "linux")]
fn with_no_display_the_picture_goes_to_a_file() -> Result {
    let folder = tempfile::tempdir()?;
    let output = quietly(viewer(&["one-cube", "--size=40x30"]).env("TMPDIR", folder.path()));
    let path = output.trim().strip_prefix("There is no display, so the picture is in ").unwrap();
    assert_eq!(open(path.as_ref()).dimensions(), (40, 30));
    Ok(())
}

#[test]
fn a_failure_is_one_line_that_names_the_cause() -> Result {
    let folder = tempfile::tempdir()?;
    std::fs::write(folder.path().join("broken.glb"), &Gltf::square().glb()[..100])?;
    type Environment<'a> = &'a [(&'a str, &'a str)];
    let cases: [(&[&str], Environment, &str); 11] = [
        (&["missing.glb"], &[], "cannot load \"missing.glb\""),
        (&["broken.glb"], &[], "cannot load \"broken.glb\": it is cut short"),
        (&["one-cube", "--env=broken.glb"], &[], "not a PNG, JPEG, WebP, HDR, EXR or KTX2 image"),
        (&["cubs"], &[], "no scene or file named \"cubs\"; the scenes are showcase,"),
        (&["--size=0x10"], &[], "a width and a height above 0"),
        (&["--size=4097x10"], &[], "a width of 4097; this device's maxTextureDimension2D is 4096"),
        (&["one-cube", "--fov=180"], &[], "field of view"),
        (&["--bloom=maybe"], &[], "possible values: on, off"),
        (&[], &[("WGPU_BACKEND", "webgpu")], "no graphics adapter was found"),
        (&["--level=core"], &[("ENGINE_DEVICE", "level=compat")], "level needs core, has compat"),
        (&[], &[("ENGINE_DEVICE", "flor")], "ENGINE_DEVICE is not valid"),
    ];
    for (args, environment, cause) in cases {
        let mut command = viewer(&[&["render", "--out=out.png"], args].concat());
        let (code, output, errors) =
            outcome(command.envs(environment.iter().copied()).current_dir(folder.path()));
        // Some versions of lavapipe print that they are for testing only.
        let lines: Vec<_> = errors.lines().filter(|line| !line.starts_with("WARNING: lavapipe")).collect();
        assert!(
            matches!(code, Some(1 | 2)) && output.is_empty() && lines.len() == 1 && errors.contains(cause),
            "{args:?}: {code:?} {errors}"
        );
        assert!(!folder.path().join("out.png").exists());
    }
    Ok(())
}
