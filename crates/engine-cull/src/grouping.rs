//! Groups opaque objects by batch with one counting sort. The cost follows the visible objects, not the scene's size.

use std::ops::Range;

use crate::{BatchId, LodClass, VisibleSet, visibility::distance_step};

const MIN_BUCKETS: usize = 4096;

/// The visible objects of one batch.
pub struct Group {
    /// The batch that draws the objects.
    pub batch: BatchId,
    /// The nearest object's distance, on a logarithmic scale.
    pub nearest: u16,
    /// The group's range of [`Grouping::slots`]: from near to far or, with levels of detail, from fine to coarse.
    pub instances: Range<u32>,
    buckets: Range<usize>,
    /// Whether the buckets are LOD classes, and not distances.
    uses_lod: bool,
}

/// The visible opaque objects, grouped by batch. The allocations are reused from frame to frame.
#[derive(Default)]
pub struct Grouping {
    /// The groups, in the order of their first objects' slots.
    pub groups: Vec<Group>,
    /// The object slot of each instance.
    pub slots: Vec<u32>,
    /// By batch, one more than the index of its group. All zeros between sorts.
    group_of: Vec<u32>,
    /// The bucket of each visible object.
    buckets: Vec<u32>,
    /// Where each bucket ends in `slots`.
    ends: Vec<u32>,
}

impl Grouping {
    /// Groups the visible opaque objects. `batches` is one more than the highest batch index.
    #[inline(never)]
    pub fn sort(&mut self, visible_set: &VisibleSet, batches: usize) {
        let (Self { groups, slots, group_of, buckets, ends }, seen) = (self, &visible_set.opaque[..]);
        let first_step = distance_step(visible_set.distances.start);
        let last_step = usize::from(distance_step(visible_set.distances.end).saturating_sub(first_step));
        // There are about as many buckets as objects, so many batches get coarser ones.
        let most = (seen.len().max(MIN_BUCKETS) / batches.min(seen.len()).max(1)).max(1);
        let shift = (last_step / most + 1).next_power_of_two().ilog2();
        groups.clear();
        ends.clear();
        group_of.resize(batches, 0);
        buckets.resize(seen.len(), 0);
        let group_of = &mut group_of[..];
        for (seen, bucket) in seen.iter().zip(buckets.iter_mut()) {
            let place = &mut group_of[seen.batch.index()];
            if *place == 0 {
                let (start, uses_lod) = (ends.len(), seen.lod_class.is_some());
                ends.resize(start + if uses_lod { LodClass::COUNT } else { (last_step >> shift) + 1 }, 0);
                groups.push(Group {
                    batch: seen.batch,
                    nearest: seen.step,
                    instances: 0..0,
                    buckets: start..ends.len(),
                    uses_lod,
                });
                *place = groups.len() as u32;
            }
            let group = &mut groups[*place as usize - 1];
            // An unconditional store would make each iteration wait for the one before.
            if seen.step < group.nearest {
                group.nearest = seen.step;
            }
            let by_distance = usize::from(seen.step.saturating_sub(first_step)).min(last_step) >> shift;
            *bucket = (group.buckets.start
                + seen.lod_class.map_or(by_distance, |lod_class| lod_class.0.into()))
                as u32;
            ends[*bucket as usize] += 1;
        }
        let mut end = 0;
        for group in groups {
            let start = end;
            ends[group.buckets.clone()].iter_mut().for_each(|count| end += std::mem::replace(count, end));
            group.instances = start..end;
            group_of[group.batch.index()] = 0;
        }
        slots.resize(seen.len(), 0);
        let (slots, ends) = (&mut slots[..], &mut ends[..]);
        for (seen, &bucket) in seen.iter().zip(buckets.iter()) {
            let next = &mut ends[bucket as usize];
            slots[*next as usize] = seen.slot;
            *next += 1;
        }
    }

    /// The LOD class of a group's instance, and where the instances of that class end.
    pub fn lod_class_at(&self, group: &Group, instance: u32) -> (LodClass, u32) {
        let ends = if group.uses_lod { &self.ends[group.buckets.clone()] } else { &[] };
        let lod_class = ends.iter().position(|&end| end > instance);
        lod_class.map_or((LodClass::default(), group.instances.end), |lod_class| {
            (LodClass(lod_class as u8), ends[lod_class])
        })
    }
}
