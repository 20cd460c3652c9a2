//! Turns what a camera sees into instanced draws.

use std::{ops::Range, rc::Rc};

use engine_resources::{Buffer, BufferUsages};
use engine_scene::Layers;

use crate::{
    Result,
    cache::{Batch, BatchId, Batches, Objects},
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
    starts: Vec<u32>,
    slots: Vec<u32>,
    /// The distance step of each batch's nearest object.
    nearest: Vec<u32>,
}

/// The top bits of a positive float are a logarithmic scale: 8 steps for each doubling of distance.
const DISTANCE_SHIFT: u32 = 20;

const MIN_BUCKETS: usize = 4096;

fn distance_step(distance: f32) -> u32 {
    distance.to_bits().cast_signed().max(0).cast_unsigned() >> DISTANCE_SHIFT
}

/// A batch, the distance step of its nearest object, and its instances.
type Found<'b> = (&'b Rc<Batch>, u32, Range<u32>);

/// Orders draws from near to far, as far as that changes no more pipelines or textures. Cut-outs stay last.
fn nearest_first(mut draws: Vec<Found>) -> Rc<[(Rc<Batch>, Range<u32>)]> {
    let step = |&(_, step, _): &Found| step;
    let mut runs: Vec<_> = draws.chunk_by_mut(|a, b| a.0.shares_pipeline_with(b.0)).collect();
    for same_look in runs.iter_mut().flat_map(|run| run.chunk_by_mut(|a, b| Rc::ptr_eq(&a.0.look, &b.0.look)))
    {
        same_look.sort_by_key(step);
    }
    runs.sort_by_cached_key(|run| (run[0].0.look.is_masked(), run.iter().map(step).min()));
    runs.into_iter().flatten().map(|(batch, _, instances)| (Rc::clone(batch), instances.clone())).collect()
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
        let (batches, mut nearest, mut farthest) = (objects.batches(), f32::INFINITY, f32::NEG_INFINITY);
        self.opaque.clear();
        self.blended.clear();
        objects.for_each_seen(frustum, also, layers, |slot, placed, distance, radius| {
            if placed.casts_shadow || !casters_only {
                let (seen, near, far) = (
                    Seen { slot: slot as u32, batch: placed.batch, distance },
                    distance - radius,
                    distance + radius,
                );
                if placed.is_sorted && !casters_only {
                    self.blended.push(seen);
                } else {
                    // By its far side, a floor comes after what stands on it and hides it.
                    self.opaque.push(Seen { distance: far, ..seen });
                }
                // `min` and `max` are slower, for the sake of NaNs.
                nearest = if near < nearest { near } else { nearest };
                farthest = if far > farthest { far } else { farthest };
            }
        });
        let distances = nearest..farthest;
        let opaque = nearest_first(self.sort_opaque(batches, &distances));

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

    /// Fills `slots` by one counting sort, with some buckets of distance for each batch.
    fn sort_opaque<'b>(&mut self, batches: &'b Batches, distances: &Range<f32>) -> Vec<Found<'b>> {
        let (order, first_step) = (batches.in_drawing_order(), distance_step(distances.start));
        let last_step = distance_step(distances.end).saturating_sub(first_step);
        // There are about as many buckets as objects, so many batches get coarser ones.
        let most = (self.opaque.len().max(MIN_BUCKETS) / order.len().max(1)).max(1);
        let shift = (last_step as usize / most + 1).next_power_of_two().ilog2();
        let each = (last_step >> shift) as usize + 1;
        let bucket = |seen: &Seen| {
            seen.batch.index() * each + ((distance_step(seen.distance) - first_step) >> shift) as usize
        };

        self.starts.clear();
        self.starts.resize(order.len() * each, 0);
        self.nearest.clear();
        self.nearest.resize(order.len(), u32::MAX);
        self.slots.resize(self.opaque.len(), 0);
        let (starts, nearest, slots) = (&mut self.starts[..], &mut self.nearest[..], &mut self.slots[..]);
        for seen in &self.opaque {
            starts[bucket(seen)] += 1;
            nearest[seen.batch.index()] = nearest[seen.batch.index()].min(distance_step(seen.distance));
        }
        let (mut found, mut end) = (Vec::new(), 0);
        for &batch in order.iter().filter(|batch| nearest[batch.index()] != u32::MAX) {
            let start = end;
            for count in &mut starts[batch.index() * each..][..each] {
                end += std::mem::replace(count, end);
            }
            found.push((batches.get(batch), nearest[batch.index()], start..end));
        }
        for seen in &self.opaque {
            let next = &mut starts[bucket(seen)];
            slots[*next as usize] = seen.slot;
            *next += 1;
        }
        found
    }
}
