use engine_resources::{CompareFunction, DepthState, Gpu, PipelineDesc};
use engine_scene::Background;

use crate::{Pass, Result, View};

/// Shows the environment wherever nothing opaque was drawn.
#[derive(Clone, Copy, Debug)]
pub struct Sky;

impl Pass for Sky {
    type State = PipelineDesc;

    fn create(&self, _gpu: &Gpu) -> Result<PipelineDesc> {
        Ok(PipelineDesc::new(engine_shaders::SKY).depth(DepthState::test(CompareFunction::GreaterEqual)))
    }

    fn plan<'f>(&'f self, desc: &'f PipelineDesc, view: &mut View<'f>) -> Result<()> {
        let Some(sky) = view.sky().filter(|_| view.scene().background == Background::Sky) else {
            return Ok(());
        };
        let (color, depth) = (view.color(), view.depth());
        view.render("sky")
            .read("sky", sky)
            .target(color)
            .depth(depth)
            .record(|draw| draw.fullscreen(&draw.gpu().pipeline(desc)?))
    }
}
