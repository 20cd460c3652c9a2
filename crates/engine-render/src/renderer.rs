use engine_resources::{Attachment, Counters, Gpu, Submission};
use engine_scene::{NodeId, Scene};

use crate::{
    Passes, Result, Stage, View, ViewCamera,
    cache::SceneCache,
    cull::Frustum,
    draw_list::Sorter,
    frame::{TexturePool, Uploads, ViewSetup},
    lights::Lights,
    passes::{DebugView, DeferredLighting, Forward, GBuffer, Sky, ToneMap},
};

/// How opaque surfaces are lit. Both paths use the same lighting code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum RenderPath {
    /// Into a G-buffer, and then once a pixel.
    #[default]
    Deferred,
    /// As they are drawn. This moves fewer bytes, which suits tile-based GPUs.
    Forward,
}

/// One picture of a frame.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ViewTarget {
    /// A node that has a camera.
    pub camera: NodeId,
    /// Where the picture goes. A plain unorm format is given sRGB-encoded colour, and a float one linear colour.
    pub target: Attachment,
    /// The part of the target to fill: x, y, width and height, from the top left.
    pub viewport: Option<[u32; 4]>,
}

impl ViewTarget {
    /// Fills all of a target.
    pub fn new(camera: NodeId, target: impl Into<Attachment>) -> Self {
        Self { camera, target: target.into(), viewport: None }
    }

    /// Fills only a part of it.
    pub fn viewport(self, rect: [u32; 4]) -> Self {
        Self { viewport: Some(rect), ..self }
    }
}

/// A frame that was handed to the GPU.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Frame {
    /// For waiting until it is drawn.
    pub submission: Submission,
    /// The draws, uploads and creations that it took.
    pub work: Counters,
    /// The objects that culling left, over all views.
    pub visible_objects: usize,
    /// The point and spot lights that culling left, over all views.
    pub visible_lights: usize,
}

/// Draws scenes.
pub struct Renderer {
    /// How opaque surfaces are lit.
    pub path: RenderPath,
    gpu: Gpu,
    passes: Passes,
    cache: Option<SceneCache>,
    sorter: Sorter,
    lights: Lights,
    uploads: Uploads,
    pool: TexturePool,
}

impl Renderer {
    /// A renderer with the built-in passes.
    pub fn new(gpu: Gpu) -> Result<Self> {
        let mut passes = Passes::new(gpu.clone());
        passes.add(Stage::GBuffer, GBuffer)?;
        passes.add(Stage::Lighting, DeferredLighting)?;
        passes.add(Stage::Lighting, Forward::Opaque)?;
        passes.add(Stage::Sky, Sky)?;
        passes.add(Stage::Forward, Forward::Blended)?;
        passes.add(Stage::ToneMap, ToneMap::default())?;
        passes.add(Stage::ToneMap, DebugView::default())?;
        Ok(Self {
            path: RenderPath::default(),
            passes,
            cache: None,
            sorter: Sorter::default(),
            lights: Lights::default(),
            uploads: Uploads::new(gpu.clone()),
            pool: TexturePool::default(),
            gpu,
        })
    }

    /// The device.
    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// The passes, to add to and to change.
    pub fn passes(&mut self) -> &mut Passes {
        &mut self.passes
    }

    /// Draws views of a scene, in order. If any fails, none is drawn.
    pub fn render(&mut self, scene: &mut Scene, views: &[ViewTarget]) -> Result<Frame> {
        let (gpu, before) = (&self.gpu, self.gpu.counters());
        let cache = SceneCache::synced(self.cache.take(), gpu, scene)?;
        let (cache, scene) = (&*self.cache.insert(cache), &*scene);
        let environment = cache.environment.as_ref().zip(scene.environment.as_ref());
        let environment_scale =
            environment.map_or(0.0, |(cached, environment)| cached.scale * environment.intensity);
        self.uploads.begin_frame();
        self.pool.begin_frame();

        let mut encoder = gpu.encoder("frame");
        let (mut visible_objects, mut visible_lights) = (0, 0);
        for (index, ViewTarget { camera, target, viewport }) in views.iter().enumerate() {
            let size = viewport.map_or(target.size(), |[_, _, width, height]| [width.max(1), height.max(1)]);
            let camera = ViewCamera::new(scene, *camera, size)?;
            let [opaque, blended] =
                self.sorter.lists(&cache.objects, &Frustum::of(&camera), &mut self.uploads)?;
            let mut bindings = cache.bindings(gpu)?;
            bindings.push(("camera", self.uploads.uniform(&camera.uniform())?.into()));
            bindings.extend(self.lights.upload(scene, &camera, environment_scale, &mut self.uploads)?);
            visible_objects += opaque.objects() + blended.objects();
            visible_lights += self.lights.local_count();

            let setup = ViewSetup {
                gpu,
                scene,
                camera,
                path: self.path,
                display_format: target.texture().format(),
                opaque,
                blended,
                sky: environment.map(|(cached, _)| &cached.sky),
                has_local_lights: self.lights.local_count() > 0,
                bindings,
            };
            let mut view = View::new(setup, &mut self.uploads);
            self.passes.plan(&mut view, index == 0)?;
            let keeps_target = views[..index].iter().any(|earlier| earlier.target == *target);
            view.execute(&mut encoder, &mut self.pool, target, *viewport, keeps_target)?;
        }
        self.uploads.flush()?;
        Ok(Frame {
            submission: encoder.submit()?,
            work: gpu.counters() - before,
            visible_objects,
            visible_lights,
        })
    }
}
