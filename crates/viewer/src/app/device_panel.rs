//! The panel for the device: its level, what it was granted, and where a frame's time goes.

use std::collections::VecDeque;

use engine_core::{
    egui::{self, CollapsingHeader, Grid, Ui},
    prelude::*,
};

use super::{
    GRAPHED_FRAMES,
    controls::name_of,
    layout::{PANEL_WIDTH, failure_color},
};
use crate::{
    cli::{DeviceArgs, LevelName},
    device_info::{GBufferBudget, Info},
};

const LEVELS: [(Level, LevelName); 3] = [
    (Level::Core, LevelName::Core),
    (Level::Compat, LevelName::Compat),
    (Level::Fallback, LevelName::Fallback),
];

pub(super) fn show(ui: &mut Ui, engine: &mut Engine, args: &mut DeviceArgs, frame_seconds: &VecDeque<f32>) {
    // A table may be wider. What fills the width must not keep the window so wide once that is closed.
    ui.set_max_width(PANEL_WIDTH);
    let (gpu, info) = (engine.gpu().clone(), Info::of(engine.gpu().device()));
    ui.horizontal(|ui| {
        for (level, name) in LEVELS {
            let button = egui::Button::selectable(level == gpu.profile().level, level.name());
            let button = ui.add_enabled(level <= gpu.device().report().support.level, button);
            if button.on_disabled_hover_text("The adapter does not offer it").clicked() {
                args.level = Some(name);
            }
        }
        ui.checkbox(&mut args.floor, "Floor").on_hover_text("Grant nothing optional");
    });
    let adapter = if info.adapter.is_empty() { "An unnamed adapter" } else { &info.adapter };
    ui.label(format!("{adapter} ({}{})", info.backend, if info.software { ", software" } else { "" }));
    let asked = args.level.as_ref().map_or("the default".to_owned(), name_of);
    ui.label(format!("Asked for {asked}; granted {}; the adapter offers {}", info.level, info.adapter_level));
    budget(ui, &info.gbuffer);
    graph(ui, frame_seconds);
    if let Some(frame) = engine.last_frame() {
        ui.label(format!(
            "{} draws, {} objects, {} lights",
            frame.work.draws, frame.visible_objects, frame.visible_lights
        ));
    }
    CollapsingHeader::new("Passes").default_open(true).show(ui, |ui| pass_times(ui, engine));
    CollapsingHeader::new("Features").show(ui, |ui| {
        let rows = info.features.iter().map(|row| {
            [row.name.to_owned(), (if row.granted { "yes" } else { "no" }).to_owned(), row.why.clone()]
        });
        table(ui, ["Feature", "Granted", "Why"], rows);
    });
    CollapsingHeader::new("Limits").show(ui, |ui| {
        let rows = info.limits.iter().map(|row| {
            [row.name.to_owned(), row.floor.to_string(), row.adapter.to_string(), row.granted.to_string()]
        });
        table(ui, ["Limit", "Floor", "Adapter", "Granted"], rows);
    });
}

fn table<const N: usize>(ui: &mut Ui, headings: [&str; N], rows: impl Iterator<Item = [String; N]>) {
    Grid::new(headings[0]).striped(true).spacing([12.0, 0.0]).show(ui, |ui| {
        headings.into_iter().for_each(|heading| _ = ui.strong(heading));
        for row in rows {
            ui.end_row();
            row.into_iter().for_each(|cell| _ = ui.label(cell));
        }
    });
}

fn budget(ui: &mut Ui, budget: &GBufferBudget) {
    let GBufferBudget { attachments, bytes_per_sample, max_attachments, max_bytes_per_sample, detail } =
        budget;
    let Some((attachments, bytes)) = attachments.zip(*bytes_per_sample) else {
        ui.colored_label(failure_color(ui.visuals()), detail);
        return;
    };
    let text =
        format!("G-buffer: {bytes}/{max_bytes_per_sample} bytes, {attachments}/{max_attachments} targets");
    ui.add(egui::ProgressBar::new(bytes as f32 / *max_bytes_per_sample as f32).text(text))
        .on_hover_text(detail);
}

fn graph(ui: &mut Ui, frame_seconds: &VecDeque<f32>) {
    let slowest = frame_seconds.iter().copied().fold(0.0, f32::max);
    let (area, painter) = ui.allocate_painter(egui::vec2(ui.available_width(), 56.0), egui::Sense::hover());
    let (rect, visuals) = (area.rect, ui.visuals());
    painter.rect_filled(rect, 2.0, visuals.extreme_bg_color);
    for (age, seconds) in frame_seconds.iter().rev().enumerate() {
        let x = rect.right() - (age as f32 + 0.5) / GRAPHED_FRAMES as f32 * rect.width();
        let top = rect.bottom() - seconds / slowest * rect.height() * 0.7;
        painter.vline(x, top..=rect.bottom(), (1.5, visuals.selection.bg_fill));
    }
    let text = frame_seconds.back().map_or("Frame time: no frames in a row yet".to_owned(), |last| {
        format!("Frame time {:.1} ms, at most {:.1}", last * 1e3, slowest * 1e3)
    });
    let font = egui::TextStyle::Body.resolve(ui.style());
    painter.text(
        rect.left_top() + egui::vec2(4.0, 1.0),
        egui::Align2::LEFT_TOP,
        text,
        font,
        visuals.text_color(),
    );
}

/// Steps that share a label are added up.
fn pass_times(ui: &mut Ui, engine: &mut Engine) {
    if !engine.gpu().capabilities().has_timestamps() {
        ui.label("The device was not granted timestamps");
        return;
    }
    engine.renderer_mut().is_timed = true;
    let mut sums = Vec::<(&str, f32)>::new();
    for time in engine.renderer().pass_times() {
        match sums.iter_mut().find(|(label, _)| *label == time.label) {
            Some((_, sum)) => *sum += time.duration.as_secs_f32(),
            None => sums.push((&time.label, time.duration.as_secs_f32())),
        }
    }
    table(
        ui,
        ["Pass", "GPU ms"],
        sums.into_iter().map(|(label, sum)| [label.to_owned(), format!("{:.2}", sum * 1e3)]),
    );
}
