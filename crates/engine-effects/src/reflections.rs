use engine_render::{Needs, Pass, Quality, Result, View};
use engine_resources::{Gpu, PipelineDesc, Shader, TextureDesc, TextureFormat};

use crate::ensure;

/// Screen-space reflections of opaque surfaces, in opaque surfaces of any roughness. Where a ray hits nothing on
/// screen, the lighting's own reflection stays. Add it to [`Stage::Sky`](engine_render::Stage::Sky).
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Reflections {
    /// The number of steps along each ray: at least 4. With `None`, the preset chooses.
    pub steps: Option<u8>,
}

impl Pass for Reflections {
    type State = [PipelineDesc; 3];

    fn create(&self, _gpu: &Gpu) -> Result<Self::State> {
        let desc = |shader: Shader| {
            PipelineDesc::new(shader.with_module("reflection_texels", embedded!("reflection_texels")))
        };
        Ok([embedded!("reflection_rays"), embedded!("reflection_blur"), embedded!("reflection_mix")]
            .map(desc))
    }

    fn needs(&self, _: &Self::State) -> Needs {
        Needs::NOTHING.hdr_color().gbuffer()
    }

    fn plan<'f>(&'f self, [march, blur, mix]: &'f Self::State, view: &mut View<'f>) -> Result<()> {
        let steps = self.steps.unwrap_or(match view.settings().quality {
            Quality::Low => 12,
            Quality::Medium => 20,
            _ => 32,
        });
        ensure(steps >= 4, "a reflection's ray must have at least 4 steps")?;

        let settings = view.uniform(&[f32::from(steps); 4])?;
        let (picture, [width, height]) = (view.color(), view.camera().size.map(|length| length.div_ceil(2)));
        let [noisy, means, smooth] = [(); 3].map(|()| {
            view.transient_from(TextureDesc::d2("reflections", TextureFormat::Rgba16Float, width, height))
        });
        let march = view.with_terms(march.clone(), |_| false);
        let step =
            view.render("reflection rays").read_gbuffer().read("picture", picture).read("march", settings);
        step.target(noisy).fullscreen(march)?;
        for (rays, blurred, is_wide) in [(noisy, means, false), (means, smooth, true)] {
            let step = view.render("reflection blur").read_gbuffer().read("rays", rays);
            step.target(blurred).fullscreen(blur.clone().flag("wide", is_wide))?;
        }
        let (mixed, mix) = (view.transient_like(picture)?, view.with_lighting(mix.clone()));
        view.set_color(mixed);
        view.render("reflections")
            .read_gbuffer()
            .read_lighting()
            .read("picture", picture)
            .read("rays", smooth)
            .target(mixed)
            .fullscreen(mix)
    }
}
