//! The sources of files: the file system, memory, a game's resolver, a package or a browser.

use std::{
    io,
    path::{Path, PathBuf},
    sync::Arc,
};

use futures_util::future::LocalBoxFuture;

use crate::{
    Problem,
    confinement::{folder_of, within_by_name},
    job::Job,
};

/// Where a file comes from. A path converts to one, and in a browser it is a URL, relative to the page.
pub struct Source {
    pub(crate) path: PathBuf,
    /// With no reader, worker threads read the file system.
    pub(crate) reader: Option<Reader>,
}

impl std::fmt::Debug for Source {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Source").field("path", &self.path).finish_non_exhaustive()
    }
}

pub(crate) enum Reader {
    Game(Box<dyn Fn(PathBuf) -> LocalBoxFuture<'static, io::Result<Vec<u8>>>>),
    #[cfg(target_arch = "wasm32")]
    Browser,
}

impl<P: AsRef<Path>> From<P> for Source {
    fn from(path: P) -> Self {
        #[cfg(target_arch = "wasm32")]
        let reader = Some(Reader::Browser);
        #[cfg(not(target_arch = "wasm32"))]
        let reader = None;
        Self { path: path.as_ref().to_owned(), reader }
    }
}

impl Source {
    /// The path or URL that names it.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// A file that a game reads itself, from an archive or a network. `read` is called for `path`, and then for all
    /// the files that it names at once, joined to its folder.
    ///
    /// Those paths are confined as [`LoadOptions::folder`](crate::LoadOptions::folder) says, by their names alone: `read`
    /// must check any links itself. They are already percent-decoded, so `read` must encode them to make a URL.
    pub fn resolved<F>(path: impl Into<PathBuf>, read: impl Fn(PathBuf) -> F + 'static) -> Self
    where
        F: Future<Output = io::Result<Vec<u8>>> + 'static,
    {
        Self { path: path.into(), reader: Some(Reader::Game(Box::new(move |path| Box::pin(read(path))))) }
    }

    /// A file in memory, which can name no other file. Errors call it `name`.
    pub fn bytes(name: impl Into<PathBuf>, bytes: impl Into<Vec<u8>>) -> Self {
        let bytes = std::cell::Cell::new(Some(bytes.into()));
        Self::resolved(name, move |_| {
            std::future::ready(
                bytes.take().ok_or_else(|| io::Error::other("a file in memory cannot name another")),
            )
        })
    }

    /// Makes a relative path mean a file of the app's package.
    #[doc(hidden)]
    #[cfg(not(target_arch = "wasm32"))]
    pub fn or_in(self, package: &crate::Package) -> Self {
        if self.reader.is_some() || self.path.is_absolute() {
            return self;
        }
        let package = package.clone();
        Self::resolved(self.path, move |path| {
            let package = package.clone();
            async move {
                crate::threads::work(async move || Ok(package.read(&path))).await.map_err(io::Error::other)?
            }
        })
    }
}

impl Reader {
    /// The bytes of `file` or, if `named` is given, of that file relative to its folder.
    pub(crate) async fn read(
        &self,
        file: &Path,
        named: Option<&Path>,
        job: &Arc<Job>,
    ) -> Result<Vec<u8>, Problem> {
        let bytes = match self {
            Self::Game(read) => {
                let path = named.map_or_else(|| file.to_owned(), |name| folder_of(file).join(name));
                if let Some(folder) = &job.options.folder {
                    within_by_name(&path, folder)?;
                }
                read(path).await.inspect(|bytes| job.count_file(bytes.len() as u64))?
            }
            #[cfg(target_arch = "wasm32")]
            Self::Browser => crate::browser::download(file, named, job).await?,
        };
        job.options.check_file(&bytes).map(|()| bytes)
    }
}
