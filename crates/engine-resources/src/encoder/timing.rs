use std::time::Duration;

use engine_compat::Feature;
use engine_device::ContextGuarded;

use crate::{Encoder, Readback, Submission, error::Result};

/// The most passes that one encoder times. Later passes are not timed.
const MAX_PASSES: u32 = 256;

/// How long the GPU took over a pass.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names say it")]
pub struct PassTime {
    pub label: String,
    pub duration: Duration,
}

#[derive(Debug)]
pub(super) struct Timer {
    queries: ContextGuarded<wgpu::QuerySet>,
    labels: Vec<String>,
}

impl Timer {
    /// Allocates the timestamp queries for a pass's start and end.
    pub(super) fn next(&mut self, label: &str) -> Option<(&wgpu::QuerySet, [Option<u32>; 2])> {
        let index = Some(self.labels.len() as u32).filter(|&index| index < MAX_PASSES)?;
        self.labels.push(label.to_owned());
        Some((&self.queries, [Some(2 * index), Some(2 * index + 1)]))
    }
}

impl Encoder {
    /// Times the passes that follow, if the device was granted timestamps.
    pub fn time_passes(&mut self) -> Result<()> {
        if self.gpu.profile().has(Feature::TimestampQuery) {
            let desc = wgpu::QuerySetDescriptor {
                label: Some("pass times"),
                ty: wgpu::QueryType::Timestamp,
                count: 2 * MAX_PASSES,
            };
            self.timer = Some(Timer {
                queries: self.gpu.create(|device| device.create_query_set(&desc))?,
                labels: Vec::new(),
            });
        }
        Ok(())
    }

    /// Like [`submit`](Self::submit), but also returns a readback of the GPU times, if any passes were timed.
    pub fn submit_timed(mut self) -> Result<(Submission, Option<Readback<Vec<PassTime>>>)> {
        let (gpu, timer) = (self.gpu.clone(), self.timer.take());
        let submission = self.submit()?;
        let Some(Timer { queries, labels }) = timer.filter(|timer| !timer.labels.is_empty()) else {
            return Ok((submission, None));
        };
        let (size, mut encoder) = (labels.len() as u64 * 16, gpu.encoder("pass times"));
        let (resolved, staging) =
            (gpu.buffer("pass times", wgpu::BufferUsages::QUERY_RESOLVE, size)?, gpu.staging(size)?);
        encoder.raw.resolve_query_set(&queries, 0..labels.len() as u32 * 2, &resolved.0.raw, 0);
        encoder.raw.copy_buffer_to_buffer(&resolved.0.raw, 0, &staging, 0, size);
        let nanoseconds_per_tick = f64::from(gpu.raw().queue.get_timestamp_period());
        let times =
            Readback::start(encoder, staging, move |bytes| {
                let ticks =
                    bytes.as_chunks::<8>().0.as_chunks().0.iter().map(|&[start, end]| {
                        u64::from_le_bytes(end).saturating_sub(u64::from_le_bytes(start))
                    });
                let time = |(label, ticks): (&String, u64)| PassTime {
                    label: label.clone(),
                    duration: Duration::from_nanos((ticks as f64 * nanoseconds_per_tick) as u64),
                };
                labels.iter().zip(ticks).map(time).collect()
            });
        Ok((submission, Some(times?)))
    }
}
