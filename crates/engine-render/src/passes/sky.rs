use engine_render::{Needs, Pass, Result, Term, View};
use engine_resources::{CompareFunction, DepthState, Gpu, PipelineDesc};
use engine_scene::{Background, EnvironmentMap, Texels};

/// Shows the environment wherever nothing opaque was drawn. A cube of [drawn](Texels::Drawn) faces is left to the pass that makes it.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Sky;

impl Pass for Sky {
    type State = PipelineDesc;

    fn create(&self, _gpu: &Gpu) -> Result<PipelineDesc> {
        Ok(PipelineDesc::new(engine_shaders::SKY).depth(DepthState::test(CompareFunction::GreaterEqual)))
    }

    fn needs(&self, _: &Self::State) -> Needs {
        Needs::NOTHING
    }

    fn plan<'f>(&'f self, desc: &'f PipelineDesc, view: &mut View<'f>) -> Result<()> {
        let is_drawn = view.scene().environment.as_ref().is_some_and(|environment| {
            matches!(environment.map(), EnvironmentMap::Cube(faces) if matches!(faces[0].texels(), Texels::Drawn))
        });
        let Some(sky) = view
            .sky()
            .filter(|_| !is_drawn)
            .filter(|_| view.scene().background == Background::Sky || view.is_probe() || view.is_warm_up())
        else {
            return Ok(());
        };
        let (color, depth) = (view.color(), view.depth());
        let desc = view.with_output(view.with_terms(desc.clone(), |term| term == Term::Fog));
        view.render("sky").read_lighting().read("sky", sky).target(color).depth(depth).fullscreen(desc)
    }
}
