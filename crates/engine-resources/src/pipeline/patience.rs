//! Decides whether a call blocks on a compilation, or is deferred while the compilation runs in the
//! background.

use std::cell::Cell;

use engine_device::Task;

use crate::{GpuError, error::Result};

#[derive(Default)]
pub(crate) struct Patience {
    /// How many more compilations may block this thread because they cannot run in the background. With
    /// `None`, every call blocks.
    pub(crate) turns: Cell<Option<u32>>,
    pub(crate) may_put_off: Cell<bool>,
    pub(crate) put_off: Cell<usize>,
    pub(crate) waits: Cell<u64>,
}

impl Patience {
    fn turns_left(&self) -> Option<u32> {
        self.turns.get().filter(|_| self.may_put_off.get())
    }

    fn not_yet(&self) -> GpuError {
        self.put_off.update(|count| count + 1);
        GpuError::Compiling
    }

    /// The result of a background compilation, which `begin` starts if the call may be deferred. On
    /// `Ok(None)` the caller compiles on this thread, which also reproduces the error of a task that failed.
    pub(super) fn outcome<T: Clone>(
        &self,
        task: &mut Option<Task<T>>,
        begin: impl FnOnce() -> Option<Task<T>>,
    ) -> Result<Option<T>> {
        if self.turns_left().is_none() {
            self.waits
                .update(|waits| waits + u64::from(task.as_ref().is_some_and(|task| task.poll().is_none())));
            return Ok(task.as_ref().and_then(Task::wait));
        }
        *task = task.take().or_else(begin);
        task.as_ref().map_or(Ok(None), |task| task.poll().ok_or_else(|| self.not_yet()))
    }

    /// Counts one blocking compilation, or defers the call if the budget is spent. Call this before compiling
    /// on this thread.
    pub(super) fn take_turn(&self) -> Result<()> {
        if let Some(left) = self.turns_left() {
            self.turns.set(Some(left.checked_sub(1).ok_or_else(|| self.not_yet())?));
        }
        self.waits.update(|waits| waits + 1);
        Ok(())
    }
}
