//! Around [`FrameWork`]: the caches are synced, it is found what is ready, and the work is submitted.

use std::hash::Hash;

use engine_resources::{Counters, Encoder, Readback};
use engine_scene::Scene;
use rustc_hash::FxHasher;

use super::{Frame, Renderer};
use crate::{
    LevelsOfDetail, Result, ViewTarget,
    cache::{Allowance, SceneCache},
    content::ContentSet,
    frame::{CullCounts, FrameWork, Showing},
    recipe::Recipe,
    route::Router,
    view_target::Target,
};

type FrameOrWarmUp = fn(&mut Renderer, &mut SceneCache, &mut Scene, &[ViewTarget]) -> Result<Frame>;

impl Renderer {
    /// Draws views of a scene, in order, and clears its debug lines. If any view fails, none is drawn.
    pub fn render(&mut self, scene: &mut Scene, views: &[ViewTarget]) -> Result<Frame> {
        let frame = self.with_cache(scene, views, Self::frame);
        self.scratch.past.must_settle = false;
        scene.lines.clear();
        frame
    }

    /// Uploads a scene, and compiles every pipeline that some views of it need: for what is out of view, hidden or
    /// [expected](Self::expect) too, but not for [`Stage::Once`](crate::Stage::Once) and the HUD. It waits, even if
    /// the renderer streams, and leaves the targets alone.
    pub fn prepare(&mut self, scene: &mut Scene, views: &[ViewTarget]) -> Result<Frame> {
        self.with_cache(scene, views, Self::compile_all)
    }

    /// Leaves nothing behind if the work fails.
    fn with_cache(&mut self, scene: &mut Scene, views: &[ViewTarget], work: FrameOrWarmUp) -> Result<Frame> {
        let shown_first = views.iter().filter(|view| matches!(view.target, Target::Display(_))).chain(views);
        shown_first
            .filter_map(|view| view.camera)
            .take(1)
            .try_for_each(|camera| scene.keep_origin_near(camera))?;
        let viewer = |view: &ViewTarget| {
            let size = match &view.target {
                Target::Display(target) => {
                    view.viewport.map_or(target.size(), |[.., width, height]| [width, height])
                }
                Target::Texture(id) => scene.texture(*id).ok()?.image.size(),
            };
            Some((scene.view_camera(view.camera?, size).ok()?, self.levels_of_detail?.pixel_error))
        };
        scene.set_viewers(&Vec::from_iter(
            views.iter().filter(|_| self.levels_of_detail.is_some()).filter_map(viewer),
        ));
        let before = self.gpu.counters();
        let source = |lod: Option<LevelsOfDetail>| lod.map(|lod| lod.simplifier.is_some());
        let is_fit = |cache: &SceneCache| {
            cache.scene == scene.id() && source(cache.lod) == source(self.levels_of_detail)
        };
        let mut cache = match self.cache.take().filter(is_fit) {
            Some(cache) => cache,
            None => {
                // A new cache stamps its objects afresh, so old footprints could recur.
                self.scratch.forget();
                SceneCache::new(&self.gpu, scene.id())?
            }
        };
        let error = |lod: Option<LevelsOfDetail>| lod.map(|lod| lod.pixel_error);
        if error(std::mem::replace(&mut cache.lod, self.levels_of_detail)) != error(cache.lod) {
            self.scratch.forget();
        }
        let hidden = &mut self.scratch.sorter.hidden;
        *hidden = self.hidden_culling.map(|begin| hidden.take().unwrap_or_else(begin));
        cache.keeps_previous = self
            .passes
            .any_needs(self.recipe.as_ref().map(|(recipe, _)| &recipe.switches), |needs| needs.motion);
        self.scratch.uploads.begin_frame();
        let frame = work(self, &mut cache, scene, views);
        self.gpu.limit_compilations(None);
        if frame.is_err() {
            self.scratch.forget();
            cache.probes.forget_captures();
            // Writes hold their memory until something is submitted.
            _ = self.gpu.encoder("failed frame").submit();
        }
        self.cache = cache.is_whole.then_some(cache);
        frame.map(|frame| Frame { work: self.gpu.counters() - before, ..frame })
    }

    fn frame(&mut self, cache: &mut SceneCache, scene: &mut Scene, views: &[ViewTarget]) -> Result<Frame> {
        self.gpu.limit_compilations(self.streaming.map(|_| 1));
        self.scratch.pool.begin_frame();
        self.scratch.past.begin_frame();
        self.scratch.frame_number += 1;
        let uploaded_before = self.gpu.counters().bytes_uploaded;
        let allowance =
            self.streaming.map_or(Allowance::UNLIMITED, |streaming| Allowance(streaming.upload_bytes.max(1)));
        cache.sync(&self.gpu, scene, allowance, self.memory_budget)?;
        let wanted = self.recipe_for(scene, Some(cache));
        let uploaded = self.gpu.counters().bytes_uploaded - uploaded_before;
        let showing = match self.streaming {
            Some(_) => self.catch_up(cache, scene, views, &wanted)?,
            None => self.take_up(cache, &wanted, false),
        };

        if let Some(times) = self.next_times.as_mut().and_then(Readback::take).transpose()? {
            (self.pass_times, self.next_times) = (times, None);
        }
        let mut encoder = self.gpu.encoder("frame");
        if self.is_timed && self.next_times.is_none() {
            encoder.time_passes()?;
        }
        let recipe = self.recipe.as_ref().map_or(&wanted, |(recipe, _)| recipe).clone();
        self.scratch.uploads_so_far += uploaded;
        let mut digest = FxHasher::default();
        (self.scratch.uploads_so_far, cache.objects.placed.last_change, &recipe.switches).hash(&mut digest);
        self.scratch.uploads.digest = cache.keeps_previous.then_some(digest);
        let withheld = wanted.contents.without(recipe.contents);
        let counts = FrameWork { withheld, ..self.work(cache, scene, &recipe, false) }.draw(
            &mut encoder,
            views,
            showing,
        )?;

        let has_captured = cache.probes.left() == 0 || views.iter().all(|view| view.camera.is_none());
        let is_rest_done =
            self.gpu.limit_compilations(None) == 0 && has_captured && showing >= Showing::AllSoFar;
        self.progress = self.progress.after_frame(
            cache.assets_left(),
            cache.objects.batches().unready_of_all(),
            is_rest_done,
        );
        self.submit(encoder, counts)
    }

