use std::{
    panic::{AssertUnwindSafe, catch_unwind, resume_unwind},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use futures_util::task::AtomicWaker;

use crate::Fault;

/// Catches wgpu's errors, which otherwise panic. Only the first error is kept, since the rest follow from it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Faults {
    first: Arc<Mutex<Option<Fault>>>,
    pub(crate) sleeper: Arc<AtomicWaker>,
}

impl Faults {
    pub(crate) fn watch(device: &wgpu::Device) -> Self {
        let faults = Self::default();
        let on_error = faults.clone();
        device.on_uncaptured_error(Arc::new(move |error| {
            on_error.slot().get_or_insert(match error {
                wgpu::Error::OutOfMemory { .. } => Fault::OutOfMemory,
                wgpu::Error::Validation { description, .. } => Fault::Validation(one_line(&description)),
                wgpu::Error::Internal { description, .. } => Fault::Driver(one_line(&description)),
            });
        }));
        let on_loss = faults.clone();
        device.set_device_lost_callback(move |reason, message| {
            on_loss.lose(format!("{reason:?} {message}").trim().to_owned());
            on_loss.sleeper.wake();
        });
        faults
    }

    pub(crate) fn lose(&self, reason: String) -> Fault {
        self.slot().insert(Fault::Lost(reason)).clone()
    }

    /// Returns the stored error and clears it. A device loss is never cleared.
    pub(crate) fn check(&self) -> Result<(), Fault> {
        let mut slot = self.slot();
        let fault = if matches!(*slot, Some(Fault::Lost(_))) { slot.clone() } else { slot.take() };
        fault.map_or(Ok(()), Err)
    }

    pub(crate) fn is_lost(&self) -> bool {
        matches!(*self.slot(), Some(Fault::Lost(_)))
    }

    /// Runs `poll`, and returns a panic on a lost device as a fault. wgpu panics when it polls a lost device,
    /// after reporting the loss.
    pub(crate) fn unless_lost<T>(&self, poll: impl FnOnce() -> T) -> Result<T, Fault> {
        let loss = || self.slot().clone().filter(|fault| matches!(fault, Fault::Lost(_)));
        catch_unwind(AssertUnwindSafe(poll)).map_err(|panic| loss().unwrap_or_else(|| resume_unwind(panic)))
    }

    fn slot(&self) -> MutexGuard<'_, Option<Fault>> {
        self.first.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn one_line(description: &str) -> String {
    let causes = description.split_once("Caused by:").map_or(description, |(_, causes)| causes);
    causes.lines().map(str::trim).filter(|line| !line.is_empty()).collect::<Vec<_>>().join(": ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_is_a_fault_only_after_a_loss() {
        let (faults, poll) = (Faults::default(), || resume_unwind(Box::new(())));
        assert!(catch_unwind(AssertUnwindSafe(|| faults.unless_lost::<()>(poll))).is_err());
        *faults.slot() = Some(Fault::Lost("reset".to_owned()));
        assert!(matches!(faults.unless_lost(poll), Err(Fault::Lost(reason)) if reason == "reset"));
    }
}
