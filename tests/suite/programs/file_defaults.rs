//! The viewer shows a file well with no flags, and a flag always wins.

use serde_json::json;

use super::viewer::{render, viewer};
use crate::support::{Result, gltf::Gltf};

/// The middle of the picture.
fn shown(file: &Gltf, flags: &[&str]) -> Result<[u8; 4]> {
    let folder = tempfile::tempdir()?;
    let mut command = viewer(&["render", "--size=33x33"]);
    command.arg(file.save(folder.path())).args(flags);
    Ok(render(command)[(16, 16)].0)
}

#[test]
fn lamps_in_real_units_get_an_exposure() -> Result {
    let mut file = Gltf::square();
    file.json["materials"][0]["pbrMetallicRoughness"]["baseColorFactor"] = json!([0.2, 0.2, 0.2, 1]);
    file.json["nodes"] = json!([{ "mesh": 0, "children": [1] }, { "translation": [3, 0, 4], "extensions": { "KHR_lights_punctual": { "light": 0 } } }]);
    let mut with = |intensity: f32, flags: &[&str]| {
        file.json["extensions"] =
            json!({ "KHR_lights_punctual": { "lights": [{ "type": "point", "intensity": intensity }] } });
        shown(&file, flags)
    };
    let [bright, brighter] = [with(5e4, &[])?[0], with(5e7, &[])?[0]];
    assert!((80..160).contains(&bright) && bright.abs_diff(brighter) <= 2, "{bright}, {brighter}");
    assert!(with(5e4, &["--exposure=1"])?[0] > 250);
    assert_eq!(with(50.0, &[])?, with(50.0, &["--exposure=1"])?);
    Ok(())
}

#[test]
fn an_unlit_model_has_its_own_colours() -> Result {
    let mut file = Gltf::square();
    file.json["materials"][0] = json!({ "pbrMetallicRoughness": { "baseColorFactor": [0.956, 0.2159, 0.007, 1] }, "extensions": { "KHR_materials_unlit": {} } });
    assert_eq!(shown(&file, &["--quality=low"])?, [250, 128, 20, 255]);
    // The G-buffer keeps 9 bits of the brightest channel, which makes 20 into 21.5.
    assert!(matches!(shown(&file, &[])?, [250, 128, 20..=22, 255]));
    assert!(shown(&file, &["--tonemap=aces"])?[0] < 230);
    Ok(())
}

#[test]
fn clips_that_move_different_nodes_all_play() -> Result {
    let mut file = Gltf::square();
    file.json["materials"][0]["extensions"] = json!({ "KHR_materials_unlit": {} });
    file.json["nodes"] = json!([{ "children": [1] }, { "mesh": 0 }]);
    let (time, aside) =
        (file.accessor(&[0.0_f32], 5126, "SCALAR"), file.accessor(&[[3.0_f32, 0.0, 0.0]], 5126, "VEC3"));
    let clip = |node| json!({ "samplers": [{ "input": time, "output": aside }], "channels": [{ "sampler": 0, "target": { "node": node, "path": "translation" } }] });
    file.json["animations"] = json!([clip(0), clip(1)]);
    let alpha_with = |flags: &[&str]| {
        shown(&file, &[&["--eye=6,0,5", "--target=6,0,0", "--background=transparent"], flags].concat())
            .map(|pixel| pixel[3])
    };
    assert_eq!(
        [alpha_with(&[])?, alpha_with(&["--animation=all"])?, alpha_with(&["--animation=0"])?],
        [255, 255, 0]
    );
    Ok(())
}