    /// Warms up for a recipe and for new kinds of object, without waiting, and takes up whatever is ready.
    fn catch_up(
        &mut self,
        cache: &mut SceneCache,
        scene: &Scene,
        views: &[ViewTarget],
        wanted: &Recipe,
    ) -> Result<Showing> {
        // Without one of its passes, the last recipe would draw something else.
        if self.recipe.as_ref().is_some_and(|(last, _)| !self.passes.has_all_of(&last.switches)) {
            self.recipe = Some((wanted.clone(), false));
        }
        let is_warm = self.recipe.as_ref().is_some_and(|(last, is_warm)| *is_warm && last == wanted);
        if !is_warm || cache.objects.batches().unready_of_all()[0] > 0 {
            // A governor or a dense display may bring a render scale at any time.
            let scaled = |view: &ViewTarget| {
                let is_whole =
                    view.density == 1.0 && (self.scale * view.scale == 1.0 || cache.keeps_previous);
                view.clone().density(if is_whole { 0.5 } else { view.density })
            };
            let views: Vec<_> = views.iter().map(scaled).collect();
            if self.rehearse(cache, scene, &views, wanted)? && !cache.objects.batches().is_any_ready_blocked()
            {
                self.recipe = Some((wanted.clone(), true));
                cache.objects.batches_mut().ready_unless_blocked();
            }
        }
        cache.objects.admit();
        let has_all = cache.assets_left() == 0 && cache.objects.batches().unready_of_all()[0] == 0;
        Ok(match &self.recipe {
            None => Showing::Nothing,
            Some((recipe, _)) if has_all && recipe == wanted => Showing::AllSoFar,
            Some(_) => Showing::Part,
        })
    }

    /// Draws by a recipe from now on, with every object, whatever that has to compile.
    fn take_up(&mut self, cache: &mut SceneCache, recipe: &Recipe, is_warm: bool) -> Showing {
        self.recipe = Some((recipe.clone(), is_warm));
        cache.objects.batches_mut().ready_all();
        cache.objects.admit();
        Showing::All
    }

    /// Starts every pipeline that is missing, and marks the batches that lack one. Returns whether all others are there.
    fn rehearse(
        &mut self,
        cache: &SceneCache,
        scene: &Scene,
        views: &[ViewTarget],
        recipe: &Recipe,
    ) -> Result<bool> {
        let gpu = self.gpu.clone();
        cache.objects.batches().begin_warm_up();
        match gpu
            .without_waiting(|| self.work(cache, scene, recipe, true).warm_up(&mut gpu.dry_encoder(), views))
        {
            Err(error) if error.is_compiling() => Ok(false),
            other => other.map(|()| true),
        }
    }

    fn compile_all(
        &mut self,
        cache: &mut SceneCache,
        scene: &mut Scene,
        views: &[ViewTarget],
    ) -> Result<Frame> {
        // Each round starts all that it can on other threads. A browser has none, and cannot wait. A pass that
        // declares nothing may count on each of its steps being run.
        let mut has_put_off = !cfg!(target_arch = "wasm32") && self.passes.are_all_declared();
        while has_put_off {
            self.gpu.limit_compilations(Some(u32::MAX));
            cache.sync(&self.gpu, scene, Allowance::UNLIMITED, self.memory_budget)?;
            self.rehearse(cache, scene, views, &self.recipe_for(scene, Some(cache)))?;
            has_put_off = self.gpu.limit_compilations(None) > 0;
            self.gpu.device().wait_for_tasks();
            self.scratch.uploads.begin_frame();
        }
        // Some drivers finish a pipeline only at its first draw.
        cache.sync(&self.gpu, scene, Allowance::UNLIMITED, self.memory_budget)?;
        let (recipe, mut encoder) = (self.recipe_for(scene, Some(cache)), self.gpu.encoder("warm-up"));
        self.work(cache, scene, &recipe, true).warm_up(&mut encoder, views)?;
        self.take_up(cache, &recipe, true);
        self.submit(encoder, CullCounts::default())
    }

    fn work<'w>(
        &'w mut self,
        cache: &'w SceneCache,
        scene: &'w Scene,
        recipe: &'w Recipe,
        is_warm_up: bool,
    ) -> FrameWork<'w> {
        FrameWork {
            gpu: &self.gpu,
            scene,
            cache,
            router: Router { passes: &self.passes, recipe },
            scratch: &mut self.scratch,
            scale: self.scale,
            withheld: ContentSet::default(),
            is_warm_up,
            counts: CullCounts::default(),
        }
    }

    fn submit(&mut self, encoder: Encoder, CullCounts { objects, lights }: CullCounts) -> Result<Frame> {
        self.scratch.uploads.flush()?;
        let (submission, times) = encoder.submit_timed()?;
        self.next_times = self.next_times.take().or(times);
        Ok(Frame { submission, work: Counters::default(), visible_objects: objects, visible_lights: lights })
    }
}
