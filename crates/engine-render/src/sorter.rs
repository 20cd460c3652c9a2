//! Turns what a camera sees into instanced draws.

use std::{ops::Range, rc::Rc};

use engine_resources::BufferUsages;
use engine_scene::{Bounds, Layers, Projection, Scene, ViewCamera};
use glam::Vec3;

use crate::{
    DrawList, Result, Visible,
    cache::{Batch, BatchId, Batches, SceneCache},
    cull::Frustum,
    order::{greatest_first, sort_by_rank},
    uploads::Uploads,
};

/// The most objects whose distances are found from their boxes. Any more keep those of their spheres.
const MAX_LARGE: usize = 64;

/// What is wanted of the objects before a camera.
pub(crate) enum Query<'q> {
    Seen,
    /// Those that cast a shadow, up to a distance.
    Casters {
        reach: f32,
    },
    /// Those whose shadow can fall within `margin` of a slice of a view.
    CastersInto {
        view: &'q ViewCamera,
        slice: Range<f32>,
        margin: f32,
    },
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
    /// For each opaque object.
    buckets: Vec<u32>,
    starts: Vec<u32>,
    slots: Vec<u32>,
    /// The distance step of each batch's nearest object.
    nearest: Vec<u32>,
    /// The slots and radii of objects that are large beside the view, such as a ground.
    large: Vec<(usize, f32)>,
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
    let step = |&(_, step, _): &Found| u64::from(step);
    let mut runs: Vec<_> = draws.chunk_by_mut(|a, b| a.0.shares_pipeline_with(b.0)).collect();
    for same_shading in
        runs.iter_mut().flat_map(|run| run.chunk_by_mut(|a, b| Rc::ptr_eq(&a.0.shading, &b.0.shading)))
    {
        sort_by_rank(same_shading, step);
    }
    sort_by_rank(&mut runs, |run| {
        u64::from(run[0].0.shading.is_masked()) << 32 | run.iter().map(step).min().unwrap_or(0)
    });
    runs.into_iter().flatten().map(|(batch, _, instances)| (Rc::clone(batch), instances.clone())).collect()
}

/// For a warm-up: one object of no size for each kind of batch, hidden or not.
pub(crate) fn specimens(
    cache: &SceneCache,
    layers: Layers,
    query: &Query,
    uploads: &mut Uploads,
) -> Result<Visible> {
    let (mut opaque, mut sorted) = (Vec::new(), Vec::new());
    for batch in cache.objects.batches().one_of_each_kind(layers) {
        match query {
            Query::Seen if batch.shading.is_sorted() => sorted.push((batch.clone(), 0..1)),
            Query::Casters { .. } | Query::CastersInto { .. } if !batch.shading.casts_shadow() => {}
            _ => opaque.push((batch.clone(), 0..1)),
        }
    }
    // No node has slot 0, so its record is all zeros.
    let instances = Some(uploads.buffer(BufferUsages::VERTEX, &[0_u32])?);
    let [opaque, sorted] =
        [opaque, sorted].map(|draws| DrawList { instances: instances.clone(), draws: draws.into() });
    Ok(Visible { opaque, sorted, distances: 1.0..2.0 })
}

