//! Passes window events to the HUD, and the HUD's platform output back to the window.

use winit::{
    event::{KeyEvent, WindowEvent},
    keyboard::{Key, NamedKey},
    window::Window,
};

use super::Host;
use crate::Engine;

pub(super) struct HudEvents(egui_winit::State);

impl HudEvents {
    pub(super) fn new(engine: &Engine, window: &Window) -> Self {
        let context = engine.hud_context().clone();
        Self(egui_winit::State::new(context, egui::ViewportId::ROOT, window, None, window.theme(), None))
    }

    /// Passes an event to egui, and returns whether the HUD consumes the event.
    pub(super) fn handle(&mut self, engine: &Engine, window: &Window, event: &WindowEvent) -> bool {
        // Tab moves the focus on, but gives none: a widget that has the focus takes every key from the game.
        if let WindowEvent::KeyboardInput {
            event: KeyEvent { logical_key: Key::Named(NamedKey::Tab), .. },
            ..
        } = event
            && engine.hud_context().memory(|memory| memory.focused().is_none())
        {
            return false;
        }
        let is_consumed = self.0.on_window_event(window, event).consumed;
        let is_used = match event {
            // egui decides by the pointer's previous position, which a new touch does not have.
            WindowEvent::Touch(touch) => {
                let pixel = egui::pos2(touch.location.x as f32, touch.location.y as f32);
                engine.hud.covers(pixel / egui_winit::pixels_per_point(engine.hud_context(), window))
            }
            _ => is_consumed,
        };
        // egui's answer is based on the last HUD that was shown, which may be long gone.
        is_used && engine.hud.repaint_in.is_some()
    }

    pub(super) fn exchange(&mut self, engine: &mut Engine, window: &Window, host: &Host) {
        let mut input = self.0.take_egui_input(window);
        input.events.extend(host.take_pasted_text().map(egui::Event::Paste));
        let asked = engine.exchange_hud_events(input);
        for command in &asked.commands {
            if let egui::OutputCommand::CopyText(text) = command {
                host.copy_text(text);
            }
        }
        self.0.handle_platform_output(window, asked);
    }
}
