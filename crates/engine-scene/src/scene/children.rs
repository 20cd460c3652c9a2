//! A node's children, in the order in which they were added. Removing a child leaves a hole, so that its cost does not
//! grow with the number of siblings.

use std::sync::OnceLock;

use slotmap::Key;

use crate::NodeId;

/// A sequence number by which a child is found among its siblings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct ChildKey(u64);

/// Most joints have one child, which takes no allocation.
#[derive(Debug, Default)]
pub(super) enum Children {
    #[default]
    None,
    One(NodeId),
    Many(Box<Many>),
}

impl Children {
    pub(super) fn push(&mut self, id: NodeId) -> ChildKey {
        match self {
            Self::None => {
                *self = Self::One(id);
                ChildKey::default()
            }
            Self::One(first) => {
                let mut many = Box::<Many>::default();
                let [_, child_key] = [*first, id].map(|id| many.push(id));
                *self = Self::Many(many);
                child_key
            }
            Self::Many(many) => many.push(id),
        }
    }

    pub(super) fn remove(&mut self, child_key: ChildKey) {
        if let Self::Many(many) = self {
            many.remove(child_key);
        }
        if !matches!(self, Self::Many(many) if !many.ids.is_empty()) {
            *self = Self::None;
        }
    }

    #[inline]
    pub(super) fn with_holes(&self) -> &[NodeId] {
        match self {
            Self::None => &[],
            Self::One(id) => std::slice::from_ref(id),
            Self::Many(many) => &many.ids[many.leading..],
        }
    }

    #[inline]
    pub(super) fn iter(&self) -> impl Iterator<Item = NodeId> {
        self.with_holes().iter().copied().filter(|id| !id.is_null())
    }

    pub(super) fn as_slice(&self) -> &[NodeId] {
        match self {
            Self::Many(many) if many.holes > many.leading => {
                many.packed.get_or_init(|| self.iter().collect())
            }
            _ => self.with_holes(),
        }
    }
}

#[derive(Debug, Default)]
pub(super) struct Many {
    /// The children, with null for a hole. The last entry is never a hole.
    ids: Vec<NodeId>,
    child_keys: Vec<ChildKey>,
    holes: usize,
    /// How many of the holes come before the first child.
    leading: usize,
    /// The children without holes. It is made only if a slice is asked for while there are holes after the first child.
    packed: OnceLock<Vec<NodeId>>,
}

impl Many {
    fn push(&mut self, id: NodeId) -> ChildKey {
        let child_key = ChildKey(self.child_keys.last().map_or(0, |last| last.0 + 1));
        self.ids.push(id);
        self.child_keys.push(child_key);
        self.packed.take();
        child_key
    }

    fn remove(&mut self, child_key: ChildKey) {
        self.ids[self.child_keys.partition_point(|&earlier| earlier < child_key)] = NodeId::null();
        self.holes += 1;
        while self.ids.pop_if(|last| last.is_null()).is_some() {
            self.holes -= 1;
        }
        self.child_keys.truncate(self.ids.len());
        if self.packed.take().is_some() || self.holes > self.ids.len() / 2 {
            let mut ids = self.ids.iter();
            self.child_keys.retain(|_| ids.next().is_some_and(|id| !id.is_null()));
            self.ids.retain(|id| !id.is_null());
            self.holes = 0;
        }
        self.leading = self.leading.min(self.holes);
        self.leading += self.ids[self.leading..].iter().take_while(|id| id.is_null()).count();
    }
}
