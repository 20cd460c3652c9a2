//! Shares work between cores. A browser has one thread, so its build links none of rayon.

use rayon::prelude::*;

const HAS_THREADS: bool = !cfg!(target_arch = "wasm32");

/// What `make` gives for each index below a count.
pub(crate) fn map<T: Send>(count: usize, make: impl Fn(usize) -> T + Send + Sync) -> Vec<T> {
    if HAS_THREADS { (0..count).into_par_iter().map(make).collect() } else { (0..count).map(make).collect() }
}

pub(crate) fn join<A: Send, B: Send>(a: impl FnOnce() -> A + Send, b: impl FnOnce() -> B + Send) -> (A, B) {
    if HAS_THREADS { rayon::join(a, b) } else { (a(), b()) }
}
