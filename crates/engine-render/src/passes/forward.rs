use engine_resources::{CompareFunction, DepthState, Gpu, PipelineDesc};

use crate::{Pass, RenderPath, Result, View};

/// Lights surfaces as it draws them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Forward {
    /// Opaque surfaces: all of them on the forward path, and on the deferred one those that the G-buffer cannot hold.
    Opaque,
    /// Surfaces that are drawn from far to near, on both paths.
    Sorted,
}

impl Pass for Forward {
    type State = PipelineDesc;

    fn create(&self, _gpu: &Gpu) -> Result<PipelineDesc> {
        Ok(PipelineDesc::new(engine_shaders::FORWARD))
    }

    fn plan<'f>(&'f self, desc: &'f PipelineDesc, view: &mut View<'f>) -> Result<()> {
        let (desc, color, depth) = (view.with_lighting(desc.clone()), view.color(), view.depth());
        if *self == Self::Sorted {
            // The occlusion map shows the opaque surfaces behind them.
            let (objects, desc) = (view.visible().sorted.clone(), desc.flag("ambient_occlusion", false));
            if objects.is_empty() {
                return Ok(());
            }
            let step = view.render("sorted").read_lighting().target(color).depth(depth);
            let step = if objects.reads_snapshot() { step.read_published("opaque_color") } else { step };
            return step.record(move |draw| draw.blended_scene(&objects, &desc));
        }
        let (objects, test) = match view.path() {
            RenderPath::Forward => {
                (view.visible().opaque.clone(), DepthState::test_and_write(CompareFunction::Greater))
            }
            RenderPath::Deferred => (
                view.visible().opaque.layered(),
                // The bias lets a surface pass against its own depth, which another shader has worked out.
                DepthState::test(CompareFunction::GreaterEqual).bias(8, 0.02),
            ),
        };
        if objects.is_empty() && view.path() == RenderPath::Deferred {
            return Ok(());
        }
        view.render("forward")
            .read_lighting()
            .target(color)
            .depth(depth)
            .record(move |draw| draw.scene(&objects, &desc.depth(test)))
    }
}
