//! Turns what a camera sees into instanced draws.

use std::{ops::Range, rc::Rc};

use engine_resources::BufferUsages;
use engine_scene::{Bounds, Layers, Projection, Scene, ViewCamera};
use glam::Vec3;

use crate::{
    DrawList, Result, Visible,
    cache::{Batch, BatchId, Batches, Part, SceneCache},
    cull::Frustum,
    draw_list::Run,
    far_to_near::{FarToNear, SeeThrough},
    order::sort_by_rank,
    uploads::Uploads,
};

/// The most objects whose distances are found from their boxes. Any more keep those of their spheres.
const MAX_LARGE: usize = 64;

/// What is wanted of the objects before a camera.
pub(crate) enum Query<'q> {
    /// With how many times glass may ask for the picture so far.
    Seen { snapshots: u8 },
    /// Those of them that may have moved since the last frame.
    Moving,
    /// Those that cast a shadow, up to a distance.
    Casters { reach: f32 },
    /// Those whose shadow can fall within `margin` of a slice of a view.
    CastersInto { view: &'q ViewCamera, slice: Range<f32>, margin: f32 },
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
    blended: Vec<SeeThrough>,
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
fn nearest_first(mut draws: Vec<Found>) -> Vec<Run> {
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
    runs.into_iter()
        .flatten()
        .map(|(batch, _, instances)| Run {
            batch: Rc::clone(batch),
            part: Part::Whole,
            instances: instances.clone(),
        })
        .collect()
}

/// For a warm-up: one object of no size for each kind of batch, hidden or not.
pub(crate) fn specimens(
    cache: &SceneCache,
    layers: Layers,
    query: &Query,
    uploads: &mut Uploads,
) -> Result<Visible> {
    let (mut opaque, mut strata) = (Vec::new(), vec![Vec::new(); 2]);
    for batch in cache.objects.batches().one_of_each_kind(layers) {
        let run = |&part: &Part| Run { batch: batch.clone(), part, instances: 0..1 };
        match query {
            Query::Seen { .. } | Query::Moving if batch.shading.is_sorted() => {
                let parts = batch.faces().iter().chain(batch.shading.can_be_solid().then_some(&Part::Solid));
                strata[usize::from(batch.shading.is_glass())].extend(parts.map(run));
            }
            Query::Casters { .. } | Query::CastersInto { .. } if !batch.shading.casts_shadow() => {}
            _ => opaque.push(run(&Part::Whole)),
        }
    }
    // No node has slot 0, so its record is all zeros.
    listed(opaque, strata, 1.0..2.0, &[0], uploads)
}

fn listed(
    opaque: Vec<Run>,
    strata: Vec<Vec<Run>>,
    distances: Range<f32>,
    slots: &[u32],
    uploads: &mut Uploads,
) -> Result<Visible> {
    let instances = (!slots.is_empty()).then(|| uploads.buffer(BufferUsages::VERTEX, slots)).transpose()?;
    let list = |draws: Vec<Run>| DrawList { instances: instances.clone(), draws: draws.into() };
    Ok(Visible {
        opaque: list(opaque),
        sorted: list(strata.concat()).only(|run| run.part != Part::Solid),
        strata: strata.into_iter().filter(|draws| !draws.is_empty()).map(list).collect(),
        distances,
    })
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
        let (casters_only, movers_only) = (
            matches!(query, Query::Casters { .. } | Query::CastersInto { .. }),
            matches!(query, Query::Moving),
        );
        if movers_only && !objects.may_move() {
            return Ok(Visible::default());
        }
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
            if if casters_only {
                !drawable.casts_shadow()
            } else {
                !drawable.is_seen || (movers_only && !objects.is_moving(slot, drawable))
            } {
                return;
            }
            let (seen, near, far) = (
                Seen { slot: slot as u32, batch: drawable.batch, distance },
                distance - radius,
                distance + radius,
            );
            if drawable.is_sorted() && !casters_only {
                let Seen { slot, batch, .. } = seen;
                self.blended.push(SeeThrough {
                    slot,
                    batch,
                    distance,
                    has_solid_part: drawable.has_solid_part,
                });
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

        let snapshots = if let Query::Seen { snapshots } = query { snapshots } else { 1 };
        let strata = match self.blended.as_slice() {
            [] => Vec::new(),
            seen => FarToNear { scene, cache, camera, snapshots }.draws(seen, &mut self.slots),
        };
        listed(opaque, strata, distances, &self.slots, uploads)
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
