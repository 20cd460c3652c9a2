//! Section planes. A plugin cuts the surfaces away, and a stencil buffer finds where the plane lies inside a solid.

use bytemuck::{Pod, Zeroable};
use engine_render::{DrawList, FrameTarget, Output, Result, Slot, Stage, Term, View};
use engine_resources::{
    ColorWrites, CompareFunction, DepthState, FrontFace, Gpu, PipelineDesc, Resource, StencilOperation,
    StencilState, TextureDesc, TextureFormat,
};
use engine_scene::{NodeId, Scene, Scope};
use glam::{Vec3, Vec4};

use crate::{Attached, attached::Drawable, ensure, owned::Owned, plane::Plane};

/// Cuts away all of a model that lies above the node's own XZ plane, in shadows too, and caps the solids that it opens.
/// Hiding the node switches it off. Each takes one of the scene's plugins.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ClipPlane {
    /// What is cut.
    pub scope: Scope,
    /// The base colour of the caps, or `None` for none. Only a mesh that is closed gets one.
    pub cap: Option<Vec3>,
}

setters!(ClipPlane: cap: impl Into<Option<Vec3>>);

impl ClipPlane {
    /// A plane that cuts a node and its descendants, or all of the scene, with grey caps.
    pub fn new(scope: impl Into<Scope>) -> Self {
        Self { scope: scope.into(), cap: Some(Vec3::splat(0.5)) }
    }
}

/// `Section` in `clip_cap.wesl`. Planes are relative to the camera.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct SectionUniform {
    plane: Vec4,
    color: Vec4,
    others: [Vec4; Scene::MAX_PLUGINS],
}

/// The pipelines of a cap, in the order in which they are used.
#[allow(unreachable_pub, reason = "a sealed trait names it")]
pub struct CapPipelines {
    count: PipelineDesc,
    mask: PipelineDesc,
    cap: PipelineDesc,
}

/// Whether all that `inner` cuts is cut by `outer` too.
fn contains(scene: &Scene, outer: Scope, inner: Scope) -> bool {
    match (outer, inner) {
        (Scope::Node(outer), Scope::Node(inner)) => scene.ancestors(inner).any(|node| node == outer),
        _ => outer == Scope::Scene,
    }
}

impl Drawable for ClipPlane {
    type State = CapPipelines;

    const STAGE: Stage = Stage::Lighting;

    fn check(&self) -> Result<()> {
        ensure(self.cap.is_none_or(Vec3::is_finite), "a cap's colour must be finite")
    }

    fn maintain(
        &self,
        node: NodeId,
        owned: &mut Owned,
        scene: &mut Scene,
        _: &mut [FrameTarget],
    ) -> Result<()> {
        let code = || embedded_code!("clip").parameter("point", Vec3::ZERO).parameter("normal", Vec3::ZERO);
        let (plugin, plane) = (owned.plugin(scene, self.scope, code)?, Plane::of(scene, node, Vec3::Y)?);
        scene.set_plugin_parameter(plugin, "point", plane.point)?;
        Ok(scene.set_plugin_parameter(plugin, "normal", plane.normal)?)
    }

    fn create(_gpu: &Gpu) -> Result<CapPipelines> {
        let counting = [StencilOperation::DecrementWrap, StencilOperation::IncrementWrap];
        let fullscreen = PipelineDesc::new(embedded!("clip_cap"));
        Ok(CapPipelines {
            count: PipelineDesc::new(embedded!("clip_count"))
                .cull(FrontFace::Ccw, None)
                .targets([(None, ColorWrites::empty())])
                .stencil(StencilState::test(CompareFunction::Always).on_pass(counting)),
            mask: fullscreen
                .clone()
                .flag("cap_mask", true)
                .stencil(StencilState::test(CompareFunction::NotEqual)),
            cap: fullscreen.depth(DepthState::test_and_write(CompareFunction::Greater)),
        })
    }

    fn plan<'f>(all: &[(NodeId, &Self)], pipelines: &'f CapPipelines, view: &mut View<'f>) -> Result<()> {
        let (scene, camera) = (view.scene(), *view.camera());
        let plane_of =
            |node| Plane::of(scene, node, Vec3::Y).map(|plane| plane.relative_to(camera.position()));
        for &(node, clip) in all {
            let (Some(color), Some((plugin, _))) =
                (clip.cap, Attached::<Self>::owned(scene, node).and_then(|owned| owned.plugin))
            else {
                continue;
            };
            let (plane, solids) = (plane_of(node)?, view.visible().opaque.with_plugin(plugin).solids());
            let back = camera.view_to_world.z_axis;
            let faces_camera = if camera.is_orthographic() { plane.dot(back) > 0.0 } else { plane.w > 0.0 };
            if solids.is_empty() || !(faces_camera || view.is_warm_up()) {
                continue;
            }
            let mut section = SectionUniform { plane, color: color.extend(1.0), ..Zeroable::zeroed() };
            let others = all
                .iter()
                .filter(|(other, outer)| *other != node && contains(scene, outer.scope, clip.scope));
            for (slot, &(other, _)) in section.others.iter_mut().zip(others) {
                *slot = plane_of(other)?;
            }
            let section = view.uniform(&section)?;
            let mask = inside_solids(view, pipelines, solids, &section)?;
            draw_cap(view, &pipelines.cap, mask, section)?;
        }
        Ok(())
    }
}

/// The share of each pixel in which the plane lies inside a solid: there a ray meets more back faces behind it than front faces.
fn inside_solids<'f>(
    view: &mut View<'f>,
    pipelines: &'f CapPipelines,
    solids: DrawList,
    section: &Resource,
) -> Result<Slot> {
    let ([width, height], samples) =
        (view.camera().size, if view.output() == Output::Multisampled { 4 } else { 1 });
    let [mask, counts] =
        [("cap mask", TextureFormat::R8Unorm), ("cap counts", TextureFormat::Depth24PlusStencil8)].map(
            |(label, format)| {
                view.transient_from(TextureDesc::d2(label, format, width, height).samples(samples))
            },
        );
    view.render("cap mask").read("section", section.clone()).target(mask).depth(counts).record(
        move |draw| {
            draw.shapes(&solids, &pipelines.count)?;
            draw.fullscreen(&draw.gpu().pipeline(&pipelines.mask)?)
        },
    )?;
    if samples > 1 { view.resolve(mask) } else { Ok(mask) }
}

fn draw_cap(view: &mut View, cap: &PipelineDesc, mask: Slot, section: Resource) -> Result<()> {
    // The occlusion term is that of what lies behind the cap.
    let desc = view.with_terms(view.with_output(cap.clone()), |term| term != Term::Occlusion);
    let has_coverage = view.output() == Output::Multisampled && !view.is_transparent();
    let desc = if has_coverage {
        desc.flag("cap_coverage", true).alpha_to_coverage(true).targets([(None, ColorWrites::COLOR)])
    } else {
        desc
    };
    let (color, depth) = (view.color(), view.depth());
    let step = view.render("cap").read_lighting().read("cap_shares", mask).read("section", section);
    step.target(color).depth(depth).fullscreen(desc)
}
