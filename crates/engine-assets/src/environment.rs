//! Environment maps, from a panorama, a cube map or a folder of faces.

use std::path::{Path, PathBuf};

use engine_scene::{Environment, Image};

use crate::{
    Problem,
    confinement::{Admitted, Confinement, FileKind},
    disk,
    error::{Context, malformed},
    image::{Purpose, decode_file, only_face},
    job::Job,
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

/// An environment from six cube faces, or from one equirectangular image.
pub(crate) fn from_faces(faces: Vec<Image>) -> Result<Environment, Problem> {
    match <[Image; 6]>::try_from(faces) {
        Ok(faces) => Ok(Environment::cube(faces)?),
        Err(faces) => Ok(Environment::equirectangular(only_face(faces)?)),
    }
}

pub(crate) async fn from_folder(folder: &Path, job: &Job) -> Result<Environment, Problem> {
    let names = folder.read_dir()?.map(|entry| Ok(entry?.file_name().into()));
    let mut files = names.collect::<Result<Vec<PathBuf>, Problem>>()?;
    files.sort();
    let names =
        FACE_NAMES.into_iter().map(|names| find_face(&files, names)).collect::<Result<Vec<_>, _>>()?;
    let load = async |name: &Path| {
        let Admitted { name, scope } =
            Confinement::FolderOnDisk(folder).admit(name, FileKind::Image, &job.options)?;
        let path = folder.join(name);
        let faces = decode_file(&path, &disk::read(&path, job)?, Purpose::Sky, job).await;
        faces.and_then(only_face).map_err(|problem| scope.redact(problem))
    };
    let faces = crate::threads::map_tasks(names.len(), async |face| {
        load(names[face]).await.in_part(format_args!("{:?}", names[face]))
    })
    .await;
    from_faces(faces.into_iter().collect::<Result<_, _>>()?)
}

fn find_face<'f>(files: &'f [PathBuf], names: [&str; 3]) -> Result<&'f PathBuf, Problem> {
    let is_face = |file: &&PathBuf| {
        let is_image = image::ImageFormat::from_path(file).is_ok()
            || file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ktx2"));
        is_image
            && file.file_stem().is_some_and(|stem| names.iter().any(|name| stem.eq_ignore_ascii_case(name)))
    };
    files
        .iter()
        .find(is_face)
        .ok_or_else(|| malformed(format_args!("the folder has no image named {}", names.join(" or "))))
}
