//! The frame from top to bottom.

use std::hash::Hasher;

use engine_resources::{Attachment, ColorTarget, Encoder, Gpu, RenderTargets, TextureFormat, fit_within};
use engine_scene::{Background, Camera, NodeId, Scene, ViewCamera};
use glam::Affine3A;

use crate::{
    Content, Output, Result, Settings, Stage, View, ViewKind, ViewTarget,
    cache::{GpuEnvironment, SceneCache, prefilter},
    content::ContentSet,
    error::PutOff,
    pass_list::Lineup,
    present,
    route::Router,
    view::{Scratch, ViewSetup},
    view_target::Target,
};

/// The render scale is kept within these.
const SCALES: [f32; 2] = [0.1, 2.0];

/// What culling left, over all panes.
#[derive(Clone, Copy, Default)]
pub(crate) struct CullCounts {
    pub(crate) objects: usize,
    pub(crate) lights: usize,
}

/// One frame, whose caches are in step with the scene.
pub(crate) struct FrameWork<'w> {
    pub(crate) gpu: &'w Gpu,
    pub(crate) scene: &'w Scene,
    pub(crate) cache: &'w SceneCache,
    pub(crate) router: Router<'w>,
    pub(crate) scratch: &'w mut Scratch,
    pub(crate) scale: f32,
    /// What the scene has, but the recipe does not yet.
    pub(crate) withheld: ContentSet,
    pub(crate) is_warm_up: bool,
    pub(crate) counts: CullCounts,
}

/// How much of the scene a frame can show.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) enum Showing {
    /// Not even the passes' own pipelines are ready.
    Nothing,
    /// It streams, and some is still on its way.
    Part,
    /// It streams, and all has arrived.
    AllSoFar,
    All,
}

impl<'w> FrameWork<'w> {
    /// Captures the probes that all views share, then plans and executes each pane, and then the HUD.
    pub(crate) fn draw(
        mut self,
        encoder: &mut Encoder,
        panes: &[ViewTarget],
        showing: Showing,
    ) -> Result<CullCounts> {
        let has_probes = self.router.recipe.contents.has(Content::Probes) && showing != Showing::Nothing;
        if let Some(node) = panes.iter().find_map(|pane| pane.camera).filter(|_| has_probes) {
            let (cache, origin, exposure) =
                (self.cache, self.scene.origin(), self.scene.camera(node)?.exposure);
            let most = if showing == Showing::All { usize::MAX } else { 1 };
            cache.probes.capture(
                encoder,
                (exposure, most, showing != Showing::Part),
                |encoder, camera, face| self.probe_face(encoder, camera.shifted(origin), &face),
            )?;
        }
        let mut last_shown = None;
        for (index, pane) in panes.iter().enumerate() {
            let keeps_rest = panes[..index].iter().any(|earlier| earlier.target == pane.target);
            let target = match &pane.target {
                Target::Texture(id) => self.cache.texture(self.gpu, self.scene, *id)?.into(),
                Target::Display(target) => target.clone(),
            };
            let (setup, lineup) = self.set_up_pane(pane, index, &target)?;
            let first = if index == 0 { Stage::Once } else { Stage::Shadows };
            match pane.target {
                Target::Texture(_) if showing == Showing::Nothing => {}
                Target::Texture(_) => self.radiance(encoder, (setup, &lineup), first, &target)?,
                Target::Display(_) if showing == Showing::Nothing => self.blank(encoder, &target)?,
                Target::Display(_) => {
                    self.picture(encoder, (setup, &lineup), first, pane, (&target, keeps_rest))?
                }
            }
            last_shown = matches!(pane.target, Target::Display(_)).then_some((setup, target)).or(last_shown);
        }
        // A HUD is no part of what settles.
        self.scratch
            .uploads
            .digest
            .take()
            .into_iter()
            .for_each(|digest| self.scratch.past.end_frame(digest.finish()));
        if let Some((setup, target)) = last_shown.filter(|_| self.router.passes.has_any(Stage::Hud)) {
            self.hud(encoder, setup, &target)?;
        }
        Ok(self.counts)
    }

    /// Asks for every pipeline that [`draw`](Self::draw) could need, by drawing each view small.
    pub(crate) fn warm_up(mut self, encoder: &mut Encoder, panes: &[ViewTarget]) -> Result<()> {
        let (gpu, contents, mut put_off) = (self.gpu, self.router.recipe.contents, PutOff::default());
        if contents.has(Content::Environment) {
            let map = self.scene.environment.as_ref().map(|environment| environment.map());
            put_off.pass_over(GpuEnvironment::prepare(gpu, map).map_err(Into::into))?;
        }
        if contents.has(Content::Probes) {
            let face = self.scratch.stand_in(gpu, TextureFormat::Rgba16Float)?;
            let camera = ViewCamera::new(Camera::perspective(1.0, 1.0), &Affine3A::IDENTITY, face.size())?;
            put_off.pass_over(prefilter::prepare(gpu).map_err(Into::into))?;
            put_off.pass_over(self.probe_face(encoder, camera, &face))?;
        }
        for (index, pane) in panes.iter().enumerate() {
            let format = match &pane.target {
                Target::Texture(id) => self.cache.texture(gpu, self.scene, *id)?.format(),
                Target::Display(target) => target.texture().format(),
            };
            let target = self.scratch.stand_in(gpu, format)?;
            let pane = &ViewTarget {
                viewport: pane.viewport.map(|_| [0, 0, target.size()[0], target.size()[1]]),
                ..pane.clone()
            };
            let (setup, lineup) = self.set_up_pane(pane, index, &target)?;
            put_off.pass_over(match pane.target {
                Target::Texture(_) => self.radiance(encoder, (setup, &lineup), Stage::Shadows, &target),
                Target::Display(_) => {
                    self.picture(encoder, (setup, &lineup), Stage::Shadows, pane, (&target, false))
                }
            })?;
        }
        put_off.outcome()
    }

