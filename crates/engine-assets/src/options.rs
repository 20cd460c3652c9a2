//! The limits of a load.

use std::path::PathBuf;

use engine_scene::BlockFamily;

use crate::Problem;

/// The limits on what a load may read and produce.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LoadOptions {
    /// The longest side of a texture, in texels. A wider or taller image is scaled down, with a warning.
    pub max_texture_size: u32,
    /// The compressed formats that the device has, best first. Basis data is transcoded to the first.
    pub block_families: Vec<BlockFamily>,
    /// The memory limit. A larger file or decoded image is refused before it is read. So is a model whose
    /// buffers, decoded geometry, images and nodes take more in all.
    pub max_bytes: u64,
    /// If set, no file outside this folder is read, whatever a path, a URI or a link says, and any file inside may be.
    ///
    /// By default, a model's buffers must lie under its own folder, and its images under that or the folder above.
    pub folder: Option<PathBuf>,
}

impl Default for LoadOptions {
    /// Compatibility mode's texture size limit, no texture compression, 2 GiB, and the default folders.
    fn default() -> Self {
        Self { max_texture_size: 4096, block_families: Vec::new(), max_bytes: 2 << 30, folder: None }
    }
}

impl LoadOptions {
    /// Chooses the best file for the device, among copies of one image that are each compressed for a family.
    pub fn choose<T>(&self, offers: impl IntoIterator<Item = (BlockFamily, T)>) -> Option<T> {
        let rank = |family| self.block_families.iter().position(|&granted| granted == family);
        let usable = offers.into_iter().filter_map(|(family, offer)| Some((rank(family)?, offer)));
        usable.min_by_key(|&(rank, _)| rank).map(|(_, offer)| offer)
    }

    pub(crate) fn check_size(&self, bytes: u64) -> Result<(), Problem> {
        if bytes <= self.max_bytes { Ok(()) } else { Err(Problem::TooLarge { bytes, limit: self.max_bytes }) }
    }

    pub(crate) fn check_file(&self, bytes: &[u8]) -> Result<(), Problem> {
        if bytes.starts_with(b"version https://git-lfs") {
            Err(Problem::LfsPointer)
        } else {
            self.check_size(bytes.len() as u64)
        }
    }
}
