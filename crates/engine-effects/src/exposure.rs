use std::cell::RefCell;

use engine_render::{History, Needs, Pass, Provider, Result, Term, View, ViewKind};
use engine_resources::{Gpu, PipelineDesc, Shader, TextureDesc, TextureFormat};
use rustc_hash::FxHashMap;

use crate::{ensure, watcher::Watcher};

/// `ZONES` in `exposure.wesl`.
const ZONES: u32 = 16;

/// The exposure has adapted once it is within this many stops of its target.
const ADAPTED_STOPS: f32 = 0.03;

/// Eye adaptation: multiplies the camera's exposure by a factor metered from the image. Each pane adapts separately, on
/// the scene's clock. Add it to [`Stage::HdrPost`](engine_render::Stage::HdrPost).
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct AutoExposure {
    /// The minimum and maximum compensation that is added to the camera's own exposure, from -16 to 16 stops.
    pub limits: [f32; 2],
    /// The adaptation speed, in stops per second. Adaptation slows down over the last stop.
    pub speed: f32,
    /// The target luminance of the image's geometric mean. Metering is centre-weighted.
    pub grey: f32,
}

impl Default for AutoExposure {
    fn default() -> Self {
        Self { limits: [-6.0, 6.0], speed: 3.0, grey: 0.25 }
    }
}

/// What the CPU knows of one pane's exposure.
#[derive(Default)]
struct Adaptation {
    watcher: Watcher,
    /// As they were last read back: the exposure, and the shaders' time in that frame.
    stops: f32,
    seconds: f32,
}

impl Adaptation {
    fn follow(&mut self, view: &mut View, state: &History, speed: f32) -> Result<()> {
        if state.is_new {
            *self = Self::default();
        }
        let Some(previous) = view.lasting_texture(state.previous)? else { return Ok(()) };
        if let Some(read) = self.watcher.poll(view, &previous)? {
            let [stops, seconds] = read
                .bytes
                .first_chunk::<8>()
                .map_or([self.stops, self.seconds], |&bytes| bytemuck::cast(bytes));
            // Near its target, the exposure covers about this share of the gap. In a frame that settles, it jumps.
            let elapsed = (std::mem::replace(&mut self.seconds, seconds) - seconds).abs();
            let share = if view.must_settle() || elapsed == 0.0 { 1.0 } else { (speed * elapsed).min(1.0) };
            if (std::mem::replace(&mut self.stops, stops) - stops).abs() > ADAPTED_STOPS * share {
                self.watcher.await_more(view);
            }
        }
        view.set_adaptation(self.stops.exp2())
    }
}

/// The GPU state of [`AutoExposure`].
#[doc(hidden)]
pub struct State {
    steps: [PipelineDesc; 3],
    factor: Shader,
    /// By pane.
    adaptations: RefCell<FxHashMap<usize, Adaptation>>,
}

impl Pass for AutoExposure {
    type State = State;

    fn create(&self, _gpu: &Gpu) -> Result<Self::State> {
        let factor = embedded!("exposure_factor");
        let desc = PipelineDesc::new(embedded!("exposure")).module("factor", factor.clone());
        let steps = ["meter", "adapt", "apply"].map(|step| desc.clone().flag(step, true));
        Ok(State { steps, factor, adaptations: RefCell::default() })
    }

    fn needs(&self, _: &Self::State) -> Needs {
        Needs::NOTHING.hdr_color().depth().joins_tone_map()
    }

    fn plan<'f>(
        &'f self,
        State { steps: [meter, adapt, apply], factor, adaptations }: &'f State,
        view: &mut View<'f>,
    ) -> Result<()> {
        let Self { limits: [min, max], speed, grey } = *self;
        ensure(
            -16.0 <= min && min <= max && max <= 16.0,
            "the exposure's limits must rise, from -16 to at most 16 stops",
        )?;
        ensure(speed.is_finite() && speed >= 0.0, "the exposure's speed must be finite and not negative")?;
        ensure(grey.is_finite() && grey > 0.0, "the exposure's grey must be finite and above 0")?;
        // GLES reads back four channels with no pass of its own.
        let state = view.history_from(TextureDesc::d2("exposure", TextureFormat::Rgba32Uint, 1, 1))?;
        let speed = if state.is_new || view.must_settle() { -1.0 } else { speed };
        if let ViewKind::Shown(pane) = view.kind() {
            adaptations.borrow_mut().entry(pane).or_default().follow(view, &state, self.speed)?;
        }
        let History { previous, current, .. } = state;
        let (picture, settings) = (view.color(), view.uniform(&[min, max, grey.log2(), speed])?);
        let zones =
            view.transient_from(TextureDesc::d2("exposure zones", TextureFormat::Rgba16Float, ZONES, ZONES));
        view.render("metering")
            .read_gbuffer_depth()
            .read("picture", picture)
            .read("adaptation", settings.clone())
            .target(zones)
            .fullscreen(meter.clone())?;
        let step = view
            .render("adaptation")
            .read("zones", zones)
            .read("exposure_state", previous)
            .read("adaptation", settings);
        step.target(current).fullscreen(adapt.clone())?;
        if view.joins_tone_map() {
            view.provide(Provider::new(Term::Exposure, factor.clone()).read("exposure_state", current));
            return Ok(());
        }
        let exposed = view.transient_like(picture)?;
        view.set_color(exposed);
        view.render("exposure")
            .read("picture", picture)
            .read("exposure_state", current)
            .target(exposed)
            .fullscreen(apply.clone())
    }
}
