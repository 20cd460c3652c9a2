//! Instances that a pass draws with a pipeline of its own, among the blended meshes or over the picture.

use std::{ops::Range, rc::Rc};

use engine_resources::{
    BlendState, Buffer, BufferUsages, ColorWrites, CompareFunction, DepthState, PipelineDesc, VertexFormat,
    VertexLayout,
};
use engine_scene::SceneError;
use glam::{Vec3, Vec4};

use super::View;
use crate::{
    Input, Output, RenderStep, Result, Slot, Term,
    order::{greatest_first, sort_by_rank},
    tone::ToneCurve,
};

/// Instances of one pipeline, for [`View::draw_blended`]. Those that nothing else comes between share a draw.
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
    reads_opaque: bool,
    pub(super) is_animated: bool,
    pub(super) after_draw_order: Option<i8>,
    pub(super) groups: Vec<InstanceGroup>,
}

/// Instances that are culled and sorted as one.
#[derive(Debug)]
pub(super) struct InstanceGroup {
    /// The centre, relative to the camera, and the radius.
    pub(super) sphere: Vec4,
    pub(super) instances: Range<u32>,
}

impl<'f> Blended<'f> {
    /// Starts a set of instances with `vertices` vertices each. The pipeline tests depth, and writes none.
    pub fn new(label: &'f str, desc: PipelineDesc, vertices: u32) -> Self {
        let desc = desc
            .vertex_buffer(VertexLayout::per_instance().attribute(0, VertexFormat::Uint32))
            .blend(BlendState::PREMULTIPLIED_ALPHA_BLENDING)
            .depth(DepthState::test(CompareFunction::GreaterEqual));
        let (inputs, groups, reads_opaque, is_animated, after_draw_order) = Default::default();
        Self { label, desc, vertices, inputs, reads_opaque, is_animated, after_draw_order, groups }
    }

    /// Binds a slot or a resource to the shader variable of a name.
    pub fn read(mut self, name: &'f str, input: impl Into<Input>) -> Self {
        self.inputs.push((name, input.into()));
        self
    }

    /// Binds what `engine::snapshot` reads. The pass must [need](crate::Needs::opaque_color) the opaque colour.
    pub fn read_opaque_color(self) -> Self {
        Self { reads_opaque: true, ..self }
    }

    /// Binds what `opaque_distance` alone reads. The pass must [need](crate::Needs::opaque_distance) that.
    pub fn read_opaque_distance(self) -> Self {
        self.read_opaque_color()
    }

    /// Says that the scene's time moves the instances within their spheres, as it does particles, so that TAA keeps no
    /// history under them.
    pub fn animated(self) -> Self {
        Self { is_animated: true, ..self }
    }

    /// Draws the instances after every mesh of a [draw order](engine_scene::Material::draw_order), and not among those
    /// of order 0.
    pub fn after_draw_order(self, draw_order: i8) -> Self {
        Self { after_draw_order: Some(draw_order), ..self }
    }

    /// Adds some instances that are culled and sorted as one, by a sphere whose centre is relative to the camera.
    pub fn push(&mut self, center: Vec3, radius: f32, instances: Range<u32>) {
        self.groups.push(InstanceGroup { sphere: center.extend(radius.max(0.0)), instances });
    }

    pub(super) fn check(&self) -> Result<()> {
        if self.groups.iter().map(|group| group.instances.len() as u64).sum::<u64>() > 1 << 24 {
            return Err(SceneError::OutOfRange("at most 16,777,216 instances can be blended").into());
        }
        Ok(())
    }

    /// Starts a step with the instances' own inputs.
    fn step<'v>(&self, view: &'v mut View<'f>) -> RenderStep<'v, 'f> {
        let opaque = if view.output() == Output::Multisampled { "gbuffer_depth" } else { "opaque_color" };
        let step = view.render(self.label);
        let step = self.inputs.iter().fold(step, |step, (name, input)| step.read(name, input.clone()));
        if self.reads_opaque { step.read_published(opaque) } else { step }
    }

    fn record(
        &self,
        step: RenderStep<'_, 'f>,
        desc: PipelineDesc,
        numbers: Buffer,
        instances: Range<u32>,
    ) -> Result<()> {
        let vertices = self.vertices;
        step.record(move |draw| {
            if !draw.try_pipeline(&desc)? {
                return Ok(());
            }
            draw.pass().set_vertex_buffer(0, &numbers)?;
            draw.draw(0..vertices, instances)
        })
    }
}

