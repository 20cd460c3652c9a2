//! What a pass plans with. A [`View`] only joins a setup, a graph, the lighting and culling.

mod blended;
mod cameras;
mod frame_history;
mod occluders;
mod persistent;
mod setup;
mod slots;
mod sorted;
mod world;

pub use blended::{Blended, BlendedDraw};
use bytemuck::NoUninit;
use engine_cull::Frustum;
use engine_resources::{
    Buffer, BufferUsages, Encoder, Gpu, PipelineDesc, Resource, Texture, TextureDesc, TextureFormat,
};
use engine_scene::{Background, Bounds, Layers, NodeId, Scene, ViewCamera};
use glam::DVec3;
pub(crate) use persistent::PersistentState;
pub use setup::{Output, ViewKind};
pub(crate) use setup::{Purpose, ViewSetup};
pub use sorted::SortedDraw;
pub use world::{SceneObject, SceneStamp, SceneTexture};

use crate::{
    ComputeStep, Content, DrawList, Footprint, Needs, Provider, RenderPath, RenderStep, Result, Slot, Term,
    ViewLight, ViewSettings, Visible,
    camera::Jitter,
    graph::{self, Graph},
    lighting::Lighting,
    plan::FramePlan,
    sorter::{CullCamera, Query, one_of_each_kind},
    tone::needs_encoding,
};

/// One camera's picture while it is planned. `'f` is the frame: steps can borrow anything that outlives it.
///
/// Every step can bind the engine's own resources, such as `camera`, without declaring them.
pub struct View<'f> {
    setup: ViewSetup<'f>,
    persistent: &'f mut PersistentState,
    pub(crate) graph: Graph<'f>,
    lighting: Lighting<'f>,
    visible: Visible,
    sorted: sorted::SortedQueue<'f>,
    jitter: Jitter,
    previous: Option<frame_history::PaneFrame>,
    color: Slot,
    depth: Slot,
    /// Whether the pass that is being planned joins the tone map.
    pub(crate) is_joining: bool,
}

impl<'f> View<'f> {
    pub(crate) fn new(setup: ViewSetup<'f>, persistent: &'f mut PersistentState) -> Result<Self> {
        let (mut graph, [width, height]) = (Graph::new(), setup.camera.size);
        let (format, samples) = setup.surface_format();
        let desc = |label, format| TextureDesc::d2(label, format, width, height).samples(samples);
        let color = graph.transient(
            desc(if setup.plan.output == Output::Hdr { "HDR colour" } else { "colour" }, format),
            setup.clear_color(),
        );
        let depth_format = if setup.plan.needs.stencil {
            TextureFormat::Depth24PlusStencil8
        } else {
            TextureFormat::Depth32Float
        };
        let depth = graph.transient(desc("depth", depth_format), [0.0; 4]);
        graph.bindings = setup.cache.bindings(setup.gpu, setup.environment()?)?;
        graph.publish("gbuffer_depth", depth);
        let (lighting, visible, sorted, jitter, previous, is_joining) = Default::default();
        let mut view = Self {
            setup,
            persistent,
            graph,
            lighting,
            visible,
            sorted,
            jitter,
            previous,
            color,
            depth,
            is_joining,
        };
        view.bind_camera().map(|()| view)
    }

    /// Finds the objects, lights and probes that the camera sees.
    pub(crate) fn find_visible(&mut self) -> Result<()> {
        let ViewSetup { gpu, scene, cache, camera, .. } = self.setup;
        self.update_previous_frame()?;
        self.visible = self.cull_as(&camera, CullCamera::Pane, self.seen())?;
        self.persistent.sorter.keep_see_through();
        let [has_lamps, has_several_suns, has_environment, has_probes] =
            [Content::Lamps, Content::SeveralSuns, Content::Environment, Content::Probes]
                .map(|content| self.is_compiled_for(content, false));
        let (PersistentState { lights, uploads, .. }, camera) =
            (&mut *self.persistent, camera.shifted(-scene.origin()));
        lights.has_local = has_lamps;
        lights.gather(gpu, scene, cache, &camera);
        self.graph.bindings.extend(lights.upload(scene, &camera, cache, uploads)?);
        self.lighting.flags.extend(has_lamps.then_some("local_lights"));
        self.lighting.flags.extend(has_several_suns.then_some("several_suns"));
        self.lighting.flags.extend(has_environment.then_some("environment"));
        if has_probes {
            // A probe's capture has the flag too, so that it shares the panes' pipelines.
            let frustum = Some(Frustum::of(&camera)).filter(|_| !self.is_probe());
            let probes = self.uniform(&cache.probes.uniform(frustum.as_ref(), camera.position()))?;
            self.graph.bindings.push(("probes", probes));
            self.lighting.flags.push("probes");
        }
        Ok(())
    }

