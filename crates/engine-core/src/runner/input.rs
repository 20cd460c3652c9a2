use std::{collections::HashSet, path::PathBuf};

use glam::Vec2;
use winit::{
    dpi::PhysicalPosition,
    event::{KeyEvent, MouseScrollDelta, TouchPhase, WindowEvent},
    keyboard::{Key, NamedKey, PhysicalKey},
};

use super::{KeyCode, MouseButton};

/// Logical pixels for each line of scrolling. Touchpads scroll in pixels, and wheels in lines.
const PIXELS_PER_LINE: f32 = 40.0;

/// A physical key or a mouse button. [`KeyCode`] and [`MouseButton`] both convert into a `Button`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the types say it")]
pub enum Button {
    Key(KeyCode),
    Mouse(MouseButton),
}

impl From<KeyCode> for Button {
    fn from(key: KeyCode) -> Self {
        Self::Key(key)
    }
}

impl From<MouseButton> for Button {
    fn from(button: MouseButton) -> Self {
        Self::Mouse(button)
    }
}

/// A finger on the screen.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Touch {
    /// The touch's ID, which stays the same until the finger is lifted.
    pub id: u64,
    /// The finger's position, in pixels from the top left.
    pub position: Vec2,
    /// How far the finger moved since the last frame, in pixels.
    pub motion: Vec2,
    /// Whether the touch began since the last frame.
    pub is_new: bool,
    /// Whether the touch has ended, so that this is the last frame that lists it.
    pub is_lifted: bool,
    /// Whether the system cancelled the touch, for example to scroll a page. `is_lifted` is then true too,
    /// but the touch should not count as a tap.
    pub is_cancelled: bool,
}

/// The state of the keyboard, the mouse and the touches in this frame. Events that the HUD consumed are left
/// out.
#[derive(Debug, Default)]
pub struct Input {
    held: HashSet<Button>,
    pressed: HashSet<Button>,
    released: HashSet<Button>,
    drags: Vec<(Button, Vec2)>,
    cursor: Option<Vec2>,
    pub(super) motion: Vec2,
    scroll: f32,
    touches: Vec<Touch>,
    pub(super) dropped_files: Vec<PathBuf>,
    pub(super) pixel_ratio: Option<f32>,
    /// The seconds that this frame's input covers.
    pub(super) delta: f32,
}

fn pixels(position: PhysicalPosition<f64>) -> Vec2 {
    Vec2::new(position.x as f32, position.y as f32)
}

impl Input {
    /// Whether a key or a button is down.
    pub fn is_held(&self, button: impl Into<Button>) -> bool {
        self.held.contains(&button.into())
    }

    /// Whether a key or a button was pressed since the last frame.
    pub fn was_pressed(&self, button: impl Into<Button>) -> bool {
        self.pressed.contains(&button.into())
    }

    /// Whether a key or a button was released since the last frame. Losing the focus releases all that are
    /// down.
    pub fn was_released(&self, button: impl Into<Button>) -> bool {
        self.released.contains(&button.into())
    }

    /// An input axis made of two buttons: -1 if only `negative` is down, 1 if only `positive` is, and
    /// otherwise 0.
    pub fn axis(&self, negative: impl Into<Button>, positive: impl Into<Button>) -> f32 {
        f32::from(self.is_held(positive)) - f32::from(self.is_held(negative))
    }

    /// Where the cursor last was, in pixels from the top left.
    pub fn cursor(&self) -> Option<Vec2> {
        self.cursor
    }

    /// How far the cursor moved since the last frame while a button was down, in pixels.
    pub fn drag(&self, button: impl Into<Button>) -> Vec2 {
        let button = button.into();
        self.drags.iter().filter(|(held, _)| *held == button).map(|(_, motion)| motion).sum()
    }

    /// The raw mouse movement since the last frame. Only movement while the pointer is locked counts.
    pub fn motion(&self) -> Vec2 {
        self.motion
    }

    /// How far the wheel turned since the last frame, in lines. Away from the user is positive.
    pub fn scroll(&self) -> f32 {
        self.scroll
    }

    /// The current touches, in the order in which they began.
    pub fn touches(&self) -> &[Touch] {
        &self.touches
    }

