use engine_resources::{Gpu, PipelineDesc};

use crate::{Pass, Result, View};

/// Publishes the opaque picture and its distances as `opaque_color`, for `engine::snapshot`. It runs only if a step
/// reads that.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Snapshot;

impl Pass for Snapshot {
    type State = PipelineDesc;

    fn create(&self, _gpu: &Gpu) -> Result<PipelineDesc> {
        Ok(PipelineDesc::new(engine_shaders::SNAPSHOT))
    }

    fn plan<'f>(&'f self, desc: &'f PipelineDesc, view: &mut View<'f>) -> Result<()> {
        let (color, depth) = (view.color(), view.depth());
        let (snapshot, desc) = (
            view.transient_from(view.desc(color)?.clone().label("opaque colour").all_mips()),
            desc.clone().flag("environment", view.sky().is_some()),
        );
        // A game may have replaced the passes that write them.
        if !view.is_written(color) || !view.is_written(depth) {
            return Ok(());
        }
        view.publish("opaque_color", snapshot);
        view.render("snapshot")
            .read("picture", color)
            .read("gbuffer_depth", depth)
            .target(snapshot)
            .fullscreen(desc)?;
        view.generate_mips(snapshot)
    }
}
