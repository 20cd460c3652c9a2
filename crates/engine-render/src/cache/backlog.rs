//! The queue of pending uploads, and a frame's budget for them.

use std::collections::VecDeque;

/// A queue of slots, in which each slot is at most once.
#[derive(Default)]
pub(super) struct Backlog {
    order: VecDeque<usize>,
    is_queued: Vec<bool>,
}

impl Backlog {
    pub(super) fn push(&mut self, slot: usize) {
        if !std::mem::replace(at(&mut self.is_queued, slot), true) {
            self.order.push_back(slot);
        }
    }

    pub(super) fn pop(&mut self) -> Option<usize> {
        self.order.pop_front().inspect(|&slot| self.is_queued[slot] = false)
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = usize> {
        self.order.iter().copied()
    }

    pub(super) fn len(&self) -> usize {
        self.order.len()
    }
}

/// A slot's element of an array, which grows as needed.
pub(super) fn at<T: Default>(values: &mut Vec<T>, slot: usize) -> &mut T {
    values.resize_with(values.len().max(slot + 1), T::default);
    &mut values[slot]
}

/// The bytes that may still be uploaded. Other work counts as the bytes that would take as long.
pub(crate) struct UploadBudget(pub(crate) u64);

impl UploadBudget {
    pub(crate) const UNLIMITED: Self = Self(u64::MAX);

    pub(super) fn is_spent(&self) -> bool {
        self.0 == 0
    }

    pub(super) fn spend(&mut self, bytes: u64) {
        self.0 = self.0.saturating_sub(bytes);
    }

    /// Pays for as many of some items as the budget allows, and for at least one, so that any budget makes progress.
    pub(super) fn take(&mut self, wanted: usize, bytes_each: u64) -> usize {
        let count = (self.0 / bytes_each.max(1)).max(1).min(wanted as u64);
        self.spend(count * bytes_each);
        count as usize
    }
}
