//! A growing data array that uploads only the ranges that changed.

use std::ops::Range;

use bytemuck::Pod;
use engine_cull::append;
use engine_resources::{Buffer, BufferUsages, Gpu, Limit};

use crate::{Result, order::sort_by_rank};

/// Each write has a fixed cost. With more changed ranges than this, the smallest gaps are uploaded too, unless
/// that would take longer than a write.
const MAX_WRITES: usize = 16;
const WIDEST_GAP_BYTES: usize = 32 << 10;

pub(super) struct Records<T> {
    label: &'static str,
    pub(super) values: Vec<T>,
    pub(super) buffer: Buffer,
    changed: Vec<Range<usize>>,
    /// The buffer as it was before the last upload, and the ranges in which that changed it.
    previous: Option<(Buffer, Vec<Range<usize>>)>,
}

impl<T: Pod> Records<T> {
    pub(super) fn new(gpu: &Gpu, label: &'static str) -> Result<Self> {
        let buffer = gpu.buffer(label, BufferUsages::STORAGE, size_of::<T>() as u64)?;
        Ok(Self { label, values: Vec::new(), buffer, changed: Vec::new(), previous: None })
    }

    pub(super) fn mark(&mut self, range: Range<usize>) {
        append(&mut self.changed, range);
    }

    /// The buffer as it was before the last upload, if that upload was told to keep it.
    pub(super) fn previous(&self) -> &Buffer {
        self.previous.as_ref().map_or(&self.buffer, |(previous, _)| previous)
    }

    /// Double buffering: two buffers take turns, so each is written with the changes of two uploads.
    fn swap_buffers(&mut self, gpu: &Gpu) -> Result<()> {
        let (mut other, behind) = match self.previous.take() {
            Some(previous) => previous,
            None => (
                gpu.buffer(self.label, BufferUsages::STORAGE, self.buffer.size())?,
                Vec::from_iter(Some(0..self.values.len())),
            ),
        };
        if !behind.is_empty() || !self.changed.is_empty() {
            std::mem::swap(&mut self.buffer, &mut other);
        }
        self.previous = Some((other, self.changed.clone()));
        self.changed.extend(behind);
        Ok(())
    }

    /// Uploads the marked records, or all of them to a larger buffer.
    pub(super) fn upload(&mut self, gpu: &Gpu, keeps_previous: bool) -> Result<()> {
        if keeps_previous {
            self.swap_buffers(gpu)?;
        } else {
            self.previous = None;
        }
        let needed = size_of_val(&self.values[..]) as u64;
        if needed > self.buffer.size() {
            let limit = gpu.profile().limit(if gpu.profile().has_compute() {
                Limit::StorageBufferBindingSize
            } else {
                Limit::BufferSize
            });
            let size = (self.buffer.size() * 2).min(limit).max(needed);
            self.buffer = gpu.buffer(self.label, BufferUsages::STORAGE, size)?;
            self.mark(0..self.values.len());
        }
        sort_by_rank(&mut self.changed, |range| range.start as u64);
        join_nearest(&mut self.changed, WIDEST_GAP_BYTES / size_of::<T>());
        for range in self.changed.drain(..) {
            gpu.write_buffer(&self.buffer, (range.start * size_of::<T>()) as u64, &self.values[range])?;
        }
        Ok(())
    }
}

fn join_nearest(ranges: &mut Vec<Range<usize>>, widest_gap: usize) {
    let mut gaps: Vec<_> = ranges.windows(2).map(|pair| pair[1].start.saturating_sub(pair[0].end)).collect();
    sort_by_rank(&mut gaps, |&gap| gap as u64);
    let widest_joined = gaps.len().checked_sub(MAX_WRITES).map_or(0, |index| gaps[index]).min(widest_gap);
    ranges.dedup_by(|next, kept| {
        let joins = next.start <= kept.end + widest_joined;
        kept.end = if joins { next.end.max(kept.end) } else { kept.end };
        joins
    });
}
