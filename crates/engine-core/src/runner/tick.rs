use std::{cell::RefCell, path::PathBuf, task::Waker, time::Duration};

use super::Input;
use crate::Error;

/// What a game has asked of the runner in one frame.
#[derive(Debug, Default)]
pub(super) struct Requests {
    pub(super) exits: bool,
    pub(super) sleeps: bool,
    pub(super) may_fail: bool,
    pub(super) frame_time: Option<Duration>,
    pub(super) fullscreen: Option<bool>,
    pub(super) pointer_lock: Option<bool>,
    pub(super) title: Option<String>,
    pub(super) screenshot: Option<PathBuf>,
}

/// What a game is told in each frame, and its way to the window.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Tick {
    /// Since the first frame. Time stands still while the runner sleeps or is suspended.
    pub seconds: f32,
    /// Since the last frame, in seconds. A wait for the system, as in a hidden tab, counts for at most 0.25.
    pub delta: f32,
    /// The keys, the mouse and the touches.
    pub input: Input,
    /// Whether the window fills its display.
    pub is_fullscreen: bool,
    /// Whether [`lock_pointer`](Self::lock_pointer) holds now. Escape frees the pointer in a browser, as another window
    /// does on a desktop, until the next click.
    pub is_pointer_locked: bool,
    /// Why the last frame was not drawn, if it [was allowed to fail](Self::allow_failure).
    pub failure: Option<Error>,
    pub(super) requests: RefCell<Requests>,
    pub(super) waker: Option<Waker>,
}

impl Tick {
    /// Ends the loop after this frame.
    pub fn exit(&self) {
        self.requests.borrow_mut().exits = true;
    }

    /// Redraws on demand: no frame follows this one until there is input, or the engine
    /// [needs one](crate::Engine::next_frame_in).
    pub fn sleep(&self) {
        self.requests.borrow_mut().sleeps = true;
    }

    /// Caps the frame rate from now on, to spare a battery: frames are this far apart on average, whatever input comes.
    /// Zero lifts the cap.
    pub fn set_min_frame_time(&self, frame_time: Duration) {
        self.requests.borrow_mut().frame_time = Some(frame_time);
    }

    /// Ends a [`sleep`](Self::sleep), from another thread or from a page's event handler.
    pub fn waker(&self) -> &Waker {
        self.waker.as_ref().unwrap_or(Waker::noop())
    }

    /// If this frame cannot be drawn, the loop goes on, and the next tick has the [`failure`](Self::failure).
    pub fn allow_failure(&self) {
        self.requests.borrow_mut().may_fail = true;
    }

    /// Fills the display, with no border, or returns to a window.
    pub fn set_fullscreen(&self, is_on: bool) {
        self.requests.borrow_mut().fullscreen = Some(is_on);
    }

    /// Hides the cursor and keeps it in the window, for [`Input::motion`]; or lets it go.
    pub fn lock_pointer(&self, is_on: bool) {
        self.requests.borrow_mut().pointer_lock = Some(is_on);
    }

    /// Changes the window's title, or that of a page whose canvas has the attribute `data-sets-title`.
    pub fn set_title(&self, title: impl Into<String>) {
        self.requests.borrow_mut().title = Some(title.into());
    }

    /// Saves this frame as a PNG file or, in a browser, as a download. A failure is logged, and the game goes on.
    pub fn save_screenshot(&self, path: impl Into<PathBuf>) {
        self.requests.borrow_mut().screenshot = Some(path.into());
    }
}
