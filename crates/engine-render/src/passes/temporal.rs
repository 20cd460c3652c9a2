use engine_render::{Needs, Pass, Result, Slot, View};
use engine_resources::{DriverFault, Gpu, PipelineDesc, TextureDesc, TextureFormat};

/// Temporal anti-aliasing and upscaling, under [`Smoothing::Temporal`](engine_render::Smoothing). It reconstructs the full size
/// from a render scale under 1, so later passes work at that size.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct TemporalAntiAliasing {
    /// How much the result is sharpened, from 0 to 1. The default about undoes the filter's own blur, and upscaling adds to it.
    pub sharpness: f32,
}

impl Default for TemporalAntiAliasing {
    fn default() -> Self {
        Self { sharpness: 0.5 }
    }
}

impl Pass for TemporalAntiAliasing {
    type State = [PipelineDesc; 2];

    fn create(&self, _gpu: &Gpu) -> Result<Self::State> {
        Ok([engine_shaders::TEMPORAL, engine_shaders::SHARPEN].map(PipelineDesc::new))
    }

    fn needs(&self, _: &Self::State) -> Needs {
        Needs::NOTHING.jitter()
    }

    fn plan<'f>(&'f self, [resolve, sharpen]: &'f Self::State, view: &mut View<'f>) -> Result<()> {
        super::expect_finite("the sharpness", &[self.sharpness])?;
        let (jittered, size @ [width, height]) = (view.color(), view.full_size());
        let zoom = (height as f32 / view.camera().size[1] as f32).min(2.0);
        let colors =
            view.history_from(TextureDesc::d2("temporal colour", TextureFormat::Rgba16Float, width, height))?;
        let states =
            view.history_from(TextureDesc::d2("temporal state", TextureFormat::Rg32Uint, width, height))?;
        let continues = view.uniform(&f32::from(!colors.is_new && view.previous_camera().is_some()))?;
        let [resolve, sharpen] = [resolve, sharpen].map(|desc| view.with_display(desc.clone()));
        let resolve = resolve.flag("transparent", view.is_transparent());
        let has_narrow_structs = view.gpu().needs_remedy(DriverFault::NarrowStructs);
        let mut draw = |targets: &[Slot], desc: PipelineDesc| {
            let step = view.render("temporal").read("picture", jittered).read_motion();
            let step = step.read("continues", continues.clone()).read("history", colors.previous);
            targets
                .iter()
                .fold(step.read("states", states.previous), |step, &slot| step.target(slot))
                .fullscreen(desc)
        };
        if has_narrow_structs {
            // Several outputs are a struct, so each is drawn alone.
            draw(&[colors.current], resolve.clone().flag("only_color", true))?;
            draw(&[states.current], resolve.flag("only_state", true))?;
        } else {
            draw(&[colors.current, states.current], resolve)?;
        }

        view.resize(size)?;
        let sharpen = sharpen.flag("dither", view.display_format().target_component_alignment() == Some(1));
        let (smooth, sharpness) = (
            view.transient("smooth colour", view.display_format()),
            view.uniform(&(self.sharpness.clamp(0.0, 1.0) * zoom))?,
        );
        view.set_color(smooth);
        view.render("sharpen")
            .read("picture", colors.current)
            .read("sharpness", sharpness)
            .target(smooth)
            .fullscreen(sharpen)
    }
}
