//! Turns the visible opaque objects into draws.

use std::{f32::consts::FRAC_PI_4, rc::Rc};

use engine_cull::{CullInput, Group, Grouping, LodClass, LodHistory, ObjectFilter};

use crate::{
    cache::{Bundle, Part, SceneCache},
    draw_list::Run,
    order::sort_by_rank,
};

/// A draw costs about as much as this many indices, so up to this many are drawn needlessly to save a draw.
const DRAW_COST: usize = 3 * 512;

/// With more draws than this, changes of buffers cost more than their order by distance saves.
const MANY_DRAWS: usize = 256;

/// A draw's coverage counts no more than this many of its nearest objects.
const MEASURED_INSTANCES: usize = 64;

pub(crate) struct Runs<'r> {
    pub(crate) cache: &'r SceneCache,
    pub(crate) input: &'r CullInput<'r>,
    pub(crate) grouping: &'r Grouping,
    /// Records the LOD classes that objects are drawn at, which may be finer than they need.
    pub(crate) history: LodHistory<'r>,
}

impl Runs<'_> {
    /// The draws from near to far, as far as that changes no more pipelines or textures. Cut-outs stay last.
    pub(crate) fn nearest_first(&mut self) -> Vec<Run> {
        let (batches, groups) = (self.cache.objects.batches(), &self.grouping.groups);
        let (mut order, is_crowded) = (Vec::from_iter(groups), groups.len() > MANY_DRAWS);
        sort_by_rank(&mut order, |group| {
            let ranks = batches.ranks(group.batch);
            // The batch's ID only breaks ties, in the same way whatever else is visible.
            u64::from(ranks[usize::from(is_crowded)]) << 40
                | u64::from(group.nearest) << 24
                | u64::from(group.batch.0)
        });
        let batch = |group: &Group| batches.get(group.batch);
        let mut pipelines = Vec::from_iter(order.chunk_by(|a, b| batch(a).shares_pipeline_with(batch(b))));
        sort_by_rank(&mut pipelines, |groups| {
            let nearest = groups.iter().map(|group| group.nearest).min().unwrap_or(0);
            u64::from(batch(groups[0]).shading.is_masked()) << 32 | u64::from(nearest)
        });
        let mut runs = Vec::with_capacity(groups.len());
        for group in pipelines.into_iter().flatten() {
            let whole = Run::new(batch(group), Part::Whole, LodClass::default(), group.instances.clone());
            match self.cache.objects.bundle(group.batch) {
                Some(bundle) => self.of_bundle(group, bundle, whole, &mut runs),
                None => self.of_mesh(group, whole, &mut runs),
            }
        }
        if matches!(self.input.filter, ObjectFilter::Visible) {
            runs.iter_mut().for_each(|run| run.coverage = self.coverage_of(run));
        }
        runs
    }

    /// A bundle's members are small, and count for nothing.
    fn coverage_of(&self, run: &Run) -> f32 {
        let CullInput { objects, camera, .. } = self.input;
        let (eye, lens) = (camera.position(), camera.view_to_clip);
        let share_of = |&slot: &u32| {
            let sphere = objects.sphere(slot as usize);
            let distance_squared =
                if camera.is_orthographic() { 1.0 } else { eye.distance_squared(sphere.truncate()) };
            (FRAC_PI_4 * (lens.x_axis.x * lens.y_axis.y).abs() * sphere.w * sphere.w / distance_squared)
                .min(1.0)
        };
        let count = if run.batch.mesh.attributes.is_bundled() {
            0
        } else {
            run.instances.len().min(MEASURED_INSTANCES)
        };
        self.grouping.slots[run.instances.start as usize..][..count].iter().map(share_of).sum()
    }

    /// Adds a mesh's draws: one for each level of detail that repays a draw.
    fn of_mesh(&mut self, group: &Group, whole: Run, runs: &mut Vec<Run>) {
        let (mut start, mut drawn_at) = (group.instances.start, None);
        while start < group.instances.end {
            let (lod_class, end) = self.grouping.lod_class_at(group, start);
            let (least, indices) = whole.batch.mesh.level(lod_class, whole.batch.sides(Part::Whole));
            let spare = if matches!(self.history, LodHistory::Reuse(_)) {
                0
            } else {
                DRAW_COST / (end - start) as usize
            };
            let is_alike =
                |last: &&mut Run| last.indices == indices || last.indices.len() < indices.len() + spare;
            match runs.last_mut().filter(|_| drawn_at.is_some()).filter(is_alike) {
                Some(last) => {
                    (last.instances.end, last.objects) = (end, end - last.instances.start);
                    if last.indices != indices {
                        self.history.record(
                            &self.grouping.slots[start as usize..end as usize],
                            drawn_at.unwrap_or(least),
                        );
                    }
                }
                None => {
                    runs.push(Run {
                        glass_layer: 0,
                        batch: Rc::clone(&whole.batch),
                        indices,
                        instances: start..end,
                        objects: end - start,
                        ..whole
                    });
                    drawn_at = Some(least);
                }
            }
            start = end;
        }
    }

    /// Adds a bundle's draws: one for each run of members, at the finest level that any needs.
    fn of_bundle(&mut self, group: &Group, bundle: &Bundle, whole: Run, runs: &mut Vec<Run>) {
        let (CullInput { objects, filter, camera, .. }, first_run) = (self.input, runs.len());
        let (lod_class, starts) = bundle.level(self.grouping.lod_class_at(group, group.instances.start).0);
        let slots = &self.grouping.slots[whole.instances.start as usize..whole.instances.end as usize];
        let mut seen =
            slots.iter().fold(0_u64, |seen, &slot| seen | 1 << objects.drawable(slot as usize).member);
        // Occluded members get the class too, since a later query does not cull them.
        let is_member = |slot: &&u32| objects.drawable(**slot as usize).drawn_in == group.batch;
        if let LodHistory::Update(lod_classes) = &mut self.history {
            bundle.slots.iter().filter(is_member).for_each(|&slot| lod_classes[slot as usize] = *lod_class);
        }
        let may_be_drawn = |slot: &u32| {
            is_member(&slot) && objects.can_draw_unculled(*slot as usize, *filter, camera.camera.layers)
        };
        let mut gap_from = 0;
        while seen != 0 {
            let first = seen.trailing_zeros();
            let count = (seen >> first).trailing_ones();
            seen &= u64::MAX.checked_shl(first + count).unwrap_or(0);
            let members = first as usize..(first + count) as usize;
            let (indices, gap) =
                (starts[members.start]..starts[members.end], &bundle.slots[gap_from..members.start]);
            match runs[first_run..].last_mut() {
                Some(last)
                    if (last.indices.end..indices.start).len() < DRAW_COST
                        && gap.iter().all(may_be_drawn) =>
                {
                    (last.indices.end, last.objects) = (indices.end, last.objects + count)
                }
                _ => runs.push(Run {
                    glass_layer: 0,
                    batch: Rc::clone(&whole.batch),
                    indices,
                    instances: 0..1,
                    objects: count,
                    ..whole
                }),
            }
            gap_from = members.end;
        }
    }
}
