//! Simulates Android's lifecycle by suspending, resuming and destroying the runner in a desktop window.

use std::{cell::RefCell, rc::Rc, sync::Arc, time::Duration};

use engine_scene::{Camera, Node};
use winit::{
    application::ApplicationHandler,
    event::{DeviceId, Touch, TouchPhase, WindowEvent},
    event_loop::{ActiveEventLoop, EventLoop},
    platform::x11::EventLoopBuilderExtX11,
    window::WindowId,
};

use super::{Host, Tick, app::App};
use crate::{Config, Engine, Error};

#[derive(Debug)]
struct Update {
    delta: f32,
    follows_a_picture: bool,
    cancelled_fingers: usize,
}

struct Activity<Setup, Game> {
    app: App<Setup, Game, Error>,
    updates: Rc<RefCell<Vec<Update>>>,
}

impl<Setup, Game> ApplicationHandler for Activity<Setup, Game>
where
    App<Setup, Game, Error>: ApplicationHandler,
{
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        self.app.resumed(event_loop);
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, id: WindowId, event: WindowEvent) {
        let is_frame = event == WindowEvent::RedrawRequested;
        self.app.window_event(event_loop, id, event);
        if !is_frame || self.updates.borrow().len() != 3 {
            return;
        }
        let (device_id, location) = (DeviceId::dummy(), (9.0, 9.0).into());
        let finger = Touch { device_id, phase: TouchPhase::Started, location, force: None, id: 1 };
        self.app.window_event(event_loop, id, WindowEvent::Touch(finger));
        let holders = |app: &App<_, _, _>| app.window.as_ref().map(Arc::strong_count);
        let with_surface = holders(&self.app);
        self.app.suspended(event_loop);
        assert!(holders(&self.app) < with_surface, "Android takes the surface away when this returns");
        self.app.window_event(event_loop, id, WindowEvent::RedrawRequested);
        assert_eq!(self.updates.borrow().len(), 3);
        std::thread::sleep(Duration::from_millis(50));
        self.app.resumed(event_loop);
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        self.app.about_to_wait(event_loop);
    }

    fn exiting(&mut self, event_loop: &ActiveEventLoop) {
        self.app.exiting(event_loop);
    }
}

#[test]
#[ignore = "needs a display: run `cargo xtask test-windows`"]
fn a_suspended_game_frees_its_surface_and_its_fingers_and_goes_on_until_its_activity_is_destroyed()
-> Result<(), Error> {
    let (config, updates) = (Config::default().size(64, 64), Rc::<RefCell<Vec<Update>>>::default());
    let log = updates.clone();
    let setup = async move |engine: &mut Engine| {
        engine.scene_mut().add(Node::camera(Camera::perspective(1.0, 0.1)))?;
        Ok(move |engine: &mut Engine, tick: &Tick| {
            log.borrow_mut().push(Update {
                delta: tick.delta,
                follows_a_picture: engine.last_frame().is_some(),
                cancelled_fingers: tick.input.touches().iter().filter(|finger| finger.is_cancelled).count(),
            });
            assert!(log.borrow().len() <= 6, "the game outlives its activity");
            Ok(())
        })
    };
    let seen = updates.clone();
    let host = Host { asks_for_end: Some(Rc::new(move || seen.borrow().len() == 6)) };
    let app = App::new(host, config, setup, Box::new(|ended| ended.expect("the game ends well")));
    let event_loop =
        EventLoop::builder().with_x11().with_any_thread(true).build().expect("there is a display");
    event_loop.run_app(&mut Activity { app, updates: updates.clone() }).expect("the loop ends well");

    let [.., before, resumed, next, _] = &updates.take()[..] else { panic!("there were too few frames") };
    assert!(before.delta > 0.0 && resumed.delta == 0.0 && next.delta > 0.0, "{resumed:?}");
    assert_eq!((resumed.cancelled_fingers, next.cancelled_fingers), (1, 0));
    assert!(next.follows_a_picture, "the first frame on the new surface was not drawn");
    Ok(())
}
