use std::{
    ops::Range,
    sync::atomic::{AtomicU32, Ordering},
};

use bytemuck::NoUninit;
use engine_resources::{BufferUsages, Gpu, PipelineDesc, Resource, Texture, TextureFormat};
use engine_scene::{Background, Bounds, Layers, Scene, ViewCamera};
use glam::Vec3;

use super::{ComputeStep, Input, RenderStep, Slot, TexturePool, slots::SlotData, step::Step};
use crate::{
    DrawList, RenderPath, Result, ViewLight, Visible, cache::SceneCache, camera::CameraUniform,
    cull::Frustum, draw_list::Sorter, lights::Lights, uploads::Uploads,
};

/// What views work with, kept from frame to frame.
pub(crate) struct Scratch {
    pub(crate) uploads: Uploads,
    pub(crate) pool: TexturePool,
    sorter: Sorter,
    lights: Lights,
}

impl Scratch {
    pub(crate) fn new(gpu: &Gpu) -> Self {
        Self {
            uploads: Uploads::new(gpu.clone()),
            pool: TexturePool::default(),
            sorter: Sorter::default(),
            lights: Lights::default(),
        }
    }
}

/// What is settled about a view before any pass plans.
#[derive(Clone, Copy)]
pub(crate) struct ViewSetup<'f> {
    pub(crate) gpu: &'f Gpu,
    pub(crate) scene: &'f Scene,
    pub(crate) cache: &'f SceneCache,
    pub(crate) camera: ViewCamera,
    pub(crate) path: RenderPath,
    pub(crate) display_format: TextureFormat,
    /// Its place in the frame's list. A probe's capture has none, and sees no probes.
    pub(crate) index: Option<usize>,
    /// If not, it draws even what it cannot see, which compiles every pipeline.
    pub(crate) culls: bool,
}

