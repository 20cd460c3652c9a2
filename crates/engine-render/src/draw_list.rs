//! Turns what a camera sees into instanced draws.

use std::{ops::Range, rc::Rc};

use engine_resources::{Buffer, BufferUsages};
use engine_scene::Layers;

use crate::{
    Result,
    cache::{Batch, BatchId, Objects},
    cull::Frustum,
    uploads::Uploads,
};

/// Visible objects, grouped into draws, for [`Draw::scene`](crate::Draw::scene). Clones are cheap.
#[derive(Clone, Default)]
pub struct DrawList {
    /// Each instance's slot, as a vertex buffer.
    pub(crate) instances: Option<Buffer>,
    pub(crate) draws: Rc<[(Rc<Batch>, Range<u32>)]>,
}

impl std::fmt::Debug for DrawList {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("DrawList").field("objects", &self.objects()).finish_non_exhaustive()
    }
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

    /// Those whose materials the G-buffer cannot hold: with a clear coat, sheen or lighting of their own.
    #[doc(hidden)]
    pub fn layered(&self) -> Self {
        let draws = self.draws.iter().filter(|(batch, _)| batch.look.is_layered()).cloned().collect();
        Self { draws, ..self.clone() }
    }

    /// Whether any of its materials reads `opaque_color`.
    #[doc(hidden)]
    pub fn reads_snapshot(&self) -> bool {
        self.draws.iter().any(|(batch, _)| batch.look.reads_snapshot())
    }
}

/// What a camera sees.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Visible {
    /// The objects that are solid or cut out, roughly from near to far.
    pub opaque: DrawList,
    /// Those that are blended, let light through, or have a draw order or a depth state of their own, from far to near.
    pub sorted: DrawList,
    /// The distances in front of the camera between which they all lie.
    pub distances: Range<f32>,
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
    /// The distance step of each of `slots`.
    steps: Vec<u16>,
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
    /// With `casters_only`, all that casts a shadow counts as opaque, and the rest is left out.
    pub(crate) fn cull(
        &mut self,
        objects: &Objects,
        (frustum, also): (&Frustum, Option<&Frustum>),
        layers: Layers,
        casters_only: bool,
        uploads: &mut Uploads,
    ) -> Result<Visible> {
        let (batches, mut distances) = (objects.batches(), f32::INFINITY..f32::NEG_INFINITY);
        self.opaque.clear();
        self.blended.clear();
        objects.for_each_seen(frustum, also, layers, |slot, placed, distance, radius| {
            if placed.casts_shadow || !casters_only {
                let seen = Seen { slot: slot as u32, batch: placed.batch, distance };
                if placed.is_sorted && !casters_only {
                    self.blended.push(seen);
                } else {
                    // By its far side, a floor comes after what stands on it and hides it.
                    self.opaque.push(Seen { distance: distance + radius, ..seen });
                }
                distances = distances.start.min(distance - radius)..distances.end.max(distance + radius);
            }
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
        self.steps.resize(self.opaque.len(), 0);
        for seen in &self.by_distance {
            let next = &mut self.starts[seen.batch.index()];
            (self.slots[*next as usize], self.steps[*next as usize]) =
                (seen.slot, distance_step(seen) as u16);
            *next += 1;
        }

        let mut end = 0;
        let ranges = batches
            .in_drawing_order()
            .iter()
            .map(|&batch| (batch, std::mem::replace(&mut end, self.starts[batch.index()])..end));
        let opaque =
            ranges.filter(|(_, range)| !range.is_empty()).map(|(batch, range)| (batches.get(batch), range));
        let opaque = self.nearest_first(opaque.collect());

        let order = |seen: &Seen| batches.get(seen.batch).look.draw_order;
        self.blended.sort_by(|a, b| order(a).cmp(&order(b)).then(b.distance.total_cmp(&a.distance)));
        let blended = self.blended.chunk_by(|a, b| a.batch == b.batch).map(|run| {
            let start = self.slots.len() as u32;
            self.slots.extend(run.iter().map(|seen| seen.slot));
            (batches.get(run[0].batch).clone(), start..self.slots.len() as u32)
        });
        let blended = blended.collect();
        let instances = (!self.slots.is_empty())
            .then(|| uploads.buffer(BufferUsages::VERTEX, &self.slots))
            .transpose()?;
        let [opaque, sorted] =
            [opaque, blended].map(|draws| DrawList { instances: instances.clone(), draws });
        Ok(Visible { opaque, sorted, distances })
    }

    /// Orders draws from near to far, as far as that changes no more pipelines or textures. Cut-outs stay last.
    fn nearest_first(&self, mut draws: Vec<(&Rc<Batch>, Range<u32>)>) -> Rc<[(Rc<Batch>, Range<u32>)]> {
        let step = |(_, instances): &(_, Range<u32>)| self.steps[instances.start as usize];
        let mut runs: Vec<_> = draws.chunk_by_mut(|(a, _), (b, _)| a.shares_pipeline_with(b)).collect();
        for same_look in
            runs.iter_mut().flat_map(|run| run.chunk_by_mut(|(a, _), (b, _)| Rc::ptr_eq(&a.look, &b.look)))
        {
            same_look.sort_by_key(step);
        }
        runs.sort_by_cached_key(|run| (run[0].0.look.is_masked(), run.iter().map(step).min()));
        runs.into_iter().flatten().map(|(batch, instances)| (Rc::clone(batch), instances.clone())).collect()
    }

    fn reset_starts(&mut self, keys: usize) {
        self.starts.clear();
        self.starts.resize(keys, 0);
    }
}
