//! Sets up each view of a frame, and hands it to `frame.rs`: first the probes, then the panes, and then the HUD.

use std::hash::Hasher;

use engine_resources::{Attachment, ColorTarget, Encoder, Gpu, RenderTargets, TextureFormat, fit_within};
use engine_scene::{Background, Camera, Layers, NodeId, Scene, ViewCamera};
use glam::Affine3A;

use crate::{
    Content, OffscreenView, Output, Passes, Result, Settings, Stage, View, ViewKind,
    cache::{GpuEnvironment, SceneCache, prefilter},
    content::ContentSet,
    error::StillCompiling,
    frame::{self, Destination},
    lod::is_dense,
    plan::{Ending, FrameConfig, FramePlan, PassFacts},
    view::{PersistentState, Purpose, ViewSetup},
    view_request::{Display, ViewOutput, ViewRequest},
};

/// The least and the greatest render scale.
const SCALES: [f32; 2] = [0.1, 2.0];

/// A smaller warm-up would skip some of the steps of bloom.
const LEAST_WARM_UP_SCALE: f32 = 0.5;

/// The objects and lights that culling left, over all panes.
#[derive(Clone, Copy, Default)]
pub(super) struct CullCounts {
    pub(super) objects: usize,
    pub(super) lights: usize,
    /// Whether any pane has enough triangles to gain from levels of detail.
    pub(super) is_dense: bool,
}

/// How much of the scene a frame can show.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Showing {
    /// Not even the passes' own pipelines are ready.
    Nothing,
    /// The renderer streams, and some of the scene is not uploaded yet.
    Part,
    /// The renderer streams, and all of the scene has arrived.
    AllSoFar,
    /// The frame waits for whatever it lacks.
    All,
}

/// The views of one frame, whose caches are in step with the scene.
pub(super) struct FrameViews<'w> {
    pub(super) gpu: &'w Gpu,
    pub(super) scene: &'w Scene,
    pub(super) cache: &'w SceneCache,
    pub(super) config: &'w FrameConfig,
    pub(super) passes: &'w Passes,
    pub(super) facts: Vec<PassFacts>,
    pub(super) persistent: &'w mut PersistentState,
    pub(super) render_scale: f32,
    /// The content that the scene has, and that `config` is not compiled for yet.
    pub(super) withheld: ContentSet,
    pub(super) purpose: Purpose,
    pub(super) counts: CullCounts,
}

impl<'w> FrameViews<'w> {
    pub(super) fn draw(
        mut self,
        encoder: &mut Encoder,
        views: &[ViewRequest],
        showing: Showing,
    ) -> Result<CullCounts> {
        self.capture_probes(encoder, views, showing)?;
        let has_pipelines = self.config.has_offscreen_views;
        let drawn =
            views.iter().filter(|view| view.offscreen.is_none_or(|view| view.is_needed && has_pipelines));
        let first_pane = drawn.clone().position(|view| view.offscreen.is_none());
        for (index, view) in drawn.clone().enumerate() {
            let texture;
            let destination = match &view.target {
                ViewOutput::Texture(id) => {
                    texture = self.cache.texture(self.gpu, self.scene, *id)?.into();
                    Destination::Radiance(&texture)
                }
                ViewOutput::Display(display) => {
                    let mut earlier = drawn.clone().take(index).filter_map(ViewRequest::display);
                    let keeps_rest = earlier.any(|earlier| earlier.attachment == display.attachment);
                    Destination::Display { display, keeps_rest }
                }
            };
            match (showing, view.display()) {
                (Showing::Nothing, Some(display)) => self.clear(encoder, &display.attachment)?,
                (Showing::Nothing, None) => {}
                _ => self.draw_pane(encoder, view, destination, Some(index) == first_pane)?,
            }
        }
        // The HUD does not count towards whether the picture has settled.
        if let Some(digest) = self.persistent.uploads.digest.take() {
            self.persistent.frame_history.end_frame(digest.finish());
        }
        let last_shown = views.iter().rev().find_map(|view| Some((view, view.display()?)));
        if let Some((view, display)) = last_shown.filter(|_| self.passes.has_any(Stage::Hud)) {
            self.draw_hud(encoder, view, display)?;
        }
        Ok(self.counts)
    }

