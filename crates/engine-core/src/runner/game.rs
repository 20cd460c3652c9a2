use super::{Tick, platform, tick::Requests};
use crate::Engine;

/// A game whose set-up has finished: its engine, its update function and its input state.
pub(super) struct Game<Update> {
    update: Update,
    pub(super) engine: Engine,
    pub(super) tick: Tick,
    /// Game time since the first frame. An `f32` sum would lose small time steps.
    seconds: f64,
}

impl<Update> Game<Update> {
    pub(super) fn new(engine: Engine, update: Update) -> Self {
        Self { update, engine, tick: Tick::default(), seconds: 0.0 }
    }

    /// Runs a frame except for its drawing: advances the engine, calls the update function and returns its
    /// requests.
    pub(super) fn step<E>(&mut self, delta: f32) -> Result<Requests, E>
    where
        Update: FnMut(&mut Engine, &Tick) -> Result<(), E>,
    {
        self.seconds += f64::from(delta);
        (self.tick.delta, self.tick.seconds) = (delta, self.seconds as f32);
        self.tick.input.delta = delta;
        self.engine.advance(delta);
        (self.update)(&mut self.engine, &self.tick)?;
        self.tick.input.end_frame();
        self.tick.orders.clear();
        let mut requests = self.tick.requests.take();
        if let Some(path) = requests.screenshot.take() {
            let begun = self.engine.begin_screenshot();
            platform::spawn(async {
                if let Err(error) = async { begun?.finish().await?.save(path) }.await {
                    log::warn!("there is no screenshot: {error}");
                }
            });
        }
        Ok(requests)
    }
}
