//! Whether a call waits for a shader to compile, or is put off while that goes on elsewhere.

use std::cell::Cell;

use engine_device::Task;

use crate::{GpuError, error::Result};

#[derive(Default)]
pub(crate) struct Patience {
    /// How many more compilations that cannot go elsewhere may be done. With none, every call waits.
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

    /// What a task has made. With `None` the caller does the work, which also gives the error of a task that failed.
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

    /// To be called before compiling on this thread.
    pub(super) fn take_turn(&self) -> Result<()> {
        if let Some(left) = self.turns_left() {
            self.turns.set(Some(left.checked_sub(1).ok_or_else(|| self.not_yet())?));
        }
        self.waits.update(|waits| waits + 1);
        Ok(())
    }
}
