//! The frame from top to bottom.

use engine_resources::{Attachment, Encoder, Gpu, TextureFormat, fit_within};
use engine_scene::{Camera, NodeId, Scene, ViewCamera};
use glam::Affine3A;

use crate::{
    Output, Result, Settings, Stage, View, ViewKind, ViewTarget,
    cache::SceneCache,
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
    pub(crate) is_warm_up: bool,
    pub(crate) counts: CullCounts,
}

impl<'w> FrameWork<'w> {
    /// Captures the probes that all views share, then plans and executes each pane, and then the HUD.
    pub(crate) fn draw(mut self, encoder: &mut Encoder, panes: &[ViewTarget]) -> Result<CullCounts> {
        if let Some(node) = panes.iter().find_map(|pane| pane.camera) {
            let (cache, origin, exposure) =
                (self.cache, self.scene.origin(), self.scene.camera(node)?.exposure);
            cache.probes.capture(encoder, exposure, |encoder, camera, face| {
                let (setup, lineup) =
                    self.set_up(ViewKind::Probe, None, camera.shifted(origin), Settings::default(), None);
                self.radiance(encoder, (setup, &lineup), Stage::Shadows, &face)
            })?;
        }
        let mut last_shown = None;
        for (index, pane) in panes.iter().enumerate() {
            let first = if index == 0 && !self.is_warm_up { Stage::Once } else { Stage::Shadows };
            let place = pane.place.unwrap_or(index);
            let kind = |kind| if self.is_warm_up { ViewKind::WarmUp(place) } else { kind };
            match &pane.target {
                Target::Texture(id) => {
                    let texture = Attachment::from(self.cache.texture(*id)?);
                    let camera = self.camera(pane, texture.size())?;
                    let (setup, lineup) =
                        self.set_up(kind(ViewKind::Texture(place)), pane.camera, camera, pane.settings, None);
                    self.radiance(encoder, (setup, &lineup), first, &texture)?;
                }
                Target::Display(target) => {
                    let size = pane.viewport.map_or(target.size(), |[_, _, width, height]| [width, height]);
                    let (camera, format) = (self.camera(pane, size)?, Some(target.texture().format()));
                    let (setup, lineup) =
                        self.set_up(kind(ViewKind::Shown(place)), pane.camera, camera, pane.settings, format);
                    let keeps_rest = panes[..index].iter().any(|earlier| earlier.target == pane.target);
                    self.picture(encoder, (setup, &lineup), first, pane, (target, keeps_rest))?;
                    last_shown = Some((setup, target));
                }
            }
        }
        if let Some((setup, target)) =
            last_shown.filter(|_| !self.is_warm_up && self.router.passes.has_any(Stage::Hud))
        {
            self.hud(encoder, setup, target)?;
        }
        Ok(self.counts)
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
        let scale = (self.scale * pane.scale).max(SCALES[0]).min(SCALES[1]);
        setup.camera.size =
            fit_within(size.map(|length| ((length as f32 * scale).round() as u32).max(1)), limit);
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
            .lineup(Stage::Hud..=Stage::Hud, |_| None)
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
    fn camera(&self, pane: &ViewTarget, size: [u32; 2]) -> Result<ViewCamera> {
        Ok(match pane.camera {
            Some(node) => self.scene.view_camera(node, size)?,
            None => ViewCamera::new(
                Camera::perspective(1.0, 1.0).layers(engine_scene::Layers(0)),
                &Affine3A::IDENTITY,
                size,
            )?,
        })
    }

    fn set_up(
        &self,
        kind: ViewKind,
        node: Option<NodeId>,
        camera: ViewCamera,
        settings: Settings,
        display: Option<TextureFormat>,
    ) -> (ViewSetup<'w>, Lineup<'w>) {
        let Self { gpu, scene, cache, is_warm_up, .. } = *self;
        let (route, lineup) = self.router.route(gpu, settings, scene, cache.material_needs(), display);
        let display_format = display.unwrap_or(TextureFormat::Rgba16Float);
        (
            ViewSetup { gpu, scene, cache, kind, node, camera, route, display_format, culls: !is_warm_up },
            lineup,
        )
    }
}
