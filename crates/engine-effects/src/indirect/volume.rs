//! The state of one scene's indirect light, from frame to frame.

use bytemuck::Zeroable;
use engine_render::{Result, View};
use engine_resources::Gpu;
use engine_scene::Bounds;
use glam::DVec3;

use super::{
    IndirectLight,
    changes::Changes,
    field::{Field, FieldUniform, Job, RAYS_IN_UPDATE},
    geometry::{Geometry, camera_position},
    grid::{Grid, Region, lay_out},
    lights::Lights,
    schedule::{Schedule, Update},
    shaders::Shaders,
};

/// The probes' half floats hold light for exposures within this factor of the exposure that the probes were created at.
const EXPOSURE_RANGE: f32 = 64.0;

/// The probes fade in from the sky's light over `FADE_FRAMES` frames, once each has had `FIRST_UPDATES` updates.
const FADE_FRAMES: f32 = 12.0;
const FIRST_UPDATES: u16 = 2;

/// New probes replace those of an earlier layout at once, after this many updates each.
const HANDOVER_UPDATES: u16 = 6;

/// When the scenery outgrows its volume, the next volume is larger by this fraction on each side.
const HEADROOM: f64 = 0.1;

/// The most probes in one batch, which bounds the batch's textures and the time of one draw.
const MAX_BATCH: usize = 2048;

/// The most updates in a frame that must settle. A driver may reset a device that takes seconds over one frame.
const SETTLING_UPDATES: usize = 1 << 16;

/// In cells: ambient occlusion's radius; the smallest radius of an object that can be a clip plane; and the distance
/// within which such an object makes a probe's placement stale.
const OCCLUSION_RADIUS: f32 = 1.0;
const MIN_OCCLUDER_RADIUS: f64 = 0.4;
const OCCLUDER_RANGE: f64 = 1.3;

pub(super) struct Volume {
    geometry: Geometry,
    lights: Lights,
    probes: Option<Probes>,
    /// The previous layout's probes, which light the scene until the new ones can.
    previous: Option<Probes>,
}

pub(super) struct Probes {
    /// The region that the probes were laid out for.
    region: Region,
    layout_settings: (Option<Bounds>, Option<f32>, u32),
    exposure: f32,
    grids: Vec<Grid>,
    schedule: Schedule,
    field: Field,
    fade_in: f32,
}

fn in_world(bounds: Bounds, origin: DVec3) -> Region {
    Region { min: origin + bounds.min.as_dvec3(), max: origin + bounds.max.as_dvec3() }
}

