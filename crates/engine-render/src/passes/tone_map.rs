use engine_render::{Needs, Output, Pass, Result, ToneCurve, ToneMapping, View};
use engine_resources::{Gpu, PipelineDesc};

/// Turns HDR colour into display colour, with straight alpha, and adds any bloom on the way. Where nothing else needs
/// HDR colour, the shaders that draw surfaces apply its curve, and it only resolves their samples.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ToneMap {
    /// The tone curve.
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

    fn needs(&self, _: &Self::State) -> Needs {
        Needs::NOTHING
    }

    fn tone_mapping(&self) -> Option<ToneMapping> {
        Some(ToneMapping::new(self.curve).dithers(self.dithers).adds_glow())
    }

    fn plan<'f>(&'f self, desc: &'f PipelineDesc, view: &mut View<'f>) -> Result<()> {
        let (mut source, format) = (view.color(), view.display_format());
        let desc = match view.output() {
            Output::Hdr => self.curve.specialize(desc.clone(), self.dithers, format),
            Output::Multisampled => {
                source = view.resolve(source)?;
                view.with_display(desc.clone())
            }
            _ => return Ok(()),
        };
        let (display, glow) = (view.transient("display colour", format), view.published("glow").ok());
        view.set_color(display);
        let step = glow.into_iter().fold(view.render("tone map"), |step, glow| step.read("picture", glow));
        step.read("source", source).target(display).fullscreen(desc.flag("glow", glow.is_some()))
    }
}
