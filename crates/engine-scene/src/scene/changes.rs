//! Change tracking: lists the slots that have changed since a revision, at a cost proportional to their number.

/// A moment in a scene's history. The default is before any change.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[doc(hidden)]
pub struct Revision(pub(super) u64);

#[derive(Debug, Default)]
pub(super) struct Changes {
    /// Each slot's latest change.
    latest: Vec<Revision>,
    /// The changes, oldest first. An entry counts only if it is its slot's latest.
    log: Vec<(Revision, usize)>,
}

impl Changes {
    pub(super) fn mark(&mut self, slot: usize, now: Revision) {
        self.latest.resize(self.latest.len().max(slot + 1), Revision::default());
        if std::mem::replace(&mut self.latest[slot], now) == now {
            return;
        }
        if self.log.len() >= 2 * self.latest.len() {
            self.log.retain(|&(when, slot)| self.latest[slot] == when);
        }
        self.log.push((now, slot));
    }

    pub(super) fn since(&self, after: Revision) -> impl Iterator<Item = usize> {
        let newer = &self.log[self.log.partition_point(|&(when, _)| when <= after)..];
        newer.iter().filter(|&&(when, slot)| self.latest[slot] == when).map(|&(_, slot)| slot)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_log_stays_short_and_forgets_no_slot() {
        let mut changes = Changes::default();
        changes.mark(0, Revision(1));
        (2..1000).for_each(|now| changes.mark(1 + now as usize % 2, Revision(now)));
        assert!(changes.log.len() <= 7);
        let since = |after| Vec::from_iter(changes.since(Revision(after)));
        assert_eq!([since(0), since(1), since(998), since(999)], [&[0, 1, 2][..], &[1, 2], &[2], &[]]);
    }
}
