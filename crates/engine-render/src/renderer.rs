use engine_resources::{Counters, Gpu, PassTime, Readback, Submission};
use engine_scene::Scene;

use crate::{
    Passes, Quality, RenderPath, Result, Settings, Stage, ViewTarget,
    cache::SceneCache,
    frame::{CullCounts, FrameWork},
    passes::{
        AmbientOcclusion, AntiAliasing, Bloom, DebugView, DeferredLighting, Fog, Forward, GBuffer, Lines,
        Shadows, Sky, Snapshot, SpecularAntiAliasing, ToneMap,
    },
    route::{Router, switched},
    view::Scratch,
    view_target::Target,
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
    /// Settings that no preset, and so no governor, changes.
    pub pins: Settings,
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
            pins: Settings::default(),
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

    /// Sets the built-in passes as a preset has them. They can be changed afterwards, a pass that was removed stays
    /// so, and [`pins`](Self::pins) hold.
    pub fn set_quality(&mut self, quality: Quality) {
        let (preset, passes) = (Settings::of(quality), &mut self.passes);
        self.quality = quality;
        passes.switch_by_preset(|kind| switched(&preset, kind));
        if let Ok(shadows) = passes.find::<Shadows>().and_then(|id| passes.get_mut(id)) {
            *shadows = shadows.with(&preset);
        }
        if let Ok(occlusion) = passes.find::<AmbientOcclusion>().and_then(|id| passes.get_mut(id)) {
            *occlusion = occlusion.with(&preset);
        }
    }

    /// The preset that was last set.
    pub fn quality(&self) -> Quality {
        self.quality
    }

    /// The path that a scene is drawn on, unless [`path`](Self::path) or a view's settings say otherwise. It is the
    /// deferred one if a pass [needs](crate::Needs::deferred) that and, above low quality, where a G-buffer saves
    /// work: the scene has a point or spot light, or a pass reads the G-buffer before the lighting.
    pub fn path_for(&self, scene: &Scene) -> RenderPath {
        let router = Router { passes: &self.passes, quality: self.quality, pins: self.all_pins() };
        let (settings, lineup) = router.lineup(Settings::default(), Stage::Lighting);
        Router::path(&settings, &lineup, scene)
    }

    fn all_pins(&self) -> Settings {
        Settings { path: self.path.or(self.pins.path), ..self.pins }
    }

    /// The GPU time of each pass of a recent frame, in order. Steps that share one have their labels joined by " + ".
    /// It is empty until [`is_timed`](Self::is_timed) has been
    /// on for a few frames, and on a device without timestamps.
    pub fn pass_times(&self) -> &[PassTime] {
        &self.pass_times
    }

    /// Draws views of a scene, in order, and clears its debug lines. If any view fails, none is drawn.
    pub fn render(&mut self, scene: &mut Scene, views: &[ViewTarget]) -> Result<Frame> {
        let frame = self.frame(scene, views, false);
        if frame.is_err() {
            self.scratch.pool.forget_contents();
        }
        scene.lines.clear();
        frame
    }

    /// Draws as [`render`](Self::render) does, but culls nothing and skips [`Stage::Once`] and [`Stage::Hud`]. On a
    /// small target of the real one's format, that compiles every pipeline that the scene needs.
    pub fn prepare(&mut self, scene: &mut Scene, views: &[ViewTarget]) -> Result<Frame> {
        self.frame(scene, views, true)
    }

    /// Syncs the caches, has [`FrameWork::draw`] record the views, and submits them.
    fn frame(&mut self, scene: &mut Scene, views: &[ViewTarget], is_warm_up: bool) -> Result<Frame> {
        let (gpu, before, pins) = (&self.gpu, self.gpu.counters(), self.all_pins());
        let shown_first = views.iter().filter(|view| matches!(view.target, Target::Display(_))).chain(views);
        shown_first
            .filter_map(|view| view.camera)
            .take(1)
            .try_for_each(|camera| scene.keep_origin_near(camera))?;
        let cache = self.cache.take().filter(|cache| cache.scene == scene.id());
        if cache.is_none() {
            // A new cache stamps its objects afresh, so old footprints could recur.
            self.scratch.pool.forget_contents();
        }
        let cache = SceneCache::synced(cache, gpu, scene)?;
        let (cache, scratch) = (&*self.cache.insert(cache), &mut self.scratch);
        scratch.uploads.begin_frame();
        if !is_warm_up {
            scratch.pool.begin_frame();
        }
        if let Some(times) = self.next_times.as_mut().and_then(Readback::take).transpose()? {
            (self.pass_times, self.next_times) = (times, None);
        }
        let mut encoder = gpu.encoder("frame");
        if !is_warm_up && self.is_timed && self.next_times.is_none() {
            encoder.time_passes()?;
        }

        let router = Router { passes: &self.passes, quality: self.quality, pins };
        let work = FrameWork {
            gpu,
            scene,
            cache,
            router,
            scratch,
            scale: self.scale,
            is_warm_up,
            counts: CullCounts::default(),
        };
        let CullCounts { objects, lights } = work.draw(&mut encoder, views)?;

        self.scratch.uploads.flush()?;
        let (submission, times) = encoder.submit_timed()?;
        self.next_times = self.next_times.take().or(times);
        // A warm-up may see a scene that is half built.
        if !is_warm_up && views.iter().any(|view| view.camera.is_some()) {
            cache.probes.keep_captures();
        }
        Ok(Frame {
            submission,
            work: gpu.counters() - before,
            visible_objects: objects,
            visible_lights: lights,
        })
    }
}
