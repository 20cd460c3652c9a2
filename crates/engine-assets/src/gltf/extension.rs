//! Lists the supported extensions.

use serde_json::Value;

use super::{
    json::{FromJson, read},
    schema::Buffer,
};
use crate::Problem;

const BUILT_IN: [&str; 20] = [
    "KHR_animation_pointer",
    "KHR_materials_anisotropy",
    "KHR_materials_diffuse_transmission",
    "KHR_materials_dispersion",
    "KHR_materials_iridescence",
    "KHR_node_visibility",
    "KHR_materials_clearcoat",
    "KHR_materials_ior",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_sheen",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_variants",
    "KHR_materials_volume",
    "EXT_mesh_gpu_instancing",
    "KHR_lights_punctual",
    "KHR_materials_emissive_strength",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_texture_transform",
];

/// The extensions that need a decoder: the name, the cargo feature, and whether the feature is on.
const DECODED: [(&str, &str, bool); 5] = [
    ("EXT_meshopt_compression", "meshopt", cfg!(feature = "meshopt")),
    ("EXT_texture_webp", "webp", cfg!(feature = "webp")),
    ("KHR_draco_mesh_compression", "draco", cfg!(feature = "draco")),
    ("KHR_meshopt_compression", "meshopt", cfg!(feature = "meshopt")),
    ("KHR_texture_basisu", "ktx2", cfg!(feature = "ktx2")),
];

pub(super) fn is_supported(name: &str) -> bool {
    BUILT_IN.contains(&name) || DECODED.iter().any(|&(known, _, is_on)| known == name && is_on)
}

pub(super) fn refusal(name: &str) -> Problem {
    match DECODED.iter().find(|(known, ..)| *known == name) {
        Some(&(_, feature, _)) => Problem::Decoder { extension: name.to_owned(), feature },
        None => Problem::RequiredExtension(name.to_owned()),
    }
}

/// One of an object's extensions, if it has it.
pub(super) fn parse<T: FromJson>(extensions: &Option<Value>, name: &str) -> Result<Option<T>, Problem> {
    extensions.as_ref().map_or(Ok(None), |all| read(all, &format!("/{name}")))
}

pub(super) const MESHOPT: [&str; 2] = ["KHR_meshopt_compression", "EXT_meshopt_compression"];

/// Whether a buffer exists only for loaders that cannot decode meshopt. Its data need not be there.
pub(super) fn is_placeholder(buffer: &Buffer) -> bool {
    let written = MESHOPT.iter().filter_map(|name| buffer.extensions.as_ref()?.get(*name));
    cfg!(feature = "meshopt") && written.into_iter().any(|value| value["fallback"] == true)
}
