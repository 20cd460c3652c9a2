use engine_render::{Needs, Pass, Result, View};
use engine_resources::{
    BlendState, ColorWrites, CompareFunction, DepthState, Face, FrontFace, Gpu, PipelineDesc, TextureDesc,
    TextureFormat,
};

const FORMAT: TextureFormat = TextureFormat::Rgba16Float;

/// While a pass [needs](Needs::motion) motion, draws the motion vectors of what has moved, been posed or is displaced, and publishes
/// them as `object_motion`. `engine::motion` adds the camera's own.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct MotionVectors;

impl Pass for MotionVectors {
    type State = PipelineDesc;

    fn create(&self, _gpu: &Gpu) -> Result<PipelineDesc> {
        // The bias lets a surface pass against its own depth, which another shader has computed.
        let depth = DepthState::test(CompareFunction::GreaterEqual).bias(8, 0.02);
        Ok(PipelineDesc::new(engine_shaders::MOTION).flag("with_previous_frame", true).depth(depth))
    }

    fn needs(&self, _: &Self::State) -> Needs {
        Needs::NOTHING
    }

    fn plan<'f>(&'f self, desc: &'f PipelineDesc, view: &mut View<'f>) -> Result<()> {
        if view.is_probe() {
            return Ok(());
        }
        let (moving, blended) = (view.moving()?, view.take_moving_blended());
        if moving.opaque.is_empty()
            && moving.sorted.is_empty()
            && blended.is_empty()
            && !view.needs().object_motion
        {
            let still = view.transient_from(TextureDesc::d2("no motion", FORMAT, 1, 1));
            view.publish("object_motion", still);
            return view.render("motion").target(still).record(|_| Ok(()));
        }
        let (motion, depth) = (view.transient("motion", FORMAT), view.depth());
        view.publish("object_motion", motion);
        // Cut-outs must discard the same pixels as they did in the earlier passes.
        let desc = desc.clone().flag("mip_biased", view.needs().jitter);
        let coverage = desc
            .clone()
            .flag("reactive_mask", true)
            .targets([(Some(BlendState::PREMULTIPLIED_ALPHA_BLENDING), ColorWrites::ALPHA)]);
        view.render("motion").target(motion).depth(depth).record(move |draw| {
            draw.shapes(&moving.opaque, &desc)?;
            draw.hulls(&moving.opaque, &desc.clone().cull(FrontFace::Ccw, Some(Face::Front)))?;
            let [solid, see_through] = moving.sorted.by_depth_write();
            draw.base_layers(&solid, &desc)?;
            draw.base_layers(&see_through, &coverage)
        })?;
        blended.into_iter().try_for_each(|instances| instances.plan_coverage(view, motion))
    }
}
