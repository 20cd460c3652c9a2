use std::{
    panic::{AssertUnwindSafe, catch_unwind, resume_unwind},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use futures_util::task::AtomicWaker;

use crate::BackendError;

/// Catches wgpu's errors, which otherwise panic. Only the first error is kept, since the rest follow from it.
#[derive(Clone, Debug, Default)]
pub(crate) struct ErrorSink {
    first: Arc<Mutex<Option<BackendError>>>,
    pub(crate) sleeper: Arc<AtomicWaker>,
}

impl ErrorSink {
    pub(crate) fn watch(device: &wgpu::Device) -> Self {
        let errors = Self::default();
        let on_error = errors.clone();
        device.on_uncaptured_error(Arc::new(move |error| {
            on_error.slot().get_or_insert(match error {
                wgpu::Error::OutOfMemory { .. } => BackendError::OutOfMemory,
                wgpu::Error::Validation { description, .. } => {
                    BackendError::Validation(one_line(&description))
                }
                wgpu::Error::Internal { description, .. } => BackendError::Driver(one_line(&description)),
            });
        }));
        let on_loss = errors.clone();
        device.set_device_lost_callback(move |reason, message| {
            on_loss.lose(format!("{reason:?} {message}").trim().to_owned());
            on_loss.sleeper.wake();
        });
        errors
    }

    pub(crate) fn lose(&self, reason: String) -> BackendError {
        self.slot().insert(BackendError::Lost(reason)).clone()
    }

    /// Returns the stored error and clears it. A device loss is never cleared.
    pub(crate) fn check(&self) -> Result<(), BackendError> {
        let mut slot = self.slot();
        let error = if matches!(*slot, Some(BackendError::Lost(_))) { slot.clone() } else { slot.take() };
        error.map_or(Ok(()), Err)
    }

    pub(crate) fn is_lost(&self) -> bool {
        matches!(*self.slot(), Some(BackendError::Lost(_)))
    }

    /// Runs `call`, and returns a panic on a lost device as an error. wgpu panics when it polls a lost device, after
    /// reporting the loss, and at any use of a lost GL context, which `look_for_loss` must report.
    pub(crate) fn unless_lost<T>(
        &self,
        call: impl FnOnce() -> T,
        look_for_loss: impl FnOnce(),
    ) -> Result<T, BackendError> {
        catch_unwind(AssertUnwindSafe(call)).map_err(|panic| {
            look_for_loss();
            let loss = self.slot().clone().filter(|error| matches!(error, BackendError::Lost(_)));
            loss.unwrap_or_else(|| resume_unwind(panic))
        })
    }

    fn slot(&self) -> MutexGuard<'_, Option<BackendError>> {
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
        let (errors, poll) = (ErrorSink::default(), || resume_unwind(Box::new(())));
        assert!(catch_unwind(AssertUnwindSafe(|| errors.unless_lost::<()>(poll, || {}))).is_err());
        *errors.slot() = Some(BackendError::Lost("reset".to_owned()));
        assert!(
            matches!(errors.unless_lost(poll, || {}), Err(BackendError::Lost(reason)) if reason == "reset")
        );
    }
}
