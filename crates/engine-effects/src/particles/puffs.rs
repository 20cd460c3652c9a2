//! When and where an emitter's particles were born.

use std::hash::BuildHasher;

use glam::{Affine3A, DAffine3, DMat3, DVec3};
use rustc_hash::FxBuildHasher;

use super::{Emitter, MOST_ALIVE};

/// An emitter that has moved less than this is still.
const STILL: f64 = 1e-3;

/// Particles that were born at even steps of time and place.
#[derive(Clone, Copy, Debug)]
pub(super) struct Puff {
    pub(super) birth: f64,
    pub(super) interval: f64,
    pub(super) position: DVec3,
    pub(super) step: DVec3,
    pub(super) axes: DMat3,
    pub(super) count: u32,
    /// What the first one's random numbers come from.
    pub(super) serial: u32,
}

impl Puff {
    fn burst(count: u32, birth: f64, place: DAffine3) -> Self {
        Self {
            birth,
            interval: 0.0,
            position: place.translation,
            step: DVec3::ZERO,
            axes: place.matrix3,
            count,
            serial: 0,
        }
    }

    /// What is left without the first few.
    fn after(self, few: u32) -> Self {
        Self {
            birth: self.birth + self.interval * f64::from(few),
            position: self.position + self.step * f64::from(few),
            count: self.count - few,
            serial: self.serial.wrapping_add(few),
            ..self
        }
    }

    pub(super) fn last_position(&self) -> DVec3 {
        self.after(self.count - 1).position
    }

    fn leads_to(&self, next: &Self) -> bool {
        let end = self.after(self.count);
        (self.interval, end.serial) == (next.interval, next.serial)
            && (end.birth - next.birth).abs() <= self.interval * 1e-3
            && [next.position, next.last_position()].iter().all(|at| at.distance(end.position) < STILL)
            && self.step == DVec3::ZERO
            && self.axes.abs_diff_eq(next.axes, STILL)
    }
}

/// An emitter in one frame. `place` is in the space that its particles are kept in.
#[derive(Clone, Copy, Debug)]
pub(super) struct Moment {
    pub(super) is_visible: bool,
    pub(super) seconds: f64,
    pub(super) place: DAffine3,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Puffs {
    /// From the oldest.
    pub(super) alive: Vec<Puff>,
    asked: Vec<(u32, Option<Affine3A>)>,
    last: Option<Moment>,
    /// The share of the next particle that the rate has paid for.
    saved: f64,
    born: u32,
    pub(super) has_lost_some: bool,
}

impl Puffs {
    pub(super) fn ask(&mut self, count: u32, place: Option<Affine3A>) {
        self.asked.push((count, place));
    }

    pub(super) fn count(&self) -> u32 {
        let asked = self.asked.iter().map(|&(count, _)| count);
        self.alive.iter().map(|puff| puff.count).chain(asked).fold(0, u32::saturating_add)
    }

    /// Returns whether all had room.
    fn add(&mut self, puff: Puff, room: &mut u32) -> bool {
        let kept = Puff { count: puff.count.min(*room), serial: self.born, ..puff };
        (self.born, *room) = (self.born.wrapping_add(kept.count), *room - kept.count);
        match self.alive.last_mut() {
            _ if kept.count == 0 => {}
            Some(last) if last.leads_to(&kept) => last.count += kept.count,
            _ => self.alive.push(kept),
        }
        kept.count == puff.count
    }

    fn flow(&mut self, rate: f64, before: Moment, now: Moment, oldest: f64) -> Puff {
        let start = before.seconds.max(oldest);
        let paid = self.saved + rate * (now.seconds - start);
        let birth = start + (1.0 - std::mem::replace(&mut self.saved, paid.fract())) / rate;
        let travel = now.place.translation - before.place.translation;
        let velocity =
            if travel.length() < STILL { DVec3::ZERO } else { travel / (now.seconds - before.seconds) };
        Puff {
            interval: rate.recip(),
            position: now.place.translation - velocity * (now.seconds - birth),
            step: velocity / rate,
            ..Puff::burst(paid as u32, birth, now.place)
        }
    }
}

impl Emitter {
    /// Moves on to a frame. `from_world` leads to the space of `now.place`.
    pub(super) fn advance(&mut self, now: Moment, from_world: DAffine3) {
        let (puffs, oldest) = (&mut self.puffs, now.seconds - f64::from(self.lifetime[1]));
        let before = match puffs.last.replace(now) {
            Some(last) if now.seconds < last.seconds => {
                puffs.alive.clear();
                now
            }
            // It gave none while it was hidden.
            Some(last) if !last.is_visible => now,
            Some(last) => last,
            None => {
                // So that no two explosions look the same, and a replay does.
                puffs.born = FxBuildHasher
                    .hash_one((now.seconds.to_bits(), now.place.translation.to_array().map(f64::to_bits)))
                    as u32;
                Moment { seconds: if self.starts_full { oldest } else { now.seconds }, ..now }
            }
        };
        puffs.alive.retain_mut(|puff| {
            let dead =
                if puff.birth > oldest { 0.0 } else { ((oldest - puff.birth) / puff.interval).floor() + 1.0 };
            *puff = puff.after(dead.min(puff.count.into()) as u32);
            puff.count > 0
        });
        if !now.is_visible {
            return puffs.asked.clear();
        }
        let mut room = MOST_ALIVE - puffs.alive.iter().map(|puff| puff.count).sum::<u32>();
        let mut had_room = true;
        if self.rate > 0.0 && now.seconds > before.seconds {
            let puff = puffs.flow(self.rate.into(), before, now, oldest);
            had_room &= puffs.add(puff, &mut room);
        }
        for (count, place) in std::mem::take(&mut puffs.asked) {
            let place = place.map_or(now.place, |place| from_world * place.as_daffine3());
            had_room &= place.is_finite() && puffs.add(Puff::burst(count, now.seconds, place), &mut room);
        }
        puffs.has_lost_some |= !had_room;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// For two seconds, at 60 frames a second.
    fn run(emitter: &mut Emitter, velocity: DVec3) {
        for seconds in (0..=120).map(|frame| f64::from(frame) / 60.0) {
            let place = DAffine3::from_translation(velocity * seconds);
            emitter.advance(Moment { is_visible: true, seconds, place }, DAffine3::IDENTITY);
        }
    }

    #[test]
    fn a_still_emitter_keeps_one_record_for_a_hundred_thousand() {
        let mut emitter = Emitter::default().rate(100_000.0);
        run(&mut emitter, DVec3::ZERO);
        assert!(emitter.alive().abs_diff(100_000) <= 1, "{}", emitter.alive());
        assert_eq!(emitter.puffs.alive.len(), 1);
    }

    #[test]
    fn each_particle_of_a_moving_emitter_starts_where_that_was_at_its_birth() {
        let mut emitter = Emitter::default().rate(250.0);
        run(&mut emitter, DVec3::X * 3.0);
        let all = emitter.puffs.alive.iter().flat_map(|puff| (0..puff.count).map(|few| puff.after(few)));
        for particle in all {
            assert!(
                (particle.birth + f64::from(emitter.puffs.born.wrapping_sub(particle.serial)) / 250.0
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
