//! Which files a model or a folder of faces may name, so that one from a stranger cannot read the rest of the machine.
//!
//! By default, a buffer must lie under the model's folder, and an image under that or the folder above.
//! [`LoadOptions::folder`] replaces both rules, and is checked as each file is read. The file system is judged by where
//! its links lead, and any other source by names alone.

use std::{
    fmt,
    path::{Component, Path, PathBuf},
};

use path_clean::clean;

use crate::{LoadOptions, Problem, error::malformed};

/// What a named file is read as.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum FileKind {
    /// Any bytes pass for a buffer.
    Buffer,
    /// Exporters often write `../textures/a.png`, and only what decodes as an image reaches the model.
    Image,
}

impl fmt::Display for FileKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Buffer => "buffer",
            Self::Image => "image",
        })
    }
}

/// The folder by which a file was admitted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Scope {
    /// The model's own folder, or [`LoadOptions::folder`]. All of its files belong to the load.
    Own,
    /// The folder above the model's, which may hold private files too.
    Parent,
}

impl Scope {
    /// This scope's folder, relative to the model's.
    fn path(self) -> &'static Path {
        Path::new(match self {
            Self::Own => "",
            Self::Parent => "..",
        })
    }

    /// What a message may say of an image that did not decode. Decoders quote the bytes that they reject.
    pub(crate) fn redact(self, problem: Problem) -> Problem {
        if self == Self::Own || problem.is_fatal() {
            return problem;
        }
        malformed("it lies under the folder above, and does not decode; `load_image` gives the cause")
    }
}

/// A named file that may be read.
pub(crate) struct Admitted {
    /// The path to read, relative to the folder of the file that named it.
    pub(crate) name: PathBuf,
    pub(crate) scope: Scope,
}

/// How the place of a named file is judged.
#[derive(Clone, Copy)]
pub(crate) enum Confinement<'p> {
    /// By the file system, for a model's path.
    ModelOnDisk(&'p Path),
    /// By the file system, for a folder of cube faces.
    FolderOnDisk(&'p Path),
    /// By names alone, for a model's path in a game's resolver, a package or a browser.
    ModelByName(&'p Path),
}

impl Confinement<'_> {
    /// Refuses a relative `name` that leads beyond the default folders for its kind.
    pub(crate) fn admit(
        self,
        name: &Path,
        kind: FileKind,
        options: &LoadOptions,
    ) -> Result<Admitted, Problem> {
        if options.folder.is_some() {
            return Ok(Admitted { name: name.to_owned(), scope: Scope::Own });
        }
        let (path, own_folder) = match self {
            Self::ModelOnDisk(model) => {
                (folder_of(model).join(name), folder_of(&model.canonicalize()?).to_owned())
            }
            Self::FolderOnDisk(folder) => (folder.join(name), folder.canonicalize()?),
            Self::ModelByName(model) => (folder_of(model).join(name), folder_of(model).to_owned()),
        };
        let admit_in = |scope: Scope| {
            let folder = clean(own_folder.join(scope.path()));
            let name = match self {
                Self::ModelOnDisk(_) | Self::FolderOnDisk(_) => {
                    check_on_disk(&path, &folder).map(|()| name.to_owned())?
                }
                // A reader may split or root a path in its own way, so it is given no `..` but the scope's.
                Self::ModelByName(_) => scope.path().join(within_by_name(&path, &folder)?),
            };
            Ok(Admitted { name, scope })
        };
        match admit_in(Scope::Own) {
            Err(_) if kind == FileKind::Image => admit_in(Scope::Parent),
            outcome => outcome,
        }
    }
}

/// The folder to which the names in a file are joined. For a bare file name it is empty.
pub(crate) fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(file)
}

/// Refuses a path that leaves a folder, once the links of both are resolved. A missing file is judged by its nearest
/// ancestor, and a broken link is refused, so that the outcome does not tell which files exist outside.
pub(crate) fn check_on_disk(path: &Path, folder: &Path) -> Result<(), Problem> {
    let real_folder = folder.canonicalize()?;
    let existing = path.ancestors().find(|ancestor| ancestor.symlink_metadata().is_ok());
    match existing.unwrap_or(Path::new(".")).canonicalize() {
        Ok(real) if real.starts_with(real_folder) => Ok(()),
        _ => Err(Problem::OutsideFolder(folder.to_owned())),
    }
}

/// A path relative to a folder that holds it, by names alone. A game's resolver may have no file system, so it must check
/// links itself.
pub(crate) fn within_by_name(path: &Path, folder: &Path) -> Result<PathBuf, Problem> {
    let [clean_path, clean_folder] = [path, folder].map(clean);
    let prefix = if clean_folder == Path::new(".") { Path::new("") } else { &clean_folder };
    let descends = |rest: &&Path| rest.components().all(|part| matches!(part, Component::Normal(_)));
    let rest = clean_path.strip_prefix(prefix).ok().filter(descends);
    rest.map(Path::to_owned).ok_or_else(|| Problem::OutsideFolder(folder.to_owned()))
}
