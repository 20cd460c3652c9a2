//! One layout's probes, and the work that keeps their light up to date.

use engine_render::{Input, Result, View};
use engine_resources::Gpu;
use glam::{DVec3, UVec3};

use super::{
    BakedLight,
    atlas::Atlas,
    changes::Changes,
    field::{Field, Job},
    grid::{Grid, Region},
    scenery::Scenery,
    schedule::{CONVERGED_UPDATES, Schedule, Update},
    shaders::Shaders,
};

/// The most probes in one batch, which bounds the batch's textures and the time of one draw.
const MAX_BATCH: usize = 2048;

/// In cells: the smallest radius of an object that can be a clip plane, and the distance within which such an object
/// makes a probe's placement stale.
const MIN_OCCLUDER_RADIUS: f64 = 0.4;
const OCCLUDER_RANGE: f64 = 1.3;

pub(super) struct Probes {
    /// What the probes were laid out for.
    pub(super) scenery: Scenery,
    pub(super) atlas: Atlas,
    pub(super) schedule: Schedule,
    field: Field,
    /// Whether the atlas has baked light that the sums do not.
    needs_seeding: bool,
    /// The probes that have wrapped to a new position, and still have the old one's light.
    wrapped: Vec<Job>,
}

impl Probes {
    pub(super) fn new(gpu: &Gpu, scenery: Scenery, grids: Vec<Grid>, exposure: f32) -> Result<Self> {
        let schedule = Schedule::new(grids.iter().map(Grid::count).sum());
        let atlas = Atlas::new(gpu, grids, exposure)?;
        Ok(Self {
            scenery,
            field: Field::new(gpu, &atlas)?,
            atlas,
            schedule,
            needs_seeding: false,
            wrapped: Vec::new(),
        })
    }

    pub(super) fn from_baked(gpu: &Gpu, baked: &BakedLight) -> Result<Self> {
        let (scenery, schedule) = (Scenery::filling(baked.volume()), Schedule::baked(baked.probes()));
        let atlas = baked.upload(gpu)?;
        Ok(Self {
            scenery,
            field: Field::new(gpu, &atlas)?,
            atlas,
            schedule,
            needs_seeding: true,
            wrapped: Vec::new(),
        })
    }

    /// Whether they have baked light, and have traced nothing yet.
    pub(super) fn is_untraced(&self) -> bool {
        self.needs_seeding
    }

    /// Scrolls the grids with the camera, and schedules updates for the changes.
    pub(super) fn follow(&mut self, view: &View, changes: &Changes) {
        self.schedule.add_change(changes.global);
        for grid in &mut self.atlas.grids {
            grid.scroll_to(view.camera().exact_position(), &mut |index| {
                self.schedule.reset(index);
                self.wrapped.push(Job::of(index));
            });
            for &(region, fraction) in &changes.local {
                grid.visit_near(Region::of(region, view.origin()), 0.0, &mut |index| {
                    self.schedule.add_probe_change(index, fraction)
                });
            }
            for &occluder in changes.occluders.iter().filter(|occluder| {
                f64::from(occluder.half_size().length()) > grid.spacing * MIN_OCCLUDER_RADIUS
            }) {
                grid.visit_near(Region::of(occluder, view.origin()), OCCLUDER_RANGE, &mut |index| {
                    self.schedule.invalidate_placement(index)
                });
            }
        }
    }

    /// Plans about `updates` updates. `shared` holds the scene and the lights that rays meet.
    pub(super) fn trace<'f>(
        &mut self,
        view: &mut View<'f>,
        shaders: &'f Shaders,
        shared: Vec<(&'static str, Input)>,
        mut updates: usize,
    ) -> Result<()> {
        let eye = view.camera().exact_position();
        let mut steps = self.field.steps(view, shaders, &self.atlas, shared)?;
        if std::mem::take(&mut self.needs_seeding) {
            steps.seed(&Vec::from_iter((0..self.schedule.len()).map(Job::of)))?;
        }
        if !self.wrapped.is_empty() {
            steps.erase(&std::mem::take(&mut self.wrapped))?;
        }
        while updates > 0 && !self.schedule.is_converged() {
            let batch = self.schedule.next_batch(updates.min(MAX_BATCH));
            let jobs = Vec::from_iter(batch.updates.iter().map(|update| self.job(update, eye)));
            if batch.placement_count > 0 {
                steps.place_probes(&jobs[..batch.placement_count])?;
            }
            if !jobs.is_empty() {
                steps.light(&jobs)?;
            }
            updates = updates.saturating_sub(MAX_BATCH);
        }
        Ok(())
    }

    fn job(&self, &Update { index, serial, weights }: &Update, eye: DVec3) -> Job {
        let grids = &self.atlas.grids;
        let level = grids.partition_point(|grid| grid.indices().end <= index);
        let (grid, cell) = (&grids[level], grids[level].cell_of(index));
        // A probe and its six neighbours, whose rays it borrows, take successive runs of Roberts's R2 sequence. Together
        // those cover a bin evenly.
        let run = grid.slot_of(index).dot(UVec3::new(1, 2, 3)) % 7;
        let step = f64::from(serial) + f64::from(run) * f64::from(CONVERGED_UPDATES);
        Job {
            place: (grid.position_of(cell) - eye).extend(grid.spacing).as_vec4(),
            cell_and_grid: cell.extend(level as u32).to_array().map(|number| number as u8),
            jitter: [0.754_877_666_246_692_7, 0.569_840_290_998_053_3]
                .map(|pace: f64| (step * pace).fract() as f32),
            weights,
            ..Job::of(index)
        }
    }
}
