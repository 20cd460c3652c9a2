//! Which probes a frame updates, and the blend weights of their new rays.

/// A probe has converged once its running mean holds this many updates.
pub(super) const CONVERGED_UPDATES: f32 = 32.0;

/// Baked light counts as this many updates, and is traced over until less than `FORGOTTEN` of it is left.
const BAKED_UPDATES: f32 = 12.0;
const FORGOTTEN: f32 = 0.03;

/// A change may be this many times as large as it is estimated, as when a door shuts out all of a room's light. What came
/// before it is traced over too.
const CHANGE_MARGIN: f32 = 5.0;

/// The later bounces' running mean holds about this many times fewer updates than the first bounce's.
const LATER_BOUNCE_SPEEDUP: f32 = 7.0;

/// The greater this is, the shorter the running mean is while the light keeps changing: it lags less, and is noisier.
const CHANGE_SENSITIVITY: f32 = 0.3;

/// A change of less than this fraction does not trigger an update by itself.
const CHANGE_THRESHOLD: f64 = 1e-3;

/// The cost of placing a probe, in updates.
const PLACEMENT_COST: usize = 2;

#[derive(Clone, Copy, Default, PartialEq)]
enum Placement {
    #[default]
    Unknown,
    /// Geometry near the probe has moved since it was placed.
    Stale,
    Placed,
}

#[derive(Clone, Copy, Default)]
struct Probe {
    placement: Placement,
    /// The effective number of updates in the probe's running mean.
    updates: f32,
    /// The share of the running mean that is still baked light.
    baked: f32,
    /// The share of the running mean that a change may have made wrong.
    outdated: f32,
    /// The probe's index in the sequence that jitters its rays.
    serial: u16,
    /// The schedule's `change` at the probe's last update.
    change: f64,
}

/// An update of one probe, which traces one ray for each of its bins.
#[derive(Clone, Copy)]
pub(super) struct Update {
    pub(super) index: usize,
    /// The probe's index in the sequence that jitters its rays.
    pub(super) serial: u16,
    /// The rays' blend weights for the first bounce, and for later bounces.
    pub(super) weights: [f32; 2],
}

#[derive(Default)]
pub(super) struct Batch {
    /// The number of leading `updates` whose probes must be placed first.
    pub(super) placement_count: usize,
    pub(super) updates: Vec<Update>,
}

pub(super) struct Schedule {
    probes: Vec<Probe>,
    /// The index stride between successive updates, which scatters them so that no wave crosses the room.
    stride: usize,
    next_update: usize,
    next_placement: usize,
    /// The sum of all changes so far.
    change: f64,
    updates_made: usize,
    is_converged: bool,
}

impl Schedule {
    pub(super) fn new(count: usize) -> Self {
        let is_coprime = |&stride: &usize| {
            (2..=stride).all(|factor| stride % factor != 0 || !count.is_multiple_of(factor))
        };
        let stride = (count * 382 / 1000..count).find(is_coprime).unwrap_or(1);
        Self {
            probes: vec![Probe::default(); count],
            stride,
            next_update: 0,
            next_placement: 0,
            change: 0.0,
            updates_made: 0,
            is_converged: false,
        }
    }

    /// A schedule for probes that start from baked light.
    pub(super) fn baked(count: usize) -> Self {
        let probe = Probe { updates: BAKED_UPDATES, baked: 1.0, ..Probe::default() };
        Self { probes: vec![probe; count], ..Self::new(count) }
    }

    pub(super) fn len(&self) -> usize {
        self.probes.len()
    }

    pub(super) fn is_converged(&self) -> bool {
        self.is_converged
    }

    /// Whether the probes have had `updates` updates each on average. A grid that scrolls always has some new probes.
    pub(super) fn has_average_updates(&self, updates: u16) -> bool {
        self.updates_made >= usize::from(updates) * self.probes.len()
    }

    /// Records that a fraction of every probe's light has changed.
    pub(super) fn add_change(&mut self, fraction: f32) {
        self.change += f64::from(fraction);
        self.is_converged &= fraction == 0.0;
    }

