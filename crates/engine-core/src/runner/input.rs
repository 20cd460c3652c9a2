use std::collections::HashSet;

use glam::Vec2;
use winit::{
    event::{KeyEvent, MouseButton, MouseScrollDelta, WindowEvent},
    keyboard::{KeyCode, PhysicalKey},
};

/// Touchpads scroll in pixels, and wheels in lines.
const PIXELS_PER_LINE: f32 = 40.0;

/// The keys and the mouse, as of this frame.
#[derive(Debug, Default)]
pub struct Input {
    held_keys: HashSet<KeyCode>,
    pressed_keys: HashSet<KeyCode>,
    held_buttons: HashSet<MouseButton>,
    drags: Vec<(MouseButton, Vec2)>,
    cursor: Option<Vec2>,
    scroll: f32,
}

impl Input {
    /// Whether a key is down.
    pub fn is_held(&self, key: KeyCode) -> bool {
        self.held_keys.contains(&key)
    }

    /// Whether a key went down since the last frame.
    pub fn was_pressed(&self, key: KeyCode) -> bool {
        self.pressed_keys.contains(&key)
    }

    /// Where the cursor is, in pixels from the top left.
    pub fn cursor(&self) -> Option<Vec2> {
        self.cursor
    }

    /// How far the cursor moved since the last frame while a button was down, in pixels.
    pub fn drag(&self, button: MouseButton) -> Vec2 {
        self.drags.iter().filter(|(held, _)| *held == button).map(|(_, motion)| motion).sum()
    }

    /// How far the wheel turned since the last frame, in lines. Away from the user is positive.
    pub fn scroll(&self) -> f32 {
        self.scroll
    }

    pub(super) fn handle(&mut self, event: &WindowEvent) {
        match *event {
            WindowEvent::KeyboardInput {
                event: KeyEvent { physical_key: PhysicalKey::Code(key), state, .. },
                is_synthetic,
                ..
            } => {
                if !state.is_pressed() {
                    self.held_keys.remove(&key);
                } else if self.held_keys.insert(key) && !is_synthetic {
                    self.pressed_keys.insert(key);
                }
            }
            WindowEvent::MouseInput { state, button, .. } if state.is_pressed() => {
                _ = self.held_buttons.insert(button)
            }
            WindowEvent::MouseInput { button, .. } => _ = self.held_buttons.remove(&button),
            WindowEvent::CursorMoved { position, .. } => {
                let position = Vec2::new(position.x as f32, position.y as f32);
                let motion = position - self.cursor.replace(position).unwrap_or(position);
                self.drags.extend(self.held_buttons.iter().map(|&button| (button, motion)));
            }
            WindowEvent::MouseWheel { delta: MouseScrollDelta::LineDelta(_, lines), .. } => {
                self.scroll += lines
            }
            WindowEvent::MouseWheel { delta: MouseScrollDelta::PixelDelta(pixels), .. } => {
                self.scroll += pixels.y as f32 / PIXELS_PER_LINE
            }
            WindowEvent::Focused(false) => {
                self.held_keys.clear();
                self.held_buttons.clear();
            }
            _ => {}
        }
    }

    pub(super) fn end_frame(&mut self) {
        self.pressed_keys.clear();
        self.drags.clear();
        self.scroll = 0.0;
    }
}
