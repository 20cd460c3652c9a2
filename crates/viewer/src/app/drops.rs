//! What the user means by some files.

use std::path::{Path, PathBuf};

use crate::files::{Subject, has_extension, is_gltf};

#[derive(Debug, Default, PartialEq)]
pub(super) struct Choice {
    pub(super) subject: Option<PathBuf>,
    pub(super) environment: Option<PathBuf>,
}

/// A URL without its query.
pub(super) fn bare(path: &Path) -> &Path {
    let url = path.to_str().filter(|text| text.contains("://"));
    url.and_then(|url| url.split(['?', '#']).next()).map_or(path, Path::new)
}

/// A message without the `dropped:/3/` by which a page tells one drop's files from another's.
pub(super) fn with_plain_names(message: &str) -> String {
    let mut parts = message.split("dropped:/");
    let start = parts.next().unwrap_or_default();
    std::iter::once(start)
        .chain(parts.map(|part| part.split_once('/').map_or(part, |(_, name)| name)))
        .collect()
}

/// Images beside a model are taken to be its textures.
pub(super) fn interpret(paths: &[PathBuf]) -> Choice {
    let within = |path: &PathBuf| {
        let entries = walkdir::WalkDir::new(path).min_depth(1).max_depth(3).sort_by_file_name();
        entries.into_iter().flatten().map(walkdir::DirEntry::into_path)
    };
    let is_scene = |path: &&PathBuf| Subject::built_in(path).is_some();
    let models = |path: &PathBuf| {
        let inside = Some(path).filter(|path| path.is_dir()).into_iter().flat_map(within);
        std::iter::once(path.clone()).chain(inside).find(|path| is_gltf(bare(path)))
    };
    let model = paths.iter().find_map(|path| Some(path).filter(is_scene).cloned().or_else(|| models(path)));
    let is_environment = |path: &&PathBuf| {
        has_extension(bare(path), &["hdr", "exr"])
            || model.is_none()
                && (path.is_dir() || has_extension(bare(path), &["ktx2", "png", "jpg", "jpeg", "webp"]))
    };
    let environment = paths.iter().find(is_environment).cloned();
    Choice {
        subject: model.or_else(|| paths.first().filter(|_| environment.is_none()).cloned()),
        environment,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn messages_name_dropped_files_as_the_user_knows_them() {
        let message = r#"cannot load "dropped:/12/cars/a.gltf": "dropped:/3/b.png" is cut short"#;
        assert_eq!(with_plain_names(message), r#"cannot load "cars/a.gltf": "b.png" is cut short"#);
    }

    #[test]
    fn a_shared_link_is_known_by_the_file_before_its_query() {
        let [sky, model] = ["https://a.test/sky.HDR?v=1.2", "https://a.test/b.glb#x.png"].map(PathBuf::from);
        let choice = interpret(&[sky.clone(), "a#1.png".into(), model.clone()]);
        assert_eq!(choice, Choice { subject: Some(model), environment: Some(sky) });
    }
}
