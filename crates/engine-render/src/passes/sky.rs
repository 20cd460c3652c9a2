use engine_resources::{CompareFunction, DepthState, Gpu, PipelineDesc};
use engine_scene::Background;

use crate::{Pass, Result, View};

/// Shows the environment wherever nothing opaque was drawn.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Sky;

impl Pass for Sky {
    type State = PipelineDesc;

    fn create(&self, _gpu: &Gpu) -> Result<PipelineDesc> {
        Ok(PipelineDesc::new(engine_shaders::SKY).depth(DepthState::test(CompareFunction::GreaterEqual)))
    }

    fn plan<'f>(&'f self, desc: &'f PipelineDesc, view: &mut View<'f>) -> Result<()> {
        let Some(sky) = view.sky().filter(|_| view.scene().background == Background::Sky || view.is_probe())
        else {
            return Ok(());
        };
        let (color, depth) = (view.color(), view.depth());
        let desc = desc.clone().flag("fog", view.has_lighting("fog"));
        view.render("sky").read_lighting().read("sky", sky).target(color).depth(depth).fullscreen(desc)
    }
}
