use engine_render::{Needs, Pass, Result, View};
use engine_resources::{Gpu, PipelineDesc};

/// Smooths the steps of edges in display colour, by FXAA. It gives way where a view has [MSAA](engine_render::Smoothing).
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct AntiAliasing;

impl Pass for AntiAliasing {
    type State = PipelineDesc;

    fn create(&self, _gpu: &Gpu) -> Result<PipelineDesc> {
        Ok(PipelineDesc::new(engine_shaders::ANTI_ALIASING))
    }

    fn needs(&self, _: &Self::State) -> Needs {
        Needs::NOTHING
    }

    fn plan<'f>(&'f self, desc: &'f PipelineDesc, view: &mut View<'f>) -> Result<()> {
        let (jagged, desc) = (view.color(), view.with_display(desc.clone()));
        let smooth = view.transient_like(jagged)?;
        view.set_color(smooth);
        view.render("anti-aliasing").read("picture", jagged).target(smooth).fullscreen(desc)
    }
}

/// Makes a surface rougher where its normal turns within a pixel, so that highlights do not sparkle.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct SpecularAntiAliasing;

impl Pass for SpecularAntiAliasing {
    type State = ();

    fn create(&self, _gpu: &Gpu) -> Result<()> {
        Ok(())
    }

    fn needs(&self, (): &()) -> Needs {
        Needs::NOTHING
    }

    fn plan<'f>(&'f self, (): &'f (), view: &mut View<'f>) -> Result<()> {
        view.add_material_flag("specular_anti_aliasing");
        Ok(())
    }
}
