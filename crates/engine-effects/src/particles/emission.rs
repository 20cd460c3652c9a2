//! Emission batches: when and where an emitter's particles were emitted.

use std::hash::BuildHasher;

use glam::{Affine3A, DAffine3, DMat3, DVec3};
use rustc_hash::FxBuildHasher;

use super::{Emitter, MAX_ALIVE};

/// An emitter that has moved less than this counts as stationary.
const STATIONARY_DISTANCE: f64 = 1e-3;

/// An emitter whose velocity changes by more than this many metres a second, beyond half of its speed, has been
/// teleported.
const TELEPORT_SPEED: f64 = 30.0;

/// A run of particles that were emitted at even steps of time and position.
#[derive(Clone, Copy, Debug)]
pub(super) struct EmissionBatch {
    pub(super) birth: f64,
    pub(super) interval: f64,
    pub(super) position: DVec3,
    pub(super) step: DVec3,
    pub(super) axes: DMat3,
    pub(super) count: u32,
    /// The first particle's serial number, which seeds its random numbers.
    pub(super) serial: u32,
}

impl EmissionBatch {
    fn burst(count: u32, birth: f64, transform: DAffine3) -> Self {
        Self {
            birth,
            interval: 0.0,
            position: transform.translation,
            step: DVec3::ZERO,
            axes: transform.matrix3,
            count,
            serial: 0,
        }
    }

    /// The batch without its first `skipped` particles.
    fn skip(self, skipped: u32) -> Self {
        Self {
            birth: self.birth + self.interval * f64::from(skipped),
            position: self.position + self.step * f64::from(skipped),
            count: self.count - skipped,
            serial: self.serial.wrapping_add(skipped),
            ..self
        }
    }

    pub(super) fn last_position(&self) -> DVec3 {
        self.skip(self.count - 1).position
    }

    fn is_continued_by(&self, next: &Self) -> bool {
        let end = self.skip(self.count);
        (self.interval, end.serial) == (next.interval, next.serial)
            && (end.birth - next.birth).abs() <= self.interval * 1e-3
            && [next.position, next.last_position()]
                .iter()
                .all(|at| at.distance(end.position) < STATIONARY_DISTANCE)
            && self.step == DVec3::ZERO
            && self.axes.abs_diff_eq(next.axes, STATIONARY_DISTANCE)
    }
}

/// An emitter's state in one frame. `transform` is in the particles' simulation space.
#[derive(Clone, Copy, Debug)]
pub(super) struct EmitterFrame {
    pub(super) is_visible: bool,
    pub(super) seconds: f64,
    pub(super) transform: DAffine3,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Emission {
    /// The batches with live particles, oldest first.
    pub(super) alive: Vec<EmissionBatch>,
    bursts: Vec<(u32, Option<Affine3A>)>,
    /// The last frame in which the emitter was visible, and whether it has been hidden since.
    last: Option<EmitterFrame>,
    was_hidden: bool,
    velocity: DVec3,
    /// The fraction of the next particle that the rate has accumulated.
    accumulated: f64,
    next_serial: u32,
    pub(super) has_dropped_particles: bool,
}

impl Emission {
    pub(super) fn queue_burst(&mut self, count: u32, transform: Option<Affine3A>) {
        self.bursts.push((count, transform));
    }

    pub(super) fn count(&self) -> u32 {
        let bursts = self.bursts.iter().map(|&(count, _)| count);
        self.alive.iter().map(|batch| batch.count).chain(bursts).fold(0, u32::saturating_add)
    }

    /// Adds as much of a batch as `capacity` allows. Returns whether all of it fitted.
    fn add(&mut self, batch: EmissionBatch, capacity: &mut u32) -> bool {
        let kept = EmissionBatch { count: batch.count.min(*capacity), serial: self.next_serial, ..batch };
        (self.next_serial, *capacity) = (self.next_serial.wrapping_add(kept.count), *capacity - kept.count);
        match self.alive.last_mut() {
            _ if kept.count == 0 => {}
            Some(last) if last.is_continued_by(&kept) => last.count += kept.count,
            _ => self.alive.push(kept),
        }
        kept.count == batch.count
    }

