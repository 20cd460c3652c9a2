//! Shares work between cores. A browser has one thread, so its build links none of this plumbing.

use rayon::prelude::*;

const HAS_THREADS: bool = !cfg!(target_arch = "wasm32");

/// With fewer nodes or properties, waking other threads costs more than it saves.
const LEAST_WORK: usize = 32 << 10;

/// Whether work on so many nodes or properties is worth sharing.
#[inline]
pub(crate) fn are_worth_waking(work: usize) -> bool {
    HAS_THREADS && work >= LEAST_WORK && rayon::current_num_threads() > 1
}

/// Does every job, on every core if their work together is worth it.
pub(crate) fn for_each<T: Send>(jobs: &mut [T], work: usize, run: impl Fn(&mut T) + Send + Sync) {
    if HAS_THREADS && are_worth_waking(work) {
        jobs.par_iter_mut().for_each(run);
    } else {
        jobs.iter_mut().for_each(run);
    }
}
