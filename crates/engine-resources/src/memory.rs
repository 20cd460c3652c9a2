use std::{cell::Cell, rc::Rc};

/// The live resources of a [`Gpu`](crate::Gpu). A resource that was drawn with stays alive for a few frames
/// after its last handle is dropped.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names say it")]
pub struct Memory {
    pub textures: usize,
    pub buffers: usize,
    pub bind_groups: usize,
    pub pipelines: usize,
    /// The bytes in textures and buffers, without the driver's padding.
    pub bytes: u64,
}

/// How many resources of a kind there are, and their bytes.
#[derive(Debug, Default)]
pub(crate) struct Tally(Rc<Cell<(usize, u64)>>);

/// A guard that counts one resource in a [`Tally`] until the guard is dropped.
#[derive(Debug)]
pub(crate) struct Counted(Tally, u64);

impl Tally {
    pub(crate) fn count_and_bytes(&self) -> (usize, u64) {
        self.0.get()
    }

    pub(crate) fn add(&self, bytes: u64) -> Counted {
        self.0.update(|(count, total)| (count + 1, total + bytes));
        Counted(Self(self.0.clone()), bytes)
    }
}

impl Drop for Counted {
    fn drop(&mut self) {
        self.0.0.update(|(count, total)| (count - 1, total - self.1));
    }
}
