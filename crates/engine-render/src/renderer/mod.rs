mod drawing;
mod views;

use engine_cull::{OcclusionCuller, SoftwareOcclusion};
use engine_resources::{Counters, Gpu, PassTime, Readback, Submission, TextureFormat};
use engine_scene::{Background, NodeId, Scene};

use crate::{
    Content, LevelsOfDetail, Passes, Progress, Quality, RenderPath, Result, Settings, Streaming,
    ViewSettings,
    cache::SceneCache,
    content::ContentSet,
    plan::{Ending, FrameConfig, FramePlan},
    view::PersistentState,
    view_request::ViewRequest,
};

/// A frame that was handed to the GPU.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Frame {
    /// The frame's submission, for waiting until it is drawn.
    pub submission: Submission,
    /// The draws, uploads and creations that the frame took.
    pub work: Counters,
    /// The objects that culling left, over all views.
    pub visible_objects: usize,
    /// The point and spot lights that culling left, over all views.
    pub visible_lights: usize,
}

/// A governor's choice. It overrides the game's preset and multiplies its render scale, and changes neither value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Throttle {
    /// The preset, in place of that of [`Renderer::set_quality`].
    pub quality: Quality,
    /// A factor on [`Renderer::scale`].
    pub scale: f32,
}

/// The configuration that the last frame was planned from.
struct ActiveConfig {
    config: FrameConfig,
    /// Whether a warm-up has found all of the configuration's pipelines.
    is_warm: bool,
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
    /// The governor's choice. An `Engine` that has a governor sets it in each frame.
    pub throttle: Option<Throttle>,
    /// With streaming, a frame shows what is ready, and waits for nothing else. New assets are uploaded a little at a time,
    /// and pipelines are compiled in the background or, on GL, one a frame. A spawned model appears whole. A new preset,
    /// pass or kind of [`Content`] takes effect once its pipelines are there.
    pub streaming: Option<Streaming>,
    /// The bytes that [`Gpu::memory`] should stay within. The scene's largest textures are halved until it does.
    pub memory_budget: Option<u64>,
    /// With levels of detail, far objects cost less, and the picture errs by about a pixel. They are on at first.
    /// Switching them uploads the scene again.
    pub levels_of_detail: Option<LevelsOfDetail>,
    /// The constructor of the occlusion culler, while occlusion culling is on.
    occlusion_culling: Option<fn() -> Box<dyn OcclusionCuller>>,
    expected: ContentSet,
    active: Option<ActiveConfig>,
    progress: Progress,
    has_been_whole: bool,
    /// The game's preset.
    quality: Option<Quality>,
    /// The preset while the game has set none.
    #[doc(hidden)]
    pub default_quality: Quality,
    gpu: Gpu,
    passes: Passes,
    cache: Option<SceneCache>,
    persistent: PersistentState,
    pass_times: Vec<PassTime>,
    next_times: Option<Readback<Vec<PassTime>>>,
}

impl std::fmt::Debug for Renderer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Renderer").field("quality", &self.quality()).finish_non_exhaustive()
    }
}

