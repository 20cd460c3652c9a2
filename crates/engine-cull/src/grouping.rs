//! Gathers opaque objects by batch with one counting sort. Its cost follows what is seen, not what the scene has.

use std::ops::Range;

use crate::{BatchId, Grade, Sight, sight::distance_step};

const MIN_BUCKETS: usize = 4096;

/// The objects of one batch that are seen.
pub struct Group {
    /// Their batch.
    pub batch: BatchId,
    /// The distance of the nearest, on a logarithmic scale.
    pub nearest: u16,
    /// Where they are among the slots: from near to far or, if they are graded, from fine to coarse.
    pub instances: Range<u32>,
    /// Where their buckets start, if those are grades.
    graded_from: Option<usize>,
}

/// It keeps its memory from frame to frame.
#[derive(Default)]
pub struct Grouping {
    /// In the order of their first objects' slots.
    pub groups: Vec<Group>,
    /// Each instance's.
    pub slots: Vec<u32>,
    /// By batch, one more than the index of its group. It is all zeros between sorts.
    group_of: Vec<u32>,
    /// For each object.
    buckets: Vec<u32>,
    /// For each bucket.
    ends: Vec<u32>,
}

impl Grouping {
    /// `batches` is one more than the highest index of any.
    pub fn sort(&mut self, sight: &Sight, batches: usize) {
        let Self { groups, slots, group_of, buckets, ends } = self;
        let (seen, mut is_any_graded) = (&sight.opaque[..], false);
        groups.clear();
        group_of.resize(batches, 0);
        buckets.resize(seen.len(), 0);
        for (seen, bucket) in seen.iter().zip(buckets.iter_mut()) {
            let place = &mut group_of[seen.batch.index()];
            if *place == 0 {
                let graded_from = seen.grade.map(|_| 0);
                groups.push(Group { batch: seen.batch, nearest: seen.step, instances: 0..0, graded_from });
                (*place, is_any_graded) = (groups.len() as u32, is_any_graded || graded_from.is_some());
            }
            *bucket = *place - 1;
            // A store for every object would make each wait for the last.
            let nearest = &mut groups[*bucket as usize].nearest;
            if seen.step < *nearest {
                *nearest = seen.step;
            }
        }

        let first_step = distance_step(sight.distances.start);
        let last_step = usize::from(distance_step(sight.distances.end).saturating_sub(first_step));
        // There are about as many buckets as objects, so many batches get coarser ones.
        let most = (seen.len().max(MIN_BUCKETS) / groups.len().max(1)).max(1);
        let shift = (last_step / most + 1).next_power_of_two().ilog2();
        let each = ((last_step >> shift) + 1).max(if is_any_graded { Grade::COUNT } else { 1 });
        ends.clear();
        ends.resize(groups.len() * each, 0);
        for (seen, bucket) in seen.iter().zip(buckets.iter_mut()) {
            let by_distance = usize::from(seen.step.saturating_sub(first_step)).min(last_step) >> shift;
            *bucket =
                (*bucket as usize * each + seen.grade.map_or(by_distance, |grade| grade.0.into())) as u32;
            ends[*bucket as usize] += 1;
        }
        let mut end = 0;
        for (index, group) in groups.iter_mut().enumerate() {
            let start = end;
            ends[index * each..][..each].iter_mut().for_each(|count| end += std::mem::replace(count, end));
            (group.instances, group.graded_from) = (start..end, group.graded_from.map(|_| index * each));
            group_of[group.batch.index()] = 0;
        }
        slots.resize(seen.len(), 0);
        for (seen, &bucket) in seen.iter().zip(buckets.iter()) {
            let next = &mut ends[bucket as usize];
            slots[*next as usize] = seen.slot;
            *next += 1;
        }
    }

    /// The grade of a group's instance, and where those of that grade end.
    pub fn grade_at(&self, group: &Group, instance: u32) -> (Grade, u32) {
        let ends = group.graded_from.map_or(&[][..], |first| &self.ends[first..][..Grade::COUNT]);
        let grade = ends.iter().position(|&end| end > instance);
        grade.map_or((Grade::default(), group.instances.end), |grade| (Grade(grade as u8), ends[grade]))
    }
}
