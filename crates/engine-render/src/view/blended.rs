//! What passes draw among the blended objects.

use std::ops::Range;

use engine_cull::Frustum;
use engine_resources::{
    BlendState, Buffer, BufferUsages, CompareFunction, DepthState, PipelineDesc, VertexFormat, VertexLayout,
};
use engine_scene::SceneError;
use glam::{Vec3, Vec4};

use super::View;
use crate::{
    DrawList, Input, RenderError, RenderStep, Result, Term,
    draw_list::Run,
    far_to_near::{FarToNear, Piece},
    order::{greatest_first, sort_by_rank},
    passes::forward,
    tone::ToneCurve,
};

/// Things of one pipeline, for [`View::draw_blended`]. Those that nothing else comes between share a draw.
///
/// The vertex stage gets each instance's number as `@location(0) u32`. The fragment stage returns premultiplied light
/// through `engine::output::to_output`, and may import `engine::lighting`, `arrival`, `ambient` and `fog`.
#[derive(Debug)]
#[must_use]
pub struct Blended<'f> {
    label: &'f str,
    desc: PipelineDesc,
    vertices: u32,
    inputs: Vec<(&'f str, Input)>,
    reads_opaque_color: bool,
    things: Vec<(Vec4, Range<u32>)>,
}

impl<'f> Blended<'f> {
    /// Each instance has so many `vertices`. It tests depth, and writes none.
    pub fn new(label: &'f str, desc: PipelineDesc, vertices: u32) -> Self {
        let desc = desc
            .vertex_buffer(VertexLayout::per_instance().attribute(0, VertexFormat::Uint32))
            .blend(BlendState::PREMULTIPLIED_ALPHA_BLENDING)
            .depth(DepthState::test(CompareFunction::GreaterEqual));
        Self { label, desc, vertices, inputs: Vec::new(), reads_opaque_color: false, things: Vec::new() }
    }

    /// Binds something to the shader variable of a name.
    pub fn read(mut self, name: &'f str, input: impl Into<Input>) -> Self {
        self.inputs.push((name, input.into()));
        self
    }

    /// Binds what `engine::snapshot` reads. The pass must [need](crate::Needs::opaque_color) it.
    pub fn read_opaque_color(self) -> Self {
        Self { reads_opaque_color: true, ..self }
    }

    /// Adds some instances that are culled and sorted as one, by a sphere whose centre is relative to the camera.
    pub fn push(&mut self, center: Vec3, radius: f32, instances: Range<u32>) {
        self.things.push((center.extend(radius.max(0.0)), instances));
    }

    fn check(&self) -> Result<()> {
        if self.things.iter().map(|(_, instances)| instances.len() as u64).sum::<u64>() > 1 << 24 {
            return Err(SceneError::OutOfRange("at most 16,777,216 instances can be blended").into());
        }
        Ok(())
    }

    fn plan(&self, view: &mut View<'f>, stream: &Buffer, instances: Range<u32>) -> Result<()> {
        let desc = view.with_terms(view.with_output(self.desc.clone()), |term| term != Term::Occlusion);
        let (color, depth) = (view.color(), view.depth());
        self.record(
            view.render(self.label).read_lighting().target(color).depth(depth),
            desc,
            stream.clone(),
            instances,
        )
    }

    fn record(
        &self,
        step: RenderStep<'_, 'f>,
        desc: PipelineDesc,
        stream: Buffer,
        instances: Range<u32>,
    ) -> Result<()> {
        let step = self.inputs.iter().fold(step, |step, (name, input)| step.read(name, input.clone()));
        let vertices = self.vertices;
        if self.reads_opaque_color { step.read_published("opaque_color") } else { step }.record(move |draw| {
            if !draw.try_pipeline(&desc)? {
                return Ok(());
            }
            draw.pass().set_vertex_buffer(0, &stream)?;
            draw.draw(0..vertices, instances)
        })
    }
}

/// A trait, so that a game with no guests links none of this.
pub(crate) trait Guests<'f> {
    fn add(&mut self, kind: Blended<'f>);
    /// Plans them, and the blended objects with `desc`.
    fn plan(&mut self, view: &mut View<'f>, desc: &PipelineDesc) -> Result<()>;
}

enum Turn {
    Objects(Vec<Run>),
    Guests { kind: usize, instances: Range<u32> },
}

impl<'f> Guests<'f> for Vec<Blended<'f>> {
    fn add(&mut self, kind: Blended<'f>) {
        self.push(kind);
    }

    fn plan(&mut self, view: &mut View<'f>, desc: &PipelineDesc) -> Result<()> {
        let mut numbers = Vec::new();
        let turns = if view.is_warm_up() {
            specimens(self, view, &mut numbers)
        } else {
            in_order(self, view, &mut numbers)
        };
        if numbers.is_empty() {
            return Ok(());
        }
        let (stream, mut reached) = (view.scratch.uploads.unnoted_buffer(BufferUsages::VERTEX, &numbers)?, 0);
        for (index, (stratum, turn)) in turns.into_iter().enumerate() {
            if std::mem::replace(&mut reached, stratum) < stratum {
                forward::before_glass(view, index > 0)?;
            }
            match turn {
                Turn::Objects(draws) => forward::blend(
                    view,
                    DrawList { instances: Some(stream.clone()), draws: draws.into() },
                    desc.clone(),
                )?,
                Turn::Guests { kind, instances } => self[kind].plan(view, &stream, instances)?,
            }
        }
        Ok(())
    }
}

