use std::sync::{Arc, OnceLock};

/// Work that goes on elsewhere: on another thread, or in the browser. Its outcome is `None` if it failed.
#[doc(hidden)]
#[derive(Clone, Debug)]
pub struct Task<T>(pub(crate) Arc<OnceLock<Option<T>>>);

impl<T: Clone> Task<T> {
    /// Its outcome, once it has one.
    pub fn poll(&self) -> Option<Option<T>> {
        self.0.get().cloned()
    }

    /// A browser cannot wait, so there unfinished work counts as failed.
    pub fn wait(&self) -> Option<T> {
        if cfg!(target_arch = "wasm32") { self.poll()? } else { self.0.wait().clone() }
    }
}
