//! What the user means by some files.

use std::path::PathBuf;

use crate::{
    cli::ShowArgs,
    files::{Files, Subject, has_extension, is_gltf},
    show::Show,
};

/// The new flags, and those of the show's files that stay. Images beside a model are taken to be its textures.
pub(super) fn interpret(paths: &[PathBuf], show: &Show) -> (ShowArgs, Files) {
    let within = |path: &PathBuf| {
        let entries = walkdir::WalkDir::new(path).min_depth(1).max_depth(3).sort_by_file_name();
        entries.into_iter().flatten().map(walkdir::DirEntry::into_path)
    };
    let is_scene = |path: &&PathBuf| Subject::built_in(path).is_some();
    let models = |path: &PathBuf| {
        let inside = Some(path).filter(|path| path.is_dir()).into_iter().flat_map(within);
        std::iter::once(path.clone()).chain(inside).find(|path| is_gltf(path))
    };
    let model = paths.iter().find_map(|path| Some(path).filter(is_scene).cloned().or_else(|| models(path)));
    let is_environment = |path: &&PathBuf| {
        has_extension(path, &["hdr", "exr"])
            || model.is_none()
                && (path.is_dir() || has_extension(path, &["ktx2", "png", "jpg", "jpeg", "webp"]))
    };
    let environment = paths.iter().find(is_environment).cloned();
    let subject = model.or_else(|| paths.first().filter(|_| environment.is_none()).cloned());

    let (mut args, mut kept) = (show.args.clone(), show.files.clone());
    if environment.is_some() {
        (args.env, kept.environment) = (environment, None);
    }
    if let Some(subject) = subject {
        // These named parts of the earlier scene, or suited only it.
        (args.animation, args.camera, args.variant, args.scene) = (None, None, None, None);
        (args.eye, args.target, args.exposure, args.count) = (None, None, None, None);
        (args.subject, kept.model) = (subject, None);
    }
    (args, kept)
}
