use engine_resources::{
    Attachment, Counters, Encoder, Gpu, PassTime, Readback, Submission, TextureFormat, fit_within,
};
use engine_scene::{Background, Scene, ViewCamera};

use crate::{
    Passes, Quality, Result, Stage, View, ViewTarget,
    cache::SceneCache,
    frame::{Scratch, ViewSetup},
    passes::{
        AmbientOcclusion, AntiAliasing, Bloom, DebugView, DeferredLighting, Fog, Forward, GBuffer, Lines,
        Shadows, Sky, Snapshot, SpecularAntiAliasing, ToneMap,
    },
    view_target::Target,
};

/// The render scale is kept within these.
const SCALES: [f32; 2] = [0.1, 2.0];

/// How opaque surfaces are lit. Both paths use the same lighting code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum RenderPath {
    /// Into a G-buffer, and then once a pixel.
    #[default]
    Deferred,
    /// As they are drawn. This moves fewer bytes, which suits tile-based GPUs.
    Forward,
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
    /// Multiplies the width and height at which views are drawn, up to their overlays. It is kept from 0.1 to 2, and
    /// within the texture limit. Above 1 it supersamples.
    pub scale: f32,
    /// Whether to measure [`pass_times`](Self::pass_times), where the device was granted timestamps.
    pub is_timed: bool,
    pub(crate) quality: Quality,
    gpu: Gpu,
    passes: Passes,
    cache: Option<SceneCache>,
    scratch: Scratch,
    pass_times: Vec<PassTime>,
    next_times: Option<Readback<Vec<PassTime>>>,
}

/// One frame while its views are drawn.
struct Drawing<'d> {
    setup: ViewSetup<'d>,
    passes: &'d Passes,
    scratch: &'d mut Scratch,
    visible_objects: usize,
    visible_lights: usize,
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
            path: RenderPath::default(),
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
        (self.cache, self.next_times, self.scratch, self.gpu) = (None, None, Scratch::new(&gpu), gpu);
        self.rebuild_passes()
    }

    /// Has every pass create its state again.
    pub fn rebuild_passes(&mut self) -> Result<()> {
        self.passes.rebuild(&self.gpu)
    }

    /// The passes, to add to and to change.
    pub fn passes(&mut self) -> &mut Passes {
        &mut self.passes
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
        let (gpu, before) = (&self.gpu, self.gpu.counters());
        let cache = SceneCache::synced(self.cache.take(), gpu, scene)?;
        let (cache, scene) = (&*self.cache.insert(cache), &*scene);
        self.scratch.uploads.begin_frame();
        if is_real {
            self.scratch.pool.begin_frame();
        }
        if let Some(times) = self.next_times.as_mut().map(Readback::poll).transpose()?.flatten() {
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
                path: self.path,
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
        views.first().iter().for_each(|_| cache.probes.keep_captures());
        Ok(Frame { submission, work: gpu.counters() - before, visible_objects, visible_lights })
    }
}

impl Drawing<'_> {
    fn views(&mut self, encoder: &mut Encoder, views: &[ViewTarget], scale: f32) -> Result<()> {
        let ViewSetup { gpu, scene, cache, .. } = self.setup;
        let mut last_shown = None;
        for (index, ViewTarget { camera, target, viewport, scale: own_scale, is_premultiplied }) in
            views.iter().enumerate()
        {
            let shown = match target {
                Target::Display(shown) => shown,
                Target::Texture(id) => {
                    let texture = Attachment::from(cache.texture(*id)?);
                    self.radiance(
                        encoder,
                        Some(index),
                        scene.view_camera(*camera, texture.size())?,
                        &texture,
                    )?;
                    continue;
                }
            };
            let mut camera = scene.view_camera(
                *camera,
                viewport.map_or(shown.size(), |[_, _, width, height]| [width, height]),
            )?;
            let (size, limit) = (camera.size, gpu.profile().max_texture_size());
            #[expect(clippy::manual_clamp, reason = "`clamp` would keep a NaN")]
            let scale = (scale * own_scale).max(SCALES[0]).min(SCALES[1]);
            camera.size =
                fit_within(size.map(|length| ((length as f32 * scale).round() as u32).max(1)), limit);
            let setup = ViewSetup {
                camera,
                display_format: shown.texture().format(),
                index: Some(index),
                ..self.setup
            };
            let passes = self.passes;
            let mut view = self.start(setup)?;
            passes.plan(&mut view, Stage::HdrPost..=Stage::DisplayPost)?;
            view.resize(fit_within(size, limit))?;
            passes.plan(&mut view, Stage::Overlay..=Stage::Overlay)?;
            if *is_premultiplied && scene.background == Background::Transparent {
                view.premultiply()?;
            }
            view.present(shown, *viewport, views[..index].iter().any(|earlier| earlier.target == *target))?;
            view.execute(encoder)?;
            last_shown = Some((setup, shown));
        }
        let Some((mut setup, shown)) =
            last_shown.filter(|_| self.setup.culls && self.passes.has_any(Stage::Hud))
        else {
            return Ok(());
        };
        setup.camera.size = shown.size();
        let mut view = View::new(setup, self.scratch)?;
        let target = view.import(shown.clone());
        view.set_color(target);
        self.passes.plan(&mut view, Stage::Hud..=Stage::Hud)?;
        view.execute(encoder)
    }

    fn radiance(
        &mut self,
        encoder: &mut Encoder,
        index: Option<usize>,
        camera: ViewCamera,
        target: &Attachment,
    ) -> Result<()> {
        let mut view = self.start(ViewSetup { camera, index, ..self.setup })?;
        view.store_radiance(target)?;
        view.execute(encoder)
    }

    /// A view whose HDR colour is planned.
    fn start<'f>(&'f mut self, setup: ViewSetup<'f>) -> Result<View<'f>> {
        let mut view = View::new(setup, self.scratch)?;
        view.look()?;
        if !view.is_probe() {
            self.visible_objects += view.visible().opaque.objects() + view.visible().sorted.objects();
            self.visible_lights += view.local_lights().len();
        }
        let first = if setup.index == Some(0) && setup.culls { Stage::Once } else { Stage::Shadows };
        self.passes.plan(&mut view, first..=Stage::Forward).map(|()| view)
    }
}