    /// The device pixel ratio: physical pixels per logical pixel. Divide a drag by this ratio to get the same
    /// speed on every display.
    pub fn pixel_ratio(&self) -> f32 {
        self.pixel_ratio.unwrap_or(1.0)
    }

    /// The files that were dropped on the window since the last frame. In a browser the paths are not URLs,
    /// but the engine can still load them.
    pub fn dropped_files(&self) -> &[PathBuf] {
        &self.dropped_files
    }

    /// Applies a window event. An event that the HUD consumed (`is_taken`) starts no press or touch, but
    /// still ends one.
    pub(super) fn handle(&mut self, event: &WindowEvent, is_taken: bool) {
        match *event {
            WindowEvent::KeyboardInput {
                event: KeyEvent { physical_key: PhysicalKey::Code(key), state, .. },
                is_synthetic,
                ..
            } if let Some(key) = KeyCode::of(key) => {
                self.set(key.into(), state.is_pressed(), is_taken || is_synthetic)
            }
            // Android's Back button has no physical key code, so it is reported as Escape.
            WindowEvent::KeyboardInput {
                event: KeyEvent { logical_key: Key::Named(NamedKey::BrowserBack), state, .. },
                ..
            } if cfg!(target_os = "android") => {
                self.set(KeyCode::Escape.into(), state.is_pressed(), is_taken)
            }
            WindowEvent::MouseInput { state, button, .. } if let Some(button) = MouseButton::of(button) => {
                self.set(button.into(), state.is_pressed(), is_taken)
            }
            WindowEvent::CursorMoved { position, .. } => {
                let motion =
                    pixels(position) - self.cursor.replace(pixels(position)).unwrap_or(pixels(position));
                self.drags.extend(self.held.iter().map(|&button| (button, motion)));
            }
            WindowEvent::MouseWheel { delta, .. } if !is_taken => {
                self.scroll += match delta {
                    MouseScrollDelta::LineDelta(_, lines) => lines,
                    MouseScrollDelta::PixelDelta(delta) => {
                        pixels(delta).y / self.pixel_ratio() / PIXELS_PER_LINE
                    }
                }
            }
            WindowEvent::Touch(touch) => self.touch(touch.id, touch.phase, pixels(touch.location), is_taken),
            WindowEvent::DroppedFile(ref path) => self.dropped_files.push(path.clone()),
            WindowEvent::Focused(false) => self.released.extend(self.held.drain()),
            _ => {}
        }
    }

    fn set(&mut self, button: Button, is_down: bool, is_taken: bool) {
        if is_down && !is_taken && self.held.insert(button) {
            self.pressed.insert(button);
        } else if !is_down && self.held.remove(&button) {
            self.released.insert(button);
        }
    }

    pub(super) fn touch(&mut self, id: u64, phase: TouchPhase, position: Vec2, is_taken: bool) {
        if let Some(touch) = self.touches.iter_mut().find(|touch| touch.id == id && !touch.is_lifted) {
            (touch.is_lifted, touch.is_cancelled) =
                (matches!(phase, TouchPhase::Ended | TouchPhase::Cancelled), phase == TouchPhase::Cancelled);
            // A browser gives a cancelled touch no position.
            if !touch.is_cancelled {
                touch.motion += position - std::mem::replace(&mut touch.position, position);
            }
        } else if phase == TouchPhase::Started && !is_taken {
            let (motion, is_lifted, is_cancelled) = (Vec2::ZERO, false, false);
            self.touches.push(Touch { id, position, motion, is_new: true, is_lifted, is_cancelled });
        }
    }

    /// Releases every button and cancels every touch, since their release events may never arrive.
    pub(super) fn let_go(&mut self) {
        self.released.extend(self.held.drain());
        for touch in self.touches.iter_mut().filter(|touch| !touch.is_lifted) {
            (touch.is_lifted, touch.is_cancelled) = (true, true);
        }
    }

    pub(super) fn end_frame(&mut self) {
        let touches = self.touches.iter().filter(|touch| !touch.is_lifted);
        let touches = touches.map(|&touch| Touch { motion: Vec2::ZERO, is_new: false, ..touch }).collect();
        *self = Self {
            held: std::mem::take(&mut self.held),
            cursor: self.cursor,
            pixel_ratio: self.pixel_ratio,
            touches,
            ..Self::default()
        };
    }
}
