use std::time::Duration;

use web_time::Instant;

/// The most that the wait between two frames adds to game time. A hidden tab, a hidden Wayland window or a
/// sleeping laptop can delay the next frame without sending any event.
const LONGEST_WAIT: Duration = Duration::from_millis(250);

/// How long before its due time a frame may begin. The timer and then vsync both delay a frame, so starting
/// early lets it hit the same display refresh each time.
const HEAD_START: Duration = Duration::from_millis(4);

/// Caps the frame rate.
#[derive(Default)]
pub(super) struct FrameLimiter {
    pub(super) frame_time: Duration,
    due: Option<Instant>,
}

impl FrameLimiter {
    /// The time until which the next frame must wait, or `None` if the frame begins now.
    pub(super) fn wait(&mut self, now: Instant) -> Option<Instant> {
        let earliest =
            self.due.and_then(|due| due.checked_sub(HEAD_START)).filter(|&earliest| now < earliest);
        if earliest.is_none() || self.frame_time.is_zero() {
            // A frame that is a little late does not shift the later ones.
            let due = self
                .due
                .filter(|&due| now.saturating_duration_since(due) < self.frame_time / 2)
                .unwrap_or(now);
            self.due = due.checked_add(self.frame_time);
            return None;
        }
        earliest
    }
}

/// The game's clock, which stands still while the game gets no frames.
#[derive(Default)]
pub(super) struct Clock {
    /// When the last frame began and ended.
    last_frame: Option<(Instant, Instant)>,
}

impl Clock {
    /// Returns the game time since the last frame began.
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
    fn a_cap_of_thirty_takes_every_other_refresh_and_holds_without_a_display() {
        for (step, first_frames) in [(16_667, [0, 2, 4, 6]), (1000, [0, 30, 63, 96])] {
            let (mut limiter, start) =
                (FrameLimiter { frame_time: Duration::from_secs(1) / 30, due: None }, Instant::now());
            let chances = 0..10_000_000 / step;
            let frames: Vec<_> = chances
                .filter(|chance| limiter.wait(start + Duration::from_micros(chance * step)).is_none())
                .collect();
            assert!(frames[..4] == first_frames && frames.len().abs_diff(300) <= 1, "{frames:?}");
        }
    }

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