    /// Asks for every pipeline that [`draw`](Self::draw) could need, by drawing each view small.
    pub(super) fn warm_up(mut self, encoder: &mut Encoder, views: &[ViewRequest]) -> Result<()> {
        let (gpu, contents, mut compiling) = (self.gpu, self.config.contents, StillCompiling::default());
        if contents.has(Content::Environment) {
            let map = self.scene.environment.as_ref().map(|environment| environment.map());
            compiling.tolerate(GpuEnvironment::prepare(gpu, map).map_err(Into::into))?;
        }
        if contents.has(Content::Probes) {
            let face = self.persistent.warm_up_target(gpu, TextureFormat::Rgba16Float)?;
            let camera = ViewCamera::new(Camera::perspective(1.0, 1.0), &Affine3A::IDENTITY, face.size())?;
            compiling.tolerate(prefilter::prepare(gpu).map_err(Into::into))?;
            compiling.tolerate(self.draw_probe_face(encoder, camera, &face))?;
        }
        for view in views {
            let drawn = match &view.target {
                ViewOutput::Texture(id) => {
                    let format = self.cache.texture(gpu, self.scene, *id)?.format();
                    let target = self.persistent.warm_up_target(gpu, format)?;
                    self.draw_pane(encoder, view, Destination::Radiance(&target), false)
                }
                ViewOutput::Display(display) => {
                    let attachment =
                        self.persistent.warm_up_target(gpu, display.attachment.texture().format())?;
                    let [width, height] = attachment.size();
                    let viewport = display.viewport.map(|_| [0, 0, width, height]);
                    let display = &Display { attachment, viewport, ..*display };
                    self.draw_pane(encoder, view, Destination::Display { display, keeps_rest: false }, false)
                }
            };
            compiling.tolerate(drawn)?;
        }
        compiling.outcome()
    }

    /// Captures the probes that have changed. All views share them.
    fn capture_probes(
        &mut self,
        encoder: &mut Encoder,
        views: &[ViewRequest],
        showing: Showing,
    ) -> Result<()> {
        let has_probes = self.config.contents.has(Content::Probes) && showing != Showing::Nothing;
        let Some(node) = views.iter().find_map(|view| view.camera).filter(|_| has_probes) else {
            return Ok(());
        };
        let (cache, origin, exposure) = (self.cache, self.scene.origin(), self.scene.camera(node)?.exposure);
        let most = if showing == Showing::All { usize::MAX } else { 1 };
        cache.probes.capture(encoder, (exposure, most, showing != Showing::Part), |encoder, camera, face| {
            self.draw_probe_face(encoder, camera.shifted(origin), &face)
        })
    }

    fn draw_probe_face(
        &mut self,
        encoder: &mut Encoder,
        camera: ViewCamera,
        face: &Attachment,
    ) -> Result<()> {
        let plan = self.plan(Settings::default(), Ending::Radiance);
        let mut view = View::new(self.setup(&plan, ViewKind::Probe, None, camera), self.persistent)?;
        view.find_visible()?;
        frame::draw_view(view, self.passes, false, Destination::Radiance(face), encoder)
    }

