//! The assets of an app's package.

use std::{fmt, io, path::Path, sync::Arc};

type Read = dyn Fn(&Path) -> io::Result<Vec<u8>> + Send + Sync;

/// The folder `assets` of an app's package, such as an APK, which the file system does not show.
#[doc(hidden)]
#[derive(Clone)]
pub struct Package(Arc<Read>);

impl fmt::Debug for Package {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Package").finish_non_exhaustive()
    }
}

impl Package {
    /// `read` is called on a worker thread, with a path within `assets` that has no `.` or `..` to resolve.
    pub fn new(read: impl Fn(&Path) -> io::Result<Vec<u8>> + Send + Sync + 'static) -> Self {
        Self(Arc::new(read))
    }

    /// Reads an asset. A game names its files as it does on a desktop, so a leading `assets` is dropped.
    pub(crate) fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let path = path_clean::clean(path);
        (self.0)(path.strip_prefix("assets").unwrap_or(&path))
    }
}
