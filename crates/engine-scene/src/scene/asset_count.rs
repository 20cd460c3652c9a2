//! Counts what a renderer will have to upload, where it can be read without the scene.

use std::sync::{
    Arc,
    atomic::{AtomicU32, Ordering},
};

/// How many meshes, materials and textures a scene has been given. Clones share the count.
#[derive(Clone, Debug, Default)]
#[doc(hidden)]
pub struct AssetCount(Arc<AtomicU32>);

impl AssetCount {
    pub(super) fn add_one(&self) {
        self.0.fetch_add(1, Ordering::Relaxed);
    }

    /// The count now.
    pub fn get(&self) -> u32 {
        self.0.load(Ordering::Relaxed)
    }
}
