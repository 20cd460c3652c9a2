//! One scene's indirect light from frame to frame.

use bytemuck::Zeroable;
use engine_render::{Result, View};
use engine_resources::Gpu;
use engine_scene::Bounds;
use glam::DVec3;

use super::{
    IndirectLight,
    changes::Changes,
    field::{Field, FieldUniform, Job, RAYS_IN_UPDATE},
    geometry::{Geometry, eye_of},
    grid::{Grid, Region, lay_out},
    lamps::Lamps,
    schedule::{Schedule, Update},
    shaders::Shaders,
};

/// Half floats hold light for exposures within this factor of that at which the probes began.
const EXPOSURE_RANGE: f32 = 64.0;

/// The probes take over from the sky over so many frames, once each has had so many updates.
const FADE_FRAMES: f32 = 12.0;
const FIRST_UPDATES: u16 = 2;

/// They take over from other probes at once, after so many.
const RELIEF_UPDATES: u16 = 6;

/// When the scenery outgrows its volume, the next has this share more on each side.
const HEADROOM: f64 = 0.1;

/// The most probes in one batch, which bounds its textures and the time of one draw.
const LARGEST_BATCH: usize = 2048;

/// The most updates in a frame that must settle. A driver may reset a device that takes seconds over one.
const SETTLING_UPDATES: usize = 1 << 16;

/// In cells: how far occlusion looks; the least radius of what can be a probe's plane, and how near that may be.
const DETAIL: f32 = 1.0;
const LEAST_WALL: f64 = 0.4;
const WALL_REACH: f64 = 1.3;

pub(super) struct Volume {
    geometry: Geometry,
    lamps: Lamps,
    probes: Option<Probes>,
    /// Those of the layout before, which light the scene until these can.
    retiring: Option<Probes>,
}

pub(super) struct Probes {
    /// What they were laid out for.
    region: Region,
    wishes: (Option<Bounds>, Option<f32>, u32),
    exposure: f32,
    grids: Vec<Grid>,
    schedule: Schedule,
    field: Field,
    presence: f32,
}

fn in_world(bounds: Bounds, origin: DVec3) -> Region {
    Region { min: origin + bounds.min.as_dvec3(), max: origin + bounds.max.as_dvec3() }
}

impl Volume {
    pub(super) fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self { geometry: Geometry::new(gpu)?, lamps: Lamps::default(), probes: None, retiring: None })
    }

    pub(super) fn probes(&self) -> Option<&Probes> {
        self.retiring.as_ref().or(self.probes.as_ref())
    }

    /// Plans every step for one probe, which compiles their pipelines.
    pub(super) fn warm_up<'f>(view: &mut View<'f>, shaders: &'f Shaders, field: &Field) -> Result<()> {
        let mut shared = Geometry::for_warm_up(view.gpu())?.inputs(view, shaders)?.to_vec();
        shared.push(("probe_field", view.uniform(&Field::NO_GRIDS)?.into()));
        shared.push(("lamps", view.uniform(&Lamps::default().uniform(view))?.into()));
        let (mut steps, jobs) =
            (field.steps(view, shaders, shared), [Job { place: glam::Vec4::W, ..Job::zeroed() }]);
        steps.erase(&jobs)?;
        steps.survey(&jobs)?;
        steps.light(&jobs)
    }

    pub(super) fn update<'f>(
        &mut self,
        view: &mut View<'f>,
        settings: &IndirectLight,
        shaders: &'f Shaders,
    ) -> Result<()> {
        let mut changes = Changes::seen_from(eye_of(view));
        self.geometry.follow(view, settings, &mut changes)?;
        while view.must_settle() && self.geometry.is_behind(view, settings) {
            self.geometry.follow(view, settings, &mut changes)?;
        }
        if self.geometry.is_behind(view, settings) {
            view.keep_settling();
        }
        self.lay_out(view, settings)?;
        let Some(probes) = &mut self.probes else { return Ok(()) };
        self.lamps.follow(view, probes.grids[0].spacing as f32, &mut changes);
        let moved = probes.follow(view, &changes);
        if probes.schedule.is_resting() && probes.presence == 1.0 {
            return Ok(());
        }

        let (eye, must_settle) = (view.camera().exact_position(), view.must_settle());
        let allowance = (settings.rays_in(view) as usize / RAYS_IN_UPDATE).min(probes.schedule.len() * 3);
        let mut shared = self.geometry.inputs(view, shaders)?.to_vec();
        shared.push(("probe_field", view.uniform(&probes.uniform(view))?.into()));
        shared.push(("lamps", view.uniform(&self.lamps.uniform(view))?.into()));
        let mut steps = probes.field.steps(view, shaders, shared);
        if !moved.is_empty() {
            steps.erase(&moved)?;
        }
        let mut left = if must_settle { allowance.max(SETTLING_UPDATES) } else { allowance };
        while left > 0 && !probes.schedule.is_resting() {
            let batch = probes.schedule.next_batch(left.min(LARGEST_BATCH));
            let jobs = Vec::from_iter(batch.updates.iter().map(|update| probes.job(update, eye)));
            if batch.surveys > 0 {
                steps.survey(&jobs[..batch.surveys])?;
            }
            if !jobs.is_empty() {
                steps.light(&jobs)?;
            }
            left = left.saturating_sub(LARGEST_BATCH);
        }
        if probes.presence > 0.0
            || probes.schedule.has_made(if self.retiring.is_some() { RELIEF_UPDATES } else { FIRST_UPDATES })
        {
            let is_sudden = self.retiring.take().is_some() || must_settle;
            probes.presence = if is_sudden { 1.0 } else { (probes.presence + 1.0 / FADE_FRAMES).min(1.0) };
        }
        if !probes.schedule.is_resting() || probes.presence < 1.0 {
            view.keep_settling();
        }
        Ok(())
    }

    /// Starts afresh if the probes no longer suit the scene, but not before its meshes can be traced.
    fn lay_out(&mut self, view: &View, settings: &IndirectLight) -> Result<()> {
        let (wishes, exposure) =
            ((settings.volume, settings.spacing, settings.probes), view.camera().camera.exposure);
        let scenery = Some(self.geometry.bounds)
            .filter(|bounds| !bounds.is_empty())
            .map(|bounds| in_world(bounds, view.origin()));
        let Some(mut region) = settings
            .volume
            .map(|volume| in_world(volume, DVec3::ZERO))
            .or(scenery)
            .filter(|_| exposure.is_normal())
        else {
            (self.probes, self.retiring) = (None, None);
            return Ok(());
        };
        if let Some(probes) = self.probes.as_ref().filter(|probes| probes.wishes == wishes) {
            let (last, slack) = (probes.region, probes.grids[0].spacing);
            let has_outgrown = (last.min - region.min).max(region.max - last.max).max_element() > slack;
            let has_shrunk = region.size().length() < last.size().length() / 3.0;
            let drift = (exposure / probes.exposure).max(probes.exposure / exposure);
            if !has_outgrown && !has_shrunk && drift <= EXPOSURE_RANGE {
                return Ok(());
            }
            let room =
                if has_outgrown && !view.must_settle() { region.size() * HEADROOM } else { DVec3::ZERO };
            region = Region { min: region.min - room, max: region.max + room };
        }
        if !self.geometry.is_building() {
            let grids = lay_out(region, settings.spacing, settings.probes as usize);
            let count = grids.iter().map(Grid::count).sum();
            let (schedule, field) = (Schedule::new(count), Field::new(view.gpu(), count)?);
            let earlier = self.probes.replace(Probes {
                region,
                wishes,
                exposure,
                grids,
                schedule,
                field,
                presence: 0.0,
            });
            self.retiring = self.retiring.take().or(earlier.filter(|earlier| earlier.presence == 1.0));
        }
        Ok(())
    }
}

