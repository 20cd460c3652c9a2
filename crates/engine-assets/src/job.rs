//! The memory budget and the progress of a load.

use std::sync::{
    Arc,
    atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
};

use crate::{LoadOptions, Problem};

/// The state that all threads of one load share: the memory taken so far, and the progress.
#[derive(Debug)]
pub(crate) struct Job {
    pub(crate) options: LoadOptions,
    spent_bytes: AtomicU64,
    file_bytes: AtomicU64,
    steps: AtomicU64,
    finished_steps: AtomicU64,
    has_ended: AtomicBool,
}

impl Job {
    pub(crate) fn new(options: &LoadOptions) -> Arc<Self> {
        Arc::new(Self {
            options: options.clone(),
            spent_bytes: 0.into(),
            file_bytes: 0.into(),
            steps: 0.into(),
            finished_steps: 0.into(),
            has_ended: false.into(),
        })
    }

    /// Counts memory against the limit, before it is taken. A small file can name the same data many times.
    pub(crate) fn spend(&self, bytes: u64) -> Result<(), Problem> {
        self.options.check_size(bytes)?;
        self.options.check_size(self.spent_bytes.fetch_add(bytes, Relaxed).saturating_add(bytes))
    }

    #[cfg(target_arch = "wasm32")]
    pub(crate) fn refund(&self, bytes: u64) {
        self.spent_bytes.fetch_sub(bytes, Relaxed);
    }

    pub(crate) fn spent_bytes(&self) -> u64 {
        self.spent_bytes.load(Relaxed)
    }

    /// Counts a file that is read.
    pub(crate) fn count_file(&self, bytes: u64) {
        self.file_bytes.fetch_add(bytes, Relaxed);
    }

    /// The size of the files that are known so far.
    pub(crate) fn file_bytes(&self) -> u64 {
        self.file_bytes.load(Relaxed)
    }

    pub(crate) fn plan_steps(&self, steps: usize) {
        self.steps.fetch_add(steps as u64, Relaxed);
    }

    /// Counts downloaded bytes as steps, so in a browser the progress follows the downloads.
    #[cfg(target_arch = "wasm32")]
    pub(crate) fn count_download(&self, expected: u64, arrived: u64) {
        self.count_file(expected);
        self.steps.fetch_add(expected, Relaxed);
        self.finished_steps.fetch_add(arrived, Relaxed);
    }

    /// Marks the load as finished, failed or cancelled.
    pub(crate) fn end(&self) {
        self.has_ended.store(true, Relaxed);
    }

    /// Counts a step that has ended, and passes on its outcome.
    pub(crate) fn step<T>(&self, outcome: T) -> T {
        self.finished_steps.fetch_add(1, Relaxed);
        outcome
    }

    /// The share of the steps that have ended. The share stays below 1 until the load has.
    pub(crate) fn progress(&self) -> f32 {
        let finished = self.finished_steps.load(Relaxed);
        let share = finished as f32 / (self.steps.load(Relaxed).max(finished) + 1) as f32;
        if self.has_ended.load(Relaxed) { 1.0 } else { share.min(1.0_f32.next_down()) }
    }
}
