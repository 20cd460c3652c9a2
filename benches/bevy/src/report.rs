//! The measures that `cargo xtask bench` compares.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use nix::sys::resource::{UsageWho, getrusage};
use serde_json::{Value, json};

use crate::probe::Record;

fn ms(time: Duration) -> f64 {
    time.as_secs_f64() * 1e3
}

pub fn json(adapter: &str, record: &Record, start: Instant) -> Result<Value> {
    let mut times: Vec<f64> = record.stamps.windows(2).map(|pair| ms(pair[1] - pair[0])).collect();
    times.sort_by(f64::total_cmp);
    let frames = times.len() as f64;
    let rank = |share: f64| times[(share * frames).ceil() as usize - 1];
    Ok(json!({
        "adapter": adapter,
        "median_ms": rank(0.5),
        "p99_ms": rank(0.99),
        "mean_ms": ms(record.closed.context("the last frame never ended")? - record.stamps[0]) / frames,
        "gpu_wait_ms": ms(record.gpu_wait) / frames,
        "cpu_ms": ms(record.cpu_time) / frames,
        "first_frame_ms": ms(record.first_frame.context("no frame was drawn")? - start),
        "peak_rss_mib": getrusage(UsageWho::RUSAGE_SELF)?.max_rss() as f64 / 1024.0,
        "pipelines": record.pipelines,
        "late_pipelines": record.late_pipelines,
    }))
}
