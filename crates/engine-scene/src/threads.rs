//! Shares work between cores. A browser has one thread, so its build links none of this plumbing.

use rayon::prelude::*;

const HAS_THREADS: bool = !cfg!(target_arch = "wasm32");

/// With fewer nodes or properties, waking other threads costs more than it saves.
const MIN_PARALLEL_WORK: usize = 32 << 10;

/// Whether work on this many nodes or properties is worth sharing between threads.
#[inline]
pub(crate) fn is_worth_parallelizing(work: usize) -> bool {
    HAS_THREADS && work >= MIN_PARALLEL_WORK && rayon::current_num_threads() > 1
}

/// Runs every job, in parallel if `work`, their total of nodes or properties, is worth it.
pub(crate) fn for_each<T: Send>(jobs: &mut [T], work: usize, run: impl Fn(&mut T) + Send + Sync) {
    if HAS_THREADS && is_worth_parallelizing(work) {
        jobs.par_iter_mut().for_each(run);
    } else {
        jobs.iter_mut().for_each(run);
    }
}