    pub(crate) fn plan(&self) -> &'f FramePlan {
        self.setup.plan
    }

    pub(crate) fn execute(self, encoder: &mut Encoder) -> Result<()> {
        graph::execute(self.graph, &mut self.persistent.pool, encoder)
    }

    /// The device.
    pub fn gpu(&self) -> &'f Gpu {
        self.setup.gpu
    }

    /// The scene.
    pub fn scene(&self) -> &'f Scene {
        self.setup.scene
    }

    /// The camera, and the view's size. Before [`Stage::Overlay`](crate::Stage::Overlay) and any TAA, that includes the render scale.
    pub fn camera(&self) -> &ViewCamera {
        &self.setup.camera
    }

    /// The camera's frustum, for positions that are relative to the camera.
    pub fn frustum(&self) -> Frustum {
        Frustum::of(&self.camera().shifted(-self.camera().exact_position()))
    }

    /// What the view is drawn for, and which pane it serves.
    pub fn kind(&self) -> ViewKind {
        self.setup.kind
    }

    /// The node of the view's camera. A probe's capture has none, nor has a HUD over nothing.
    pub fn camera_node(&self) -> Option<NodeId> {
        self.setup.node
    }

    /// Whether the view captures a face of a probe, and is not one of the frame's own views.
    pub fn is_probe(&self) -> bool {
        self.setup.kind == ViewKind::Probe
    }

    /// Whether the view is drawn only to compile pipelines, for a pane or for probes. It is small, and never shown.
    pub fn is_warm_up(&self) -> bool {
        self.setup.purpose != Purpose::Frame
    }

    pub(crate) fn is_dry_run(&self) -> bool {
        self.setup.purpose == Purpose::DryRun
    }

    /// Whether the view's shaders are to handle some content: the content is [expected](crate::Renderer::expect) or
    /// present, and does not have to wait for shaders to compile.
    pub fn is_compiled_for(&self, content: Content, is_present: bool) -> bool {
        (is_present || self.setup.contents.has(content)) && !self.setup.withheld.has(content)
    }

    /// How opaque surfaces are lit.
    pub fn path(&self) -> RenderPath {
        self.setup.plan.path
    }

    /// The settings in effect for the view.
    pub fn settings(&self) -> &ViewSettings {
        &self.setup.plan.settings
    }

    /// What the view's passes and the scene's materials need, in all.
    pub fn needs(&self) -> Needs {
        self.setup.plan.needs
    }

    /// Whether the pass in [`Role::Bloom`](crate::Role) may publish its `glow` for the tone map to add, and save a pass.
    pub fn tone_map_adds_glow(&self) -> bool {
        self.setup.plan.tone_map_adds_glow()
    }

    /// Whether a later pass reads the depth of [`Role::DepthPrepass`](crate::Role), which must then have every opaque
    /// surface. Otherwise it only saves shading, and [`occluders`](Self::occluders) will do.
    pub fn needs_prepass_depth(&self) -> bool {
        self.setup.plan.needs_prepass_depth
    }

    /// Whether this pass, which [can](Needs::joins_tone_map), is to [`provide`](Self::provide) its term and leave the
    /// picture alone. That is so if no other pass comes between it and a tone map that runs.
    pub fn joins_tone_map(&self) -> bool {
        self.is_joining
    }

    /// What [`color`](Self::color) is before the tone map's stage.
    pub fn output(&self) -> Output {
        self.setup.plan.output
    }

    /// Whether the background is transparent.
    pub fn is_transparent(&self) -> bool {
        self.scene().background == Background::Transparent && !self.is_probe()
    }

    /// A point near the first pane's camera, which moves in rare, large steps. Objects reach the GPU relative to it.
    pub fn origin(&self) -> DVec3 {
        self.scene().origin()
    }

    /// The objects that the camera sees.
    pub fn visible(&self) -> &Visible {
        &self.visible
    }

    /// The objects that the camera would see in some layers.
    pub fn visible_in(&mut self, layers: Layers) -> Result<Visible> {
        if !self.setup.cache.objects.batches().has_any_in(layers) {
            return Ok(Visible::default());
        }
        let mut camera = self.setup.camera;
        camera.camera.layers = layers;
        self.visible_to(&camera)
    }

    /// The objects that another camera sees.
    pub fn visible_to(&mut self, camera: &ViewCamera) -> Result<Visible> {
        self.cull(camera, self.seen())
    }

    fn seen(&self) -> Query<'static> {
        Query::Visible { glass_layers: self.settings().glass_layers }
    }

    /// The shadow casters that another camera sees, up to a distance.
    pub fn casters_for(&mut self, camera: &ViewCamera, reach: f32) -> Result<DrawList> {
        Ok(self.cull(camera, Query::Casters { reach })?.opaque)
    }

    /// The casters that a sun's camera sees whose shadows can fall within `margin` of an object in a slice of this
    /// view.
    pub fn casters_into(
        &mut self,
        sun: &ViewCamera,
        slice: std::ops::Range<f32>,
        margin: f32,
    ) -> Result<DrawList> {
        let view = self.camera().shifted(-self.origin());
        Ok(self.cull(sun, Query::CastersInto { view: &view, slice, margin })?.opaque)
    }

    fn cull(&mut self, camera: &ViewCamera, query: Query) -> Result<Visible> {
        self.cull_as(camera, CullCamera::PaneAgain, query)
    }

    /// Culls for a camera. It counts as `of_pane` if it is the view's own camera, and has no layer that the view lacks.
    fn cull_as(
        &mut self,
        camera: &ViewCamera,
        of_pane: fn(usize) -> CullCamera,
        query: Query,
    ) -> Result<Visible> {
        let (own, sees) = (self.camera(), matches!(query, Query::Visible { .. } | Query::Moving));
        let is_own = sees
            && camera.world_to_clip() == own.world_to_clip()
            && camera.camera.layers.without(own.camera.layers) == Layers(0);
        let cull_camera = self.kind().pane().filter(|_| is_own).map_or(CullCamera::Other, of_pane);
        let is_warm_up = self.is_warm_up();
        let (ViewSetup { scene, cache, .. }, PersistentState { sorter, uploads, .. }) =
            (self.setup, &mut *self.persistent);
        if is_warm_up {
            return one_of_each_kind(cache, camera.camera.layers, &query, uploads);
        }
        sorter.cull(scene, cache, (&camera.shifted(-scene.origin()), cull_camera), query, uploads)
    }

    /// Where the objects of [`casters_for`](Self::casters_for) lie in the camera's picture, to learn later what part of
    /// that picture has changed. An `earlier` footprint saves the work if nothing has.
    pub fn footprint(&self, camera: &ViewCamera, reach: f32, earlier: Option<&Footprint>) -> Footprint {
        Footprint::new(self.setup.cache, &camera.shifted(-self.origin()), reach, earlier)
    }

    /// A loose box around every object, in view or not.
    pub fn scene_bounds(&self) -> Bounds {
        self.scene().in_world(self.setup.cache.objects.cull_data.bounds(self.scene()))
    }

    /// The directional lights, in the shaders' order.
    pub fn suns(&self) -> &[ViewLight] {
        &self.persistent.lights.suns
    }

    /// The point and spot lights that reach into the view, in the shaders' order: those with shadows come first,
    /// and of them the most important.
    pub fn local_lights(&self) -> &[ViewLight] {
        &self.persistent.lights.local
    }

    /// The scene's environment, as a cube with mips.
    pub fn sky(&self) -> Option<&'f Texture> {
        let is_shown = self.is_compiled_for(Content::Environment, false)
            && (self.setup.cache.environment.is_some() || self.is_warm_up());
        Some(&self.setup.environment().ok().flatten().filter(|_| is_shown)?.sky)
    }

    /// The cube that surfaces take the environment's light from. A pass that makes a sky draws to it, by
    /// `engine::environment::roughness_of_mip` and `engine::cube`. Whenever the cube is a new texture, it starts black.
    pub fn sky_light(&self) -> Option<&'f Texture> {
        Some(&self.setup.cache.environment.as_ref()?.reflections)
    }

    /// The picture so far. Before tone mapping it is `rgba16float`: linear, exposed, with premultiplied alpha.
    /// A pass that does not [need](Needs::hdr_color) that may find another [`output`](Self::output).
    pub fn color(&self) -> Slot {
        self.color
    }

    /// Makes a slot the picture so far. The last one reaches the view's target.
    pub fn set_color(&mut self, slot: Slot) {
        self.color = slot;
    }

    /// The depth of opaque surfaces. It is reversed: 1 is near, and 0 is far or nothing.
    pub fn depth(&self) -> Slot {
        self.depth
    }

    /// The format of the view's target, and of the picture after tone mapping.
    pub fn display_format(&self) -> TextureFormat {
        self.setup.display_format()
    }

    /// Gives later passes a term of the lighting, in place of any that an earlier pass gave.
    pub fn provide(&mut self, provider: Provider<'f>) {
        self.lighting.provide(provider);
        self.persistent.lights.has_indirect_light |= self.lighting.has(Term::IndirectLight);
    }

    /// Whether an earlier pass has given a term.
    pub fn is_provided(&self, term: Term) -> bool {
        self.lighting.has(term)
    }

    /// The least [`Provider::detail`] of the terms so far.
    pub fn provided_detail(&self) -> Option<f32> {
        self.lighting.detail()
    }

    /// Sets a shader flag for every material that the view draws.
    pub fn add_material_flag(&mut self, flag: &'static str) {
        self.graph.material_flags.push(flag);
    }

    /// Adds the flags and modules that `engine::lighting` and `engine::fog` need. The step must [`read_lighting`](RenderStep::read_lighting).
    pub fn with_lighting(&self, desc: PipelineDesc) -> PipelineDesc {
        self.with_terms(desc, |_| true)
    }

    /// As [`with_lighting`](Self::with_lighting), with only some of the provided terms.
    pub fn with_terms(&self, desc: PipelineDesc, takes: impl Fn(Term) -> bool) -> PipelineDesc {
        self.lighting.specialize(desc, takes)
    }

    /// Adds the flags that `engine::output::to_output` needs, to draw exposed light to [`color`](Self::color).
    pub fn with_output(&self, desc: PipelineDesc) -> PipelineDesc {
        self.setup.tone_in_shaders().into_iter().fold(desc, |desc, tone| {
            tone.curve.specialize(
                desc.flag("tone_in_shader", true).flag("multisampled", self.output() == Output::Multisampled),
                tone.dithers,
                self.setup.surface_format().0,
            )
        })
    }

    /// Adds the flag that `engine::color::for_display` needs for the display format.
    pub fn with_display(&self, desc: PipelineDesc) -> PipelineDesc {
        desc.flag("encode_srgb", needs_encoding(self.display_format()))
    }

    /// A value for a `var<uniform>`, for this frame.
    pub fn uniform<T: NoUninit>(&mut self, value: &T) -> Result<Resource> {
        Ok(self.persistent.uploads.uniform(value)?.into())
    }

    /// Values for a `var<storage, read>`, for this frame. `arrayLength` may count more than were given.
    pub fn data<T: NoUninit>(&mut self, values: &[T]) -> Result<Resource> {
        Ok(self.persistent.uploads.writable_buffer(BufferUsages::STORAGE, values)?.into())
    }

    /// Values for a vertex or an index buffer, for this frame.
    pub fn buffer<T: NoUninit>(&mut self, usage: BufferUsages, values: &[T]) -> Result<Buffer> {
        self.persistent.uploads.writable_buffer(usage, values)
    }

    /// Starts a step that draws. Errors name it by `label`.
    pub fn render<'v>(&'v mut self, label: &'f str) -> RenderStep<'v, 'f> {
        RenderStep::new(&mut self.graph, &self.lighting.inputs, label)
    }

    /// Starts a step that runs compute shaders. The fallback level has none.
    pub fn compute<'v>(&'v mut self, label: &'f str) -> ComputeStep<'v, 'f> {
        ComputeStep::new(&mut self.graph, label)
    }
}
