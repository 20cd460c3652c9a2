//! Which probes a frame updates, and how much their new rays count.

/// A probe rests once its mean is of so many updates.
const SETTLED: f32 = 32.0;

/// The later bounces are a mean of about this many times fewer updates than the first.
const HASTE: f32 = 7.0;

/// The greater this is, the shorter a mean is while the light keeps changing: it lags less, and is noisier.
const WARINESS: f32 = 0.3;

/// A change of less than this share is not worth an update by itself.
const UNNOTICED: f64 = 1e-3;

/// What a survey costs, in updates.
const SURVEY_COST: usize = 2;

#[derive(Clone, Copy, Default, PartialEq)]
enum Site {
    #[default]
    Unknown,
    /// Something near it has moved.
    Doubtful,
    Surveyed,
}

#[derive(Clone, Copy, Default)]
struct Probe {
    site: Site,
    /// How many updates its mean is worth.
    updates: f32,
    /// Its place in the sequence of its rays' directions.
    serial: u16,
    /// The schedule's `change` at its last update.
    change: f64,
}

/// One ray for each bin of a probe.
#[derive(Clone, Copy)]
pub(super) struct Update {
    pub(super) index: usize,
    /// Where in their bins the rays go.
    pub(super) jitter: [f32; 2],
    /// What they count for in the first bounce, and in the others.
    pub(super) shares: [f32; 2],
}

#[derive(Default)]
pub(super) struct Batch {
    /// The first so many of the updates are surveyed first.
    pub(super) surveys: usize,
    pub(super) updates: Vec<Update>,
}

pub(super) struct Schedule {
    probes: Vec<Probe>,
    /// Probes take their turns this far apart, so that no wave crosses the room.
    stride: usize,
    next_update: usize,
    next_survey: usize,
    /// The sum of all changes so far.
    change: f64,
    updates_made: usize,
    is_resting: bool,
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
            next_survey: 0,
            change: 0.0,
            updates_made: 0,
            is_resting: false,
        }
    }

    pub(super) fn len(&self) -> usize {
        self.probes.len()
    }

    pub(super) fn is_resting(&self) -> bool {
        self.is_resting
    }

    /// Whether the probes have had so many updates each, on the whole. Those of a grid that moves are always new somewhere.
    pub(super) fn has_made(&self, updates: u16) -> bool {
        self.updates_made >= usize::from(updates) * self.probes.len()
    }

    /// Notes that a share of the light has changed.
    pub(super) fn disturb(&mut self, share: f32) {
        self.change += f64::from(share);
        self.is_resting &= share == 0.0;
    }

    /// Notes that at least a share of one probe's has.
    pub(super) fn disturb_one(&mut self, index: usize, share: f32) {
        let probe = &mut self.probes[index];
        (probe.change, self.is_resting) = (probe.change.min(self.change - f64::from(share)), false);
    }

    pub(super) fn forget(&mut self, index: usize) {
        (self.probes[index], self.is_resting) = (Probe::default(), false);
    }

    pub(super) fn doubt(&mut self, index: usize) {
        if self.probes[index].site == Site::Surveyed {
            (self.probes[index].site, self.is_resting) = (Site::Doubtful, false);
        }
    }

    /// About so many updates' worth of work.
    pub(super) fn next_batch(&mut self, mut allowance: usize) -> Batch {
        let (count, mut batch) = (self.probes.len(), Batch::default());
        if self.is_resting {
            return batch;
        }
        // New probes come first, from the widest grid. Doubtful ones take their turns, and leave some for the rest.
        let unknown = (0..count).rev().filter(|&index| self.probes[index].site == Site::Unknown);
        let mut surveys = Vec::from_iter(unknown.take(allowance / (1 + SURVEY_COST)));
        let most_doubtful = (allowance / (1 + SURVEY_COST) - surveys.len()) / 3;
        let in_turn = (self.next_survey..count).chain(0..self.next_survey);
        surveys
            .extend(in_turn.filter(|&index| self.probes[index].site == Site::Doubtful).take(most_doubtful));
        self.next_survey = surveys.last().map_or(self.next_survey, |&last| (last + 1) % count);
        allowance -= surveys.len() * SURVEY_COST;
        batch.surveys = surveys.len();
        for &index in &surveys {
            self.probes[index].updates = self.probes[index].updates.min(2.0);
            batch.updates.push(self.update(index));
        }
        for _ in 0..count {
            if batch.updates.len() >= allowance {
                break;
            }
            let (index, probe) = (self.next_update, self.probes[self.next_update]);
            self.next_update = (index + self.stride) % count;
            let is_due = probe.updates < SETTLED || self.change - probe.change > UNNOTICED;
            // One that is being surveyed has not been marked so yet.
            if is_due
                && probe.site != Site::Unknown
                && !(probe.site == Site::Doubtful && surveys.contains(&index))
            {
                batch.updates.push(self.update(index));
            }
        }
        surveys.into_iter().for_each(|index| self.probes[index].site = Site::Surveyed);
        self.is_resting = batch.updates.is_empty();
        self.updates_made = self.updates_made.saturating_add(batch.updates.len());
        batch
    }

    /// Later updates weigh more than earlier ones, so that what is stale fades with the square of time.
    fn update(&mut self, index: usize) -> Update {
        let probe = &mut self.probes[index];
        let change = (self.change - std::mem::replace(&mut probe.change, self.change)) as f32;
        let kept = probe.updates * (1.0 - change).max(0.0) / (1.0 + WARINESS * probe.updates * change);
        (probe.updates, probe.serial) = ((kept + 1.0).min(SETTLED), probe.serial.wrapping_add(1));
        // Roberts's sequence, from another start for each probe.
        let step = f64::from(probe.serial) + index as f64 * SETTLED as f64;
        let jitter =
            [0.754_877_666_246_692_7, 0.569_840_290_998_053_3].map(|pace: f64| (step * pace).fract() as f32);
        let share = 2.0 / (kept + 2.0);
        Update { index, jitter, shares: [share, (share * HASTE).min(1.0)] }
    }
}
