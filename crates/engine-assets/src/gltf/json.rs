//! Reads typed values out of JSON, and says where one is wrong.

use gltf::json::{Index, Root, validation::Checked};
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::{Problem, error::malformed};

/// Deserialises a value. `place` is the value's JSON pointer, for errors.
pub(super) fn typed<T: DeserializeOwned>(value: &Value, place: &str) -> Result<T, Problem> {
    serde_path_to_error::deserialize(value).map_err(|error| invalid(place, &error))
}

fn invalid(place: &str, error: &serde_path_to_error::Error<serde_json::Error>) -> Problem {
    let within: String =
        error.path().iter().map(|step| format!("/{}", step.to_string().trim_matches(['[', ']']))).collect();
    malformed(format_args!("{:?} is not valid glTF: {}", format!("{place}{within}"), error.inner()))
}

/// The value at a JSON pointer, if the object has one.
pub(super) fn read<T: DeserializeOwned>(object: &Value, pointer: &str) -> Result<Option<T>, Problem> {
    object.pointer(pointer).map(|value| typed(value, pointer)).transpose()
}

pub(super) fn items<'j>(object: &'j Value, name: &str) -> Result<&'j [Value], Problem> {
    let not_a_list = || malformed(format_args!("its {name} are not a list"));
    object.get(name).map_or(Ok(&[]), |list| list.as_array().map(Vec::as_slice).ok_or_else(not_a_list))
}

/// The item at an index. `kind` names the list's items in the error.
pub(super) fn get<'a, T>(items: &'a [T], index: Index<T>, kind: &str) -> Result<&'a T, Problem> {
    let missing = || malformed(format_args!("there is no {kind} {index}; the file has {}", items.len()));
    items.get(index.value()).ok_or_else(missing)
}

/// An enum's value, if glTF defines it. `what` names the member in the error.
pub(super) fn valid<'a, T>(value: &'a Checked<T>, what: &str) -> Result<&'a T, Problem> {
    match value {
        Checked::Valid(value) => Ok(value),
        Checked::Invalid => Err(malformed(format_args!("its {what} is not one that glTF has"))),
    }
}

/// Moves out what the `gltf` crate parses. Materials are left, since its types for them change with the features that
/// any crate of a build turns on. So are animations and morph targets, which it reads only in part.
pub(super) fn take_root(document: &mut Value) -> Result<Root, Problem> {
    fn take<T: DeserializeOwned + Default>(document: &mut Value, pointer: &str) -> Result<T, Problem> {
        document.pointer_mut(pointer).map_or(Ok(T::default()), |value| typed(&value.take(), pointer))
    }
    // glTF lets a scene leave out its nodes, and the parser does not.
    let scenes = document.get_mut("scenes").and_then(Value::as_array_mut).into_iter().flatten();
    for scene in scenes.filter_map(Value::as_object_mut) {
        scene.entry("nodes").or_insert(Value::Array(Vec::new()));
    }
    Ok(Root {
        accessors: take(document, "/accessors")?,
        buffers: take(document, "/buffers")?,
        buffer_views: take(document, "/bufferViews")?,
        cameras: take(document, "/cameras")?,
        extensions: take(document, "/extensions")?,
        extensions_required: take(document, "/extensionsRequired")?,
        extensions_used: take(document, "/extensionsUsed")?,
        images: take(document, "/images")?,
        meshes: read(document, "/meshes")?.unwrap_or_default(),
        nodes: take(document, "/nodes")?,
        samplers: take(document, "/samplers")?,
        scene: take(document, "/scene")?,
        scenes: take(document, "/scenes")?,
        skins: take(document, "/skins")?,
        textures: take(document, "/textures")?,
        ..Root::default()
    })
}