    fn draw_pane(
        &mut self,
        encoder: &mut Encoder,
        request: &ViewRequest,
        destination: Destination,
        is_first: bool,
    ) -> Result<()> {
        let (kind, size) = match destination {
            Destination::Radiance(target) => (ViewKind::Texture(request.pane), target.size()),
            Destination::Display { display, .. } => (ViewKind::Shown(request.pane), display.size()),
        };
        let kind = if self.purpose == Purpose::Frame { kind } else { ViewKind::WarmUp(request.pane) };
        let plan = self.plan(request.settings, request.ending());
        let mut setup = self.setup(&plan, kind, request.camera, self.camera_of(request, size)?);
        if let Destination::Display { .. } = destination {
            setup.camera.size = self.scaled(size, self.render_scale * request.density);
            setup.full_size = self.scaled(size, request.density).max(setup.camera.size);
        }
        if request.offscreen.is_some() {
            setup.camera.size = self.scaled(size, (self.render_scale * request.density).min(1.0));
            setup.full_size = setup.camera.size;
        }
        setup.adaptation = self.persistent.frame_history.adaptation(request.served_pane);
        let mut view = View::new(setup, self.persistent)?;
        view.find_visible()?;
        self.counts.objects += view.visible().opaque.objects() + view.visible().sorted.objects();
        let triangles = view.visible().opaque.triangles() + view.visible().sorted.triangles();
        self.counts.is_dense |= is_dense(triangles, view.camera().size);
        self.counts.lights += view.local_lights().len();
        frame::draw_view(view, self.passes, is_first, destination, encoder)
    }

    fn draw_hud(&mut self, encoder: &mut Encoder, last: &ViewRequest, display: &Display) -> Result<()> {
        let plan = FramePlan::new(self.config, last.settings, &self.facts, display.ending());
        let plan = FramePlan { output: Output::Hdr, ..plan };
        let camera = self.camera_of(last, display.size())?;
        let mut setup = self.setup(&plan, ViewKind::Shown(last.pane), last.camera, camera);
        setup.camera.size = display.attachment.size();
        frame::draw_hud(View::new(setup, self.persistent)?, self.passes, &display.attachment, encoder)
    }

    fn clear(&self, encoder: &mut Encoder, target: &Attachment) -> Result<()> {
        let black = [0.0, 0.0, 0.0, f32::from(self.scene.background != Background::Transparent)];
        encoder
            .render(&RenderTargets::new("blank").color(ColorTarget::clear(target.clone(), black)), |_| Ok(()))
    }

    fn plan(&self, settings: Settings, ending: Ending) -> FramePlan {
        let plan = FramePlan::new(self.config, settings, &self.facts, ending);
        plan.conflicts.iter().for_each(|conflict| self.gpu.warn_once(conflict));
        plan
    }

    /// A view's camera. A view with no camera node gets one that sees no layer.
    fn camera_of(&self, view: &ViewRequest, size: [u32; 2]) -> Result<ViewCamera> {
        if let Some(OffscreenView { mut camera, .. }) = view.offscreen {
            camera.size = size;
            return Ok(camera);
        }
        Ok(match view.camera {
            Some(node) => self.scene.view_camera(node, size)?,
            None => {
                ViewCamera::new(Camera::perspective(1.0, 1.0).layers(Layers(0)), &Affine3A::IDENTITY, size)?
            }
        })
    }

    fn scaled(&self, size: [u32; 2], scale: f32) -> [u32; 2] {
        let least = if self.purpose == Purpose::Frame { SCALES[0] } else { LEAST_WARM_UP_SCALE };
        let scale = scale.max(least).min(SCALES[1]);
        let size = size.map(|length| ((length as f32 * scale).round() as u32).max(1));
        fit_within(size, self.gpu.profile().max_texture_size())
    }

    fn setup<'p>(
        &self,
        plan: &'p FramePlan,
        kind: ViewKind,
        node: Option<NodeId>,
        camera: ViewCamera,
    ) -> ViewSetup<'p>
    where
        'w: 'p,
    {
        let Self { gpu, scene, cache, purpose, withheld, .. } = *self;
        let (full_size, contents) = (camera.size, self.config.contents);
        ViewSetup {
            gpu,
            scene,
            cache,
            plan,
            kind,
            node,
            camera,
            full_size,
            purpose,
            contents,
            withheld,
            adaptation: 1.0,
        }
    }
}
