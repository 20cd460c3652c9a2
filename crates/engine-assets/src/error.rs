//! The errors of loading.

use std::{
    fmt::Display,
    path::{Path, PathBuf},
};

/// A file that could not be loaded.
#[derive(Debug, thiserror::Error)]
#[error("cannot load {path:?}: {problem}")]
#[non_exhaustive]
pub struct LoadError {
    /// The file that was asked for.
    pub path: PathBuf,
    /// What is wrong with that file, or with one that it names.
    pub problem: Problem,
}

/// What is wrong with a file.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Problem {
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error(transparent)]
    Scene(#[from] engine_scene::SceneError),
    #[error("it takes {bytes} bytes, and the limit is {limit}")]
    TooLarge { bytes: u64, limit: u64 },
    #[error(
        "it lies outside {0:?}, to which loading is confined; to allow it, set `LoadOptions::folder` to a folder that \
         holds all of the files"
    )]
    OutsideFolder(PathBuf),
    #[error("it is a Git LFS pointer, not the file itself; run `git lfs pull`")]
    LfsPointer,
    #[error("it requires the extension {0:?}, which is not supported")]
    RequiredExtension(String),
    #[error("it requires the extension {extension:?}, which needs the cargo feature `{feature}`")]
    Decoder { extension: String, feature: &'static str },
    #[error(transparent)]
    Worker(#[from] engine_site::WorkerError),
    #[error("{0}")]
    Malformed(String),
    #[error("{part}: {problem}")]
    InPart { part: String, problem: Box<Problem> },
}

impl Problem {
    /// Whether the problem ends a load, even in a part that could have a placeholder.
    pub(crate) fn is_fatal(&self) -> bool {
        match self {
            Self::InPart { problem, .. } => problem.is_fatal(),
            other => matches!(other, Self::TooLarge { .. } | Self::Worker(_)),
        }
    }
}

pub(crate) fn malformed(what: impl Display) -> Problem {
    Problem::Malformed(what.to_string())
}

/// Adds to a problem the part or the file in which it lies.
pub(crate) trait Context<T> {
    fn in_part(self, part: impl Display) -> Result<T, Problem>;
    fn in_file(self, path: &Path) -> Result<T, LoadError>;
}

impl<T, E: Into<Problem>> Context<T> for Result<T, E> {
    fn in_part(self, part: impl Display) -> Result<T, Problem> {
        self.map_err(|problem| Problem::InPart { part: part.to_string(), problem: Box::new(problem.into()) })
    }

    fn in_file(self, path: &Path) -> Result<T, LoadError> {
        self.map_err(|problem| LoadError { path: path.to_owned(), problem: problem.into() })
    }
}
