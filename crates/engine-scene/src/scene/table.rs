//! A table of shared assets of one kind, which tracks each one's users and changes.

use rustc_hash::FxHashSet;
use slotmap::Key;

use super::{
    arena::Arena,
    changes::{Changes, Revision},
};
use crate::id::slot_of;

#[derive(Debug)]
#[doc(hidden)]
pub struct Table<K, T> {
    /// Each asset, with the slots of its users: nodes or, for a texture, materials.
    entries: Arena<K, (T, FxHashSet<u32>)>,
    changes: Changes,
}

impl<K, T> Default for Table<K, T> {
    fn default() -> Self {
        Self { entries: Arena::default(), changes: Changes::default() }
    }
}

impl<K: Key, T> Table<K, T> {
    pub(super) fn add(&mut self, value: T, now: Revision) -> K {
        let id = self.entries.insert((value, FxHashSet::default()));
        self.mark(id, now);
        id
    }

    pub(super) fn remove(&mut self, id: K, now: Revision) -> Option<T> {
        let (value, _) = self.entries.remove(id)?;
        self.mark(id, now);
        Some(value)
    }

    pub(super) fn replace(&mut self, id: K, value: T, now: Revision) -> Option<T> {
        let earlier = std::mem::replace(self.get_mut(id)?, value);
        self.mark(id, now);
        Some(earlier)
    }

    pub(super) fn mark(&mut self, id: K, now: Revision) {
        self.changes.mark(slot_of(id), now);
    }

    pub(super) fn mark_where(&mut self, now: Revision, has_changed: impl Fn(&T) -> bool) {
        let changed = self.entries.iter().filter(|(_, (value, _))| has_changed(value));
        changed.for_each(|(id, _)| self.changes.mark(slot_of(id), now));
    }

    #[inline]
    pub(super) fn get(&self, id: K) -> Option<&T> {
        self.entries.get(id).map(|(value, _)| value)
    }

    #[inline]
    pub(super) fn get_mut(&mut self, id: K) -> Option<&mut T> {
        self.entries.get_mut(id).map(|(value, _)| value)
    }

    pub(super) fn set_user(&mut self, id: K, user: usize, is_user: bool) {
        let (_, users) = &mut self.entries[id];
        _ = if is_user { users.insert(user as u32) } else { users.remove(&(user as u32)) };
    }

    pub(super) fn is_used(&self, id: K) -> bool {
        self.entries.get(id).is_some_and(|(_, users)| !users.is_empty())
    }

    /// The slots of the users of the asset in a slot.
    pub fn users(&self, slot: usize) -> impl Iterator<Item = usize> {
        self.entries.at(slot).into_iter().flat_map(|(_, (_, users))| users).map(|&user| user as usize)
    }

    /// The asset in a slot, with its handle.
    pub fn at(&self, slot: usize) -> Option<(K, &T)> {
        self.entries.at(slot).map(|(id, (value, _))| (id, value))
    }

    /// Every asset, with its handle.
    pub fn iter(&self) -> impl Iterator<Item = (K, &T)> {
        self.entries.iter().map(|(id, (value, _))| (id, value))
    }

    /// The slots that were filled, changed or emptied after a revision.
    pub fn changed(&self, after: Revision) -> impl Iterator<Item = usize> {
        self.changes.since(after)
    }
}
