//! Reads accessors of any component type: interleaved, normalised or sparse.

use super::{
    document::Document,
    json::{Index, get, valid},
    schema::{Accessor, ComponentType, View},
};
use crate::{
    Problem,
    error::{Context, malformed},
};

fn integer(bytes: &[u8]) -> u32 {
    bytes.iter().rev().fold(0, |value, &byte| value << 8 | u32::from(byte))
}

fn float(bytes: &[u8], component: ComponentType, is_normalized: bool) -> f32 {
    let bits = integer(bytes);
    let value = match component {
        ComponentType::F32 => f32::from_bits(bits),
        ComponentType::I8 => f32::from(bits as i8),
        ComponentType::I16 => f32::from(bits as i16),
        ComponentType::U8 | ComponentType::U16 | ComponentType::U32 => bits as f32,
    };
    if is_normalized { normalize(value, component) } else { value }
}

/// Scales an integer to 0..1, or to -1..1 if its type is signed.
pub(super) fn normalize(value: f32, component: ComponentType) -> f32 {
    let max = match component {
        ComponentType::F32 => return value,
        ComponentType::I8 => 127.0,
        ComponentType::U8 => 255.0,
        ComponentType::I16 => 32767.0,
        ComponentType::U16 => 65535.0,
        ComponentType::U32 => u32::MAX as f32,
    };
    (value / max).max(-1.0)
}

impl Document<'_> {
    /// An accessor's elements, as `N` floats each. With `optional_last`, the last component may be missing, and is then 1.
    pub(super) fn vectors<const N: usize>(
        &self,
        index: Index<Accessor>,
        optional_last: bool,
    ) -> Result<Vec<[f32; N]>, Problem> {
        self.some_vectors(index, optional_last, None)
    }

    /// As [`vectors`](Self::vectors), but only at the indices in `picked`, which must ascend and lie within the accessor.
    pub(super) fn some_vectors<const N: usize>(
        &self,
        index: Index<Accessor>,
        optional_last: bool,
        picked: Option<&[u32]>,
    ) -> Result<Vec<[f32; N]>, Problem> {
        let accessor = get(&self.root.accessors, index, "accessor")?;
        let read = || {
            let (component, width) =
                (valid(accessor.component_type, "component type")?, valid(accessor.width, "type")?.0);
            if width != N && !(optional_last && width == N - 1) {
                return Err(malformed(format_args!("it has {width} components, and {N} are needed")));
            }
            self.elements(accessor, picked, component.size() * width, |bytes| {
                let mut components = bytes.chunks_exact(component.size());
                [(); N].map(|()| {
                    components.next().map_or(1.0, |bytes| float(bytes, component, accessor.normalized))
                })
            })
        };
        read().in_part(format_args!("accessor {index}"))
    }

    pub(super) fn indices(&self, index: Index<Accessor>) -> Result<Vec<u32>, Problem> {
        let accessor = get(&self.root.accessors, index, "accessor")?;
        let read =
            || match (valid(accessor.component_type, "component type")?, valid(accessor.width, "type")?.0) {
                (ComponentType::F32, _) | (_, 2..) => Err(malformed("indices must be single integers")),
                (component, _) => self.elements(accessor, None, component.size(), integer),
            };
        read().in_part(format_args!("accessor {index}"))
    }

    fn elements<T: Clone>(
        &self,
        accessor: &Accessor,
        picked: Option<&[u32]>,
        size: usize,
        convert: impl Fn(&[u8]) -> T,
    ) -> Result<Vec<T>, Problem> {
        let count = accessor.count;
        self.job.options.check_size(count.saturating_mul(size_of::<T>() as u64))?;
        let wanted = picked.map_or(count as usize, <[u32]>::len);
        self.spend((wanted * size_of::<T>()) as u64)?;
        let mut elements = match accessor.buffer_view {
            Some(view) => {
                let at = self.strided(view, accessor.byte_offset, count, size)?;
                (0..wanted)
                    .map(|index| convert(at(picked.map_or(index, |picked| picked[index] as usize))))
                    .collect()
            }
            None => vec![convert(&vec![0; size]); wanted],
        };
        if let Some(sparse) = &accessor.sparse {
            let index_size = valid(sparse.index_type, "sparse index type")?.size();
            let indices = self.strided(sparse.index_view, sparse.index_offset, sparse.count, index_size)?;
            let values = self.strided(sparse.value_view, sparse.value_offset, sparse.count, size)?;
            // The sparse entries are read again for each primitive that shares the accessor, so they count
            // against the limit.
            self.spend(sparse.count)?;
            for entry in 0..sparse.count as usize {
                let index = integer(indices(entry));
                if u64::from(index) >= count {
                    return Err(malformed(format_args!(
                        "it has {count} elements, and a sparse index of {index}"
                    )));
                }
                if let Ok(place) = picked.map_or(Ok(index as usize), |picked| picked.binary_search(&index)) {
                    elements[place] = convert(values(entry));
                }
            }
        }
        Ok(elements)
    }

    fn strided<'s>(
        &'s self,
        view: Index<View>,
        offset: u64,
        count: u64,
        size: usize,
    ) -> Result<impl Fn(usize) -> &'s [u8], Problem> {
        let (bytes, stride) = self.view(view)?;
        let stride = stride.unwrap_or(size);
        let length = count
            .checked_sub(1)
            .map_or(0, |last| last.saturating_mul(stride as u64).saturating_add(size as u64));
        let end = offset.saturating_add(length);
        if end > bytes.len() as u64 {
            return Err(malformed(format_args!(
                "it ends at byte {end}, and buffer view {view} has {}",
                bytes.len()
            )));
        }
        Ok(move |index: usize| &bytes[offset as usize + index * stride..][..size])
    }
}
