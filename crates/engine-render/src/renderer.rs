use std::any::TypeId;

use engine_resources::{Counters, Gpu, PassTime, Readback, Submission, TextureFormat};
use engine_scene::{LightKind, Scene};

use crate::{
    Passes, Quality, RenderPath, Result, Stage, ViewTarget,
    cache::SceneCache,
    drawing::Drawing,
    frame::{Scratch, ViewSetup},
    passes::{
        AmbientOcclusion, AntiAliasing, Bloom, DebugView, DeferredLighting, Fog, Forward, GBuffer, Lines,
        Shadows, Sky, Snapshot, SpecularAntiAliasing, ToneMap,
    },
};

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
    /// How opaque surfaces are lit. With `None`, each frame takes [`path_for`](Self::path_for) its scene.
    pub path: Option<RenderPath>,
    /// Multiplies the width and height at which views are drawn, up to their overlays. It is kept from 0.1 to 2, and
    /// within the texture limit. Above 1 it supersamples.
    pub scale: f32,
    /// Whether to measure [`pass_times`](Self::pass_times), where the device was granted timestamps.
    pub is_timed: bool,
    quality: Quality,
    gpu: Gpu,
    passes: Passes,
    cache: Option<SceneCache>,
    scratch: Scratch,
    pass_times: Vec<PassTime>,
    next_times: Option<Readback<Vec<PassTime>>>,
}

impl std::fmt::Debug for Renderer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Renderer").field("quality", &self.quality).finish_non_exhaustive()
    }
}

impl Renderer {
    /// A renderer with the built-in passes, at high quality.
    pub fn new(gpu: Gpu) -> Result<Self> {
        let mut passes = Passes::new(gpu.clone());
        passes.add(Stage::Shadows, Shadows::default())?;
        passes.add(Stage::Shadows, Fog::default())?;
        passes.add(Stage::GBuffer, SpecularAntiAliasing)?;
        passes.add(Stage::GBuffer, GBuffer::default())?;
        passes.add(Stage::Occlusion, AmbientOcclusion::default())?;
        passes.add(Stage::Lighting, DeferredLighting)?;
        passes.add(Stage::Lighting, Forward::Opaque)?;
        passes.add(Stage::Sky, Sky)?;
        passes.add(Stage::Forward, Snapshot)?;
        passes.add(Stage::Forward, Forward::Sorted)?;
        passes.add(Stage::HdrPost, Bloom::default())?;
        passes.add(Stage::HdrPost, Lines)?;
        passes.add(Stage::ToneMap, ToneMap::default())?;
        passes.add(Stage::DisplayPost, AntiAliasing)?;
        passes.add(Stage::DisplayPost, DebugView::default())?;
        Ok(Self {
            path: None,
            scale: 1.0,
            is_timed: false,
            quality: Quality::default(),
            passes,
            cache: None,
            scratch: Scratch::new(&gpu),
            pass_times: Vec::new(),
            next_times: None,
            gpu,
        })
    }

    /// The device.
    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// Moves to a device, or starts afresh on the same one. Every pass keeps its settings and creates its state
    /// again, and the next frame uploads the scene.
    pub fn set_gpu(&mut self, gpu: Gpu) -> Result<()> {
        self.release(gpu);
        self.rebuild_passes()
    }

    /// Lets go of its device and of all that it made there, and holds another.
    #[doc(hidden)]
    pub fn release(&mut self, gpu: Gpu) {
        self.passes.release(&gpu);
        (self.cache, self.next_times, self.scratch, self.gpu) = (None, None, Scratch::new(&gpu), gpu);
    }

    /// Has every pass create its state again.
    #[doc(hidden)]
    pub fn rebuild_passes(&mut self) -> Result<()> {
        self.passes.rebuild()
    }

    /// The passes.
    pub fn passes(&self) -> &Passes {
        &self.passes
    }

    /// The passes, to add to and to change.
    pub fn passes_mut(&mut self) -> &mut Passes {
        &mut self.passes
    }

