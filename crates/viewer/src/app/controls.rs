//! The panel for the scene and the picture.

use clap::ValueEnum;
use engine_core::{
    egui::{self, ComboBox, Slider, Ui},
    prelude::*,
    render::RenderPath,
};

use super::{App, Wish, drops};
use crate::{
    cli::{ChannelName, PathName, ShowArgs, SmoothingName, Switch},
    scenes::BuiltIn,
};

const STOPS: f32 = 20.0;

pub(super) fn name_of(value: &impl ValueEnum) -> String {
    value.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
}

/// A row with a list to choose from. Returns what was chosen in this frame.
fn list<T>(
    ui: &mut Ui,
    label: &str,
    current: &str,
    items: impl IntoIterator<Item = (T, String)>,
) -> Option<T> {
    ui.label(label);
    let chosen =
        ComboBox::from_id_salt(label).width(150.0).height(400.0).truncate().selected_text(current).show_ui(
            ui,
            |ui| {
                items.into_iter().fold(None, |chosen, (item, name)| {
                    ui.selectable_label(name == current, name).clicked().then_some(item).or(chosen)
                })
            },
        );
    ui.end_row();
    chosen.inner.flatten()
}

fn named<T: ValueEnum + Copy>(ui: &mut Ui, label: &str, current: T) -> Option<T> {
    list(ui, label, &name_of(&current), T::value_variants().iter().map(|value| (*value, name_of(value))))
}

fn slider(ui: &mut Ui, label: &str, slider: Slider) -> bool {
    ui.label(label);
    let has_changed = ui.add(slider.max_decimals(2).clamping(egui::SliderClamping::Edits)).changed();
    ui.end_row();
    has_changed
}

fn effect(ui: &mut Ui, label: &str, mut is_on: bool, flag: &mut Option<Switch>) {
    if ui.checkbox(&mut is_on, label).changed() {
        *flag = Some(if is_on { Switch::On } else { Switch::Off });
    }
}

