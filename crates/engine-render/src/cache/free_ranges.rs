//! A best-fit allocator whose cost does not grow with the number of holes, as that of `range-alloc` does.

use std::{collections::BTreeSet, ops::Range};

pub(super) struct FreeRanges {
    /// Each free range's start and end.
    by_start: BTreeSet<(u32, u32)>,
    /// Each free range's length and start.
    by_length: BTreeSet<(u32, u32)>,
    length: u32,
}

impl FreeRanges {
    pub(super) fn new(length: u32) -> Self {
        let mut all = Self { by_start: BTreeSet::new(), by_length: BTreeSet::new(), length };
        all.insert(0..length);
        all
    }

    fn insert(&mut self, Range { start, end }: Range<u32>) {
        if start < end {
            self.by_start.insert((start, end));
            self.by_length.insert((end - start, start));
        }
    }

    fn remove(&mut self, (start, end): (u32, u32)) -> Range<u32> {
        self.by_start.remove(&(start, end));
        self.by_length.remove(&(end - start, start));
        start..end
    }

    pub(super) fn take(&mut self, length: u32) -> Option<Range<u32>> {
        let &(room, start) = self.by_length.range((length, 0)..).next()?;
        self.remove((start, start + room));
        self.insert(start + length..start + room);
        Some(start..start + length)
    }

    pub(super) fn give_back(&mut self, Range { start, end }: Range<u32>) {
        if start < end {
            let before =
                self.by_start.range(..(start, 0)).next_back().filter(|free| free.1 == start).copied();
            let after = self.by_start.range((end, 0)..).next().filter(|free| free.0 == end).copied();
            let joined = before.map_or(start, |free| self.remove(free).start)
                ..after.map_or(end, |free| self.remove(free).end);
            self.insert(joined);
        }
    }

    pub(super) fn is_all_free(&self) -> bool {
        self.by_start.contains(&(0, self.length))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_smallest_hole_is_taken_and_neighbours_join() {
        let mut free = FreeRanges::new(u32::MAX);
        let [a, b, c, d] = [5, 1, 3, 1].map(|length| free.take(length).unwrap());
        [a, c].into_iter().for_each(|range| free.give_back(range));
        assert_eq!((free.take(2), free.take(u32::MAX)), (Some(6..8), None));
        [d, 6..8].into_iter().for_each(|range| free.give_back(range));
        assert!(!free.is_all_free());
        free.give_back(b);
        assert!(free.is_all_free());
    }
}