    /// Sets the built-in passes as a preset has them. They can be changed afterwards, and a pass that
    /// was removed stays so.
    pub fn set_quality(&mut self, quality: Quality) {
        let (map_size, cascades, local_layers, slices, steps) = match quality {
            Quality::Low => (1024, 2, 1, 1, 4),
            Quality::Medium => (1024, 4, 2, 2, 4),
            Quality::High => (2048, 4, 2, 3, 8),
        };
        self.quality = quality;
        let passes = self.passes_mut();
        passes.switch::<AmbientOcclusion>(quality > Quality::Low);
        passes.switch::<Bloom>(quality > Quality::Low);
        passes.switch::<AntiAliasing>(quality > Quality::Low);
        if let Ok(shadows) = passes.find::<Shadows>().and_then(|id| passes.get_mut(id)) {
            (shadows.map_size, shadows.cascades, shadows.local_layers) = (map_size, cascades, local_layers);
        }
        if let Ok(occlusion) = passes.find::<AmbientOcclusion>().and_then(|id| passes.get_mut(id)) {
            (occlusion.slices, occlusion.steps) = (slices, steps);
        }
    }

    /// The preset that was last set.
    pub fn quality(&self) -> Quality {
        self.quality
    }

    /// The path that a scene is drawn on. Unless [`path`](Self::path) is set, that is the forward one at low
    /// quality, and where a G-buffer would only cost: the scene has no point or spot light, and no pass works between
    /// the G-buffer and the lighting.
    pub fn path_for(&self, scene: &Scene) -> RenderPath {
        let plain = [TypeId::of::<GBuffer>(), TypeId::of::<DeferredLighting>(), TypeId::of::<Forward>()];
        let running = self.passes.running(Stage::GBuffer..=Stage::Lighting);
        let is_plain = running.filter(|&kind| kind != TypeId::of::<SpecularAntiAliasing>()).eq(plain)
            && scene.lights().all(|(_, light)| light.kind == LightKind::Directional);
        let is_forward = is_plain || self.quality == Quality::Low;
        self.path.unwrap_or(if is_forward { RenderPath::Forward } else { RenderPath::Deferred })
    }

    /// The GPU time of each step of a recent frame, in order. It is empty until [`is_timed`](Self::is_timed) has been
    /// on for a few frames, and on a device without timestamps.
    pub fn pass_times(&self) -> &[PassTime] {
        &self.pass_times
    }

    /// Draws views of a scene, in order, and clears its debug lines. If any view fails, none is drawn.
    pub fn render(&mut self, scene: &mut Scene, views: &[ViewTarget]) -> Result<Frame> {
        let frame = self.frame(scene, views, true);
        scene.lines.clear();
        frame
    }

    /// Draws as [`render`](Self::render) does, but culls nothing and skips [`Stage::Once`] and [`Stage::Hud`]. On a
    /// small target of the real one's format, that compiles every pipeline that the scene needs.
    pub fn prepare(&mut self, scene: &mut Scene, views: &[ViewTarget]) -> Result<Frame> {
        self.frame(scene, views, false)
    }

    fn frame(&mut self, scene: &mut Scene, views: &[ViewTarget], is_real: bool) -> Result<Frame> {
        let (gpu, before, path) = (&self.gpu, self.gpu.counters(), self.path_for(scene));
        let cache = SceneCache::synced(self.cache.take(), gpu, scene)?;
        let (cache, scene) = (&*self.cache.insert(cache), &*scene);
        self.scratch.uploads.begin_frame();
        if is_real {
            self.scratch.pool.begin_frame();
        }
        if let Some(times) = self.next_times.as_mut().and_then(Readback::take).transpose()? {
            (self.pass_times, self.next_times) = (times, None);
        }
        let mut encoder = gpu.encoder("frame");
        if is_real && self.is_timed && self.next_times.is_none() {
            encoder.time_passes()?;
        }

        let (mut visible_objects, mut visible_lights) = (0, 0);
        if let Some(first) = views.first() {
            let camera = scene.view_camera(first.camera, [1, 1])?;
            let setup = ViewSetup {
                gpu,
                scene,
                cache,
                camera,
                path,
                display_format: TextureFormat::Rgba16Float,
                index: None,
                culls: is_real,
            };
            let mut drawing = Drawing {
                setup,
                passes: &self.passes,
                scratch: &mut self.scratch,
                visible_objects,
                visible_lights,
            };
            cache.probes.capture(&mut encoder, camera.camera.exposure, |encoder, camera, face| {
                drawing.radiance(encoder, None, camera, &face)
            })?;
            drawing.views(&mut encoder, views, self.scale)?;
            (visible_objects, visible_lights) = (drawing.visible_objects, drawing.visible_lights);
        }
        self.scratch.uploads.flush()?;
        let (submission, times) = encoder.submit_timed()?;
        self.next_times = self.next_times.take().or(times);
        // A rehearsal may see a scene that is half built.
        if is_real && !views.is_empty() {
            cache.probes.keep_captures();
        }
        Ok(Frame { submission, work: gpu.counters() - before, visible_objects, visible_lights })
    }
}
