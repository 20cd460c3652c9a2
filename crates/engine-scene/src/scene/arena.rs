//! A generational arena. No two handles of a process are equal, so a handle of another scene never finds anything.

use std::{
    ops::{Index, IndexMut},
    sync::atomic::{AtomicU32, Ordering},
};

use slotmap::{Key, KeyData};

use crate::id::slot_of;

#[derive(Debug)]
pub(super) struct Arena<K, T> {
    slots: Vec<Option<(K, T)>>,
    free: Vec<u32>,
}

impl<K, T> Default for Arena<K, T> {
    fn default() -> Self {
        // slotmap's secondary maps keep slot 0 for themselves.
        Self { slots: vec![None], free: Vec::new() }
    }
}

/// A new handle's generation, which is odd, as slotmap's are. Generations repeat only after 2^31 handles.
fn next_version() -> u32 {
    static NEXT: AtomicU32 = AtomicU32::new(1);
    NEXT.fetch_add(2, Ordering::Relaxed)
}

impl<K: Key, T> Arena<K, T> {
    pub(super) fn insert(&mut self, value: T) -> K {
        let slot = self.free.pop().unwrap_or_else(|| {
            self.slots.push(None);
            self.slots.len() as u32 - 1
        });
        let id = KeyData::from_ffi(u64::from(next_version()) << 32 | u64::from(slot)).into();
        self.slots[slot as usize] = Some((id, value));
        id
    }

    pub(super) fn remove(&mut self, id: K) -> Option<T> {
        let (_, value) = self.slots.get_mut(slot_of(id))?.take_if(|(known, _)| *known == id)?;
        self.free.push(slot_of(id) as u32);
        Some(value)
    }

    #[inline]
    pub(super) fn at(&self, slot: usize) -> Option<(K, &T)> {
        self.slots.get(slot)?.as_ref().map(|(id, value)| (*id, value))
    }

    #[inline]
    pub(super) fn get(&self, id: K) -> Option<&T> {
        self.at(slot_of(id)).filter(|&(known, _)| known == id).map(|(_, value)| value)
    }

    #[inline]
    pub(super) fn get_mut(&mut self, id: K) -> Option<&mut T> {
        self.slots.get_mut(slot_of(id))?.as_mut().filter(|(known, _)| *known == id).map(|(_, value)| value)
    }

    #[inline]
    pub(super) fn contains(&self, id: K) -> bool {
        self.get(id).is_some()
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (K, &T)> {
        self.slots.iter().flatten().map(|(id, value)| (*id, value))
    }
}

impl<K: Key, T> Index<K> for Arena<K, T> {
    type Output = T;

    #[inline]
    fn index(&self, id: K) -> &T {
        self.get(id).expect("the scene holds only live handles")
    }
}

impl<K: Key, T> IndexMut<K> for Arena<K, T> {
    #[inline]
    fn index_mut(&mut self, id: K) -> &mut T {
        self.get_mut(id).expect("the scene holds only live handles")
    }
}
