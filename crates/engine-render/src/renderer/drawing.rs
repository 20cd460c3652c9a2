//! The work around a frame's views: syncing the caches, finding which pipelines are ready, and submitting.

use std::{hash::Hash, time::Duration};

use engine_resources::{Counters, Encoder, Readback};
use engine_scene::Scene;
use rustc_hash::FxHasher;

use super::{
    ActiveConfig, Frame, Renderer,
    views::{CullCounts, FrameViews, Showing},
};
use crate::{
    FrameTarget, LevelsOfDetail, Result,
    cache::{SceneCache, UploadBudget, triangles_in},
    content::ContentSet,
    lod::is_dense,
    plan::{FrameConfig, FramePlan},
    view::Purpose,
    view_request::{ViewOutput, ViewRequest},
};

/// Levels of detail wait for the first whole picture for at most so many frames, since a world may stream for ever.
const LONGEST_START: u32 = 300;

type FrameOrWarmUp<'w> =
    &'w dyn Fn(&mut Renderer, &mut SceneCache, &mut Scene, &[ViewRequest]) -> Result<Frame>;

impl Renderer {
    /// Draws a scene to some targets as one frame, and clears its debug lines. If any pane fails, none is drawn.
    pub fn render(&mut self, scene: &mut Scene, targets: &[FrameTarget]) -> Result<Frame> {
        scene.choose_default_exposure();
        let frame = self.with_cache(scene, targets, &Self::frame);
        self.persistent.frame_history.must_settle = false;
        scene.lines.clear();
        frame
    }

    /// Uploads a scene, and compiles every pipeline that some targets' panes need: for what is out of view, hidden or
    /// [expected](Self::expect) too, but not for [`Stage::Once`](crate::Stage::Once) and the HUD. It waits, even if
    /// the renderer streams, and leaves the targets alone.
    pub fn prepare(&mut self, scene: &mut Scene, targets: &[FrameTarget]) -> Result<Frame> {
        self.prepare_for_size(scene, targets, None)
    }

    /// As [`prepare`](Self::prepare), where small targets stand in for a picture of some size.
    #[doc(hidden)]
    pub fn prepare_for_size(
        &mut self,
        scene: &mut Scene,
        targets: &[FrameTarget],
        size: Option<[u32; 2]>,
    ) -> Result<Frame> {
        self.with_cache(scene, targets, &|renderer, cache, scene, views| {
            renderer.compile_all(cache, scene, views, size)
        })
    }

    /// Runs a frame or a warm-up with the scene's cache. If the work fails, none of its results are kept.
    fn with_cache(
        &mut self,
        scene: &mut Scene,
        targets: &[FrameTarget],
        work: FrameOrWarmUp,
    ) -> Result<Frame> {
        let views = &ViewRequest::all_of(targets, self.pins.quality.unwrap_or(self.quality()));
        let shown_first = views.iter().filter(|view| view.display().is_some()).chain(views);
        shown_first
            .filter_map(|view| view.camera)
            .take(1)
            .try_for_each(|camera| scene.keep_origin_near(camera))?;
        let lod_camera = |view: &ViewRequest| {
            let size = match &view.target {
                ViewOutput::Display(display) => display.size(),
                ViewOutput::Texture(id) => scene.texture(*id).ok()?.image.size(),
            };
            Some((
                scene.view_camera(view.camera?, size).ok()?,
                self.levels_of_detail.filter(|lod| lod.is_eager)?.pixel_error,
            ))
        };
        scene.set_lod_cameras(&Vec::from_iter(
            views.iter().filter(|view| view.offscreen.is_none()).filter_map(lod_camera),
        ));
        let before = self.gpu.counters();
        let source = |lod: Option<LevelsOfDetail>| lod.map(|lod| lod.simplifier.is_some());
        let is_fit = |cache: &SceneCache| {
            cache.scene == scene.id() && source(cache.lod.settings) == source(self.levels_of_detail)
        };
        let mut cache = match self.cache.take().filter(is_fit) {
            Some(cache) => cache,
            None => {
                // A new cache stamps its objects afresh, so old footprints could recur.
                self.persistent.forget();
                SceneCache::new(&self.gpu, scene.id())?
            }
        };
        let error = |lod: Option<LevelsOfDetail>| lod.map(|lod| lod.pixel_error);
        if error(std::mem::replace(&mut cache.lod.settings, self.levels_of_detail))
            != error(self.levels_of_detail)
        {
            // Kept shadow maps were drawn from other levels.
            self.persistent.pool.forget_contents();
        }
        let occlusion = &mut self.persistent.sorter.occlusion;
        *occlusion = self.occlusion_culling.map(|begin| occlusion.take().unwrap_or_else(begin));
        let last = self.active.as_ref().filter(|_| self.streaming.is_some()).map(|active| &active.config);
        cache.keeps_previous =
            last.into_iter().chain([&self.own_config()]).any(|config| self.needs_motion(config, views));
        self.persistent.uploads.begin_frame();
        let frame = work(self, &mut cache, scene, views);
        self.gpu.set_compile_budget(None);
        if frame.is_err() {
            self.persistent.forget();
            cache.probes.forget_captures();
            // Writes hold their memory until something is submitted.
            _ = self.gpu.encoder("failed frame").submit();
        }
        self.cache = cache.is_whole.then_some(cache);
        frame.map(|frame| Frame { work: self.gpu.counters() - before, ..frame })
    }

