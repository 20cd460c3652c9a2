//! Where the panels and the messages go, on a desktop and on a phone.

use engine_core::{
    egui::{self, Align2, Color32, Context, ScrollArea, Ui, Window},
    prelude::*,
    render::Progress,
};

use super::{App, Message, Panels, Tab, Wish, device_panel, drops};
use crate::cli::ShowArgs;

/// On a narrower screen the panels share one window, and start closed.
const ROOMY_WIDTH: f32 = 900.0;
const WIDEST_SHEET: f32 = 420.0;
pub(super) const PANEL_WIDTH: f32 = 250.0;
const MARGIN: f32 = 8.0;
/// A window's frame and margins, on both sides.
const TRIM: f32 = 2.0 * (MARGIN + 8.0);
const FINGER: f32 = 32.0;
/// A shorter wait gets no bar, which would only flash.
const UNNOTICED_FRAMES: u32 = 15;

/// egui's own red is too faint on either theme.
pub(super) fn failure_color(visuals: &egui::Visuals) -> Color32 {
    if visuals.dark_mode { Color32::LIGHT_RED } else { Color32::DARK_RED }
}

fn up_to(height: f32) -> ScrollArea {
    ScrollArea::vertical().max_height(height).min_scrolled_height(height)
}

fn sheet(name: &str, screen: egui::Vec2) -> Window<'_> {
    let width = screen.x.min(WIDEST_SHEET) - TRIM;
    Window::new(name).title_bar(false).resizable(false).default_width(width).max_width(width)
}

impl App {
    pub(super) fn lay_out(&mut self, context: &Context, engine: &mut Engine, args: &mut ShowArgs) {
        let screen = context.content_rect().size();
        let is_roomy = screen.x >= ROOMY_WIDTH;
        let least_height = if is_roomy { egui::Spacing::default().interact_size.y } else { FINGER };
        context.all_styles_mut(|style| style.spacing.interact_size.y = least_height);
        self.status(context, screen, engine.renderer().progress());
        match self.panels {
            Panels::Hidden => {}
            Panels::Tucked => {
                let corner =
                    egui::Area::new(egui::Id::unique("tucked")).anchor(Align2::LEFT_TOP, [MARGIN; 2]);
                if corner.show(context, |ui| ui.button("Panels").clicked()).inner {
                    self.panels = Panels::Shown;
                }
            }
            Panels::Shown if is_roomy => {
                for (tab, title, corner, x) in [
                    (Tab::Scene, "Scene", Align2::LEFT_TOP, MARGIN),
                    (Tab::Device, "Device", Align2::RIGHT_TOP, -MARGIN),
                ] {
                    let window = Window::new(title)
                        .auto_sized()
                        .default_width(PANEL_WIDTH)
                        .anchor(corner, [x, MARGIN]);
                    window.show(context, |ui| {
                        if tab == Tab::Scene {
                            ui.horizontal(|ui| self.main_buttons(ui));
                        }
                        up_to(screen.y - 100.0).show(ui, |ui| self.panel(ui, tab, engine, args));
                    });
                }
            }
            Panels::Shown => {
                let window = sheet("Panels", screen).anchor(Align2::LEFT_TOP, [MARGIN; 2]);
                window.show(context, |ui| self.tabs(ui, screen, engine, args));
            }
        }
    }

    fn tabs(&mut self, ui: &mut Ui, screen: egui::Vec2, engine: &mut Engine, args: &mut ShowArgs) {
        ui.horizontal(|ui| {
            self.main_buttons(ui);
            for (tab, title) in [(Tab::Scene, "Scene"), (Tab::Device, "Device")] {
                let is_open = self.open_tab == Some(tab);
                if ui.add(egui::Button::new(title).selected(is_open)).clicked() {
                    self.open_tab = (!is_open).then_some(tab);
                }
            }
        });
        // Some of the scene stays in sight, below the panel or beside it.
        let height = if screen.x < 2.0 * WIDEST_SHEET { screen.y / 2.0 } else { screen.y } - FINGER - TRIM;
        if let Some(tab) = self.open_tab {
            up_to(height).hscroll(true).show(ui, |ui| self.panel(ui, tab, engine, args));
        }
    }

    fn main_buttons(&mut self, ui: &mut Ui) {
        if ui.button("Hide").on_hover_text("H").clicked() {
            self.panels = Panels::Tucked;
        }
        self.wishes.extend(ui.button("Open…").clicked().then_some(Wish::Choose));
    }

    fn panel(&mut self, ui: &mut Ui, tab: Tab, engine: &mut Engine, args: &mut ShowArgs) {
        match tab {
            Tab::Scene => self.controls(ui, engine, args),
            Tab::Device => device_panel::show(ui, engine, &mut args.device, &self.frame_seconds),
        }
    }

    fn status(&mut self, context: &Context, screen: egui::Vec2, preparing: Progress) {
        let is_preparing = preparing.frames() > UNNOTICED_FRAMES && self.panels != Panels::Hidden;
        let is_settling = self.settling_frames > UNNOTICED_FRAMES && self.panels != Panels::Hidden;
        if self.openings.progress().next().is_none()
            && self.message.is_none()
            && !is_preparing
            && !is_settling
        {
            return;
        }
        let window = sheet("Status", screen).order(egui::Order::Foreground);
        window.anchor(Align2::LEFT_BOTTOM, [MARGIN, -MARGIN]).show(context, |ui| {
            ui.visuals_mut().override_text_color = Some(ui.visuals().strong_text_color());
            if let Some(message) = &self.message {
                let (text, color) = match message {
                    Message::Note(text) => (text, ui.visuals().strong_text_color()),
                    Message::Failure(text) => (text, failure_color(ui.visuals())),
                };
                ScrollArea::vertical()
                    .max_height(screen.y / 3.0)
                    .show(ui, |ui| ui.colored_label(color, text));
                self.message.take_if(|_| ui.button("OK").clicked());
            }
            if is_preparing {
                ui.label("Preparing");
                ui.add(egui::ProgressBar::new(preparing.share()).desired_height(8.0));
            }
            if is_settling {
                ui.label("The light is settling");
            }
            for (part, path, progress) in self.openings.progress() {
                let name = drops::bare(path).file_name().unwrap_or(path.as_os_str()).display();
                ui.add(egui::Label::new(format!("Loading {name}")).truncate());
                ui.horizontal(|ui| {
                    self.wishes.extend(ui.button("Cancel").clicked().then_some(Wish::Cancel(part)));
                    ui.add(egui::ProgressBar::new(progress).desired_height(8.0));
                });
            }
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn messages_have_the_contrast_that_wcag_asks_for_in_both_themes() {
        let luminance = |color| {
            let linear = egui::Rgba::from(color);
            0.2126 * linear.r() + 0.7152 * linear.g() + 0.0722 * linear.b() + 0.05
        };
        for theme in [egui::Visuals::dark(), egui::Visuals::light()] {
            for text in [failure_color(&theme), theme.strong_text_color()] {
                let ratio: f32 = luminance(text) / luminance(theme.window_fill);
                assert!(ratio.max(ratio.recip()) >= 4.5, "{text:?}: {ratio}");
            }
        }
    }
}
