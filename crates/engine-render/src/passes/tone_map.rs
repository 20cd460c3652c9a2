use engine_resources::{Gpu, PipelineDesc};

use crate::{Pass, Result, View};

/// How unbounded light is fitted to a display.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum ToneCurve {
    /// Stephen Hill's fit of ACES, unscaled. It is filmic, with strong contrast.
    #[default]
    Aces,
    /// Bright colours fade to white without changing hue.
    Agx,
    /// Khronos PBR Neutral, which keeps base colours true.
    Neutral,
    /// Light above 1 is clipped by the target.
    None,
}

/// Turns HDR colour into display colour, with straight alpha.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ToneMap {
    /// The curve.
    pub curve: ToneCurve,
    /// Whether noise hides the bands of an 8-bit target.
    pub dithers: bool,
}

impl Default for ToneMap {
    fn default() -> Self {
        Self { curve: ToneCurve::default(), dithers: true }
    }
}

impl Pass for ToneMap {
    type State = PipelineDesc;

    fn create(&self, _gpu: &Gpu) -> Result<PipelineDesc> {
        Ok(PipelineDesc::new(engine_shaders::TONE_MAP))
    }

    fn plan<'f>(&'f self, desc: &'f PipelineDesc, view: &mut View<'f>) -> Result<()> {
        let desc = view
            .with_display(desc.clone())
            .flag("dither", self.dithers && view.display_format().target_component_alignment() == Some(1))
            .flag("curve_aces", self.curve == ToneCurve::Aces)
            .flag("curve_agx", self.curve == ToneCurve::Agx)
            .flag("curve_neutral", self.curve == ToneCurve::Neutral);
        let (hdr, display) = (view.color(), view.transient("display colour", view.display_format()));
        view.set_color(display);
        view.render("tone map").read("source", hdr).target(display).fullscreen(desc)
    }
}
