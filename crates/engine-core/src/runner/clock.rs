use std::time::Duration;

use web_time::Instant;

/// A hidden tab, a hidden Wayland window and a sleeping laptop hold back the next frame, and need not say so.
const LONGEST_WAIT: Duration = Duration::from_millis(250);

/// A game's time, which stands still while it gets no frames.
#[derive(Default)]
pub(super) struct Clock {
    /// When the last frame began and ended.
    last_frame: Option<(Instant, Instant)>,
}

impl Clock {
    /// The time since the last frame began.
    pub(super) fn begin_frame(&mut self, now: Instant) -> Duration {
        let last = self.last_frame.replace((now, now));
        last.map_or(Duration::ZERO, |(began, ended)| ended - began + (now - ended).min(LONGEST_WAIT))
    }

    pub(super) fn end_frame(&mut self, now: Instant) {
        self.last_frame.iter_mut().for_each(|(_, ended)| *ended = now);
    }

    pub(super) fn stop(&mut self) {
        self.last_frame = None;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slow_frame_counts_in_full_and_a_long_wait_does_not() {
        let (mut clock, start) = (Clock::default(), Instant::now());
        let frames = [(0, 5), (16, 2016), (2020, 2025), (60_000, 60_005)];
        let deltas = frames.map(|(began, ended)| {
            let delta = clock.begin_frame(start + Duration::from_millis(began));
            clock.end_frame(start + Duration::from_millis(ended));
            delta.as_millis()
        });
        assert_eq!(deltas, [0, 16, 2004, 255]);
    }
}