    fn emit_stream(
        &mut self,
        rate: f64,
        before: EmitterFrame,
        now: EmitterFrame,
        oldest: f64,
    ) -> EmissionBatch {
        let start = before.seconds.max(oldest);
        let due = self.accumulated + rate * (now.seconds - start);
        let birth = start + (1.0 - std::mem::replace(&mut self.accumulated, due.fract())) / rate;
        let travel = now.transform.translation - before.transform.translation;
        let is_still = travel.length() < STATIONARY_DISTANCE;
        let velocity = if is_still { DVec3::ZERO } else { travel / (now.seconds - before.seconds) };
        let earlier = std::mem::replace(&mut self.velocity, velocity);
        let is_teleport =
            velocity.distance(earlier) > TELEPORT_SPEED + velocity.length().min(earlier.length()) / 2.0;
        let velocity = if is_teleport { DVec3::ZERO } else { velocity };
        EmissionBatch {
            interval: rate.recip(),
            position: now.transform.translation - velocity * (now.seconds - birth),
            step: velocity / rate,
            ..EmissionBatch::burst(due as u32, birth, now.transform)
        }
    }
}

impl Emitter {
    /// Advances the emitter to a frame. `from_world` transforms from the world to the simulation space.
    pub(super) fn advance(&mut self, now: EmitterFrame, from_world: DAffine3) {
        let (emission, oldest) = (&mut self.emission, now.seconds - f64::from(self.lifetime[1]));
        if emission.last.take_if(|last| now.seconds < last.seconds).is_some() {
            emission.alive.clear();
        }
        emission.alive.retain_mut(|batch| {
            let dead = if batch.birth > oldest {
                0.0
            } else {
                ((oldest - batch.birth) / batch.interval).floor() + 1.0
            };
            *batch = batch.skip(dead.min(batch.count.into()) as u32);
            batch.count > 0
        });
        let was_hidden = std::mem::replace(&mut emission.was_hidden, !now.is_visible);
        if !now.is_visible {
            return emission.bursts.clear();
        }
        let before = match emission.last.replace(now) {
            Some(last) if !was_hidden => last,
            // Only an emitter that starts full makes up for the time in which it was hidden.
            Some(last) => {
                EmitterFrame { seconds: if self.starts_full { last.seconds } else { now.seconds }, ..now }
            }
            None => {
                // The seed comes from the time and position, so that no two explosions look the same, but a replay
                // does.
                emission.next_serial = FxBuildHasher
                    .hash_one((now.seconds.to_bits(), now.transform.translation.to_array().map(f64::to_bits)))
                    as u32;
                EmitterFrame { seconds: if self.starts_full { oldest } else { now.seconds }, ..now }
            }
        };
        let mut capacity = MAX_ALIVE - emission.alive.iter().map(|batch| batch.count).sum::<u32>();
        let mut all_fitted = true;
        if self.rate > 0.0 && now.seconds > before.seconds {
            let batch = emission.emit_stream(self.rate.into(), before, now, oldest);
            all_fitted &= emission.add(batch, &mut capacity);
        }
        for (count, transform) in std::mem::take(&mut emission.bursts) {
            let transform = transform.map_or(now.transform, |transform| from_world * transform.as_daffine3());
            all_fitted &= transform.is_finite()
                && emission.add(EmissionBatch::burst(count, now.seconds, transform), &mut capacity);
        }
        emission.has_dropped_particles |= !all_fitted;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Runs an emitter for two seconds, at 60 frames a second.
    fn run(emitter: &mut Emitter, velocity: DVec3) {
        for seconds in (0..=120).map(|frame| f64::from(frame) / 60.0) {
            let transform = DAffine3::from_translation(velocity * seconds);
            emitter.advance(EmitterFrame { is_visible: true, seconds, transform }, DAffine3::IDENTITY);
        }
    }

    #[test]
    fn a_still_emitter_keeps_one_record_for_a_hundred_thousand() {
        let mut emitter = Emitter::default().rate(100_000.0);
        run(&mut emitter, DVec3::ZERO);
        assert!(emitter.alive().abs_diff(100_000) <= 1, "{}", emitter.alive());
        assert_eq!(emitter.emission.alive.len(), 1);
    }

    #[test]
    fn a_teleported_emitter_leaves_no_trail_and_a_rocket_does() {
        let starts = |place_at: fn(f64) -> f64| {
            let mut emitter = Emitter::default().rate(600.0);
            for frame in (0..30).map(f64::from) {
                let transform = DAffine3::from_translation(DVec3::X * place_at(frame));
                let now = EmitterFrame { is_visible: true, seconds: frame / 60.0, transform };
                emitter.advance(now, DAffine3::IDENTITY);
            }
            let all = emitter.emission.alive.iter();
            Vec::from_iter(
                all.flat_map(|batch| (0..batch.count).map(|skipped| batch.skip(skipped).position.x)),
            )
        };
        assert!(starts(|frame| if frame < 10.0 { 0.0 } else { 5.0 }).iter().all(|x| [0.0, 5.0].contains(x)));
        // At 300 m/s, particles are half a metre apart after the first frame.
        assert!(
            starts(|frame| frame * 5.0)[11..].windows(2).all(|pair| (pair[1] - pair[0] - 0.5).abs() < 1e-6)
        );
    }

    #[test]
    fn each_particle_of_a_moving_emitter_starts_where_that_was_at_its_birth() {
        let mut emitter = Emitter::default().rate(250.0);
        run(&mut emitter, DVec3::X * 3.0);
        let all = emitter
            .emission
            .alive
            .iter()
            .flat_map(|batch| (0..batch.count).map(|skipped| batch.skip(skipped)));
        for particle in all {
            assert!(
                (particle.birth
                    + f64::from(emitter.emission.next_serial.wrapping_sub(particle.serial)) / 250.0
                    - 2.004)
                    .abs()
                    < 0.0041
            );
            assert!((particle.birth * 250.0 - (particle.birth * 250.0).round()).abs() < 1e-6);
            assert!((particle.position.x - 3.0 * particle.birth).abs() < 1e-9);
        }
        assert!(emitter.alive().abs_diff(250) <= 1);
    }
}
