//! Shares work between cores. Decoding is asynchronous only for a browser's workers: natively its futures never wait,
//! and each runs to its end on a thread of a pool.

#[cfg(target_arch = "wasm32")]
pub(crate) use in_page::*;
#[cfg(not(target_arch = "wasm32"))]
pub(crate) use on_threads::*;

#[cfg(not(target_arch = "wasm32"))]
mod on_threads {
    use std::{
        panic::{AssertUnwindSafe, catch_unwind},
        sync::LazyLock,
    };

    use pollster::block_on;
    use rayon::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder, prelude::*};

    use crate::{Problem, error::malformed};

    /// Runs a task on a thread of the pool.
    pub(crate) async fn work<T: Send + 'static>(
        task: impl AsyncFnOnce() -> Result<T, Problem> + Send + 'static,
    ) -> Result<T, Problem> {
        let (sender, receiver) = futures_channel::oneshot::channel();
        // Frames use rayon's global pool, and must not wait behind a decoder.
        static POOL: LazyLock<Result<ThreadPool, ThreadPoolBuildError>> =
            LazyLock::new(|| ThreadPoolBuilder::new().build());
        let pool = POOL.as_ref().map_err(std::io::Error::other)?;
        // A panic on a pool's thread would abort the game.
        pool.spawn(move || {
            _ = catch_unwind(AssertUnwindSafe(|| block_on(task()))).map(|result| sender.send(result))
        });
        receiver.await.map_err(|_| malformed("its decoder crashed"))?
    }

    /// The results of `make` for each index below `count`, computed in parallel.
    pub(crate) fn map<T: Send>(count: usize, make: impl Fn(usize) -> T + Send + Sync) -> Vec<T> {
        (0..count).into_par_iter().map(make).collect()
    }

    /// As [`map`], for work that may go to a browser's workers.
    pub(crate) async fn map_tasks<T: Send>(
        count: usize,
        make: impl AsyncFn(usize) -> T + Send + Sync,
    ) -> Vec<T> {
        map(count, |index| block_on(make(index)))
    }

    pub(crate) async fn join<A: Send, B: Send>(
        a: impl AsyncFnOnce() -> A + Send,
        b: impl AsyncFnOnce() -> B + Send,
    ) -> (A, B) {
        rayon::join(|| block_on(a()), || block_on(b()))
    }
}

#[cfg(target_arch = "wasm32")]
mod in_page {
    use futures_util::{StreamExt, future, stream};

    /// How many items are begun at once. That keeps the workers busy, and bounds the copies that wait for them.
    const AHEAD: usize = 32;

    pub(crate) async fn work<T>(task: impl AsyncFnOnce() -> T) -> T {
        task().await
    }

    pub(crate) fn map<T>(count: usize, make: impl Fn(usize) -> T) -> Vec<T> {
        (0..count).map(make).collect()
    }

    pub(crate) async fn map_tasks<T>(count: usize, make: impl AsyncFn(usize) -> T) -> Vec<T> {
        let item = async |index| {
            engine_site::pause().await;
            make(index).await
        };
        stream::iter(0..count).map(&item).buffered(AHEAD).collect().await
    }

    pub(crate) async fn join<A, B>(a: impl AsyncFnOnce() -> A, b: impl AsyncFnOnce() -> B) -> (A, B) {
        future::join(a(), b()).await
    }
}
