use std::ops::{Deref, DerefMut};

use crate::platform::Context;

/// A wgpu object that is leaked instead of dropped if its native GL context is lost, since wgpu would panic
/// in freeing it.
#[doc(hidden)]
#[derive(Clone, Debug)]
pub struct ContextGuarded<T> {
    raw: Option<T>,
    context: Context,
}

impl<T> ContextGuarded<T> {
    pub(crate) fn new(raw: T, context: &Context) -> Self {
        Self { raw: Some(raw), context: context.clone() }
    }

    /// Gives up the guard.
    pub fn into_inner(mut self) -> T {
        self.raw.take().expect("only what consumes the guard takes it")
    }
}

impl<T> Deref for ContextGuarded<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.raw.as_ref().expect("only what consumes the guard takes it")
    }
}

impl<T> DerefMut for ContextGuarded<T> {
    fn deref_mut(&mut self) -> &mut T {
        self.raw.as_mut().expect("only what consumes the guard takes it")
    }
}

impl<T> Drop for ContextGuarded<T> {
    fn drop(&mut self) {
        if !cfg!(target_arch = "wasm32") && self.raw.is_some() && self.context.is_lost() {
            std::mem::forget(self.raw.take());
        }
    }
}
