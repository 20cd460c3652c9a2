use engine_resources::{CompareFunction, DepthState, Gpu, PipelineDesc};

use crate::{GBufferLayout, Pass, RenderPath, Result, View};

/// On the deferred path, writes opaque surfaces to depth and to the G-buffer, and publishes each channel.
#[derive(Clone, Copy, Debug)]
pub struct GBuffer;

impl Pass for GBuffer {
    type State = PipelineDesc;

    fn create(&self, _gpu: &Gpu) -> Result<PipelineDesc> {
        Ok(PipelineDesc::new(engine_shaders::GBUFFER)
            .depth(DepthState::test_and_write(CompareFunction::Greater)))
    }

    fn plan<'f>(&'f self, desc: &'f PipelineDesc, view: &mut View<'f>) -> Result<()> {
        if view.path() != RenderPath::Deferred {
            return Ok(());
        }
        let mut channels = Vec::new();
        for channel in GBufferLayout::plan(view.gpu().profile(), &[])?.channels() {
            let slot = view.transient(channel.name, channel.format);
            view.publish(channel.name, slot);
            channels.push(slot);
        }
        let (objects, depth) = (view.opaque(), view.depth());
        let step = channels.into_iter().fold(view.render("G-buffer"), |step, slot| step.target(slot));
        step.depth(depth).record(move |draw| draw.scene(&objects, desc))
    }
}
