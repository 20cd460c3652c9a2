//! Indirect light from grids of probes, whose rays are traced in fragment shaders.
//!
//! `geometry` and `lights` track the scene, and report how much has changed. `layout` chooses the `grid`s for the
//! `scenery`, `schedule` chooses which of their probes to update, `field` plans the steps that update them, and `volume`
//! ties these together. The result is an `atlas`, which `baked` saves and loads.

mod atlas;
mod baked;
mod bvh;
mod changes;
mod field;
mod geometry;
mod grid;
mod layout;
mod lights;
mod meshes;
mod probe_spheres;
mod probes;
mod ray_data;
mod scenery;
mod schedule;
mod shaders;
mod thumbnails;
mod volume;

use std::cell::{Cell, RefCell};

use atlas::{Atlas, MAX_PROBES};
pub use baked::{BakedLight, BakedLightError};
use engine_render::{Needs, Pass, Quality, Result, View, ViewKind};
use engine_resources::Gpu;
use engine_scene::{Bounds, Layers, Scene};
use field::Field;
use layout::Budget;
pub use probe_spheres::ProbeBalls;
use shaders::Shaders;
use volume::Volume;

use crate::ensure;

/// Global illumination: multi-bounce diffuse light, and local reflections, from the sky, lights and emissive surfaces.
/// Add it to [`Stage::Shadows`](engine_render::Stage::Shadows). The probes follow the first pane that is shown, and
/// light every view.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct IndirectLight {
    /// The region that the probes light. `None` encloses the whole scene. Outside the region, the sky lights
    /// everything.
    pub volume: Option<Bounds>,
    /// The distance between the probes nearest to the camera, in metres. With `None`, it is chosen from the scene.
    pub spacing: Option<f32>,
    /// The approximate number of probes, from 512 to 32,768. Each takes 2 kB. Fewer probes respond to a change
    /// sooner. Unless `spacing` is set, a scene that needs more gets up to 8,192.
    pub probes: u32,
    /// The ray budget of a frame in which anything has changed: at least 1,024. With `None`, the preset chooses.
    pub rays: Option<u32>,
    /// The most triangles that rays can hit, counting each mesh once: up to a million. Each takes about 64 bytes.
    pub triangles: u32,
    /// The layers that block and bounce light, among those that the camera shows.
    pub layers: Layers,
    /// Light that is shown from the first frame, and that tracing goes on from. Its probes replace the layout that
    /// `volume`, `spacing` and `probes` would give.
    pub baked: Option<BakedLight>,
    is_baking: bool,
}

impl Default for IndirectLight {
    fn default() -> Self {
        Self {
            volume: None,
            spacing: None,
            probes: 8192,
            rays: None,
            triangles: 500_000,
            layers: Layers::ALL,
            baked: None,
            is_baking: false,
        }
    }
}

impl IndirectLight {
    /// The pass that settles light for a file: its grids span the level, and do not follow the camera.
    #[doc(hidden)]
    pub fn baking(&self) -> Self {
        Self { baked: None, is_baking: true, ..self.clone() }
    }

    fn budget(&self) -> Budget {
        Budget { spacing: self.spacing, probes: self.probes, is_fixed: self.is_baking }
    }

    fn check(&self) -> Result<()> {
        let is_box = |volume: Bounds| (volume.max - volume.min).is_finite() && !volume.is_empty();
        ensure(self.volume.is_none_or(is_box), "the indirect light's volume must be finite, and not empty")?;
        let is_length = |spacing: f32| spacing.is_finite() && spacing >= 1e-4;
        ensure(
            self.spacing.is_none_or(is_length),
            "the indirect light's spacing must be finite, and at least 0.0001",
        )?;
        ensure(
            (512..=MAX_PROBES).contains(&(self.probes as usize)),
            "indirect light must have from 512 to 32,768 probes",
        )?;
        ensure(
            self.rays.is_none_or(|rays| rays >= 1024),
            "indirect light must have at least 1,024 rays a frame",
        )?;
        ensure(self.triangles <= 1_000_000, "indirect light can trace at most a million triangles")
    }

    fn rays_in(&self, view: &View) -> u32 {
        self.rays.unwrap_or(match view.settings().quality {
            Quality::Low => 1 << 14,
            Quality::Medium => 1 << 15,
            _ => 1 << 16,
        })
    }
}

/// The GPU state of [`IndirectLight`].
#[doc(hidden)]
pub struct State {
    shaders: Shaders,
    /// An atlas of no grids, which warm-ups draw to, and which lights a view with the sky alone.
    empty: Atlas,
    empty_field: Field,
    volume: RefCell<Option<Volume>>,
    /// The view's epoch and frame, at the last update.
    updated: Cell<(u64, u64)>,
}

impl State {
    /// Reads the probes back, unless there are none because the scene has nothing to trace.
    pub async fn read(&self, gpu: &Gpu, scene: &Scene) -> Result<Option<BakedLight>> {
        let (read, grids, exposure, volume) = {
            let volume = self.volume.borrow();
            let Some(probes) = volume.as_ref().and_then(Volume::probes) else { return Ok(None) };
            let Atlas { texture, grids, exposure, .. } = &probes.atlas;
            (gpu.read_texture(&texture.region())?, grids.clone(), *exposure, probes.scenery.volume)
        };
        Ok(Some(BakedLight::from_atlas(grids, exposure, volume, &read.finish().await?.bytes, scene)))
    }
}

impl Pass for IndirectLight {
    type State = State;

    fn create(&self, gpu: &Gpu) -> Result<State> {
        let empty = Atlas::new(gpu, Vec::new(), 1.0)?;
        Ok(State {
            shaders: Shaders::new(),
            empty_field: Field::new(gpu, &empty)?,
            empty,
            volume: None.into(),
            updated: Cell::default(),
        })
    }

    fn needs(&self, _: &State) -> Needs {
        Needs::NOTHING
    }

    fn plan<'f>(&'f self, state: &'f State, view: &mut View<'f>) -> Result<()> {
        self.check()?;
        let (mut volume, (epoch, frame)) = (state.volume.borrow_mut(), state.updated.get());
        volume.take_if(|_| epoch != view.epoch());
        match view.kind() {
            ViewKind::WarmUp(_) => Volume::warm_up(view, &state.shaders, &state.empty, &state.empty_field)?,
            ViewKind::Shown(_) if frame != view.frame_number() => {
                state.updated.set((view.epoch(), view.frame_number()));
                let mut next = volume.take().map_or_else(|| Volume::new(view.gpu()), Ok)?;
                next.update(view, self, &state.shaders)?;
                *volume = Some(next);
            }
            _ => {}
        }
        let atlas = volume.as_ref().and_then(Volume::atlas).filter(|_| !view.is_warm_up());
        atlas.unwrap_or(&state.empty).provide(view, &state.shaders.lookup)
    }
}
