//! A data array of records of any length.

use std::ops::Range;

use bytemuck::NoUninit;
use engine_resources::{Buffer, Gpu};

use super::{free_ranges::FreeRanges, records::Records};
use crate::Result;

type Texel = [u32; 4];

pub(super) struct Heap {
    records: Records<Texel>,
    free: FreeRanges,
}

impl Heap {
    pub(super) fn new(gpu: &Gpu, label: &'static str) -> Result<Self> {
        Ok(Self { records: Records::new(gpu, label)?, free: FreeRanges::new(u32::MAX) })
    }

    pub(super) fn buffer(&self) -> &Buffer {
        &self.records.buffer
    }

    /// Writes a record of whole texels, and moves it if its length has changed. An empty `place` means that it has none
    /// yet.
    pub(super) fn store<T: NoUninit>(&mut self, place: &mut Range<u32>, record: &[T]) {
        let record: &[Texel] = bytemuck::cast_slice(record);
        if place.len() != record.len() {
            self.remove(place);
            // The device's own limit is far lower, and the upload reports it.
            *place =
                if record.is_empty() { 0..0 } else { self.free.take(record.len() as u32).unwrap_or(0..0) };
        }
        let texels = place.start as usize..place.end as usize;
        self.records.values.resize(self.records.values.len().max(texels.end), Texel::default());
        self.records.values[texels.clone()].copy_from_slice(&record[..texels.len()]);
        if !texels.is_empty() {
            self.records.mark(texels);
        }
    }

    /// Writes over some texels of a record.
    pub(super) fn overwrite<T: NoUninit>(&mut self, start: u32, texels: &[T]) {
        self.store(&mut (start..start + (size_of_val(texels) / size_of::<Texel>()) as u32), texels);
    }

    pub(super) fn remove(&mut self, place: &Range<u32>) {
        self.free.give_back(place.clone());
    }

    pub(super) fn previous(&self) -> &Buffer {
        self.records.previous()
    }

    pub(super) fn upload(&mut self, gpu: &Gpu, keeps_previous: bool) -> Result<()> {
        self.records.upload(gpu, keeps_previous)
    }
}