impl Sorter {
    /// The cameras are relative to the scene's origin. In a list of casters, all count as opaque.
    pub(crate) fn cull(
        &mut self,
        scene: &Scene,
        cache: &SceneCache,
        camera: &ViewCamera,
        query: Query,
        uploads: &mut Uploads,
    ) -> Result<Visible> {
        let (objects, batches, layers) = (&cache.objects, cache.objects.batches(), camera.camera.layers);
        let reach = if let Query::Casters { reach } = query { reach } else { f32::INFINITY };
        let frustum = Frustum::of(camera).within(reach);
        let upstream = match &query {
            Query::CastersInto { view, slice, margin } => {
                let direction = camera.view_to_world.transform_vector3(Vec3::NEG_Z);
                // No shadow is longer than the way through the scene's box.
                let length = ((objects.extent.half_size() + margin) * 2.0 / direction.abs()).min_element();
                length
                    .is_finite()
                    .then(|| Frustum::of(view).upstream(slice.clone(), direction * length, *margin))
            }
            _ => None,
        };
        let casters_only = !matches!(query, Query::Seen);
        // An object is large if its radius is above `least + share * distance`.
        let (least, share) = match camera.camera.projection {
            _ if casters_only => (f32::INFINITY, 0.0),
            Projection::Orthographic { height, .. } => (height / 2.0, 0.0),
            _ => (0.0, 0.5),
        };
        let (mut nearest, mut farthest) = (f32::INFINITY, f32::NEG_INFINITY);
        self.opaque.clear();
        self.blended.clear();
        self.large.clear();
        objects.for_each_seen(&frustum, upstream.as_ref(), layers, |slot, drawable, distance, radius| {
            if if casters_only { !drawable.casts_shadow() } else { !drawable.is_seen } {
                return;
            }
            let (seen, near, far) = (
                Seen { slot: slot as u32, batch: drawable.batch, distance },
                distance - radius,
                distance + radius,
            );
            if drawable.is_sorted() && !casters_only {
                self.blended.push(seen);
            } else {
                // By its far side, a floor comes after what stands on it and hides it.
                self.opaque.push(Seen { distance: far, ..seen });
            }
            if radius > least + share * distance && self.large.len() < MAX_LARGE {
                self.large.push((slot, radius));
            } else {
                // `min` and `max` are slower, for the sake of NaNs.
                nearest = if near < nearest { near } else { nearest };
                farthest = if far > farthest { far } else { farthest };
            }
        });
        for &(slot, radius) in &self.large {
            let Some(bounds) = scene.bounds_of(&scene.objects()[slot]) else { continue };
            let displacement = (radius - bounds.half_size().length()).max(0.0);
            let within = frustum.distances_of(
                &Bounds { min: bounds.min - displacement, max: bounds.max + displacement },
                camera,
            );
            (nearest, farthest) = (nearest.min(within.start), farthest.max(within.end));
        }
        let distances = nearest..farthest;
        let opaque = nearest_first(self.sort_opaque(batches, &distances));

        let order = |seen: &Seen| u64::from(batches.get(seen.batch).shading.draw_order.abs_diff(i8::MIN));
        sort_by_rank(&mut self.blended, |seen| order(seen) << 32 | greatest_first(seen.distance));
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
        let most = (self.opaque.len().max(MIN_BUCKETS) / batches.room().max(1)).max(1);
        let shift = (last_step as usize / most + 1).next_power_of_two().ilog2();
        let each = (last_step >> shift) as usize + 1;

        self.starts.clear();
        self.starts.resize(batches.room() * each, 0);
        self.nearest.clear();
        self.nearest.resize(batches.room(), u32::MAX);
        self.slots.resize(self.opaque.len(), 0);
        let (starts, nearest, slots) = (&mut self.starts[..], &mut self.nearest[..], &mut self.slots[..]);
        self.buckets.clear();
        self.buckets.extend(self.opaque.iter().map(|seen| {
            let (batch, step) = (seen.batch.index(), distance_step(seen.distance));
            let bucket = batch * each + (step.saturating_sub(first_step).min(last_step) >> shift) as usize;
            starts[bucket] += 1;
            // A store for every object would make each wait for the last.
            if step < nearest[batch] {
                nearest[batch] = step;
            }
            bucket as u32
        }));
        let (mut found, mut end) = (Vec::new(), 0);
        for &batch in order.iter().filter(|batch| nearest[batch.index()] != u32::MAX) {
            let start = end;
            for count in &mut starts[batch.index() * each..][..each] {
                end += std::mem::replace(count, end);
            }
            found.push((batches.get(batch), nearest[batch.index()], start..end));
        }
        for (seen, &bucket) in self.opaque.iter().zip(&self.buckets) {
            let next = &mut starts[bucket as usize];
            slots[*next as usize] = seen.slot;
            *next += 1;
        }
        found
    }
}
