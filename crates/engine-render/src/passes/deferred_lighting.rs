use engine_render::{Needs, Pass, Result, View};
use engine_resources::{Gpu, PipelineDesc};

/// On the deferred path, lights the G-buffer into HDR colour.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct DeferredLighting;

impl Pass for DeferredLighting {
    type State = PipelineDesc;

    fn create(&self, _gpu: &Gpu) -> Result<PipelineDesc> {
        Ok(PipelineDesc::new(engine_shaders::DEFERRED_LIGHTING).flag("lit_per_pixel", true))
    }

    fn needs(&self, _: &Self::State) -> Needs {
        Needs::NOTHING.hdr_color().gbuffer()
    }

    fn plan<'f>(&'f self, desc: &'f PipelineDesc, view: &mut View<'f>) -> Result<()> {
        let (desc, color) = (view.with_lighting(desc.clone()), view.color());
        view.render("lighting").read_gbuffer().read_lighting().target(color).fullscreen(desc)
    }
}
