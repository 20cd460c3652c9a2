//! A growing data array that uploads only the ranges that changed.

use std::ops::Range;

use bytemuck::Pod;
use engine_resources::{Buffer, BufferUsages, Gpu, Limit};
use glam::{Affine3A, Mat4, Vec4};

use crate::Result;

/// Each write has a fixed cost. With more changed ranges than this, the smallest gaps are uploaded too.
const MAX_WRITES: usize = 16;

pub(super) struct Records<T> {
    label: &'static str,
    pub(super) buffer: Buffer,
    changed: Vec<Range<usize>>,
    staged: Vec<T>,
}

impl<T: Pod> Records<T> {
    pub(super) fn new(gpu: &Gpu, label: &'static str) -> Result<Self> {
        let buffer = gpu.buffer(label, BufferUsages::STORAGE, size_of::<T>() as u64)?;
        Ok(Self { label, buffer, changed: Vec::new(), staged: Vec::new() })
    }

    #[inline]
    pub(super) fn mark(&mut self, index: usize) {
        self.mark_range(index..index + 1);
    }

    #[inline]
    pub(super) fn mark_range(&mut self, range: Range<usize>) {
        match self.changed.last_mut() {
            Some(last) if last.end == range.start => last.end = range.end,
            _ => self.changed.push(range),
        }
    }

    /// Makes room for `count` records, and uploads the marked ones.
    pub(super) fn upload(&mut self, gpu: &Gpu, count: usize, record: impl Fn(usize) -> T) -> Result<()> {
        let needed = (count * size_of::<T>()) as u64;
        if needed > self.buffer.size() {
            let limit = gpu.profile().limit(if gpu.profile().has_compute() {
                Limit::StorageBufferBindingSize
            } else {
                Limit::BufferSize
            });
            let size = (self.buffer.size() * 2).min(limit).max(needed);
            let grown = gpu.buffer(self.label, BufferUsages::STORAGE, size)?;
            // Queued writes run before the next submission, so this copy has one of its own.
            let mut encoder = gpu.encoder(self.label);
            encoder.copy_buffer(&self.buffer, grown.slice(0..self.buffer.size())?)?;
            encoder.submit()?;
            self.buffer = grown;
        }
        self.changed.sort_unstable_by_key(|range| range.start);
        join_nearest(&mut self.changed);
        for range in self.changed.drain(..) {
            self.staged.clear();
            self.staged.extend(range.clone().map(&record));
            gpu.write_buffer(&self.buffer, (range.start * size_of::<T>()) as u64, &self.staged)?;
        }
        Ok(())
    }
}

/// A matrix as shaders hold it: a `mat3x4f` that follows the vector.
#[inline]
pub(super) fn rows_of(matrix: Affine3A) -> [Vec4; 3] {
    let rows = Mat4::from(matrix).transpose();
    [rows.x_axis, rows.y_axis, rows.z_axis]
}

fn join_nearest(ranges: &mut Vec<Range<usize>>) {
    let mut gaps: Vec<_> = ranges.windows(2).map(|pair| pair[1].start.saturating_sub(pair[0].end)).collect();
    let widest_joined =
        gaps.len().checked_sub(MAX_WRITES).map_or(0, |index| *gaps.select_nth_unstable(index).1);
    ranges.dedup_by(|next, kept| {
        let joins = next.start <= kept.end + widest_joined;
        kept.end = if joins { next.end.max(kept.end) } else { kept.end };
        joins
    });
}

/// Tests that a Rust struct has the size and the offsets of what a variable of the forward shader holds.
#[cfg(test)]
macro_rules! layout_test {
    ($record:ty, $variable:literal: $($field:ident),+) => {
        #[test]
        fn layout_matches_the_shader() {
            use engine_resources::{Level, Profile, TypeLayout, VariantOptions};
            let options = ["local_lights", "sun_shadows", "probes", "fog"].into_iter().fold(VariantOptions::default(), |options, flag| options.flag(flag, true));
            let variant = engine_shader::generate(&engine_shaders::FORWARD.into(), &Profile::floor(Level::Compat), &options).unwrap();
            let layout = match variant.bindings.into_iter().find(|binding| binding.name == $variable).unwrap().layout.unwrap() {
                TypeLayout::Repeated { element, .. } => *element,
                whole => whole,
            };
            let TypeLayout::Struct { members, size } = layout else { panic!("{layout:?} is not a struct") };
            let in_shader: Vec<_> = members.iter().map(|member| (member.name.as_str(), member.offset as usize)).collect();
            assert_eq!(in_shader, [$((stringify!($field), std::mem::offset_of!($record, $field))),+]);
            assert_eq!(size as usize, size_of::<$record>());
        }
    };
}

#[cfg(test)]
pub(crate) use layout_test;