/// The instances of a [`Blended`] that share one draw of the [sorted queue](View::take_sorted).
#[derive(Debug)]
pub struct BlendedDraw<'f> {
    pub(super) blended: Rc<Blended<'f>>,
    /// Each instance's number, as a vertex buffer.
    pub(super) numbers: Buffer,
    pub(super) instances: Range<u32>,
}

impl<'f> BlendedDraw<'f> {
    /// Adds the step that draws the instances to a view's colour, with its lighting and against its depth.
    pub fn plan(self, view: &mut View<'f>) -> Result<()> {
        let Self { blended, numbers, instances } = self;
        let desc = view.with_terms(view.with_output(blended.desc.clone()), |term| term != Term::Occlusion);
        let (color, depth) = (view.color(), view.depth());
        let step = blended.step(view).read_lighting().target(color).depth(depth);
        blended.record(step, desc, numbers, instances)
    }

    /// Adds the step that blends the instances' coverage into the alpha of a slot, which TAA reads as its reactive mask.
    pub fn plan_coverage(self, view: &mut View<'f>, mask: Slot) -> Result<()> {
        let Self { blended, numbers, instances } = self;
        let only_alpha = [(Some(BlendState::PREMULTIPLIED_ALPHA_BLENDING), ColorWrites::ALPHA)];
        let desc = blended.desc.clone().flag("reactive_mask", true).targets(only_alpha);
        let (desc, depth) = (view.with_terms(desc, |term| term != Term::Occlusion), view.depth());
        let step = blended.step(view).read_lighting().target(mask).depth(depth);
        blended.record(step, desc, numbers, instances)
    }
}

impl<'f> View<'f> {
    /// Draws instances now, from far to near, over a picture that is tone-mapped already. Their shader gets the flag
    /// `overlay`, and no lighting. There is no depth test, but a pass that [needs](crate::Needs::opaque_depth) depth can
    /// compare with `scene_depth`, which has the render scale's size.
    pub fn draw_overlay(&mut self, mut blended: Blended<'f>) -> Result<()> {
        blended.check()?;
        let frustum = self.frustum();
        blended.groups.retain(|group| frustum.distance_if_seen(group.sphere).is_some());
        sort_by_rank(&mut blended.groups, |group| {
            frustum.distance_if_seen(group.sphere).map_or(0, greatest_first)
        });
        let mut numbers = Vec::from_iter(blended.groups.iter().flat_map(|group| group.instances.clone()));
        if self.is_warm_up() {
            numbers = vec![0];
        } else if numbers.is_empty() {
            return Ok(());
        }
        let desc = blended
            .desc
            .clone()
            .depth(DepthState::ignore())
            .flag("overlay", true)
            .flag("tone_in_shader", true);
        let desc = ToneCurve::None.specialize(desc, false, self.display_format());
        let (buffer, color, depth) =
            (self.buffer(BufferUsages::VERTEX, &numbers)?, self.color(), self.overlay_depth()?);
        let step = blended.step(self).read("scene_depth", depth).target(color);
        blended.record(step, desc, buffer, 0..numbers.len() as u32)
    }

    /// The depth that hides overlays. Under MSAA it is the prepass's copy, to which this adds the sorted surfaces that
    /// write depth.
    fn overlay_depth(&mut self) -> Result<Slot> {
        let depth = self.published("gbuffer_depth")?;
        if depth != self.depth() && self.published("overlay_depth").is_err() {
            let [solid, _] = self.visible().sorted.by_depth_write();
            let desc = PipelineDesc::new(engine_shaders::DEPTH_PREPASS)
                .depth(DepthState::test_and_write(CompareFunction::Greater));
            self.publish("overlay_depth", depth);
            if !solid.is_empty() {
                self.render("overlay depth").depth(depth).record(move |draw| draw.prepass(&solid, &desc))?;
            }
        }
        Ok(depth)
    }
}
