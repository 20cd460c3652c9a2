use engine_render::{Content, Needs, Pass, Result, View};
use engine_resources::{Gpu, PipelineDesc};

/// Publishes the opaque picture and its distances as `opaque_color`, for `engine::snapshot`. It runs only if a pass or a
/// material needs that. [`Forward::Sorted`](super::Forward) publishes the picture again before glass.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Snapshot;

impl Pass for Snapshot {
    type State = PipelineDesc;

    fn create(&self, _gpu: &Gpu) -> Result<PipelineDesc> {
        Ok(PipelineDesc::new(engine_shaders::SNAPSHOT))
    }

    fn needs(&self, _: &Self::State) -> Needs {
        Needs::NOTHING.opaque_color()
    }

    fn plan<'f>(&'f self, _: &'f PipelineDesc, view: &mut View<'f>) -> Result<()> {
        Self::take(view)
    }
}

impl Snapshot {
    /// Publishes the picture so far as `opaque_color`. Glass needs no distances, so for glass alone the picture itself is
    /// published, and drawing goes on in another: ask for [`View::color`] again afterwards.
    pub fn take(view: &mut View) -> Result<()> {
        let (color, depth) = (view.color(), view.depth());
        // A game may have replaced the passes that write colour and depth.
        if !view.is_written(color) || !view.is_written(depth) {
            return Ok(());
        }

        let plain = view.desc(color)?.clone();
        if !view.needs().opaque_color && !view.is_transparent() && view.add_mips(color)? {
            let next = view.transient_from(plain);
            view.publish("opaque_color", color);
            view.generate_mips(color)?;
            view.set_color(next);
            // With the depth attachment, this step shares the render pass of the sorted surfaces.
            let step = view.render("snapshot").read("picture", color).target(next).depth(depth);
            return step.fullscreen(PipelineDesc::new(engine_shaders::PRESENT));
        }
        let snapshot = view.transient_from(plain.label("opaque colour").all_mips());
        let desc = PipelineDesc::new(engine_shaders::SNAPSHOT)
            .flag("environment", view.is_compiled_for(Content::Environment, false));
        view.publish("opaque_color", snapshot);
        view.render("snapshot")
            .read("picture", color)
            .read("gbuffer_depth", depth)
            .target(snapshot)
            .fullscreen(desc)?;
        view.generate_mips(snapshot)
    }
}
