//! Leaves the support for materials' own code out of a program that has none.
//!
//! Only a game's calls set the flag. Without them, link-time optimisation finds it constant, and drops all that it guards.

use std::sync::atomic::{AtomicBool, Ordering};

static IS_USED: AtomicBool = AtomicBool::new(false);

pub(crate) fn note_custom_code() {
    IS_USED.store(true, Ordering::Relaxed);
}

/// Whether the program has ever made a custom material, a global or a data array.
#[doc(hidden)]
#[inline]
pub fn uses_custom_code() -> bool {
    IS_USED.load(Ordering::Relaxed)
}
