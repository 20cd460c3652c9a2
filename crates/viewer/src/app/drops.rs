//! What the user means by some files.

use std::path::{Path, PathBuf};

use crate::{cli::ShowArgs, files::Files, show::Show};

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|found| extensions.iter().any(|wanted| found.eq_ignore_ascii_case(wanted)))
}

/// The new flags, and those of the show's files that stay. Images beside a model are taken to be its textures.
pub(super) fn interpret(paths: &[PathBuf], show: &Show) -> (ShowArgs, Files) {
    let within = |path: &PathBuf| {
        let entries = walkdir::WalkDir::new(path).min_depth(1).max_depth(3).sort_by_file_name();
        entries.into_iter().flatten().map(walkdir::DirEntry::into_path)
    };
    let mut all = paths.iter().cloned().chain(paths.iter().filter(|path| path.is_dir()).flat_map(within));
    let model = all.find(|path| has_extension(path, &["gltf", "glb"]));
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
