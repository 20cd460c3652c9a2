//! A file with lamps in real units is no white screen in a game that sets no exposure.

use engine_core::prelude::*;
use serde_json::json;

use crate::support::{Result, Studio, assert_near, gltf::Gltf};

#[test]
fn a_file_with_a_sun_in_real_units_is_exposed_for_it() -> Result {
    let mut file = Gltf::square();
    file.json["materials"][0] = json!({
        "pbrMetallicRoughness": { "baseColorFactor": [0.5, 0.5, 0.5, 1], "metallicFactor": 0 },
        "extensions": { "KHR_materials_specular": { "specularFactor": 0 } },
    });
    file.json["nodes"] =
        json!([{ "mesh": 0, "children": [1] }, { "extensions": { "KHR_lights_punctual": { "light": 0 } } }]);
    file.json["extensions"] =
        json!({ "KHR_lights_punctual": { "lights": [{ "type": "directional", "intensity": 683 }] } });
    let (mut studio, _) = Studio::showing(&file)?;
    // The sun shines straight at the square. White paint would be exposed to 1.2, and this is half as bright.
    studio.on_both_paths(33, |picture, path| assert_near(picture.center(), Vec3::splat(0.6), 0.01, path))
}
