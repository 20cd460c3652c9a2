//! Copies a game's files into its site, and chooses those to ask for at once.

use std::{
    collections::BTreeMap,
    fs,
    path::{Component, Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use walkdir::WalkDir;

use crate::project::{Program, folder_of};

/// A program that names more than this has files for later, and which come first is not known.
const MOST_PRELOADED_BYTES: u64 = 8 << 20;

/// The size of each file, by its path in the site.
pub(crate) type Sizes = BTreeMap<String, u64>;

fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

/// Hidden files, such as `.git` and `.env`, are left out.
pub(crate) fn copy(program: &Program, site: &Path) -> Result<Sizes> {
    let (package, mut sizes) = (folder_of(program.package), Sizes::new());
    let usual = package.join("assets").exists().then(|| PathBuf::from("assets"));
    for listed in program.settings.assets.clone().unwrap_or(usual.into_iter().collect()) {
        // What lies above the package, as `../assets` does, comes to lie in the site all the same.
        let place: PathBuf =
            listed.components().filter(|part| matches!(part, Component::Normal(_))).collect();
        ensure!(
            listed.is_relative() && place != Path::new(""),
            "the asset {listed:?} must be a relative path that ends in a name"
        );
        let source = package.join(&listed);
        for entry in WalkDir::new(&source)
            .follow_links(true)
            .into_iter()
            .filter_entry(|entry| entry.depth() == 0 || !is_hidden(entry.path()))
        {
            // A link that leads nowhere fails before it is filtered, and editors leave hidden ones.
            if entry.as_ref().is_err_and(|error| error.depth() > 0 && error.path().is_some_and(is_hidden)) {
                continue;
            }
            let entry = entry.context("cannot read the assets")?;
            if entry.file_type().is_file() {
                let path: PathBuf = place.join(entry.path().strip_prefix(&source)?).components().collect();
                fs::create_dir_all(site.join(&path).parent().unwrap_or(site))?;
                let size = fs::copy(entry.path(), site.join(&path))
                    .with_context(|| format!("cannot copy {:?}", entry.path()))?;
                sizes.insert(Vec::from_iter(path.iter().map(|name| name.to_string_lossy())).join("/"), size);
            }
        }
    }
    Ok(sizes)
}

/// The files that the game's settings list, or else those whose paths stand in its program, if they are few.
pub(crate) fn to_preload(program: &Program, mut sizes: Sizes, wasm: &[u8]) -> Result<Sizes> {
    if let Some(listed) = &program.settings.preload {
        let sized = |path: &String| {
            Ok((
                path.clone(),
                *sizes.get(path).with_context(|| format!("{path:?} is to be preloaded, and is no asset"))?,
            ))
        };
        return listed.iter().map(sized).collect();
    }
    sizes.retain(|path, _| memchr::memmem::find(wasm, path.as_bytes()).is_some());
    Ok(if sizes.values().sum::<u64>() <= MOST_PRELOADED_BYTES { sizes } else { Sizes::new() })
}
