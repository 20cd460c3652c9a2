//! The HUD: egui, drawn over the picture.

mod images;
mod painter;

use std::{
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    time::Duration,
};

use engine_render::{Stage, ToneCurve};
use engine_scene::{Texels, TextureId};
use painter::{Painter, SceneImage};

use crate::{Engine, Result};

#[derive(Default)]
pub(crate) struct Hud {
    context: egui::Context,
    input: egui::RawInput,
    output: egui::PlatformOutput,
    /// The area that the HUD's panels leave to the scene, in points.
    free_area: Option<egui::Rect>,
    pub(crate) repaint_in: Option<Duration>,
}

impl Hud {
    /// Whether a window or a panel of the last HUD lies at a point.
    pub(crate) fn covers(&self, point: egui::Pos2) -> bool {
        self.context.layer_id_at(point).is_some_and(|layer| layer.order != egui::Order::Background)
            || self.free_area.is_some_and(|free| !free.contains(point))
    }

    /// Has the HUD laid out again, since its font image may need another size on another device.
    pub(crate) fn lay_out_again(&mut self) {
        self.repaint_in = self.repaint_in.and(Some(Duration::ZERO));
    }
}

impl Engine {
    /// Lays out the HUD, which is drawn until the next [`advance`](Self::advance). Call it once a frame; egui may
    /// call `build` more than once.
    pub fn hud(&mut self, mut build: impl FnMut(&mut egui::Ui, &mut Self)) -> Result<()> {
        let (context, mut input, size) =
            (self.hud.context.clone(), std::mem::take(&mut self.hud.input), self.size());
        let points =
            egui::vec2(size[0] as f32, size[1] as f32) / (self.pixel_ratio() * context.zoom_factor());
        input.viewports.entry(input.viewport_id).or_default().native_pixels_per_point =
            Some(self.pixel_ratio());
        input.screen_rect = Some(egui::Rect::from_min_size(egui::Pos2::ZERO, points));
        input.max_texture_side = Some(self.gpu().profile().max_texture_size() as usize);
        input.time.get_or_insert(self.scene().unscaled_seconds());

        let mut output = context.run_ui(input, |ui| {
            build(ui, self);
            self.hud.free_area = Some(ui.available_rect_before_wrap());
        });
        self.hud.repaint_in = output.viewport_output.values().map(|viewport| viewport.repaint_delay).min();
        self.hud.output = output.platform_output;
        let painter = self.painter()?;
        painter.images.update(&mut output.textures_delta);
        (painter.primitives, painter.points) =
            (context.tessellate(output.shapes, output.pixels_per_point), points);
        Ok(())
    }

    /// Names one of the scene's textures for egui, as for `ui.image((id, size))`. One that a pane draws is shown as that pane's
    /// camera would be, with its exposure and the tone curve. Call it in each frame, since those may change.
    pub fn hud_texture(&mut self, texture: TextureId) -> Result<egui::TextureId> {
        let is_drawn = matches!(self.scene().texture(texture)?.image.texels(), Texels::Drawn);
        let exposure = self.camera_of(texture).map_or(1.0, |camera| camera.exposure);
        let curve = self.renderer().passes().tone_mapping().map_or(ToneCurve::None, |tone| tone.curve);
        let (painter, id) = (
            self.painter()?,
            egui::TextureId::User(BuildHasherDefault::<DefaultHasher>::new().hash_one(texture)),
        );
        painter.of_scene.insert(id, SceneImage { texture, tone: is_drawn.then_some((exposure, curve)) });
        Ok(id)
    }

    fn painter(&mut self) -> Result<&mut Painter> {
        if self.find_pass_mut::<Painter>().is_err() {
            self.add_pass(Stage::Hud, Painter::default())?;
        }
        self.find_pass_mut()
    }

    /// egui's state: its style, its fonts and its textures.
    pub fn hud_context(&self) -> &egui::Context {
        &self.hud.context
    }

    /// For a game's own loop: gives the next [`hud`](Self::hud) its events, and returns what the last one asked of
    /// the window.
    pub fn exchange_hud_events(&mut self, input: egui::RawInput) -> egui::PlatformOutput {
        self.hud.input = input;
        std::mem::take(&mut self.hud.output)
    }

    pub(crate) fn clear_hud(&mut self) {
        self.hud.repaint_in = None;
        self.find_pass_mut::<Painter>().into_iter().for_each(|painter| painter.primitives.clear());
    }
}