/// One camera's picture while it is planned. `'f` is the frame: steps can borrow anything that outlives it.
///
/// Every step can bind the engine's own resources, such as `camera`, without declaring them.
pub struct View<'f> {
    pub(super) id: u32,
    pub(super) setup: ViewSetup<'f>,
    pub(super) scratch: &'f mut Scratch,
    pub(super) slots: Vec<SlotData>,
    pub(super) steps: Vec<Step<'f>>,
    pub(super) published: Vec<(&'f str, Slot)>,
    pub(super) bindings: Vec<(&'f str, Resource)>,
    pub(super) lighting_inputs: Vec<(&'f str, Input)>,
    lighting_flags: Vec<&'static str>,
    pub(super) material_flags: Vec<&'static str>,
    visible: Visible,
    color: Slot,
    depth: Slot,
}

impl<'f> View<'f> {
    pub(crate) fn new(setup: ViewSetup<'f>, scratch: &'f mut Scratch) -> Result<Self> {
        static NEXT_ID: AtomicU32 = AtomicU32::new(0);
        let id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
        let mut view = Self {
            id,
            setup,
            scratch,
            slots: Vec::new(),
            steps: Vec::new(),
            published: Vec::new(),
            bindings: setup.cache.bindings(setup.gpu)?,
            lighting_inputs: Vec::new(),
            lighting_flags: Vec::new(),
            material_flags: Vec::new(),
            visible: Visible::default(),
            color: Slot::new(id, 0),
            depth: Slot::new(id, 1),
        };
        view.transient("HDR colour", TextureFormat::Rgba16Float);
        view.transient("depth", TextureFormat::Depth32Float);
        view.slots[view.color.index].clear = match setup.scene.background {
            Background::Color(color) => {
                color.map(|channel| channel.max(0.0).min(half::f16::MAX.into())).extend(1.0).into()
            }
            Background::Transparent if setup.index.is_some() => [0.0; 4],
            _ => [0.0, 0.0, 0.0, 1.0],
        };
        view.bind_camera().map(|()| view)
    }

    pub(super) fn bind_camera(&mut self) -> Result<()> {
        let uniform = self.camera_uniform(&{ self.setup.camera })?;
        self.bindings.push(("camera", uniform));
        Ok(())
    }

    /// Finds the objects, lights and probes that the camera sees.
    pub(crate) fn look(&mut self) -> Result<()> {
        let ViewSetup { scene, cache, camera, .. } = self.setup;
        self.visible = self.visible_in(camera.camera.layers)?;
        let Scratch { lights, uploads, .. } = self.scratch;
        lights.gather(scene, &camera);
        let map_scale = cache.environment.as_ref().map_or(0.0, |environment| environment.scale);
        self.bindings.extend(lights.upload(scene, &camera, map_scale, uploads)?);
        self.lighting_flags.extend(lights.has_local.then_some("local_lights"));
        self.lighting_flags.extend(self.sky().map(|_| "environment"));
        if !cache.probes.is_empty() && !self.is_probe() {
            let probes = self.uniform(&cache.probes.uniform(&Frustum::of(&camera)))?;
            self.add_lighting("probes", [("probes", probes.into())]);
        }
        Ok(())
    }

    /// The device.
    pub fn gpu(&self) -> &'f Gpu {
        self.setup.gpu
    }

    /// The scene.
    pub fn scene(&self) -> &'f Scene {
        self.setup.scene
    }

    /// The camera, and the view's size. Before [`Stage::Overlay`](crate::Stage::Overlay), that includes the render scale.
    pub fn camera(&self) -> &ViewCamera {
        &self.setup.camera
    }

    /// Whether it captures a face of a probe, and is not one of the frame's own views.
    pub fn is_probe(&self) -> bool {
        self.setup.index.is_none()
    }

    /// How opaque surfaces are lit.
    pub fn path(&self) -> RenderPath {
        self.setup.path
    }

    /// What the camera sees.
    pub fn visible(&self) -> &Visible {
        &self.visible
    }

    /// What the camera would see of some layers.
    pub fn visible_in(&mut self, layers: Layers) -> Result<Visible> {
        let mut camera = self.setup.camera;
        camera.camera.layers = layers;
        self.visible_to(&camera)
    }

    /// What another camera sees.
    pub fn visible_to(&mut self, camera: &ViewCamera) -> Result<Visible> {
        self.cull(camera, None, None)
    }

    /// What another camera sees that casts a shadow, up to a distance.
    pub fn casters_for(&mut self, camera: &ViewCamera, reach: f32) -> Result<DrawList> {
        Ok(self.cull(camera, Some(reach), None)?.opaque)
    }

    /// What a sun's camera sees whose shadow can fall within `margin` of an object in a slice of this view.
    pub(crate) fn casters_into(
        &mut self,
        sun: &ViewCamera,
        slice: Range<f32>,
        margin: f32,
    ) -> Result<DrawList> {
        let direction = sun.view_to_world.transform_vector3(Vec3::NEG_Z);
        // No shadow is longer than the way through the scene's box.
        let extent = self.setup.cache.objects.extent;
        let length = ((extent.half_size() + margin) * 2.0 / direction.abs()).min_element();
        let upstream = Frustum::of(self.camera()).upstream(slice, direction * length, margin);
        let also = Some(&upstream).filter(|_| self.setup.culls && length.is_finite());
        Ok(self.cull(sun, Some(f32::INFINITY), also)?.opaque)
    }

    fn cull(
        &mut self,
        camera: &ViewCamera,
        casters_within: Option<f32>,
        also: Option<&Frustum>,
    ) -> Result<Visible> {
        let frustum = if self.setup.culls {
            Frustum::of(camera).within(casters_within.unwrap_or(f32::INFINITY))
        } else {
            Frustum::EVERYTHING
        };
        self.scratch.sorter.cull(
            &self.setup.cache.objects,
            (&frustum, also),
            camera.camera.layers,
            casters_within.is_some(),
            &mut self.scratch.uploads,
        )
    }

    /// A loose box around every object, in view or not.
    pub fn scene_bounds(&self) -> Bounds {
        self.setup.cache.objects.bounds()
    }

    /// The directional lights, in the shaders' order.
    pub fn suns(&self) -> &[ViewLight] {
        &self.scratch.lights.suns
    }

    /// The point and spot lights that reach into the view, in the shaders' order: those with shadows come first,
    /// and of them the most important.
    pub fn local_lights(&self) -> &[ViewLight] {
        &self.scratch.lights.local
    }

    /// The scene's environment, as a cube with mips.
    pub fn sky(&self) -> Option<&'f Texture> {
        self.setup.cache.environment.as_ref().map(|environment| &environment.sky)
    }

    /// The picture so far. Before tone mapping it is `rgba16float`: linear, exposed, with premultiplied alpha.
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
        self.setup.display_format
    }

    /// Gives later passes that light surfaces a flag, and what that makes their shaders read.
    #[doc(hidden)]
    pub fn add_lighting(&mut self, flag: &'static str, inputs: impl IntoIterator<Item = (&'f str, Input)>) {
        self.lighting_flags.push(flag);
        self.lighting_inputs.extend(inputs);
    }

    /// Sets a flag for every material that the view draws.
    #[doc(hidden)]
    pub fn add_material_flag(&mut self, flag: &'static str) {
        self.material_flags.push(flag);
    }

    /// Adds the flags that `engine::lighting` and `engine::fog` need. The step must [`read_lighting`](RenderStep::read_lighting).
    pub fn with_lighting(&self, desc: PipelineDesc) -> PipelineDesc {
        self.lighting_flags.iter().fold(desc, |desc, &flag| desc.flag(flag, true))
    }

    /// Whether an earlier pass has added a flag to the lighting.
    #[doc(hidden)]
    pub fn has_lighting(&self, flag: &str) -> bool {
        self.lighting_flags.contains(&flag)
    }

    /// Adds the flag that `engine::color::for_display` needs for the display format.
    pub fn with_display(&self, desc: PipelineDesc) -> PipelineDesc {
        use TextureFormat::{Bgra8Unorm, Rgb10a2Unorm, Rgba8Unorm};
        desc.flag("encode_srgb", matches!(self.display_format(), Rgba8Unorm | Bgra8Unorm | Rgb10a2Unorm))
    }

    /// A value for a `var<uniform>`, for this frame.
    pub fn uniform<T: NoUninit>(&mut self, value: &T) -> Result<Resource> {
        Ok(self.scratch.uploads.uniform(value)?.into())
    }

    /// What to bind as `camera`, to draw from another point of view.
    pub fn camera_uniform(&mut self, camera: &ViewCamera) -> Result<Resource> {
        self.uniform(&CameraUniform::new(camera, self.scene().seconds))
    }

    /// Values for a `var<storage, read>`, for this frame. `arrayLength` may count more than were given.
    pub fn data<T: NoUninit>(&mut self, values: &[T]) -> Result<Resource> {
        Ok(self.scratch.uploads.buffer(BufferUsages::STORAGE, values)?.into())
    }

    /// Values for a vertex or an index buffer, for this frame.
    pub fn buffer<T: NoUninit>(
        &mut self,
        usage: BufferUsages,
        values: &[T],
    ) -> Result<engine_resources::Buffer> {
        self.scratch.uploads.buffer(usage, values)
    }

    /// Starts a step that draws. Errors name it by `label`.
    pub fn render<'v>(&'v mut self, label: &'f str) -> RenderStep<'v, 'f> {
        RenderStep::new(self, label)
    }

    /// Starts a step that runs compute shaders. The fallback level has none.
    pub fn compute<'v>(&'v mut self, label: &'f str) -> ComputeStep<'v, 'f> {
        ComputeStep::new(self, label)
    }
}
