//! One progress for several loads.

use std::sync::Arc;

use crate::{Loading, job::Job};

/// The progress of several loads together, for one bar. Each counts by the size of its files, once that is known.
#[derive(Debug, Default)]
pub struct LoadProgress {
    jobs: Vec<Arc<Job>>,
    shown: f32,
}

impl LoadProgress {
    /// Adds a load, and gives it back. The share may fall.
    pub fn add<T>(&mut self, loading: Loading<T>) -> Loading<T> {
        self.jobs.push(loading.job.clone());
        self.shown = 0.0;
        loading
    }

    /// The share that is done, from 0 to 1. It is 1 once all have ended or are dropped, and it never falls by itself.
    pub fn share(&mut self) -> f32 {
        let (mut done, mut all) = (0.0, 0.0);
        for job in &self.jobs {
            // A load whose size is not known yet could be any share of the whole.
            let weight = job.file_bytes().max(1) as f64;
            if job.file_bytes() == 0 && job.progress() < 1.0 {
                return self.shown;
            }
            (done, all) = (done + weight * f64::from(job.progress()), all + weight);
        }
        let share = if done == all { 1.0 } else { ((done / all) as f32).min(1.0_f32.next_down()) };
        self.shown = self.shown.max(share);
        self.shown
    }
}
