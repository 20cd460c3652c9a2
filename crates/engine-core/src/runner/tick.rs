use std::{cell::RefCell, path::PathBuf, task::Waker, time::Duration};

use serde::{Serialize, de::DeserializeOwned};

use super::Input;
use crate::{Error, Result};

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
    /// Events for the page, as JSON.
    pub(super) events: Vec<String>,
}

/// The argument of a game's update function: the frame's time and input, and methods that control the window.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Tick {
    /// Seconds since the first frame. Time stands still while the runner sleeps or is suspended.
    pub seconds: f32,
    /// Seconds since the last frame. A wait imposed by the system, as in a hidden tab, counts for at most
    /// 0.25 seconds.
    pub delta: f32,
    /// The keys, the mouse and the touches.
    pub input: Input,
    /// Whether the window is fullscreen.
    pub is_fullscreen: bool,
    /// Whether the lock from [`lock_pointer`](Self::lock_pointer) is in effect. Escape in a browser, or
    /// switching windows on a desktop, releases the pointer until the next click.
    pub is_pointer_locked: bool,
    /// The error that kept the last frame from being drawn, if that frame called
    /// [`allow_failure`](Self::allow_failure).
    pub failure: Option<Error>,
    pub(super) requests: RefCell<Requests>,
    pub(super) waker: Option<Waker>,
    /// What the page has sent since the last frame, as JSON.
    pub(super) orders: Vec<String>,
}

impl Tick {
    /// What the page has sent with `game.js`'s `sendOrder` since the last frame, in order, each read from its JSON. An order
    /// wakes a sleeping game, and waits for one that has not started. Outside a browser there are none.
    pub fn orders<T: DeserializeOwned>(&self) -> impl Iterator<Item = Result<T>> {
        self.orders.iter().map(|order| {
            serde_json::from_str(order)
                .map_err(|error| Error::Order { order: order.clone(), reason: error.to_string() })
        })
    }

    /// Sends the page an `engine-event` on the canvas, whose `detail` is the value as JSON would hold it. Outside a
    /// browser nothing receives it.
    pub fn send_event(&self, event: &impl Serialize) -> Result<()> {
        let json = serde_json::to_string(event).map_err(|error| Error::Event(error.to_string()))?;
        self.requests.borrow_mut().events.push(json);
        Ok(())
    }

    /// Exits the event loop after this frame.
    pub fn exit(&self) {
        self.requests.borrow_mut().exits = true;
    }

    /// Redraws on demand: no frame follows this one until there is input, or the engine
    /// [needs one](crate::Engine::next_frame_in).
    pub fn sleep(&self) {
        self.requests.borrow_mut().sleeps = true;
    }

    /// Caps the frame rate from now on, to save battery: frames are `frame_time` apart on average, whatever
    /// input arrives. Zero removes the cap.
    pub fn set_min_frame_time(&self, frame_time: Duration) {
        self.requests.borrow_mut().frame_time = Some(frame_time);
    }

    /// A waker that ends a [`sleep`](Self::sleep), from another thread or from a page's event handler.
    pub fn waker(&self) -> &Waker {
        self.waker.as_ref().unwrap_or(Waker::noop())
    }

    /// Keeps the loop running if this frame cannot be drawn. The next tick then has the error in
    /// [`failure`](Self::failure).
    pub fn allow_failure(&self) {
        self.requests.borrow_mut().may_fail = true;
    }

    /// Enters or leaves borderless fullscreen.
    pub fn set_fullscreen(&self, is_on: bool) {
        self.requests.borrow_mut().fullscreen = Some(is_on);
    }

    /// Locks or releases the pointer. A locked pointer is hidden and kept in the window, and its movement is
    /// in [`Input::motion`].
    pub fn lock_pointer(&self, is_on: bool) {
        self.requests.borrow_mut().pointer_lock = Some(is_on);
    }

    /// Sets the window's title. In a browser this sets the page's title, if the canvas has the attribute
    /// `data-sets-title`.
    pub fn set_title(&self, title: impl Into<String>) {
        self.requests.borrow_mut().title = Some(title.into());
    }

    /// Saves this frame as a PNG file or, in a browser, as a download. A failure is logged, and the game goes
    /// on.
    pub fn save_screenshot(&self, path: impl Into<PathBuf>) {
        self.requests.borrow_mut().screenshot = Some(path.into());
    }
}
