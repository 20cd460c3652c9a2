use engine_render::{Needs, Output, Pass, Result, View};
use engine_resources::{ColorWrites, CompareFunction, DepthState, Gpu, PipelineDesc, TextureFormat};

/// Draws the depth of opaque surfaces before they are lit, and publishes it as `prepass_depth`. Ambient occlusion reads
/// it, and the forward pass shades no hidden pixel. Under MSAA, whose depth cannot be read, it draws a copy with one sample.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct DepthPrepass;

impl Pass for DepthPrepass {
    type State = PipelineDesc;

    fn create(&self, _gpu: &Gpu) -> Result<PipelineDesc> {
        // Pushed back, this depth hides no surface from itself, and decides nothing between two that nearly meet.
        let depth = DepthState::test_and_write(CompareFunction::Greater).bias(-8, -0.02);
        Ok(PipelineDesc::new(engine_shaders::DEPTH_PREPASS).depth(depth))
    }

    fn needs(&self, _: &Self::State) -> Needs {
        Needs::NOTHING
    }

    fn plan<'f>(&'f self, desc: &'f PipelineDesc, view: &mut View<'f>) -> Result<()> {
        if !view.needs_prepass_depth() {
            return occluders(view, desc);
        }
        let (objects, mut depth) = (view.visible().opaque.clone(), view.depth());
        if view.output() == Output::Multisampled {
            depth = view.transient("readable depth", TextureFormat::Depth32Float);
            view.publish("gbuffer_depth", depth);
        }
        view.publish("prepass_depth", depth);
        view.render("depth prepass").depth(depth).record(move |draw| draw.prepass(&objects, desc))
    }
}

/// With the colour target too, this step shares the forward pass's render pass, so depth need not leave a tile.
fn occluders(view: &mut View, desc: &PipelineDesc) -> Result<()> {
    let (objects, color, depth) = (view.occluders(), view.color(), view.depth());
    if objects.is_empty() {
        return Ok(());
    }
    let desc = desc.clone().flag("beside_color", true).targets([(None, ColorWrites::empty())]);
    view.publish("prepass_depth", depth);
    view.render("occluders").target(color).depth(depth).record(move |draw| draw.prepass(&objects, &desc))
}