    /// Records that at least a fraction of one probe's light has changed.
    pub(super) fn add_probe_change(&mut self, index: usize, fraction: f32) {
        let probe = &mut self.probes[index];
        (probe.change, self.is_converged) = (probe.change.min(self.change - f64::from(fraction)), false);
    }

    pub(super) fn reset(&mut self, index: usize) {
        (self.probes[index], self.is_converged) = (Probe::default(), false);
    }

    pub(super) fn invalidate_placement(&mut self, index: usize) {
        if self.probes[index].placement == Placement::Placed {
            (self.probes[index].placement, self.is_converged) = (Placement::Stale, false);
        }
    }

    /// Chooses the next batch, which costs about `budget` updates.
    pub(super) fn next_batch(&mut self, mut budget: usize) -> Batch {
        let (count, mut batch) = (self.probes.len(), Batch::default());
        if self.is_converged {
            return batch;
        }
        // New probes are placed first, starting with the coarsest grid. Stale ones go round-robin, and leave some
        // budget for plain updates.
        let unknown = (0..count).rev().filter(|&index| self.probes[index].placement == Placement::Unknown);
        let mut to_place = Vec::from_iter(unknown.take(budget / (1 + PLACEMENT_COST)));
        let max_stale = (budget / (1 + PLACEMENT_COST) - to_place.len()) / 3;
        let in_turn = (self.next_placement..count).chain(0..self.next_placement);
        to_place.extend(
            in_turn.filter(|&index| self.probes[index].placement == Placement::Stale).take(max_stale),
        );
        self.next_placement = to_place.last().map_or(self.next_placement, |&last| (last + 1) % count);
        budget -= to_place.len() * PLACEMENT_COST;
        batch.placement_count = to_place.len();
        for &index in &to_place {
            let probe = &mut self.probes[index];
            if probe.placement == Placement::Stale {
                probe.updates = probe.updates.min(2.0);
            }
            batch.updates.push(self.update(index));
        }
        for _ in 0..count {
            if batch.updates.len() >= budget {
                break;
            }
            let (index, probe) = (self.next_update, self.probes[self.next_update]);
            self.next_update = (index + self.stride) % count;
            let is_due = probe.updates < CONVERGED_UPDATES
                || probe.baked.max(probe.outdated) > FORGOTTEN
                || self.change - probe.change > CHANGE_THRESHOLD;
            // A probe that this batch places is not yet marked as placed.
            if is_due
                && probe.placement != Placement::Unknown
                && !(probe.placement == Placement::Stale && to_place.contains(&index))
            {
                batch.updates.push(self.update(index));
            }
        }
        to_place.into_iter().for_each(|index| self.probes[index].placement = Placement::Placed);
        self.is_converged = batch.updates.is_empty();
        self.updates_made = self.updates_made.saturating_add(batch.updates.len());
        batch
    }

    /// Advances a probe's running mean. Later updates weigh more than earlier ones, so stale light fades with the
    /// square of time.
    fn update(&mut self, index: usize) -> Update {
        let probe = &mut self.probes[index];
        let change = (self.change - std::mem::replace(&mut probe.change, self.change)) as f32;
        let kept =
            probe.updates * (1.0 - change).max(0.0) / (1.0 + CHANGE_SENSITIVITY * probe.updates * change);
        (probe.updates, probe.serial) = ((kept + 1.0).min(CONVERGED_UPDATES), probe.serial.wrapping_add(1));
        let fraction = 2.0 / (kept + 2.0);
        // Baked light has all bounces in the first one's sum, so until it is forgotten both sums move together.
        let speedup = if probe.baked > FORGOTTEN { 1.0 } else { LATER_BOUNCE_SPEEDUP };
        probe.baked *= 1.0 - fraction;
        probe.outdated = probe.outdated.max((change * CHANGE_MARGIN).min(1.0)) * (1.0 - fraction);
        Update { index, serial: probe.serial, weights: [fraction, (fraction * speedup).min(1.0)] }
    }
}
