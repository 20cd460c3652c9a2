mod drawing;

use std::any::TypeId;

use engine_cull::{HiddenCulling, Walls};
use engine_resources::{Counters, Gpu, PassTime, Readback, Submission};
use engine_scene::{NodeId, Scene};

use crate::{
    Content, LevelsOfDetail, Passes, Progress, Quality, RenderPath, Result, Settings, Stage, Streaming,
    cache::SceneCache,
    content::ContentSet,
    passes::{
        AmbientOcclusion, AntiAliasing, Bloom, DebugView, DeferredLighting, Fog, Forward, GBuffer, Lines,
        MotionVectors, Shadows, Sky, Snapshot, SpecularAntiAliasing, ToneMap,
    },
    recipe::Recipe,
    route::{Router, switched},
    view::Scratch,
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
    /// With this, a frame shows what is ready, and waits for nothing else. New assets are uploaded a little at a time,
    /// and pipelines are compiled in the background or, on GL, one a frame. A spawned model appears whole. A new preset,
    /// pass or kind of [`Content`] takes effect once its pipelines are there.
    pub streaming: Option<Streaming>,
    /// The bytes that [`Gpu::memory`] should stay within. The scene's largest textures are halved until it does.
    pub memory_budget: Option<u64>,
    /// With this, far objects cost less, and the picture strays by about a pixel. Switching it uploads the scene again.
    pub levels_of_detail: Option<LevelsOfDetail>,
    /// What starts occlusion culling, while that is on.
    hidden_culling: Option<fn() -> Box<dyn HiddenCulling>>,
    expected: ContentSet,
    /// What the last frame was drawn by, and whether a warm-up has found all of its pipelines.
    recipe: Option<(Recipe, bool)>,
    progress: Progress,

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
        passes.add(Stage::Forward, MotionVectors)?;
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
            streaming: None,
            memory_budget: None,
            levels_of_detail: None,
            hidden_culling: None,
            expected: ContentSet::default(),
            recipe: None,
            progress: Progress::default(),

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
        (self.recipe, self.progress) = Default::default();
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

    /// Whether frames are still drawn at an earlier preset, while the pipelines of this one are compiled.
    #[doc(hidden)]
    pub fn is_changing(&self) -> bool {
        self.streaming.is_some()
            && self.recipe.as_ref().is_none_or(|(recipe, _)| recipe.quality != self.quality)
    }

    /// The path that a scene is drawn on, unless [`path`](Self::path) or a view's settings say otherwise. It is the
    /// deferred one if a pass [needs](crate::Needs::deferred) that and, above low quality, where a G-buffer saves
    /// work: the scene has a point or spot light, or a pass reads the G-buffer before the lighting.
    pub fn path_for(&self, scene: &Scene) -> RenderPath {
        let router = Router { passes: &self.passes, recipe: &self.recipe_for(scene, None) };
        let (settings, lineup) = router.lineup(Settings::default(), Stage::Lighting);
        router.path(&settings, &lineup)
    }

    /// Says what may appear, in place of what was said before. Shaders are then compiled for it, there or not, and
    /// skip it by a branch. A frame takes the path and the formats that it would with it.
    pub fn expect(&mut self, contents: impl IntoIterator<Item = Content>) {
        self.expected =
            contents.into_iter().fold(ContentSet::default(), |all, content| all.with(content, true));
    }

    /// Switches occlusion culling. It leaves out of [`View::visible`](crate::View::visible) the opaque objects that the flat
    /// parts of solid ones are certain to hide, and rests where that does not pay. The picture stays the same.
    pub fn set_occlusion_culling(&mut self, is_on: bool) {
        self.hidden_culling = is_on.then_some(|| Box::new(Walls::default()));
    }

    /// How far the last frame had caught up with the scene. Without [`streaming`](Self::streaming), every frame has.
    pub fn progress(&self) -> Progress {
        self.progress
    }

    /// Says that the next frame has nothing in common with the last, so that TAA starts afresh and nothing has moved. A change of a
    /// pane's camera node or of the scene is a cut by itself.
    pub fn cut(&mut self) {
        self.scratch.past.cut();
    }

    /// Whether the last frame had TAA.
    #[doc(hidden)]
    pub fn is_temporal(&self) -> bool {
        self.scratch.past.is_jittered()
    }

    /// Whether more frames of the same scene would make the picture no better. TAA and indirect light take some.
    pub fn is_settled(&self) -> bool {
        self.scratch.past.is_settled()
    }

    /// Has passes do in the next frame much of what they would spread over many, so that a picture settles in a few long frames.
    pub fn settle_next_frame(&mut self) {
        self.scratch.past.must_settle = true;
    }

    /// Whether the last frame had all that a node and its descendants draw. Hidden ones then show as soon as they are asked to.
    pub fn has_arrived(&self, scene: &Scene, root: NodeId) -> bool {
        let Some(cache) = self.cache.as_ref().filter(|cache| cache.scene == scene.id()) else { return false };
        scene.descendants(root).all(|node| {
            scene.renderable(node).ok().flatten().is_none_or(|drawn| cache.objects.has_arrived(node, drawn))
        })
    }

    fn recipe_for(&self, scene: &Scene, cache: Option<&SceneCache>) -> Recipe {
        let switches = self.passes.switches(TypeId::of::<AntiAliasing>());
        let has_fog = self
            .passes
            .lineup(Stage::Once..=Stage::Forward, &switches, |_| None)
            .all::<Fog>()
            .any(|(_, fog)| fog.density > 0.0);
        let contents = self.expected.with_those_of(scene).with(Content::Fog, has_fog);
        Recipe {
            quality: self.quality,
            pins: Settings { path: self.path.or(self.pins.path), ..self.pins },
            switches,
            contents: contents.with(Content::Probes, cache.is_some_and(|cache| !cache.probes.is_empty())),
            materials: cache.map(SceneCache::material_needs).unwrap_or_default(),
        }
    }

    /// The GPU time of each pass of a recent frame, in order. Steps that share one have their labels joined by " + ".
    /// It is empty until [`is_timed`](Self::is_timed) has been
    /// on for a few frames, and on a device without timestamps.
    pub fn pass_times(&self) -> &[PassTime] {
        &self.pass_times
    }
}
