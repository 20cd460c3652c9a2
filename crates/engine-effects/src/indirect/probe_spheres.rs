use engine_render::{Needs, Pass, Result, Term, View};
use engine_resources::{CompareFunction, DepthState, Gpu, PipelineDesc, PrimitiveTopology};

use super::atlas::{ATLAS, FIELD_MODULE, probes_in};

/// A debug view that shows the finest probes of [`IndirectLight`](super::IndirectLight) as matt white spheres. Add it
/// to [`Stage::Sky`](engine_render::Stage::Sky).
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct ProbeBalls;

impl Pass for ProbeBalls {
    type State = PipelineDesc;

    fn create(&self, _gpu: &Gpu) -> Result<PipelineDesc> {
        Ok(PipelineDesc::new(embedded!("probe_spheres").with_module(FIELD_MODULE, embedded!("probe_field")))
            .topology(PrimitiveTopology::TriangleStrip)
            .depth(DepthState::test_and_write(CompareFunction::Greater)))
    }

    fn needs(&self, _: &PipelineDesc) -> Needs {
        Needs::NOTHING.hdr_color()
    }

    fn plan<'f>(&'f self, desc: &'f PipelineDesc, view: &mut View<'f>) -> Result<()> {
        let Some(atlas) = view.published(ATLAS).ok().filter(|_| !view.is_probe()) else { return Ok(()) };
        let (count, color, depth) = (probes_in(view.desc(atlas)?), view.color(), view.depth());
        let desc = view.with_terms(desc.clone(), |_: Term| false);
        view.render("probe balls").read_lighting().target(color).depth(depth).record(move |draw| {
            draw.set_pipeline(&draw.gpu().pipeline(&desc)?)?;
            draw.draw(0..4, 0..count)
        })
    }
}
