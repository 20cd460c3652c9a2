//! What a site that `engine-ship` has built gives its program: workers, and files that are on their way.
//!
//! A [`Task`] is work that a page's thread should neither do nor download. In such a site it runs in a worker, as a small
//! program of its own that is fetched at first use. In any other build it is an ordinary call. `site/` has the JavaScript
//! that the site is made of.

#[cfg(target_arch = "wasm32")]
mod browser;
pub mod plain;

#[cfg(target_arch = "wasm32")]
pub use browser::{Site, run_in_worker, serve, spawned};
use serde::{Serialize, de::DeserializeOwned};

/// Work that can be sent to a worker.
pub trait Task: Serialize {
    /// The worker's program is the binary `worker-NAME`, whose `main` calls [`serve`].
    const NAME: &'static str;
    /// What comes back.
    type Output: Serialize + DeserializeOwned;

    /// Does the work on this thread.
    fn run(self) -> Self::Output;
}

/// A worker that could not be downloaded, or that died.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct WorkerError(String);

/// Whether tasks run in workers. In a shipped site this is a constant, so the code behind `false` is not linked.
#[inline(always)]
pub fn has_workers() -> bool {
    #[cfg(target_arch = "wasm32")]
    return cfg!(engine_shipped) || Site::of_page().is_some();
    #[cfg(not(target_arch = "wasm32"))]
    false
}

/// Runs a task in a worker if there are any, and otherwise at once.
pub async fn run<T: Task>(task: T) -> Result<T::Output, WorkerError> {
    #[cfg(target_arch = "wasm32")]
    if has_workers() {
        return run_in_worker(task).await;
    }
    Ok(task.run())
}

/// Lets the page draw and answer, if this has kept its thread busy for long.
pub async fn pause() {
    #[cfg(target_arch = "wasm32")]
    if let Some(site) = Site::of_page() {
        site.pause().await;
    }
}

/// The `main` of a worker's program, which has no use outside a browser.
#[cfg(not(target_arch = "wasm32"))]
pub fn serve<T: Task + DeserializeOwned>() {
    eprintln!("This is the {} worker of a site that engine-ship builds.", T::NAME);
}
