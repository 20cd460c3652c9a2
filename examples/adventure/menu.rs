//! The HUD: health, the minimap and the settings.

use anyhow::Result;
use engine_core::{
    effects::{ColorGrading, IndirectLight},
    egui,
    prelude::*,
    scene::{Texture, TextureId},
};

use crate::{SOLID, controls::Controls, hero::Hero};

pub(crate) struct Menu {
    pub(crate) hour: f32,
    map: TextureId,
    is_open: bool,
    grading: f32,
    bounces: bool,
}

impl Menu {
    pub(crate) fn new(engine: &mut Engine, hero: &Hero) -> Result<Self> {
        let map = engine.scene_mut().add_texture(Texture::target(192, 192)?);
        let plain = Settings::default().quality(Quality::Low).shadows(false);
        engine.set_panes([Pane::texture(hero.cameras[1], map).settings(plain), Pane::new(hero.cameras[0])]);
        engine.add_built_in(ColorGrading::from_cube(include_bytes!("warm.cube"))?)?;
        let mut light = IndirectLight::default();
        (light.probes, light.layers) = (4096, SOLID | Layers::FIRST);
        engine.add_built_in(light)?;
        engine.renderer_mut().passes_mut().switch::<IndirectLight>(false);
        Ok(Self { hour: 16.3, map, is_open: false, grading: 1.0, bounces: false })
    }

    pub(crate) fn show(
        &mut self,
        engine: &mut Engine,
        tick: &Tick,
        controls: &Controls,
        hero: &Hero,
        foes: usize,
    ) -> Result<()> {
        self.is_open ^= tick.input.was_pressed(KeyCode::Escape);
        let map = engine.hud_texture(self.map)?;
        engine.hud(|ui, engine| {
            let screen = ui.ctx().content_rect();
            if let Some(death) = hero.death {
                ui.painter().rect_filled(
                    screen,
                    0.0,
                    egui::Color32::from_rgb(40, 0, 0).gamma_multiply(death),
                );
                let (place, font) = (screen.center(), egui::FontId::proportional(32.0));
                ui.painter().text(
                    place,
                    egui::Align2::CENTER_CENTER,
                    "You have fallen",
                    font,
                    egui::Color32::WHITE,
                );
            }
            controls.paint(ui);
            egui::Area::new(egui::Id::unique("map")).anchor(egui::Align2::RIGHT_TOP, [-12.0, 12.0]).show(
                ui.ctx(),
                |ui| {
                    ui.add(
                        egui::Image::new((map, egui::Vec2::splat((screen.width() / 4.0).min(128.0))))
                            .corner_radius(64),
                    );
                },
            );
            let status =
                egui::Window::new("status").title_bar(false).resizable(false).order(egui::Order::Foreground);
            status.fixed_pos([12.0, 12.0]).show(ui.ctx(), |ui| {
                ui.add(
                    egui::ProgressBar::new(hero.health)
                        .desired_width(160.0)
                        .desired_height(8.0)
                        .fill(egui::Color32::LIGHT_RED),
                );
                ui.label(if foes == 0 {
                    "The village is free!".to_owned()
                } else {
                    format!("Wardens left: {foes}")
                });
                ui.toggle_value(&mut self.is_open, "Settings");
                if self.is_open {
                    ui.horizontal(|ui| {
                        let pinned = &mut engine.renderer_mut().pins.quality;
                        ui.selectable_value(pinned, None, "Auto");
                        for quality in [Quality::Low, Quality::Medium, Quality::High] {
                            ui.selectable_value(pinned, Some(quality), format!("{quality:?}"));
                        }
                    });
                    ui.add(egui::Slider::new(&mut self.hour, 0.0..=24.0).text("Hour"));
                    ui.add(egui::Slider::new(&mut self.grading, 0.0..=1.0).text("Grading"));
                    ui.checkbox(&mut self.bounces, "Indirect light");
                }
            });
        })?;
        engine.find_pass_mut::<ColorGrading>()?.amount = self.grading;
        engine.renderer_mut().passes_mut().switch::<IndirectLight>(self.bounces);
        engine.scene_mut().set_paused(self.is_open);
        Ok(())
    }
}
