use engine_render::{Needs, Pass, Provider, Result, Term, View};
use engine_resources::{Gpu, PipelineDesc, Shader, TextureDesc, TextureFormat};

use crate::ensure;

/// `ZONES` in `exposure.wesl`.
const ZONES: u32 = 16;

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

impl Pass for AutoExposure {
    type State = ([PipelineDesc; 3], Shader);

    fn create(&self, _gpu: &Gpu) -> Result<Self::State> {
        let factor = embedded!("exposure_factor");
        let desc = PipelineDesc::new(embedded!("exposure")).module("factor", factor.clone());
        Ok((["meter", "adapt", "apply"].map(|step| desc.clone().flag(step, true)), factor))
    }

    fn needs(&self, _: &Self::State) -> Needs {
        Needs::NOTHING.hdr_color().joins_tone_map()
    }

    fn plan<'f>(
        &'f self,
        ([meter, adapt, apply], factor): &'f Self::State,
        view: &mut View<'f>,
    ) -> Result<()> {
        let Self { limits: [min, max], speed, grey } = *self;
        ensure(
            -16.0 <= min && min <= max && max <= 16.0,
            "the exposure's limits must rise, from -16 to at most 16 stops",
        )?;
        ensure(speed.is_finite() && speed >= 0.0, "the exposure's speed must be finite and not negative")?;
        ensure(grey.is_finite() && grey > 0.0, "the exposure's grey must be finite and above 0")?;
        let state = view.history_from(TextureDesc::d2("exposure", TextureFormat::Rg32Uint, 1, 1))?;
        let speed = if state.is_new || view.must_settle() { -1.0 } else { speed };
        let (picture, settings) = (view.color(), view.uniform(&[min, max, grey.log2(), speed])?);
        let zones =
            view.transient_from(TextureDesc::d2("exposure zones", TextureFormat::Rgba16Float, ZONES, ZONES));
        view.render("metering")
            .read("picture", picture)
            .read("adaptation", settings.clone())
            .target(zones)
            .fullscreen(meter.clone())?;
        let step = view
            .render("adaptation")
            .read("zones", zones)
            .read("exposure_state", state.previous)
            .read("adaptation", settings);
        step.target(state.current).fullscreen(adapt.clone())?;
        if view.joins_tone_map() {
            view.provide(Provider::new(Term::Exposure, factor.clone()).read("exposure_state", state.current));
            return Ok(());
        }
        let exposed = view.transient_like(picture)?;
        view.set_color(exposed);
        view.render("exposure")
            .read("picture", picture)
            .read("exposure_state", state.current)
            .target(exposed)
            .fullscreen(apply.clone())
    }
}