    fn needs_motion(&self, config: &FrameConfig, views: &[ViewRequest]) -> bool {
        let facts = self.passes.facts(&config.switches);
        views.iter().any(|view| FramePlan::new(config, view.settings, &facts, view.ending()).needs.motion)
    }

    fn render_scale(&self) -> f32 {
        self.scale * self.throttle.map_or(1.0, |throttle| throttle.scale)
    }

    fn frame(&mut self, cache: &mut SceneCache, scene: &mut Scene, views: &[ViewRequest]) -> Result<Frame> {
        self.gpu
            .set_compile_budget(self.streaming.map(|streaming| streaming.compile_time(!self.has_been_whole)));
        self.persistent.pool.begin_frame();
        self.persistent.frame_history.begin_frame();
        self.persistent.frame_number += 1;
        self.persistent.is_playing = self.streaming.is_some() && self.has_been_whole;
        let uploaded_before = self.gpu.counters().bytes_uploaded;
        let upload_budget = self.streaming.map_or(UploadBudget::UNLIMITED, |streaming| {
            UploadBudget(streaming.budget(!self.has_been_whole))
        });
        // Without streaming, no frame may depend on how soon a thread is done. A page has none.
        let must_settle = self.persistent.frame_history.must_settle;
        cache.lod.must_wait = must_settle || (self.streaming.is_none() && !cfg!(target_arch = "wasm32"));
        cache.sync(&self.gpu, scene, upload_budget, self.memory_budget)?;
        let wanted = self.config_for(scene, Some(cache), views);
        let uploaded = self.gpu.counters().bytes_uploaded - uploaded_before;
        let showing = match self.streaming {
            Some(_) => self.catch_up(cache, scene, views, &wanted)?,
            None => self.activate(cache, &wanted, false),
        };

        if let Some(times) = self.next_times.as_mut().and_then(Readback::take).transpose()? {
            (self.pass_times, self.next_times) = (times, None);
        }
        let mut encoder = self.gpu.encoder("frame");
        if self.is_timed && self.next_times.is_none() {
            encoder.time_passes()?;
        }
        let config = self.active.as_ref().map_or(&wanted, |active| &active.config).clone();
        if showing > Showing::Nothing {
            self.passes.undo_dry_runs(&config.switches)?;
        }
        self.persistent.uploads_so_far += uploaded;
        let mut digest = FxHasher::default();
        (self.persistent.uploads_so_far, cache.objects.cull_data.last_change, &config.switches)
            .hash(&mut digest);
        self.persistent.uploads.digest = cache.keeps_previous.then_some(digest);
        let withheld = wanted.contents.without(config.contents);
        let counts = FrameViews { withheld, ..self.views(cache, scene, &config, Purpose::Frame) }.draw(
            &mut encoder,
            views,
            showing,
        )?;

        let has_captured = cache.probes.left() == 0 || views.iter().all(|view| view.camera.is_none());
        let is_rest_done =
            self.gpu.set_compile_budget(None) == 0 && has_captured && showing >= Showing::AllSoFar;
        // Bundles change no picture, so they prolong loading but never begin it.
        let bundles_left = if self.progress.is_done() { 0 } else { cache.objects.bundles_left() };
        self.progress = self.progress.after_frame(
            cache.assets_left() + bundles_left,
            cache.objects.batches().unready_of_all(),
            is_rest_done,
        );
        self.has_been_whole |= self.progress.is_done();
        let is_past_start = self.has_been_whole || self.progress.frames() > LONGEST_START;
        cache.lod.was_dense = counts.is_dense && (is_past_start || must_settle);
        self.persistent.frame_history.has_work_left |= must_settle && cache.lacks_levels(scene);
        self.submit(encoder, counts)
    }

