use std::path::{Path, PathBuf};

use engine_scene::Environment;

use crate::{
    LoadError, LoadOptions, Problem,
    error::{Context, malformed},
    load_image,
};

/// The usual names of each cube face.
const FACE_NAMES: [[&str; 3]; 6] = [
    ["posx", "px", "right"],
    ["negx", "nx", "left"],
    ["posy", "py", "top"],
    ["negy", "ny", "bottom"],
    ["posz", "pz", "front"],
    ["negz", "nz", "back"],
];

/// Loads an equirectangular image, or a folder of six faces named `posx` to `negz`, `px` to `nz`, or `right`,
/// `left`, `top`, `bottom`, `front` and `back`, in any letter case.
pub fn load_environment(path: impl AsRef<Path>, options: &LoadOptions) -> Result<Environment, LoadError> {
    let path = path.as_ref();
    if !path.is_dir() {
        return Ok(Environment::equirectangular(load_image(path, options)?));
    }
    let entries = path.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut files: Vec<PathBuf> = entries.in_file(path)?;
    files.sort();
    let [right, left, top, bottom, front, back] =
        FACE_NAMES.map(|names| load_image(find_face(&files, names).in_file(path)?, options));
    Environment::cube([right?, left?, top?, bottom?, front?, back?]).in_file(path)
}

fn find_face<'f>(files: &'f [PathBuf], names: [&str; 3]) -> Result<&'f PathBuf, Problem> {
    let is_face = |file: &&PathBuf| {
        let is_image = image::ImageFormat::from_path(file).is_ok();
        is_image
            && file.file_stem().is_some_and(|stem| names.iter().any(|name| stem.eq_ignore_ascii_case(name)))
    };
    files
        .iter()
        .find(is_face)
        .ok_or_else(|| malformed(format_args!("the folder has no image named {}", names.join(" or "))))
}
