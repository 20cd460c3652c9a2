use std::ops::Range;

use engine_compat::Limit;
use wgpu::BufferUsages;

use crate::{
    Buffer, Gpu,
    error::{Result, ensure},
};

/// One array spread over as many buffers as the device's limits need. Each part can be bound whole.
#[derive(Clone, Debug)]
pub struct SplitBuffer {
    parts: Vec<SplitPart>,
    element_size: u64,
}

/// One buffer of a [`SplitBuffer`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SplitPart {
    /// The part's buffer, which holds exactly `elements`, so that `arrayLength` gives their count.
    pub buffer: Buffer,
    /// The range of the whole array's elements that this part holds.
    pub elements: Range<u64>,
}

impl SplitPart {
    /// The number of elements in this part.
    pub fn count(&self) -> u32 {
        (self.elements.end - self.elements.start) as u32
    }
}

impl SplitBuffer {
    /// The buffers, in order.
    pub fn parts(&self) -> &[SplitPart] {
        &self.parts
    }

    /// Writes elements from index `first` on, across parts as needed.
    pub fn write<T: bytemuck::NoUninit>(&self, gpu: &Gpu, first: u64, contents: &[T]) -> Result<()> {
        let bytes: &[u8] = bytemuck::cast_slice(contents);
        let start = first.saturating_mul(self.element_size);
        let end = start.saturating_add(bytes.len() as u64);
        let total = self.parts.last().map_or(0, |part| part.elements.end * self.element_size);
        ensure!(end <= total, "a split buffer", "has {total} bytes, so {start}..{end} is not a part of it");
        for part in &self.parts {
            let base = part.elements.start * self.element_size;
            let (from, to) = (start.max(base), end.min(base + part.buffer.size()));
            if from < to {
                gpu.write_buffer(
                    &part.buffer,
                    from - base,
                    &bytes[(from - start) as usize..(to - start) as usize],
                )?;
            }
        }
        Ok(())
    }
}

impl Gpu {
    /// Creates an array of zeros, in parts that fit `maxBufferSize` and `maxStorageBufferBindingSize`.
    pub fn split_buffer(
        &self,
        label: &str,
        usage: BufferUsages,
        element_size: u64,
        count: u64,
    ) -> Result<SplitBuffer> {
        let (profile, subject) = (self.profile(), format!("split buffer {label:?}"));
        let is_aligned = element_size > 0 && element_size.is_multiple_of(4);
        ensure!(is_aligned, subject, "has elements of {element_size} bytes, which is not a multiple of 4");
        let mut limit = Limit::BufferSize;
        if usage.contains(BufferUsages::STORAGE) && profile.has_compute() {
            limit =
                std::cmp::min_by_key(limit, Limit::StorageBufferBindingSize, |&limit| profile.limit(limit));
        }
        profile.within(limit, &subject, "an element size of", element_size)?;
        let per_part = (profile.limit(limit) / element_size).min(u32::MAX.into());
        let parts = (0..count.div_ceil(per_part)).map(|index| {
            let elements = index * per_part..count.min((index + 1) * per_part);
            let buffer = self.buffer(
                format!("{label} {index}"),
                usage,
                (elements.end - elements.start) * element_size,
            )?;
            Ok(SplitPart { buffer, elements })
        });
        Ok(SplitBuffer { parts: parts.collect::<Result<_>>()?, element_size })
    }
}