    fn probe_face(&mut self, encoder: &mut Encoder, camera: ViewCamera, face: &Attachment) -> Result<()> {
        let (setup, lineup) = self.set_up(ViewKind::Probe, None, camera, Settings::default(), None);
        self.radiance(encoder, (setup, &lineup), Stage::Shadows, face)
    }

    fn blank(&self, encoder: &mut Encoder, target: &Attachment) -> Result<()> {
        let black = [0.0, 0.0, 0.0, f32::from(self.scene.background != Background::Transparent)];
        encoder
            .render(&RenderTargets::new("blank").color(ColorTarget::clear(target.clone(), black)), |_| Ok(()))
    }

    fn picture(
        &mut self,
        encoder: &mut Encoder,
        (mut setup, lineup): (ViewSetup<'w>, &Lineup<'w>),
        first: Stage,
        pane: &ViewTarget,
        (target, keeps_rest): (&Attachment, bool),
    ) -> Result<()> {
        let (size, limit) = (setup.camera.size, self.gpu.profile().max_texture_size());
        #[expect(clippy::manual_clamp, reason = "`clamp` would keep a NaN")]
        let scaled = |scale: f32| {
            fit_within(
                size.map(|length| {
                    ((length as f32 * scale.max(SCALES[0]).min(SCALES[1])).round() as u32).max(1)
                }),
                limit,
            )
        };
        setup.camera.size = scaled(self.scale * pane.scale * pane.density);
        setup.full_size = scaled(pane.density).max(setup.camera.size);
        let mut view = self.light(setup, lineup, first)?;
        lineup.plan(&mut view, Stage::HdrPost..=Stage::DisplayPost)?;
        present::resize(&mut view, fit_within(size, limit))?;
        lineup.plan(&mut view, Stage::Overlay..=Stage::Overlay)?;
        if pane.is_premultiplied && view.is_transparent() {
            present::premultiply(&mut view)?;
        }
        present::show(&mut view, target, pane.viewport, keeps_rest)?;
        view.execute(encoder)
    }

    fn radiance(
        &mut self,
        encoder: &mut Encoder,
        (setup, lineup): (ViewSetup<'w>, &Lineup<'w>),
        first: Stage,
        target: &Attachment,
    ) -> Result<()> {
        let mut view = self.light(setup, lineup, first)?;
        present::store_radiance(&mut view, target)?;
        view.execute(encoder)
    }

    fn hud(&mut self, encoder: &mut Encoder, mut setup: ViewSetup<'w>, target: &Attachment) -> Result<()> {
        (setup.camera.size, setup.route.output) = (target.size(), Output::Hdr);
        let mut view = View::new(setup, self.scratch)?;
        let color = view.import(target.clone());
        view.set_color(color);
        self.router
            .passes
            .lineup(Stage::Hud..=Stage::Hud, &self.router.recipe.switches, |_| None)
            .plan(&mut view, Stage::Hud..=Stage::Hud)?;
        view.execute(encoder)
    }

    /// A view whose surfaces are planned.
    fn light<'f>(&'f mut self, setup: ViewSetup<'w>, lineup: &Lineup<'w>, first: Stage) -> Result<View<'f>> {
        let mut view = View::new(setup, self.scratch)?;
        view.look()?;
        if !view.is_probe() {
            self.counts.objects += view.visible().opaque.objects() + view.visible().sorted.objects();
            self.counts.lights += view.local_lights().len();
        }
        lineup.plan(&mut view, first..=Stage::Forward).map(|()| view)
    }

    /// A pane with no camera gets one that sees no layer.
    fn set_up_pane(
        &self,
        pane: &ViewTarget,
        index: usize,
        target: &Attachment,
    ) -> Result<(ViewSetup<'w>, Lineup<'w>)> {
        let (place, format) = (pane.place.unwrap_or(index), target.texture().format());
        let (kind, size, display) = match pane.target {
            Target::Texture(_) => (ViewKind::Texture(place), target.size(), None),
            Target::Display(_) => (
                ViewKind::Shown(place),
                pane.viewport.map_or(target.size(), |[_, _, width, height]| [width, height]),
                Some(format),
            ),
        };
        let camera = match pane.camera {
            Some(node) => self.scene.view_camera(node, size)?,
            None => ViewCamera::new(
                Camera::perspective(1.0, 1.0).layers(engine_scene::Layers(0)),
                &Affine3A::IDENTITY,
                size,
            )?,
        };
        let kind = if self.is_warm_up { ViewKind::WarmUp(place) } else { kind };
        Ok(self.set_up(kind, pane.camera, camera, pane.settings, display))
    }

    fn set_up(
        &self,
        kind: ViewKind,
        node: Option<NodeId>,
        camera: ViewCamera,
        settings: Settings,
        display: Option<TextureFormat>,
    ) -> (ViewSetup<'w>, Lineup<'w>) {
        let Self { gpu, scene, cache, is_warm_up, withheld, .. } = *self;
        let ((route, lineup), contents) =
            (self.router.route(gpu, settings, display), self.router.recipe.contents);
        let display_format = display.unwrap_or(TextureFormat::Rgba16Float);
        (
            ViewSetup {
                gpu,
                scene,
                cache,
                kind,
                node,
                camera,
                full_size: camera.size,
                route,
                display_format,
                is_warm_up,
                contents,
                withheld,
            },
            lineup,
        )
    }
}
