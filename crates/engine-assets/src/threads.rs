//! Shares work between cores. A browser has one thread, so its build links none of rayon.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::LazyLock,
};

use rayon::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder, prelude::*};

use crate::{Problem, error::malformed};

const HAS_THREADS: bool = !cfg!(target_arch = "wasm32");

/// Runs a task on a worker thread or, in a browser, at once.
pub(crate) async fn work<T: Send + 'static>(
    task: impl FnOnce() -> Result<T, Problem> + Send + 'static,
) -> Result<T, Problem> {
    if !HAS_THREADS {
        return task();
    }
    let (sender, receiver) = futures_channel::oneshot::channel();
    // Frames use rayon's global pool, and must not wait behind a decoder.
    static POOL: LazyLock<Result<ThreadPool, ThreadPoolBuildError>> =
        LazyLock::new(|| ThreadPoolBuilder::new().build());
    let pool = POOL.as_ref().map_err(std::io::Error::other)?;
    // A panic on a pool's thread would abort the game.
    pool.spawn(move || _ = catch_unwind(AssertUnwindSafe(task)).map(|result| sender.send(result)));
    receiver.await.map_err(|_| malformed("its decoder crashed"))?
}

/// The results of `make` for each index below `count`, computed in parallel.
pub(crate) fn map<T: Send>(count: usize, make: impl Fn(usize) -> T + Send + Sync) -> Vec<T> {
    if HAS_THREADS { (0..count).into_par_iter().map(make).collect() } else { (0..count).map(make).collect() }
}

pub(crate) fn join<A: Send, B: Send>(a: impl FnOnce() -> A + Send, b: impl FnOnce() -> B + Send) -> (A, B) {
    if HAS_THREADS { rayon::join(a, b) } else { (a(), b()) }
}
