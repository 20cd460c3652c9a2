use std::{fs::File, io::Read, path::Path};

use crate::Problem;

/// What a loader may produce.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LoadOptions {
    /// A wider or taller image is scaled down, with a warning.
    pub max_texture_size: u32,
    /// A file, a decoded image or an accessor that takes more bytes is refused before it is read.
    pub max_bytes: u64,
}

impl Default for LoadOptions {
    /// Compat's texture size, and 2 GiB.
    fn default() -> Self {
        Self { max_texture_size: 4096, max_bytes: 2 << 30 }
    }
}

impl LoadOptions {
    pub(crate) fn check_size(&self, bytes: u64) -> Result<(), Problem> {
        if bytes <= self.max_bytes { Ok(()) } else { Err(Problem::TooLarge { bytes, limit: self.max_bytes }) }
    }

    pub(crate) fn read(&self, path: &Path) -> Result<Vec<u8>, Problem> {
        let file = File::open(path)?;
        let size = file.metadata()?.len();
        self.check_size(size)?;
        let mut bytes = Vec::with_capacity(size as usize);
        file.take(self.max_bytes).read_to_end(&mut bytes)?;
        if bytes.starts_with(b"version https://git-lfs") {
            return Err(Problem::LfsPointer);
        }
        Ok(bytes)
    }
}
