//! Decides whether a call blocks on a compilation, or is deferred while the compilation runs in the
//! background.

use std::{cell::Cell, time::Duration};

use engine_device::Task;
use web_time::Instant;

use crate::{GpuError, error::Result};

/// Limits the compilations that may block a frame, and counts those that did or were deferred.
#[derive(Default)]
pub(crate) struct CompileBudget {
    /// For how long compilations that cannot run in the background may block this thread. One always may. With `None`,
    /// every call blocks.
    pub(crate) blocking_time: Cell<Option<Duration>>,
    /// When the first of those began, since the budget was last set.
    pub(crate) first_block: Cell<Option<Instant>>,
    /// Whether the current call runs under deferred compilation.
    pub(crate) may_defer: Cell<bool>,
    /// How many calls were deferred since the budget was last set.
    pub(crate) deferred: Cell<usize>,
    /// How many compilations this thread has ever waited for.
    pub(crate) waits: Cell<u64>,
}

impl CompileBudget {
    fn allowed(&self) -> Option<Duration> {
        self.blocking_time.get().filter(|_| self.may_defer.get())
    }

    fn defer(&self) -> GpuError {
        self.deferred.update(|count| count + 1);
        GpuError::Compiling
    }

    /// The result of a background compilation, which `begin` starts if the call may be deferred. On
    /// `Ok(None)` the caller compiles on this thread, which also reproduces the error of a task that failed.
    pub(super) fn outcome<T: Clone>(
        &self,
        task: &mut Option<Task<T>>,
        begin: impl FnOnce() -> Option<Task<T>>,
    ) -> Result<Option<T>> {
        if self.allowed().is_none() {
            self.waits
                .update(|waits| waits + u64::from(task.as_ref().is_some_and(|task| task.poll().is_none())));
            return Ok(task.as_ref().and_then(Task::wait));
        }
        *task = task.take().or_else(begin);
        task.as_ref().map_or(Ok(None), |task| task.poll().ok_or_else(|| self.defer()))
    }

    /// Counts one blocking compilation, or defers the call if the budget is spent. Call this before compiling
    /// on this thread.
    pub(super) fn spend_one(&self) -> Result<()> {
        match (self.allowed(), self.first_block.get()) {
            (Some(allowed), Some(first)) if first.elapsed() >= allowed => return Err(self.defer()),
            (Some(_), None) => self.first_block.set(Some(Instant::now())),
            _ => {}
        }
        self.waits.update(|waits| waits + 1);
        Ok(())
    }
}
