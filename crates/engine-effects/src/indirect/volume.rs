//! The state of one scene's indirect light, from frame to frame.

use engine_render::{Result, View};
use engine_resources::Gpu;
use engine_scene::Bounds;
use glam::DVec3;

use super::{
    BakedLight, IndirectLight,
    atlas::Atlas,
    changes::Changes,
    field::{Field, Job, RAYS_IN_UPDATE},
    geometry::{Geometry, camera_position},
    grid::Region,
    layout::Budget,
    lights::Lights,
    probes::Probes,
    scenery::Scenery,
    shaders::Shaders,
};

/// The probes' half floats hold light for exposures within this factor of the exposure that the probes were created at.
const EXPOSURE_RANGE: f32 = 64.0;

/// The probes fade in from the sky's light over `FADE_FRAMES` frames, once each has had `FIRST_UPDATES` updates.
const FADE_FRAMES: f32 = 30.0;
const FIRST_UPDATES: u16 = 2;

/// New probes replace those of an earlier layout at once, after this many updates each.
const HANDOVER_UPDATES: u16 = 6;

/// When the scenery outgrows its volume, the next volume is larger by this fraction on each side.
const HEADROOM: f64 = 0.1;

/// The most updates in a frame that must settle. A driver may reset a device that takes seconds over one frame.
const SETTLING_UPDATES: usize = 1 << 16;

/// The settings that a layout follows from.
#[derive(PartialEq)]
struct LayoutKey {
    volume: Option<Bounds>,
    budget: Budget,
    baked: Option<BakedLight>,
}

pub(super) struct Volume {
    geometry: Geometry,
    lights: Lights,
    probes: Option<(LayoutKey, Probes)>,
    /// The previous layout's light, which is shown until the new probes' can be.
    previous: Option<Atlas>,
}

impl Volume {
    pub(super) fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self { geometry: Geometry::new(gpu)?, lights: Lights::default(), probes: None, previous: None })
    }

    pub(super) fn probes(&self) -> Option<&Probes> {
        self.probes.as_ref().map(|(_, probes)| probes)
    }

    /// The light to show.
    pub(super) fn atlas(&self) -> Option<&Atlas> {
        self.previous.as_ref().or(self.probes().map(|probes| &probes.atlas))
    }

    fn is_settled(&self) -> bool {
        self.probes().is_none_or(|probes| probes.schedule.is_converged() && probes.atlas.fade_in == 1.0)
    }

    /// Plans every step for one probe, which compiles their pipelines.
    pub(super) fn warm_up<'f>(
        view: &mut View<'f>,
        shaders: &'f Shaders,
        atlas: &Atlas,
        field: &Field,
    ) -> Result<()> {
        let mut shared = Geometry::for_warm_up(view.gpu())?.inputs(view, shaders)?.to_vec();
        shared.push(("ray_lights", view.uniform(&Lights::default().uniform(view))?.into()));
        let (mut steps, jobs) =
            (field.steps(view, shaders, atlas, shared)?, [Job { place: glam::Vec4::W, ..Job::of(0) }]);
        steps.seed(&jobs)?;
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
        let (mut changes, must_settle) = (Changes::seen_from(camera_position(view)), view.must_settle());
        self.geometry.update(view, settings, &mut changes)?;
        while must_settle && self.geometry.is_behind(view, settings) {
            self.geometry.update(view, settings, &mut changes)?;
        }
        if self.geometry.is_behind(view, settings) {
            view.keep_settling();
        }
        self.geometry.watch_textures(view, shaders, &mut changes)?;
        self.lay_out(view, settings)?;
        let Some((_, probes)) = &mut self.probes else { return Ok(()) };
        self.lights.update(view, probes.atlas.grids[0].spacing as f32, &mut changes);
        // To baked light the level and its lights are not new, though they are to the tracer.
        if !probes.is_untraced() {
            probes.follow(view, &changes);
        } else if self.geometry.is_building() {
            return Ok(());
        }

        if !probes.schedule.is_converged() {
            let budget = (settings.rays_in(view) as usize / RAYS_IN_UPDATE).min(probes.schedule.len() * 3);
            let mut shared = self.geometry.inputs(view, shaders)?.to_vec();
            shared.push(("ray_lights", view.uniform(&self.lights.uniform(view))?.into()));
            probes.trace(
                view,
                shaders,
                shared,
                if must_settle { budget.max(SETTLING_UPDATES) } else { budget },
            )?;
        }
        let first_updates = if self.previous.is_some() { HANDOVER_UPDATES } else { FIRST_UPDATES };
        if probes.atlas.fade_in > 0.0 || probes.schedule.has_average_updates(first_updates) {
            let step = if self.previous.take().is_some() || must_settle { 1.0 } else { FADE_FRAMES.recip() };
            probes.atlas.fade_in = (probes.atlas.fade_in + step).min(1.0);
        }
        if !self.is_settled() {
            view.keep_settling();
        }
        Ok(())
    }

    /// Lays out new probes if the current ones no longer suit the scene, but not before its meshes can be traced.
    fn lay_out(&mut self, view: &View, settings: &IndirectLight) -> Result<()> {
        let key =
            LayoutKey { volume: settings.volume, budget: settings.budget(), baked: settings.baked.clone() };
        let (found, exposure) = (self.geometry.scenery, view.camera().camera.exposure);
        let volume = settings.volume.map(|volume| Region::of(volume, DVec3::ZERO));
        let scenery = match settings.baked.as_ref().map(BakedLight::volume).or(volume) {
            Some(volume) => Some(found.unwrap_or(Scenery::filling(volume)).within(volume)),
            None => found,
        };
        let Some(mut scenery) = scenery.filter(|_| exposure.is_normal()) else {
            (self.probes, self.previous) = (None, None);
            return Ok(());
        };
        match (self.probes.as_ref().filter(|(last, _)| *last == key), &settings.baked) {
            (Some((_, probes)), _) => {
                let (last, slack) = (probes.scenery, probes.atlas.grids[0].spacing);
                let has_outgrown = last.volume.excess(scenery.volume) > slack;
                let has_spread = last.detail.excess(scenery.detail) > slack;
                let has_shrunk = scenery.volume.size().length() < last.volume.size().length() / 3.0;
                let drift = (exposure / probes.atlas.exposure).max(probes.atlas.exposure / exposure);
                if !has_outgrown && !has_spread && !has_shrunk && drift <= EXPOSURE_RANGE {
                    return Ok(());
                }
                // What has begun to grow will go on, and each new layout has to settle again.
                if (has_outgrown || has_spread) && !view.must_settle() {
                    let (Region { min, max }, headroom) =
                        (scenery.volume, scenery.volume.size() * HEADROOM * f64::from(has_outgrown));
                    scenery.volume = Region { min: min - headroom, max: max + headroom };
                    scenery.detail = scenery.volume;
                }
            }
            (None, Some(baked)) => {
                (self.probes, self.previous) = (Some((key, Probes::from_baked(view.gpu(), baked)?)), None);
                return Ok(());
            }
            (None, None) => {}
        }
        if !self.geometry.is_building() {
            let probes = Probes::new(view.gpu(), scenery, scenery.lay_out(key.budget), exposure)?;
            let earlier = self.probes.replace((key, probes)).map(|(_, earlier)| earlier.atlas);
            self.previous = self.previous.take().or(earlier.filter(|earlier| earlier.fade_in == 1.0));
        }
        Ok(())
    }
}