/// One of each kind, in view or not.
fn specimens(kinds: &[Blended], view: &View, numbers: &mut Vec<u32>) -> Vec<(usize, Turn)> {
    numbers.push(0);
    let objects = view
        .visible()
        .strata
        .iter()
        .map(|list| (usize::from(list.has_glass()), Turn::Objects(list.draws.to_vec())));
    (0..kinds.len()).map(|kind| (0, Turn::Guests { kind, instances: 0..1 })).chain(objects).collect()
}

/// Each turn with its stratum. Their instances are added to `numbers`.
fn in_order(kinds: &[Blended], view: &View, numbers: &mut Vec<u32>) -> Vec<(usize, Turn)> {
    let camera = view.camera().shifted(-view.origin());
    let (frustum, eye) = (Frustum::of(&camera), camera.position().extend(0.0));
    let (mut spheres, mut ranges, mut pieces) = (Vec::new(), Vec::new(), Vec::new());
    for (kind, Blended { things, .. }) in kinds.iter().enumerate() {
        for (sphere, instances) in things.iter().filter(|(_, instances)| !instances.is_empty()) {
            let Some(distance) = frustum.distance_if_seen(*sphere + eye) else { continue };
            pieces.push(Piece::guest(spheres.len(), kind, distance));
            spheres.push(*sphere + eye);
            ranges.push(instances);
        }
    }
    let snapshots = view.settings().glass_layers.unwrap_or(1);
    let order = FarToNear {
        scene: view.scene(),
        cache: view.setup.cache,
        camera: &camera,
        snapshots,
        guests: &spheres,
    };
    pieces.extend(order.pieces(&view.scratch.sorter.see_through));
    let mut turns = Vec::new();
    for run in order.arranged(pieces).chunk_by(Piece::shares_draw) {
        let (stratum, start) = (run[0].stratum(), numbers.len() as u32);
        match (run[0].as_guest(), turns.last_mut()) {
            (Some([_, kind]), _) => {
                numbers.extend(
                    run.iter().filter_map(Piece::as_guest).flat_map(|[index, _]| ranges[index].clone()),
                );
                turns.push((stratum, Turn::Guests { kind, instances: start..numbers.len() as u32 }));
            }
            (None, Some((last, Turn::Objects(draws)))) if *last == stratum => {
                draws.push(order.run_of(run, numbers))
            }
            (None, _) => turns.push((stratum, Turn::Objects(vec![order.run_of(run, numbers)]))),
        }
    }
    turns
}

impl<'f> View<'f> {
    /// Has [`Forward::Sorted`](crate::passes::Forward) draw some things in their places among the blended objects and the
    /// glass. Call it from a stage before [`Forward`](crate::Stage::Forward).
    pub fn draw_blended(&mut self, things: Blended<'f>) -> Result<()> {
        things.check()?;
        if self.has_blended {
            return Err(RenderError::AfterBlending);
        }
        self.guests.get_or_insert_with(|| Box::new(Vec::<Blended>::new())).add(things);
        Ok(())
    }

    /// Draws such things now, from far to near, over a picture that is tone-mapped already. Their shader gets the flag `overlay`,
    /// and no lighting. There is no depth test, but a pass that [needs](crate::Needs::depth) depth can compare with `scene_depth`, of the render scale's size.
    pub fn draw_overlay(&mut self, mut things: Blended<'f>) -> Result<()> {
        things.check()?;
        let frustum = Frustum::of(&self.camera().shifted(-self.camera().exact_position()));
        things.things.retain(|(sphere, _)| frustum.distance_if_seen(*sphere).is_some());
        sort_by_rank(&mut things.things, |(sphere, _)| {
            frustum.distance_if_seen(*sphere).map_or(0, greatest_first)
        });
        let mut numbers = Vec::from_iter(things.things.iter().flat_map(|(_, instances)| instances.clone()));
        if self.is_warm_up() {
            numbers = vec![0];
        } else if numbers.is_empty() {
            return Ok(());
        }
        let desc = things
            .desc
            .clone()
            .depth(DepthState::ignore())
            .flag("overlay", true)
            .flag("tone_in_shader", true);
        let desc = ToneCurve::None.specialize(desc, false, self.display_format());
        let (stream, color, depth) =
            (self.buffer(BufferUsages::VERTEX, &numbers)?, self.color(), self.depth());
        let step = self.render(things.label).read("scene_depth", depth).target(color);
        things.record(step, desc, stream, 0..numbers.len() as u32)
    }
}
