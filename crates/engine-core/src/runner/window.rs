//! A game in its window.

use std::{
    sync::{Arc, Weak},
    task::Wake,
    time::Duration,
};

use glam::DVec2;
use web_time::Instant;
use winit::{
    event::{ElementState, WindowEvent},
    event_loop::{ActiveEventLoop, ControlFlow},
    window::{CursorGrabMode, Fullscreen, Window},
};

use super::{Game, Host, Tick, tick::Requests};
use crate::{Engine, Error};

/// With nothing to present, nothing waits for the display, so the loop waits this long.
const SKIPPED_FRAME: Duration = Duration::from_millis(16);

struct Redraw(Weak<Window>);

impl Wake for Redraw {
    fn wake(self: Arc<Self>) {
        self.0.upgrade().iter().for_each(|window| window.request_redraw());
    }
}

pub(super) struct Running<Update> {
    game: Game<Update>,
    #[cfg(feature = "hud")]
    hud_events: egui_winit::State,
    window: Arc<Window>,
    host: Host,
    has_drawn: bool,
    /// `None` while time stands still.
    last_frame: Option<Instant>,
    is_suspended: bool,
    is_hidden: bool,
    locks_pointer: bool,
}

impl<Update> Running<Update> {
    pub(super) fn new(mut game: Game<Update>, window: Arc<Window>, host: Host) -> Self {
        game.tick.waker = Some(Arc::new(Redraw(Arc::downgrade(&window))).into());
        Self {
            #[cfg(feature = "hud")]
            hud_events: egui_winit::State::new(
                game.engine.hud_context().clone(),
                egui::ViewportId::ROOT,
                &window,
                None,
                window.theme(),
                None,
            ),
            game,
            window,
            host,
            has_drawn: false,
            last_frame: None,
            is_suspended: false,
            is_hidden: false,
            locks_pointer: false,
        }
    }

    pub(super) fn wake(&self) {
        self.window.request_redraw();
    }

    pub(super) fn suspend(&mut self) {
        (self.is_suspended, self.last_frame) = (true, None);
        self.game.engine.suspend();
    }

    pub(super) fn resume(&mut self) {
        self.is_suspended = false;
        self.game.engine.resume();
        self.wake();
    }

    pub(super) fn handle(&mut self, event: &WindowEvent) {
        #[cfg(feature = "hud")]
        // egui answers as of the last HUD, which may be long gone.
        let is_taken = self.hud_events.on_window_event(&self.window, event).consumed
            && self.game.engine.hud.repaint_in.is_some();
        #[cfg(not(feature = "hud"))]
        let is_taken = false;
        self.game.tick.input.handle(event, is_taken);
        match *event {
            // The system lets the pointer go while another window has the focus, and a browser does so on Escape.
            WindowEvent::Focused(true) | WindowEvent::MouseInput { state: ElementState::Pressed, .. }
                if self.locks_pointer =>
            {
                self.lock_pointer(true)
            }
            WindowEvent::Occluded(is_hidden) => self.is_hidden = is_hidden,
            _ => {}
        }
        self.wake();
    }

    pub(super) fn move_mouse(&mut self, delta: (f64, f64)) {
        if self.locks_pointer && self.window.has_focus() {
            self.game.tick.input.motion += DVec2::from(delta).as_vec2();
            self.wake();
        }
    }

    fn lock_pointer(&mut self, is_on: bool) {
        self.locks_pointer = is_on;
        self.window.set_cursor_visible(!is_on);
        let grab = |mode| self.window.set_cursor_grab(mode);
        // X11 can only confine it, and macOS only lock it.
        let grabbed = if is_on {
            grab(CursorGrabMode::Locked).or_else(|_| grab(CursorGrabMode::Confined))
        } else {
            grab(CursorGrabMode::None)
        };
        if let Err(error) = grabbed {
            log::warn!("the pointer cannot be locked: {error}");
        }
    }

    fn carry_out(&mut self, requests: &Requests) {
        requests.title.iter().for_each(|title| self.window.set_title(title));
        requests
            .fullscreen
            .iter()
            .for_each(|is_on| self.window.set_fullscreen(is_on.then_some(Fullscreen::Borderless(None))));
        if let Some(is_on) = requests.pointer_lock.filter(|&is_on| is_on != self.locks_pointer) {
            self.lock_pointer(is_on);
        }
    }

    pub(super) fn frame<E: From<Error>>(&mut self, event_loop: &ActiveEventLoop) -> Result<(), E>
    where
        Update: FnMut(&mut Engine, &Tick) -> Result<(), E>,
    {
        if self.is_suspended {
            return Ok(());
        }
        let (engine, size, now) = (&mut self.game.engine, self.window.inner_size(), Instant::now());
        engine.resize(size.width, size.height);
        engine.set_pixel_ratio(self.window.scale_factor() as f32);
        #[cfg(feature = "hud")]
        {
            let asked = engine.exchange_hud_events(self.hud_events.take_egui_input(&self.window));
            self.hud_events.handle_platform_output(&self.window, asked);
        }
        self.game.tick.is_fullscreen = self.window.fullscreen().is_some();
        self.game.tick.input.dropped_files.extend(self.host.take_dropped_files());
        let requests =
            self.game.step(self.last_frame.replace(now).map_or(0.0, |then| (now - then).as_secs_f32()))?;
        self.carry_out(&requests);

        let is_unseen = (self.is_hidden && self.has_drawn) || size.width == 0 || size.height == 0;
        let frame;
        (frame, self.game.tick.failure) = match self.game.engine.render_unless(is_unseen) {
            Err(error) if requests.may_fail => (None, Some(error)),
            drawn => (drawn?, None),
        };
        if frame.is_some() && !std::mem::replace(&mut self.has_drawn, true) {
            self.host.announce_first_frame();
        }
        let pause = match frame {
            None if is_unseen && requests.sleeps => None,
            None => Some(SKIPPED_FRAME),
            Some(_) if requests.sleeps => self.game.engine.next_frame_in(),
            Some(_) => Some(Duration::ZERO),
        };
        if requests.exits {
            event_loop.exit();
        } else if pause == Some(Duration::ZERO) {
            self.wake();
        } else {
            self.game.tick.waker.iter().for_each(|waker| self.game.engine.gpu().device().wake_on_loss(waker));
            self.last_frame = self.last_frame.filter(|_| !requests.sleeps);
            let until = pause.and_then(|pause| Instant::now().checked_add(pause));
            event_loop.set_control_flow(until.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
        }
        Ok(())
    }
}
