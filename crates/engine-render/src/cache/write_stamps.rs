//! Which of the textures and buffers that materials bind have been written, so that only their readers' shadows are drawn again.

use std::{
    cell::{Cell, RefCell},
    hash::BuildHasher,
};

use engine_resources::Resource;
use rustc_hash::{FxBuildHasher, FxHashMap};

/// With more resources than this, most have been freed, so all are forgotten.
const MAX_KNOWN: usize = 1024;

#[derive(Default)]
pub(crate) struct WriteStamps {
    /// How many writes there have been in all.
    count: Cell<u64>,
    /// The value of `count` at each resource's last write, by a hash that does not keep the resource alive.
    stamps: RefCell<FxHashMap<u64, u64>>,
    /// The stamp of a resource that is not in `stamps`.
    oldest: Cell<u64>,
}

impl WriteStamps {
    pub(super) fn note(&self, written: impl Into<Resource>) {
        let (stamps, now) = (&mut *self.stamps.borrow_mut(), self.count.get() + 1);
        if stamps.len() == MAX_KNOWN {
            stamps.clear();
            self.oldest.set(now);
        }
        stamps.insert(FxBuildHasher.hash_one(written.into()), now);
        self.count.set(now);
    }

    pub(crate) fn count(&self) -> u64 {
        self.count.get()
    }

    /// A number that changes when any of some resources is written.
    pub(crate) fn latest<'r>(&self, resources: impl Iterator<Item = &'r Resource>) -> u64 {
        let stamps = self.stamps.borrow();
        let known = resources
            .take_while(|_| !stamps.is_empty())
            .filter_map(|resource| stamps.get(&FxBuildHasher.hash_one(resource)));
        known.copied().fold(self.oldest.get(), u64::max)
    }
}
