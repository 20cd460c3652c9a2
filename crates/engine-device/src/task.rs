use std::sync::{Arc, OnceLock};

/// Background work, on another thread or in the browser. The outcome is `None` if the work failed.
#[doc(hidden)]
#[derive(Clone, Debug)]
pub struct Task<T>(pub(crate) Arc<OnceLock<Option<T>>>);

impl<T: Clone> Task<T> {
    /// The task's outcome, or `None` while the task is still running.
    pub fn poll(&self) -> Option<Option<T>> {
        self.0.get().cloned()
    }

    /// Blocks until the task has an outcome. A browser cannot block, so there an unfinished task counts as
    /// failed.
    pub fn wait(&self) -> Option<T> {
        if cfg!(target_arch = "wasm32") { self.poll()? } else { self.0.wait().clone() }
    }
}
