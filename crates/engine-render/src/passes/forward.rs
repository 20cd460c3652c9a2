use engine_resources::{CompareFunction, DepthState, Gpu, PipelineDesc};

use super::snapshot;
use crate::{DrawList, Needs, Output, Pass, RenderPath, Result, Term, View};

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

    fn needs(&self, _: &Self::State) -> Needs {
        Needs::NOTHING
    }

    fn plan<'f>(&'f self, desc: &'f PipelineDesc, view: &mut View<'f>) -> Result<()> {
        let (desc, color, depth) = (view.with_output(desc.clone()), view.color(), view.depth());
        if *self == Self::Sorted {
            // Occlusion is that of the opaque surfaces behind them.
            let desc = view.with_terms(desc, |term| term != Term::Occlusion);
            view.has_blended = true;
            return match view.guests.take() {
                Some(mut guests) => guests.plan(view, &desc),
                None => sorted(view, &desc),
            };
        }
        let is_deferred = view.path() == RenderPath::Deferred;
        let objects =
            if is_deferred { view.visible().opaque.layered() } else { view.visible().opaque.clone() };
        if objects.is_empty() && is_deferred {
            return Ok(());
        }
        let has_depth = is_deferred
            || (view.published("gbuffer_depth").is_ok_and(|slot| slot == depth) && view.is_written(depth));
        let desc = view.with_lighting(desc).depth(if has_depth {
            // The bias lets a surface pass against its own depth, which another shader has worked out.
            DepthState::test(CompareFunction::GreaterEqual).bias(8, 0.02)
        } else {
            DepthState::test_and_write(CompareFunction::Greater)
        });
        let covers = view.output() == Output::Multisampled && !view.is_transparent();
        view.render("forward").read_lighting().target(color).depth(depth).record(move |draw| {
            if covers { draw.covering_scene(&objects, &desc) } else { draw.scene(&objects, &desc) }
        })
    }
}

fn sorted(view: &mut View, desc: &PipelineDesc) -> Result<()> {
    for (index, objects) in view.visible().strata.clone().into_iter().enumerate() {
        if objects.has_glass() {
            before_glass(view, index > 0)?;
        }
        blend(view, objects, desc.clone())?;
    }
    Ok(())
}

pub(crate) fn before_glass(view: &mut View, has_blended: bool) -> Result<()> {
    if has_blended || view.published("opaque_color").is_err() { snapshot::take(view) } else { Ok(()) }
}

pub(crate) fn blend(view: &mut View, objects: DrawList, desc: PipelineDesc) -> Result<()> {
    let (color, depth) = (view.color(), view.depth());
    let step = view.render("sorted").read_lighting().target(color).depth(depth);
    let step = if objects.reads_snapshot() { step.read_published("opaque_color") } else { step };
    step.record(move |draw| draw.blended_scene(&objects, &desc))
}
