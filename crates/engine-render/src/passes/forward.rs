use engine_resources::{CompareFunction, DepthState, Face, FrontFace, Gpu, PipelineDesc};

use engine_render::{
    BuiltInPass, Needs, Output, Pass, Place, RenderPath, Result, Role, SortedDraw, Term, View,
};

use super::Snapshot;

/// Lights surfaces as it draws them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Forward {
    /// Opaque surfaces: all of them on the forward path, and on the deferred one those that the G-buffer cannot hold. Their hull outlines follow.
    Opaque,
    /// The [sorted queue](View::take_sorted), from far to near, on both paths.
    Sorted,
}

impl BuiltInPass for Forward {
    fn place(&self) -> Place {
        Place::Role(match self {
            Self::Opaque => Role::ForwardOpaque,
            Self::Sorted => Role::ForwardSorted,
        })
    }
}

impl Pass for Forward {
    type State = [PipelineDesc; 2];

    fn create(&self, _gpu: &Gpu) -> Result<Self::State> {
        let hull = PipelineDesc::new(engine_shaders::HULL)
            .cull(FrontFace::Ccw, Some(Face::Front))
            .depth(DepthState::test_and_write(CompareFunction::Greater));
        Ok([PipelineDesc::new(engine_shaders::FORWARD).flag("lit_per_pixel", true), hull])
    }

    fn needs(&self, _: &Self::State) -> Needs {
        Needs::NOTHING
    }

    fn plan<'f>(&'f self, [desc, hull]: &'f Self::State, view: &mut View<'f>) -> Result<()> {
        let desc = view.with_output(desc.clone());
        match self {
            Self::Opaque => opaque(view, desc).and_then(|()| outlines(view, hull)),
            Self::Sorted => sorted(view, desc),
        }
    }
}

fn opaque(view: &mut View, desc: PipelineDesc) -> Result<()> {
    let (color, depth, is_deferred) = (view.color(), view.depth(), view.path() == RenderPath::Deferred);
    let objects = if is_deferred { view.visible().opaque.layered() } else { view.visible().opaque.clone() };
    if objects.is_empty() && is_deferred {
        return Ok(());
    }
    let has_exact_depth = view.is_written(depth) && view.published("prepass_depth").is_err();
    let desc = view.with_lighting(desc).depth(if has_exact_depth {
        // The bias lets a surface pass against its own depth, which another shader has computed.
        DepthState::test(CompareFunction::GreaterEqual).bias(8, 0.02)
    } else {
        DepthState::test_and_write(CompareFunction::Greater)
    });
    let has_alpha_to_coverage = view.output() == Output::Multisampled && !view.is_transparent();
    view.render("forward").read_lighting().target(color).depth(depth).record(move |draw| {
        if has_alpha_to_coverage { draw.covering_scene(&objects, &desc) } else { draw.scene(&objects, &desc) }
    })
}

fn outlines(view: &mut View, desc: &PipelineDesc) -> Result<()> {
    let (objects, color, depth) = (view.visible().opaque.outlined(), view.color(), view.depth());
    if objects.is_empty() {
        return Ok(());
    }
    let desc = view.with_terms(view.with_output(desc.clone()), |term| term == Term::Fog);
    view.render("outlines")
        .read_lighting()
        .target(color)
        .depth(depth)
        .record(move |draw| draw.hulls(&objects, &desc))
}

fn sorted(view: &mut View, desc: PipelineDesc) -> Result<()> {
    // The occlusion term is that of the opaque surfaces behind these.
    let desc = view.with_terms(desc, |term| term != Term::Occlusion);
    view.take_sorted()?.into_iter().try_for_each(|next| match next {
        SortedDraw::Snapshot => Snapshot::take(view),
        SortedDraw::Blended(instances) => instances.plan(view),
        SortedDraw::Meshes(objects) => {
            let (color, depth, desc) = (view.color(), view.depth(), desc.clone());
            let step = view.render("sorted").read_lighting().target(color).depth(depth);
            let step = if objects.reads_snapshot() { step.read_published("opaque_color") } else { step };
            step.record(move |draw| draw.blended_scene(&objects, &desc))
        }
    })
}