    /// Warms up for a configuration and for new kinds of object, without waiting, and activates whatever is ready.
    fn catch_up(
        &mut self,
        cache: &mut SceneCache,
        scene: &Scene,
        views: &[ViewRequest],
        wanted: &FrameConfig,
    ) -> Result<Showing> {
        // Without one of its passes, the last configuration would draw something else.
        if self.active.as_ref().is_some_and(|last| !self.passes.has_all_of(&last.config.switches)) {
            self.active = Some(ActiveConfig { config: wanted.clone(), is_warm: false });
        }
        let is_warm = self.active.as_ref().is_some_and(|last| last.is_warm && last.config == *wanted);
        if !is_warm || cache.objects.batches().unready_of_all()[0] > 0 {
            // A governor or a dense display may bring a render scale at any time.
            let is_unscaled = self.render_scale() == 1.0 || cache.keeps_previous;
            let mut views = views.to_vec();
            for view in &mut views {
                if view.display().is_some() && is_unscaled && view.density == 1.0 {
                    view.density = 0.5;
                }
            }
            if self.start_compiling(cache, scene, &views, wanted)?
                && !cache.objects.batches().is_any_ready_blocked()
            {
                self.active = Some(ActiveConfig { config: wanted.clone(), is_warm: true });
                cache.objects.batches_mut().ready_unless_blocked();
            }
        }
        cache.objects.admit();
        let has_all = cache.assets_left() == 0 && cache.objects.batches().unready_of_all()[0] == 0;
        Ok(match &self.active {
            None => Showing::Nothing,
            Some(active) if has_all && active.config == *wanted => Showing::AllSoFar,
            Some(_) => Showing::Part,
        })
    }

    /// Makes a configuration the one that frames are planned from, with every object shown, whatever that has to
    /// compile.
    fn activate(&mut self, cache: &mut SceneCache, config: &FrameConfig, is_warm: bool) -> Showing {
        self.active = Some(ActiveConfig { config: config.clone(), is_warm });
        cache.objects.batches_mut().ready_all();
        cache.objects.admit();
        Showing::All
    }

    /// Starts every missing pipeline, and marks the batches that lack one. Returns whether all other pipelines are
    /// ready.
    fn start_compiling(
        &mut self,
        cache: &SceneCache,
        scene: &Scene,
        views: &[ViewRequest],
        config: &FrameConfig,
    ) -> Result<bool> {
        let gpu = self.gpu.clone();
        cache.objects.batches().begin_warm_up();
        match gpu.with_deferred_compilation(|| {
            self.views(cache, scene, config, Purpose::DryRun).warm_up(&mut gpu.dry_run_encoder(), views)
        }) {
            Err(error) if error.is_compiling() => Ok(false),
            other => other.map(|()| true),
        }
    }

    fn compile_all(
        &mut self,
        cache: &mut SceneCache,
        scene: &mut Scene,
        views: &[ViewRequest],
        size: Option<[u32; 2]>,
    ) -> Result<Frame> {
        cache.lod.must_wait = true;
        // Levels of detail are made in a mesh's second sync. A frame that does not stream would wait for them, so they
        // are made here for any view that the scene could fill.
        cache.sync(&self.gpu, scene, UploadBudget::UNLIMITED, self.memory_budget)?;
        cache.objects.admit();
        let triangles = triangles_in(scene);
        let mut displays = views.iter().filter_map(ViewRequest::display);
        cache.lod.was_dense |= self.streaming.is_none()
            && displays.any(|display| is_dense(triangles, size.unwrap_or(display.size())));
        // Each round starts all the compilations that it can on other threads. A browser has no threads, and cannot
        // wait.
        let mut is_compiling = !cfg!(target_arch = "wasm32");
        while is_compiling {
            self.gpu.set_compile_budget(Some(Duration::MAX));
            cache.sync(&self.gpu, scene, UploadBudget::UNLIMITED, self.memory_budget)?;
            self.start_compiling(cache, scene, views, &self.config_for(scene, Some(cache), views))?;
            is_compiling = self.gpu.set_compile_budget(None) > 0;
            self.gpu.device().wait_for_tasks();
            self.persistent.uploads.begin_frame();
        }
        // Some drivers finish a pipeline only at its first draw.
        cache.sync(&self.gpu, scene, UploadBudget::UNLIMITED, self.memory_budget)?;
        let (config, mut encoder) = (self.config_for(scene, Some(cache), views), self.gpu.encoder("warm-up"));
        self.passes.undo_dry_runs(&config.switches)?;
        self.views(cache, scene, &config, Purpose::WarmUp).warm_up(&mut encoder, views)?;
        self.activate(cache, &config, true);
        self.submit(encoder, CullCounts::default())
    }

    fn views<'w>(
        &'w mut self,
        cache: &'w SceneCache,
        scene: &'w Scene,
        config: &'w FrameConfig,
        purpose: Purpose,
    ) -> FrameViews<'w> {
        FrameViews {
            gpu: &self.gpu,
            scene,
            cache,
            config,
            passes: &self.passes,
            facts: self.passes.facts(&config.switches),
            render_scale: self.render_scale(),
            persistent: &mut self.persistent,
            withheld: ContentSet::default(),
            purpose,
            counts: CullCounts::default(),
        }
    }

    fn submit(&mut self, encoder: Encoder, CullCounts { objects, lights, .. }: CullCounts) -> Result<Frame> {
        self.persistent.uploads.flush()?;
        let (submission, times) = encoder.submit_timed()?;
        self.next_times = self.next_times.take().or(times);
        Ok(Frame { submission, work: Counters::default(), visible_objects: objects, visible_lights: lights })
    }
}
