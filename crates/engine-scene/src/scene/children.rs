//! A node's children, in the order in which they came. Removing one leaves a hole, so that it costs no more among many.

use std::sync::OnceLock;

use slotmap::Key;

use crate::NodeId;

/// How a child finds itself again.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Ticket(u64);

/// Most joints have one child, which takes no allocation.
#[derive(Debug, Default)]
pub(super) enum Children {
    #[default]
    None,
    One(NodeId),
    Many(Box<Many>),
}

impl Children {
    pub(super) fn push(&mut self, id: NodeId) -> Ticket {
        match self {
            Self::None => {
                *self = Self::One(id);
                Ticket::default()
            }
            Self::One(first) => {
                let mut many = Box::<Many>::default();
                let [_, ticket] = [*first, id].map(|id| many.push(id));
                *self = Self::Many(many);
                ticket
            }
            Self::Many(many) => many.push(id),
        }
    }

    pub(super) fn remove(&mut self, ticket: Ticket) {
        if let Self::Many(many) = self {
            many.remove(ticket);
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
    /// Holes are null. The last is none.
    ids: Vec<NodeId>,
    tickets: Vec<Ticket>,
    holes: usize,
    /// How many of the holes come before the first child.
    leading: usize,
    /// Made only if a slice is asked for while there are other holes.
    packed: OnceLock<Vec<NodeId>>,
}

impl Many {
    fn push(&mut self, id: NodeId) -> Ticket {
        let ticket = Ticket(self.tickets.last().map_or(0, |last| last.0 + 1));
        self.ids.push(id);
        self.tickets.push(ticket);
        self.packed.take();
        ticket
    }

    fn remove(&mut self, ticket: Ticket) {
        self.ids[self.tickets.partition_point(|&earlier| earlier < ticket)] = NodeId::null();
        self.holes += 1;
        while self.ids.pop_if(|last| last.is_null()).is_some() {
            self.holes -= 1;
        }
        self.tickets.truncate(self.ids.len());
        if self.packed.take().is_some() || self.holes > self.ids.len() / 2 {
            let mut ids = self.ids.iter();
            self.tickets.retain(|_| ids.next().is_some_and(|id| !id.is_null()));
            self.ids.retain(|id| !id.is_null());
            self.holes = 0;
        }
        self.leading = self.leading.min(self.holes);
        self.leading += self.ids[self.leading..].iter().take_while(|id| id.is_null()).count();
    }
}