impl Volume {
    pub(super) fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self { geometry: Geometry::new(gpu)?, lights: Lights::default(), probes: None, previous: None })
    }

    pub(super) fn probes(&self) -> Option<&Probes> {
        self.previous.as_ref().or(self.probes.as_ref())
    }

    /// Plans every step for one probe, which compiles their pipelines.
    pub(super) fn warm_up<'f>(view: &mut View<'f>, shaders: &'f Shaders, field: &Field) -> Result<()> {
        let mut shared = Geometry::for_warm_up(view.gpu())?.inputs(view, shaders)?.to_vec();
        shared.push(("probe_field", view.uniform(&Field::NO_GRIDS)?.into()));
        shared.push(("ray_lights", view.uniform(&Lights::default().uniform(view))?.into()));
        let (mut steps, jobs) =
            (field.steps(view, shaders, shared), [Job { place: glam::Vec4::W, ..Job::zeroed() }]);
        steps.erase(&jobs)?;
        steps.place_probes(&jobs)?;
        steps.light(&jobs)
    }

    pub(super) fn update<'f>(
        &mut self,
        view: &mut View<'f>,
        settings: &IndirectLight,
        shaders: &'f Shaders,
    ) -> Result<()> {
        let mut changes = Changes::seen_from(camera_position(view));
        self.geometry.update(view, settings, &mut changes)?;
        while view.must_settle() && self.geometry.is_behind(view, settings) {
            self.geometry.update(view, settings, &mut changes)?;
        }
        if self.geometry.is_behind(view, settings) {
            view.keep_settling();
        }
        self.lay_out(view, settings)?;
        let Some(probes) = &mut self.probes else { return Ok(()) };
        self.lights.update(view, probes.grids[0].spacing as f32, &mut changes);
        let moved = probes.update(view, &changes);
        if probes.schedule.is_converged() && probes.fade_in == 1.0 {
            return Ok(());
        }

        let (eye, must_settle) = (view.camera().exact_position(), view.must_settle());
        let budget = (settings.rays_in(view) as usize / RAYS_IN_UPDATE).min(probes.schedule.len() * 3);
        let mut shared = self.geometry.inputs(view, shaders)?.to_vec();
        shared.push(("probe_field", view.uniform(&probes.uniform(view))?.into()));
        shared.push(("ray_lights", view.uniform(&self.lights.uniform(view))?.into()));
        let mut steps = probes.field.steps(view, shaders, shared);
        if !moved.is_empty() {
            steps.erase(&moved)?;
        }
        let mut left = if must_settle { budget.max(SETTLING_UPDATES) } else { budget };
        while left > 0 && !probes.schedule.is_converged() {
            let batch = probes.schedule.next_batch(left.min(MAX_BATCH));
            let jobs = Vec::from_iter(batch.updates.iter().map(|update| probes.job(update, eye)));
            if batch.placement_count > 0 {
                steps.place_probes(&jobs[..batch.placement_count])?;
            }
            if !jobs.is_empty() {
                steps.light(&jobs)?;
            }
            left = left.saturating_sub(MAX_BATCH);
        }
        if probes.fade_in > 0.0
            || probes.schedule.has_average_updates(if self.previous.is_some() {
                HANDOVER_UPDATES
            } else {
                FIRST_UPDATES
            })
        {
            let is_sudden = self.previous.take().is_some() || must_settle;
            probes.fade_in = if is_sudden { 1.0 } else { (probes.fade_in + 1.0 / FADE_FRAMES).min(1.0) };
        }
        if !probes.schedule.is_converged() || probes.fade_in < 1.0 {
            view.keep_settling();
        }
        Ok(())
    }

    /// Lays out new probes if the current ones no longer suit the scene, but not before its meshes can be traced.
    fn lay_out(&mut self, view: &View, settings: &IndirectLight) -> Result<()> {
        let (layout_settings, exposure) =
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
            (self.probes, self.previous) = (None, None);
            return Ok(());
        };
        if let Some(probes) = self.probes.as_ref().filter(|probes| probes.layout_settings == layout_settings)
        {
            let (last, slack) = (probes.region, probes.grids[0].spacing);
            let has_outgrown = (last.min - region.min).max(region.max - last.max).max_element() > slack;
            let has_shrunk = region.size().length() < last.size().length() / 3.0;
            let drift = (exposure / probes.exposure).max(probes.exposure / exposure);
            if !has_outgrown && !has_shrunk && drift <= EXPOSURE_RANGE {
                return Ok(());
            }
            let headroom =
                if has_outgrown && !view.must_settle() { region.size() * HEADROOM } else { DVec3::ZERO };
            region = Region { min: region.min - headroom, max: region.max + headroom };
        }
        if !self.geometry.is_building() {
            let grids = lay_out(region, settings.spacing, settings.probes as usize);
            let count = grids.iter().map(Grid::count).sum();
            let (schedule, field) = (Schedule::new(count), Field::new(view.gpu(), count)?);
            let earlier = self.probes.replace(Probes {
                region,
                layout_settings,
                exposure,
                grids,
                schedule,
                field,
                fade_in: 0.0,
            });
            self.previous = self.previous.take().or(earlier.filter(|earlier| earlier.fade_in == 1.0));
        }
        Ok(())
    }
}

impl Probes {
    /// Scrolls the grids with the camera, and schedules updates for the changes. Returns the probes that wrapped to a
    /// new position.
    fn update(&mut self, view: &View, changes: &Changes) -> Vec<Job> {
        self.schedule.add_change(changes.global);
        let mut moved = Vec::new();
        for grid in &mut self.grids {
            grid.scroll_to(view.camera().exact_position(), &mut |index| {
                self.schedule.reset(index);
                moved.push(Job { index: index as u32, ..Job::zeroed() });
            });
            for &(region, fraction) in &changes.local {
                grid.visit_near(in_world(region, view.origin()), 0.0, &mut |index| {
                    self.schedule.add_probe_change(index, fraction)
                });
            }
            for &occluder in changes.occluders.iter().filter(|occluder| {
                f64::from(occluder.half_size().length()) > grid.spacing * MIN_OCCLUDER_RADIUS
            }) {
                grid.visit_near(in_world(occluder, view.origin()), OCCLUDER_RANGE, &mut |index| {
                    self.schedule.invalidate_placement(index)
                });
            }
        }
        moved
    }

    fn job(&self, &Update { index, jitter, weights }: &Update, eye: DVec3) -> Job {
        let level = self.grids.partition_point(|grid| grid.indices().end <= index);
        let (grid, cell) = (&self.grids[level], self.grids[level].cell_of(index));
        Job {
            place: (grid.position_of(cell) - eye).extend(grid.spacing).as_vec4(),
            index: index as u32,
            in_batch: [0; 2],
            cell_and_grid: cell.extend(level as u32).to_array().map(|number| number as u8),
            jitter,
            weights,
        }
    }

    fn uniform(&self, view: &View) -> FieldUniform {
        let mut uniform = FieldUniform {
            count: self.grids.len() as u32,
            scale: view.camera().camera.exposure / self.exposure,
            fade_in: self.fade_in,
            rows: self.field.rows() as f32,
            ..Field::NO_GRIDS
        };
        for (record, grid) in uniform.grids.iter_mut().zip(&self.grids) {
            *record = grid.record(view.camera().exact_position());
        }
        uniform
    }

    pub(super) fn provide(&self, view: &mut View, shaders: &Shaders) -> Result<()> {
        let detail = Some(self.grids[0].spacing as f32 * OCCLUSION_RADIUS).filter(|_| self.fade_in > 0.5);
        self.field.provide(view, shaders, &self.uniform(view), detail)
    }
}