impl Probes {
    /// Follows the camera, and what has changed. Returns the probes that have come to a new place.
    fn follow(&mut self, view: &View, changes: &Changes) -> Vec<Job> {
        self.schedule.disturb(changes.everywhere);
        let mut moved = Vec::new();
        for grid in &mut self.grids {
            grid.follow(view.camera().exact_position(), &mut |index| {
                self.schedule.forget(index);
                moved.push(Job { index: index as u32, ..Job::zeroed() });
            });
            for &(spot, share) in &changes.spots {
                grid.visit_near(in_world(spot, view.origin()), 0.0, &mut |index| {
                    self.schedule.disturb_one(index, share)
                });
            }
            for &wall in changes
                .walls
                .iter()
                .filter(|wall| f64::from(wall.half_size().length()) > grid.spacing * LEAST_WALL)
            {
                grid.visit_near(in_world(wall, view.origin()), WALL_REACH, &mut |index| {
                    self.schedule.doubt(index)
                });
            }
        }
        moved
    }

    fn job(&self, &Update { index, jitter, shares }: &Update, eye: DVec3) -> Job {
        let level = self.grids.partition_point(|grid| grid.indices().end <= index);
        let (grid, cell) = (&self.grids[level], self.grids[level].cell_of(index));
        Job {
            place: (grid.position_of(cell) - eye).extend(grid.spacing).as_vec4(),
            index: index as u32,
            in_batch: [0; 2],
            cell_and_grid: cell.extend(level as u32).to_array().map(|number| number as u8),
            jitter,
            shares,
        }
    }

    fn uniform(&self, view: &View) -> FieldUniform {
        let mut uniform = FieldUniform {
            count: self.grids.len() as u32,
            scale: view.camera().camera.exposure / self.exposure,
            presence: self.presence,
            rows: self.field.rows() as f32,
            ..Field::NO_GRIDS
        };
        for (record, grid) in uniform.grids.iter_mut().zip(&self.grids) {
            *record = grid.record(view.camera().exact_position());
        }
        uniform
    }

    pub(super) fn provide(&self, view: &mut View, shaders: &Shaders) -> Result<()> {
        let detail = Some(self.grids[0].spacing as f32 * DETAIL).filter(|_| self.presence > 0.5);
        self.field.provide(view, shaders, &self.uniform(view), detail)
    }
}
