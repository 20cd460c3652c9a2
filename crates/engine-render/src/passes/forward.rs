use engine_resources::{BlendState, CompareFunction, DepthState, Gpu, PipelineDesc};

use crate::{Pass, RenderPath, Result, View};

/// Lights surfaces as it draws them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Forward {
    /// Opaque surfaces, on the forward path.
    Opaque,
    /// Blended surfaces, on both paths.
    Blended,
}

impl Pass for Forward {
    type State = PipelineDesc;

    fn create(&self, _gpu: &Gpu) -> Result<PipelineDesc> {
        Ok(PipelineDesc::new(engine_shaders::FORWARD))
    }

    fn plan<'f>(&'f self, desc: &'f PipelineDesc, view: &mut View<'f>) -> Result<()> {
        let desc = view.with_lighting(desc.clone());
        let (label, objects, desc) = match self {
            Self::Opaque if view.path() == RenderPath::Forward => {
                ("forward", view.opaque(), desc.depth(DepthState::test_and_write(CompareFunction::Greater)))
            }
            Self::Blended if !view.blended().is_empty() => {
                let desc = desc.depth(DepthState::test(CompareFunction::GreaterEqual));
                ("blended", view.blended(), desc.blend(BlendState::PREMULTIPLIED_ALPHA_BLENDING))
            }
            _ => return Ok(()),
        };
        let (color, depth) = (view.color(), view.depth());
        view.render(label).target(color).depth(depth).record(move |draw| draw.scene(&objects, &desc))
    }
}
