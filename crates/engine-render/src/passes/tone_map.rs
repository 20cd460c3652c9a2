use engine_render::{Needs, Output, Pass, Result, Term, ToneCurve, ToneMapping, View};
use engine_resources::{Gpu, PipelineDesc};

/// Turns HDR colour into display colour, with straight alpha, and adds any bloom, exposure and grading on the way. Where nothing else needs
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
        Some(ToneMapping::new(self.curve).dithers(self.dithers).adds_glow().takes_terms())
    }

    fn plan<'f>(&'f self, desc: &'f PipelineDesc, view: &mut View<'f>) -> Result<()> {
        let (mut source, format) = (view.color(), view.display_format());
        let desc = match view.output() {
            Output::Hdr => {
                let desc =
                    view.with_terms(desc.clone(), |term| matches!(term, Term::Exposure | Term::Grading));
                self.curve.specialize(desc, self.dithers, format)
            }
            Output::Multisampled => {
                source = view.resolve(source)?;
                if view.desc(source)?.format() == format && !view.is_transparent() {
                    view.set_color(source);
                    return Ok(());
                }
                view.with_display(desc.clone())
            }
            _ => return Ok(()),
        };
        let (display, glow) = (view.transient("display colour", format), view.published("glow").ok());
        view.set_color(display);
        let step = glow.into_iter().fold(view.render("tone map"), |step, glow| step.read("picture", glow));
        step.read_lighting()
            .read("source", source)
            .target(display)
            .fullscreen(desc.flag("glow", glow.is_some()))
    }
}
