//! The frame from top to bottom: which stages each kind of view runs.

use engine_resources::{Attachment, Encoder, fit_within};
use engine_scene::{Background, ViewCamera};

use crate::{
    Passes, Result, Stage, View, ViewTarget,
    frame::{Scratch, ViewSetup},
    view_target::Target,
};

/// The render scale is kept within these.
const SCALES: [f32; 2] = [0.1, 2.0];

/// One frame while its views are drawn.
pub(crate) struct Drawing<'d> {
    pub(crate) setup: ViewSetup<'d>,
    pub(crate) passes: &'d Passes,
    pub(crate) scratch: &'d mut Scratch,
    pub(crate) visible_objects: usize,
    pub(crate) visible_lights: usize,
}

impl Drawing<'_> {
    pub(crate) fn views(&mut self, encoder: &mut Encoder, views: &[ViewTarget], scale: f32) -> Result<()> {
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
        let Some((mut setup, shown)) = last_shown
            .filter(|_| self.setup.culls && self.passes.running(Stage::Hud..=Stage::Hud).next().is_some())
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

    pub(crate) fn radiance(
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