impl Renderer {
    /// A renderer with the built-in passes, at high quality.
    pub fn new(gpu: Gpu) -> Result<Self> {
        let mut passes = Passes::new(gpu.clone());
        crate::passes::fill_roles(&mut passes)?;
        Ok(Self {
            path: None,
            scale: 1.0,
            is_timed: false,
            pins: Settings::default(),
            streaming: None,
            memory_budget: None,
            levels_of_detail: Some(LevelsOfDetail::default()),
            occlusion_culling: None,
            expected: ContentSet::default(),
            active: None,
            throttle: None,
            progress: Progress::default(),
            has_been_whole: false,
            quality: None,
            default_quality: Quality::default(),
            passes,
            cache: None,
            persistent: PersistentState::new(&gpu),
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

    /// Frees all that the renderer has made on its device, and holds another device.
    #[doc(hidden)]
    pub fn release(&mut self, gpu: Gpu) {
        self.passes.release(&gpu);
        (self.active, self.progress, self.has_been_whole) = Default::default();
        (self.cache, self.next_times, self.persistent, self.gpu) =
            (None, None, PersistentState::new(&gpu), gpu);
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

    /// Chooses the preset. It fills in only what the game has left open: [`pins`](Self::pins), a pane's settings and
    /// [switched](Passes::switch) passes hold against it.
    pub fn set_quality(&mut self, quality: Quality) {
        self.quality = Some(quality);
    }

    /// Whether the game has chosen a preset.
    #[doc(hidden)]
    pub fn has_chosen_quality(&self) -> bool {
        self.quality.or(self.pins.quality).is_some()
    }

    /// The governor's preset, or else the one that was last set.
    pub fn quality(&self) -> Quality {
        self.throttle.map(|throttle| throttle.quality).or(self.quality).unwrap_or(self.default_quality)
    }

    /// The settings in effect for a pane that has none of its own.
    pub fn settings(&self) -> ViewSettings {
        self.plain_plan(&self.own_config()).settings
    }

    /// Whether frames are still drawn at an earlier preset, while the pipelines of this one are compiled.
    #[doc(hidden)]
    pub fn is_changing(&self) -> bool {
        self.streaming.is_some()
            && self.active.as_ref().is_none_or(|active| active.config.quality != self.quality())
    }

    /// The path that a scene is drawn on, in a pane with no settings of its own. Unless [`path`](Self::path) forces one, it
    /// is the deferred path if a pass [needs](crate::Needs::deferred) that and, above low quality, if one reads the G-buffer.
    pub fn path_for(&self, scene: &Scene) -> RenderPath {
        self.plain_plan(&self.config_for(scene, None, &[])).path
    }

    fn plain_plan(&self, config: &FrameConfig) -> FramePlan {
        let ending = Ending::Display(TextureFormat::Rgba8Unorm);
        FramePlan::new(config, Settings::default(), &self.passes.facts(&config.switches), ending)
    }

    /// Says what content may appear, in place of what was said before. Shaders are then compiled for that content,
    /// present or not, and skip it by a branch. A frame takes the path and the formats that it would with the content.
    pub fn expect(&mut self, contents: impl IntoIterator<Item = Content>) {
        self.expected =
            contents.into_iter().fold(ContentSet::default(), |all, content| all.with(content, true));
    }

    /// Switches occlusion culling. It leaves out of [`View::visible`](crate::View::visible) the opaque objects that the
    /// flat parts of solid ones are certain to hide, and pauses where that does not pay. The picture stays the same.
    pub fn set_occlusion_culling(&mut self, is_on: bool) {
        self.occlusion_culling = is_on.then_some(|| Box::new(SoftwareOcclusion::default()));
    }

    /// How far the last frame had caught up with the scene. Without [`streaming`](Self::streaming), every frame has.
    /// It is not done from when the scene is given a mesh, a material or a texture, as by a spawn, until a frame has that.
    pub fn progress(&self) -> Progress {
        let is_behind =
            self.progress.is_done() && self.cache.as_ref().is_some_and(SceneCache::has_new_assets);
        if is_behind { Progress::default() } else { self.progress }
    }

    /// Says that the next frame has nothing in common with the last, so that TAA starts afresh and nothing has moved. A change of a
    /// pane's camera node or of the scene is a cut by itself.
    pub fn cut(&mut self) {
        self.persistent.frame_history.cut();
    }

    /// Whether the last frame had TAA.
    #[doc(hidden)]
    pub fn is_temporal(&self) -> bool {
        self.persistent.frame_history.is_jittered()
    }

    /// Whether more frames of the same scene would make the picture no better. TAA and indirect light take some.
    pub fn is_settled(&self) -> bool {
        self.persistent.frame_history.is_settled()
    }

    /// Has passes do in the next frame much of what they would spread over many, so that a picture settles in a few long frames.
    pub fn settle_next_frame(&mut self) {
        self.persistent.frame_history.must_settle = true;
    }

    /// Whether the last frame had all that a node and its descendants draw. Hidden nodes then appear as soon as they
    /// are made visible.
    pub fn has_arrived(&self, scene: &Scene, root: NodeId) -> bool {
        let Some(cache) = self.cache.as_ref().filter(|cache| cache.scene == scene.id()) else { return false };
        scene.descendants(root).all(|node| {
            scene.renderable(node).ok().flatten().is_none_or(|drawn| cache.objects.has_arrived(node, drawn))
        })
    }

    /// The configuration that the game asks for now, without any scene's content.
    fn own_config(&self) -> FrameConfig {
        FrameConfig {
            quality: self.quality(),
            pins: self.pins,
            path: self.path,
            switches: self.passes.switches(),
            contents: self.passes.contents().fold(self.expected, |all, content| all.with(content, true)),
            ..FrameConfig::default()
        }
    }

    fn config_for(&self, scene: &Scene, cache: Option<&SceneCache>, views: &[ViewRequest]) -> FrameConfig {
        let (own, has_probes) = (self.own_config(), cache.is_some_and(|cache| !cache.probes.is_empty()));
        FrameConfig {
            contents: own.contents.with_those_of(scene).with(Content::Probes, has_probes),
            materials: cache.map(SceneCache::material_needs).unwrap_or_default(),
            is_transparent: scene.background == Background::Transparent,
            has_offscreen_views: views.iter().any(|view| view.offscreen.is_some()),
            ..own
        }
    }

    /// The GPU time of each pass of a recent frame, in order. Steps that share a pass have their labels joined by " +
    /// ". The list is empty until [`is_timed`](Self::is_timed) has been on for a few frames, and on a device without
    /// timestamps.
    pub fn pass_times(&self) -> &[PassTime] {
        &self.pass_times
    }
}
