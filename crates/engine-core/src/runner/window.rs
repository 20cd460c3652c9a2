//! A running game and its window: event handling, frame pacing and the game's requests.

use std::{
    sync::{Arc, Weak},
    task::{Wake, Waker},
    time::Duration,
};

use glam::DVec2;
use web_time::Instant;
use winit::{
    event::{ElementState, WindowEvent},
    event_loop::{ActiveEventLoop, ControlFlow},
    window::{Fullscreen, Window},
};

use super::{
    Game, Host, Tick,
    clock::{Clock, FrameLimiter},
    tick::Requests,
};
use crate::{Engine, Error};

/// The pause after a skipped frame. With nothing to present, vsync does not throttle the loop.
const SKIPPED_FRAME: Duration = Duration::from_millis(16);

/// The most frames to wait for loading before the first frame is announced. On a slow device, a world that
/// streams all the time may never finish loading.
const LONGEST_START: u32 = 300;

struct Redraw(Weak<Window>);

impl Wake for Redraw {
    fn wake(self: Arc<Self>) {
        self.0.upgrade().iter().for_each(|window| window.request_redraw());
    }
}

pub(super) fn redraw_waker(window: &Arc<Window>) -> Waker {
    Arc::new(Redraw(Arc::downgrade(window))).into()
}

pub(super) struct Running<Update> {
    game: Game<Update>,
    #[cfg(feature = "hud")]
    hud_events: super::hud_events::HudEvents,
    window: Arc<Window>,
    host: Host,
    has_announced: bool,
    clock: Clock,
    limiter: FrameLimiter,
    is_suspended: bool,
    is_hidden: bool,
    locks_pointer: bool,
    /// Whether the warning that the pointer cannot be locked has been logged.
    has_warned: bool,
}

impl<Update> Running<Update> {
    pub(super) fn new(mut game: Game<Update>, window: Arc<Window>, host: Host) -> Self {
        game.tick.waker = Some(redraw_waker(&window));
        Self {
            #[cfg(feature = "hud")]
            hud_events: super::hud_events::HudEvents::new(&game.engine, &window),
            game,
            window,
            host,
            has_announced: false,
            clock: Clock::default(),
            limiter: FrameLimiter::default(),
            is_suspended: false,
            is_hidden: false,
            locks_pointer: false,
            has_warned: false,
        }
    }

    pub(super) fn wake(&self) {
        self.window.request_redraw();
    }

    pub(super) fn suspend(&mut self) {
        self.is_suspended = true;
        self.clock.stop();
        self.game.tick.input.let_go();
        self.game.engine.suspend();
    }

    pub(super) fn resume(&mut self) {
        self.is_suspended = false;
        self.game.engine.resume();
        self.wake();
    }

    pub(super) fn handle(&mut self, event: &WindowEvent) {
        #[cfg(feature = "hud")]
        let is_taken = self.hud_events.handle(&self.game.engine, &self.window, event);
        #[cfg(not(feature = "hud"))]
        let is_taken = false;
        self.game.tick.input.pixel_ratio = Some(self.window.scale_factor() as f32);
        self.game.tick.input.handle(event, is_taken);
        match *event {
            // Locks the pointer again: the system releases it while another window has the focus, and a
            // browser does so on Escape.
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

    fn is_pointer_locked(&self) -> bool {
        self.locks_pointer && self.host.has_pointer(&self.window)
    }

    pub(super) fn move_mouse(&mut self, delta: (f64, f64)) {
        if self.is_pointer_locked() {
            self.game.tick.input.motion += DVec2::from(delta).as_vec2();
            self.wake();
        }
    }

    fn lock_pointer(&mut self, is_on: bool) {
        self.locks_pointer = is_on;
        if let Err(error) = self.host.lock_pointer(&self.window, is_on)
            && !std::mem::replace(&mut self.has_warned, true)
        {
            log::warn!("the pointer cannot be locked: {error}");
        }
    }

    fn carry_out(&mut self, requests: &Requests) {
        self.limiter.frame_time = requests.frame_time.unwrap_or(self.limiter.frame_time);
        requests.title.iter().for_each(|title| self.host.set_title(&self.window, title));
        match requests.fullscreen.filter(|&is_on| is_on != self.game.tick.is_fullscreen) {
            Some(_) if !self.host.has_fullscreen() => log::warn!("this browser has no fullscreen"),
            Some(is_on) => self.window.set_fullscreen(is_on.then_some(Fullscreen::Borderless(None))),
            None => {}
        }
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
        if let Some(until) = self.limiter.wait(Instant::now()) {
            event_loop.set_control_flow(ControlFlow::WaitUntil(until));
            return Ok(());
        }
        let (engine, size) = (&mut self.game.engine, self.window.inner_size());
        engine.resize(size.width, size.height);
        engine.set_pixel_ratio(self.window.scale_factor() as f32);
        #[cfg(feature = "hud")]
        self.hud_events.exchange(engine, &self.window, &self.host);
        self.game.tick.is_pointer_locked = self.is_pointer_locked();
        self.game.tick.is_fullscreen = self.window.fullscreen().is_some();
        self.game.tick.input.dropped_files.extend(self.host.take_dropped_files());
        self.game.tick.orders = self.host.take_orders();
        let requests = self.game.step(self.clock.begin_frame(Instant::now()).as_secs_f32())?;
        #[cfg(feature = "hud")]
        self.host.set_takes_text(self.game.engine.hud_context().egui_wants_keyboard_input());
        self.carry_out(&requests);
        requests.events.iter().for_each(|event| self.host.send_event(event));

        let is_unseen = (self.is_hidden && self.has_announced) || size.width == 0 || size.height == 0;
        let frame;
        let notify = || self.window.pre_present_notify();
        (frame, self.game.tick.failure) = match self.game.engine.render_unless(is_unseen, &notify) {
            Err(error @ Error::Device(_)) if !self.has_announced => {
                self.host.lacks_device();
                return Err(error.into());
            }
            Err(error) if requests.may_fail => (None, Some(error)),
            drawn => (drawn?, None),
        };
        self.clock.end_frame(Instant::now());
        let progress = self.game.engine.renderer().progress();
        let is_ready = frame.is_some() && (progress.is_done() || progress.frames() > LONGEST_START);
        if is_ready && !std::mem::replace(&mut self.has_announced, true) {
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
            if requests.sleeps {
                self.clock.stop();
            }
            let until = pause.and_then(|pause| Instant::now().checked_add(pause));
            event_loop.set_control_flow(until.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
        }
        Ok(())
    }
}