impl App {
    fn path_row(&mut self, ui: &mut Ui) {
        let hint = if cfg!(target_arch = "wasm32") {
            "Drop files, or type a URL"
        } else {
            "Drop files, or type a path"
        };
        let field = ui.add(
            egui::TextEdit::singleline(&mut self.typed_path)
                .hint_text(hint)
                .align(egui::Align2::LEFT_CENTER)
                .desired_width(170.0),
        );
        #[cfg(target_arch = "wasm32")]
        if field.clicked() && ui.input(egui::InputState::has_touch_screen) {
            field.surrender_focus();
            self.wishes.push(Wish::AskForUrl);
        }
        let is_entered = field.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter));
        self.wishes.extend((ui.button("Load").clicked() || is_entered).then_some(Wish::OpenTyped));
    }

    pub(super) fn controls(&mut self, ui: &mut Ui, engine: &mut Engine, args: &mut ShowArgs) {
        ui.horizontal(|ui| self.path_row(ui));
        egui::Grid::new("scene").show(ui, |ui| {
            let current =
                drops::bare(&args.subject).file_name().unwrap_or_default().to_string_lossy().into_owned();
            let scenes = BuiltIn::ALL.map(|scene| (scene, scene.name().to_owned()));
            self.wishes.extend(
                list(ui, "Scene", &current, scenes).map(|scene| Wish::Open(vec![scene.name().into()])),
            );
            if let Some(path) = &args.env {
                ui.label("Environment");
                let clear = ui.button("Clear").on_hover_text(path.display().to_string());
                self.wishes.extend(clear.clicked().then_some(Wish::ClearEnvironment));
                ui.end_row();
            }
            self.model_rows(ui, engine, args);
            self.time_rows(ui);
            self.picture_rows(ui, engine, args);
        });
        ui.horizontal_wrapped(|ui| {
            let settings = engine.renderer().settings();
            effect(ui, "Shadows", settings.shadows, &mut args.effects.shadows);
            effect(ui, "Occlusion", settings.ambient_occlusion, &mut args.effects.ao);
            effect(ui, "Bloom", settings.bloom, &mut args.effects.bloom);
            effect(ui, "LOD", engine.renderer().levels_of_detail.is_some(), &mut args.effects.lod);
            let mut is_smooth = settings.smoothing != Smoothing::Off;
            if ui.checkbox(&mut is_smooth, "AA").changed() {
                args.effects.aa = Some(if is_smooth { SmoothingName::On } else { SmoothingName::Off });
            }
            for (label, flag) in
                [("Cull hidden", &mut args.effects.cull_hidden), ("Probes", &mut args.effects.gi_probes)]
            {
                let mut is_on = *flag == Some(Switch::On);
                if ui.checkbox(&mut is_on, label).changed() {
                    *flag = is_on.then_some(Switch::On);
                }
            }
            let flags = [
                ("GI", &mut args.effects.gi),
                ("Reflections", &mut args.effects.reflections),
                ("Adapt", &mut args.effects.auto_exposure),
            ];
            for ((label, flag), mut is_on) in flags.into_iter().zip(self.show.light_transport()) {
                if ui.checkbox(&mut is_on, label).changed() {
                    *flag = Some(if is_on { Switch::On } else { Switch::Off });
                }
            }
        });
        ui.horizontal(|ui| {
            self.wishes.extend(ui.button("Frame (F)").clicked().then_some(Wish::ResetCamera));
            self.wishes.extend(ui.button("Screenshot (P)").clicked().then_some(Wish::Screenshot));
        });
    }

    fn model_rows(&self, ui: &mut Ui, engine: &Engine, args: &mut ShowArgs) {
        let Some(exhibit) = &self.show.exhibit else { return };
        let mut row = |label,
                       flag: &mut Option<String>,
                       current: &str,
                       none: (Option<&str>, &str),
                       names: Vec<String>| {
            let items = names.iter().map(|name| (Some(name.clone()), name.clone()));
            let items = [(none.0.map(str::to_owned), none.1.to_owned())].into_iter().chain(items);
            if let Some(chosen) = (!names.is_empty()).then(|| list(ui, label, current, items)).flatten() {
                *flag = chosen;
            }
        };
        let cameras = self.show.cameras(engine.scene()).into_iter().enumerate();
        let cameras = cameras.map(|(index, (_, name))| name.map_or_else(|| index.to_string(), str::to_owned));
        let current = args.camera.clone().unwrap_or_else(|| "orbit".to_owned());
        row("Camera", &mut args.camera, &current, (None, "orbit"), cameras.collect());
        let variants = exhibit.model.variants().iter().map(|variant| variant.name.clone());
        let current = args.variant.clone().unwrap_or_else(|| "default".to_owned());
        row("Variant", &mut args.variant, &current, (None, "default"), variants.collect());
        let clips = exhibit.model.clips();
        let clips =
            clips.iter().map(|clip| clip.name()).chain((clips.len() > 1).then_some("all")).map(str::to_owned);
        let current = match &exhibit.clips[..] {
            [] => "none",
            [only] => only.name(),
            _ => "all",
        };
        row("Animation", &mut args.animation, current, (Some("none"), "none"), clips.collect());
    }

    fn time_rows(&mut self, ui: &mut Ui) {
        if !self.show.is_animated() {
            return;
        }
        let clock = &mut self.clock;
        clock.is_running ^= ui.button(if clock.is_running { "Pause" } else { "Play" }).clicked();
        match self.show.exhibit.as_ref().and_then(|exhibit| exhibit.duration()) {
            Some(duration) => {
                let mut within = if clock.seconds == duration {
                    duration
                } else {
                    clock.seconds.rem_euclid(duration.max(1e-6))
                };
                let scrubber = Slider::new(&mut within, 0.0..=duration).clamping(egui::SliderClamping::Edits);
                if ui.add(scrubber.fixed_decimals(2).suffix(" s")).changed() {
                    (clock.seconds, clock.is_running) = (within, false);
                }
            }
            None => {
                _ = ui.add(
                    egui::DragValue::new(&mut clock.seconds)
                        .speed(0.02)
                        .fixed_decimals(2)
                        .range(-1e6..=1e6)
                        .suffix(" s"),
                )
            }
        }
        ui.end_row();
        slider(ui, "Speed", Slider::new(&mut clock.speed, -2.0..=2.0));
    }

    fn picture_rows(&self, ui: &mut Ui, engine: &Engine, args: &mut ShowArgs) {
        let mut stops = self.show.exposure().log2();
        if slider(ui, "Exposure", Slider::new(&mut stops, -STOPS..=STOPS / 2.0).suffix(" EV")) {
            args.exposure = Some(stops.exp2());
        }
        args.tonemap = named(ui, "Tone map", self.show.curve(engine.scene())).or(args.tonemap);
        args.quality = named(ui, "Quality", args.quality).unwrap_or(args.quality);
        let path = if engine.renderer().path_for(engine.scene()) == RenderPath::Forward {
            PathName::Forward
        } else {
            PathName::Deferred
        };
        args.path = named(ui, "Path", path).or(args.path);
        slider(ui, "Scale", Slider::new(&mut args.scale, 0.1..=2.0));
        let name = |view: &Option<ChannelName>| view.as_ref().map_or("picture".to_owned(), name_of);
        let views = [None].into_iter().chain(ChannelName::value_variants().iter().copied().map(Some));
        args.view =
            list(ui, "View", &name(&args.view), views.map(|view| (view, name(&view)))).unwrap_or(args.view);
    }
}
