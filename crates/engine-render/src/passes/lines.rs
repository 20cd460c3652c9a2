use engine_render::{Needs, Pass, Result, View};
use engine_resources::{CompareFunction, DepthState, Gpu, PipelineDesc, PrimitiveTopology};

/// Draws the scene's debug lines.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Lines;

impl Pass for Lines {
    type State = PipelineDesc;

    fn create(&self, _gpu: &Gpu) -> Result<PipelineDesc> {
        Ok(PipelineDesc::new(engine_shaders::LINES)
            .topology(PrimitiveTopology::LineList)
            .depth(DepthState::test(CompareFunction::GreaterEqual)))
    }

    fn needs(&self, _: &Self::State) -> Needs {
        Needs::NOTHING
    }

    fn plan<'f>(&'f self, desc: &'f PipelineDesc, view: &mut View<'f>) -> Result<()> {
        let lines =
            view.scene().lines.iter().filter(|line| (line.ends[0] + line.ends[1] + line.color).is_finite());
        let relative = |end: glam::Vec3| (end.as_dvec3() - view.camera().exact_position()).as_vec3();
        let ends: Vec<_> = lines
            .flat_map(|line| line.ends.map(|end| [relative(end).extend(0.0), line.color.extend(0.0)]))
            .collect();
        if ends.is_empty() {
            return Ok(());
        }
        let (data, color, depth) = (view.data(&ends)?, view.color(), view.depth());
        let desc = view.with_output(desc.clone());
        view.render("lines").read("ends", data).target(color).depth(depth).record(move |draw| {
            if draw.try_pipeline(&desc)? { draw.draw(0..ends.len() as u32, 0..1) } else { Ok(()) }
        })
    }
}
