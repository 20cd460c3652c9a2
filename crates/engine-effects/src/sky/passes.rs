//! Draws the sky, and keeps the prefiltered environment map in step with it.

use std::cell::RefCell;

use engine_render::{Needs, Pass, Result, Term, View};
use engine_resources::{CompareFunction, DepthState, Gpu, PipelineDesc, Texture, TextureDesc, TextureFormat};
use engine_scene::Background;

use super::{
    Daylight, SceneSky,
    atmosphere::{COLUMNS, ROWS},
};

/// The environment map is redrawn in parts: one for each of the 6 faces of its 6 mips.
const PARTS: u32 = 36;
const PARTS_PER_FRAME: u32 = 2;
/// If the sun has moved this many radians since a part was drawn, the part is redrawn at once.
const MAX_SUN_LAG: f32 = 0.1;

/// Redraws a few parts of the prefiltered environment map in each frame, and publishes the sky's lookup table for
/// [`Dome`].
#[derive(Debug)]
pub(super) struct Atmosphere;

#[derive(Default)]
struct Progress {
    /// The cube map that was drawn to, and the view's epoch then.
    cube: Option<(Texture, u64)>,
    parts: Vec<Option<Daylight>>,
    next: u32,
    frame: u64,
    in_table: Option<Daylight>,
}

impl Progress {
    fn due(&mut self, view: &View, cube: &Texture, now: Daylight) -> Vec<u32> {
        let target = Some((cube.clone(), view.epoch()));
        if self.cube != target {
            (self.cube, self.parts) = (target, vec![None; PARTS as usize]);
        }
        let is_new_frame = std::mem::replace(&mut self.frame, view.frame_number()) != view.frame_number();
        let (mut due, mut budget) = (Vec::new(), if is_new_frame { PARTS_PER_FRAME } else { 0 });
        for part in (self.next..self.next + PARTS).map(|part| part % PARTS) {
            let held = &mut self.parts[part as usize];
            let has_jumped =
                held.is_none_or(|held| held.towards_sun().distance(now.towards_sun()) > MAX_SUN_LAG);
            if *held != Some(now) && (budget > 0 || has_jumped || view.must_settle()) {
                (*held, self.next, budget) = (Some(now), (part + 1) % PARTS, budget.saturating_sub(1));
                due.push(part);
            }
        }
        due
    }
}

pub(super) struct State {
    desc: PipelineDesc,
    table: Texture,
    progress: RefCell<Progress>,
}

impl Pass for Atmosphere {
    type State = State;

    fn create(&self, gpu: &Gpu) -> Result<State> {
        Ok(State {
            desc: PipelineDesc::new(embedded!("sky_light")).module("atmosphere", embedded!("atmosphere")),
            table: gpu.texture(&TextureDesc::d2(
                "sky table",
                TextureFormat::Rgba16Float,
                COLUMNS as u32,
                3 * ROWS as u32,
            ))?,
            progress: RefCell::default(),
        })
    }

    fn needs(&self, _: &State) -> Needs {
        Needs::NOTHING
    }

    fn plan<'f>(&'f self, state: &'f State, view: &mut View<'f>) -> Result<()> {
        let Some(light) = SceneSky::light_of(view.scene()) else { return Ok(()) };
        let progress = &mut *state.progress.borrow_mut();
        if progress.in_table.replace(light.daylight) != Some(light.daylight) {
            view.gpu().write_texture(&state.table.region(), &light.table)?;
        }
        let (table, sky) = (view.import(&state.table), view.uniform(&light.uniform)?);
        view.publish("sky_table", table);
        let (cube, parts) = match view.sky_light() {
            _ if view.is_warm_up() => {
                (view.transient_from(TextureDesc::cube("sky light", TextureFormat::Rgba16Float, 1)), vec![0])
            }
            Some(cube) => (view.import(cube), progress.due(view, cube, light.daylight)),
            None => return Ok(()),
        };
        if progress.parts.iter().any(|&part| part != Some(light.daylight)) {
            view.keep_settling();
        }
        for (face, mip) in parts.into_iter().map(|part| (part % 6, part / 6)) {
            let part = view.uniform(&[face, mip, 0, 0])?;
            let step =
                view.render("sky light").read("sky_table", table).read("sky", sky.clone()).read("part", part);
            step.target(cube.layer(face).mip(mip)).cleared().always_run().fullscreen(state.desc.clone())?;
        }
        Ok(())
    }
}

/// Draws the sky, the sun, the moon and the stars wherever nothing opaque was drawn.
#[derive(Debug)]
pub(super) struct Dome;

impl Pass for Dome {
    type State = PipelineDesc;

    fn create(&self, _gpu: &Gpu) -> Result<PipelineDesc> {
        let desc = PipelineDesc::new(embedded!("sky")).module("atmosphere", embedded!("atmosphere"));
        Ok(desc.depth(DepthState::test(CompareFunction::GreaterEqual)))
    }

    fn needs(&self, _: &PipelineDesc) -> Needs {
        Needs::NOTHING
    }

    fn plan<'f>(&'f self, desc: &'f PipelineDesc, view: &mut View<'f>) -> Result<()> {
        let is_shown = view.scene().background == Background::Sky || view.is_probe() || view.is_warm_up();
        let (Some(light), Ok(table), true) =
            (SceneSky::light_of(view.scene()), view.published("sky_table"), is_shown)
        else {
            return Ok(());
        };
        let (sky, color, depth) = (view.uniform(&light.uniform)?, view.color(), view.depth());
        let desc = view.with_output(view.with_terms(desc.clone(), |term| term == Term::Fog));
        view.render("sky")
            .read_lighting()
            .read("sky_table", table)
            .read("sky", sky)
            .target(color)
            .depth(depth)
            .fullscreen(desc)
    }
}
