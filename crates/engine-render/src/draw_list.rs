//! Turns what a camera sees into instanced draws.

use std::{ops::Range, rc::Rc};

use engine_resources::{Buffer, BufferUsages};

use crate::{
    Result,
    cache::{Batch, BatchId, Objects},
    cull::Frustum,
    frame::Uploads,
};

/// Visible objects, grouped into draws, for [`Draw::scene`](crate::Draw::scene). Clones are cheap.
#[derive(Clone, Default)]
pub struct DrawList {
    /// Each instance's slot, as a vertex buffer.
    pub(crate) instances: Option<Buffer>,
    pub(crate) draws: Rc<[(Rc<Batch>, Range<u32>)]>,
}

impl DrawList {
    /// Whether nothing in it is visible.
    pub fn is_empty(&self) -> bool {
        self.draws.is_empty()
    }

    /// How many objects it draws.
    pub fn objects(&self) -> usize {
        self.draws.iter().map(|(_, instances)| instances.len()).sum()
    }
}

#[derive(Clone, Copy, Default)]
struct Seen {
    slot: u32,
    batch: BatchId,
    distance: f32,
}

/// Keeps its memory from frame to frame.
#[derive(Default)]
pub(crate) struct Sorter {
    opaque: Vec<Seen>,
    blended: Vec<Seen>,
    by_distance: Vec<Seen>,
    starts: Vec<u32>,
    slots: Vec<u32>,
}

/// The top bits of a positive float are a logarithmic scale: 8 steps for each doubling of distance.
const DISTANCE_SHIFT: u32 = 20;
const DISTANCE_STEPS: usize = 1 << (31 - DISTANCE_SHIFT);

fn distance_step(seen: &Seen) -> usize {
    (seen.distance.max(0.0).abs().to_bits() >> DISTANCE_SHIFT) as usize
}

/// Turns counts into where each key's items start.
fn accumulate(counts: &mut [u32], keys: impl Iterator<Item = usize>) {
    keys.fold(0, |start, key| start + std::mem::replace(&mut counts[key], start));
}

impl Sorter {
    /// Returns the opaque list, near to far within each draw, and the blended list, far to near.
    pub(crate) fn lists(
        &mut self,
        objects: &Objects,
        frustum: &Frustum,
        uploads: &mut Uploads,
    ) -> Result<[DrawList; 2]> {
        let batches = objects.batches();
        self.opaque.clear();
        self.blended.clear();
        objects.for_each_seen(frustum, |slot, batch, distance| {
            let list = if batches.is_blended(batch) { &mut self.blended } else { &mut self.opaque };
            list.push(Seen { slot: slot as u32, batch, distance });
        });

        // Two counting sorts: by distance, and then by batch.
        self.reset_starts(DISTANCE_STEPS);
        self.opaque.iter().for_each(|seen| self.starts[distance_step(seen)] += 1);
        accumulate(&mut self.starts, 0..DISTANCE_STEPS);
        self.by_distance.resize(self.opaque.len(), Seen::default());
        for seen in &self.opaque {
            let next = &mut self.starts[distance_step(seen)];
            self.by_distance[*next as usize] = *seen;
            *next += 1;
        }
        self.reset_starts(batches.in_drawing_order().len());
        self.opaque.iter().for_each(|seen| self.starts[seen.batch.index()] += 1);
        accumulate(&mut self.starts, batches.in_drawing_order().iter().map(|batch| batch.index()));
        self.slots.resize(self.opaque.len(), 0);
        for seen in &self.by_distance {
            let next = &mut self.starts[seen.batch.index()];
            self.slots[*next as usize] = seen.slot;
            *next += 1;
        }

        let mut end = 0;
        let ranges = batches
            .in_drawing_order()
            .iter()
            .map(|&batch| (batch, std::mem::replace(&mut end, self.starts[batch.index()])..end));
        let opaque = ranges
            .filter(|(_, range)| !range.is_empty())
            .map(|(batch, range)| (batches.get(batch), range))
            .collect();

        self.blended.sort_by(|a, b| b.distance.total_cmp(&a.distance));
        let blended = self.blended.chunk_by(|a, b| a.batch == b.batch).map(|run| {
            let start = self.slots.len() as u32;
            self.slots.extend(run.iter().map(|seen| seen.slot));
            (batches.get(run[0].batch), start..self.slots.len() as u32)
        });
        let blended = blended.collect();
        let instances = (!self.slots.is_empty())
            .then(|| uploads.buffer(BufferUsages::VERTEX, &self.slots))
            .transpose()?;
        Ok([opaque, blended].map(|draws| DrawList { instances: instances.clone(), draws }))
    }

    fn reset_starts(&mut self, keys: usize) {
        self.starts.clear();
        self.starts.resize(keys, 0);
    }
}
