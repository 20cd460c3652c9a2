mod data_array;
mod data_texture;
mod indirect;
mod split;

use std::{cell::RefCell, fmt, ops::Range, rc::Rc};

pub use data_array::DataArray;
pub(crate) use data_texture::DataTexture;
use engine_compat::{Limit, Rule};
use engine_device::ContextGuarded;
pub use indirect::IndirectDraw;
pub use split::{SplitBuffer, SplitPart};
use wgpu::BufferUsages;

use crate::{
    Gpu,
    error::{Result, ensure},
    id::{Id, by_identity},
    memory::Counted,
};

/// The fewest bytes that one thread copies in a large upload. Such uploads are split across threads because
/// one core cannot saturate the memory bus.
const BYTES_FOR_A_THREAD: usize = 1 << 19;

/// A GPU buffer. Any buffer can be written, copied and read back.
///
/// A `STORAGE` buffer is also a *data array*: a shader reads it as `var<storage, read>` in any stage and at
/// any level. Where the stage has no storage buffers, the shader is given a *data texture*, which mirrors the
/// buffer.
#[derive(Clone, Debug)]
pub struct Buffer(pub(crate) Rc<Inner>);

#[derive(Debug)]
pub(crate) struct Inner {
    id: Id,
    label: String,
    size: u64,
    usage: BufferUsages,
    pub(crate) raw: ContextGuarded<wgpu::Buffer>,
    data_textures: RefCell<Vec<std::rc::Weak<DataTexture>>>,
    _counted: Counted,
}

by_identity!(Buffer);

/// A range of a [`Buffer`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct BufferSlice {
    pub(crate) buffer: Buffer,
    pub(crate) bytes: Range<u64>,
}

impl Buffer {
    /// The buffer's size in bytes.
    pub fn size(&self) -> u64 {
        self.0.size
    }

    /// A slice of the whole buffer.
    pub fn whole(&self) -> BufferSlice {
        BufferSlice { buffer: self.clone(), bytes: 0..self.size() }
    }

    /// A slice of a range of the buffer's bytes. To be bound, a slice must start at a multiple of 256.
    pub fn slice(&self, bytes: Range<u64>) -> Result<BufferSlice> {
        let is_inside = bytes.start < bytes.end && bytes.end <= self.size();
        ensure!(is_inside, self, "has {} bytes, so {bytes:?} is not a part of it", self.size());
        Ok(BufferSlice { buffer: self.clone(), bytes })
    }

    /// The underlying wgpu buffer. Writes made through it do not reach the buffer's data textures.
    #[cfg(feature = "unchecked-wgpu")]
    pub fn unchecked_wgpu(&self) -> &wgpu::Buffer {
        &self.0.raw
    }

    pub(crate) fn expect_usage(&self, usage: BufferUsages) -> Result<()> {
        ensure!(self.0.usage.contains(usage), self, "was not created with {usage:?}");
        Ok(())
    }
}

impl fmt::Display for Buffer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "buffer {:?}", self.0.label)
    }
}

impl BufferSlice {
    /// The slice's size in bytes.
    pub fn size(&self) -> u64 {
        self.bytes.end - self.bytes.start
    }

    pub(crate) fn raw(&self) -> wgpu::BufferSlice<'_> {
        self.buffer.0.raw.slice(self.bytes.clone())
    }
}

impl From<&Buffer> for BufferSlice {
    fn from(buffer: &Buffer) -> Self {
        buffer.whole()
    }
}

impl Gpu {
    /// Creates a buffer of `size` bytes, filled with zeros.
    pub fn buffer(&self, label: impl Into<String>, usage: BufferUsages, size: u64) -> Result<Buffer> {
        let (label, profile) = (label.into(), self.profile());
        let subject = format!("buffer {label:?}");
        ensure!(size > 0, subject, "is empty");
        profile.within(Limit::BufferSize, &subject, "a size in bytes of", size)?;
        let copies = BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        if usage.contains(BufferUsages::INDEX) && usage - copies != BufferUsages::INDEX {
            profile.forbid(Rule::IndexBufferUsage, &subject, format_args!("has the usages {usage:?}"))?;
        }
        if usage.contains(BufferUsages::INDIRECT) {
            profile.forbid(Rule::NoCompute, &subject, "is for indirect draws")?;
        }
        let mut raw_usage = usage | copies;
        if !profile.has_compute() {
            raw_usage.remove(BufferUsages::STORAGE);
        }
        let raw = self.create(|device| {
            device.create_buffer(&wgpu::BufferDescriptor {
                label: Some(&label),
                // A data texture is filled in whole texels.
                size: size.next_multiple_of(16).min(profile.limit(Limit::BufferSize)),
                usage: raw_usage,
                mapped_at_creation: false,
            })
        })?;
        self.count(|counters| counters.buffers_created += 1);
        Ok(Buffer(Rc::new(Inner {
            id: Id::new(),
            label,
            size,
            usage,
            raw,
            data_textures: RefCell::default(),
            _counted: self.0.buffers.add(size),
        })))
    }

    /// Creates a buffer that holds `contents`.
    pub fn buffer_with<T: bytemuck::NoUninit>(
        &self,
        label: impl Into<String>,
        usage: BufferUsages,
        contents: &[T],
    ) -> Result<Buffer> {
        let bytes: &[u8] = bytemuck::cast_slice(contents);
        let buffer = self.buffer(label, usage, bytes.len() as u64)?;
        self.write_buffer(&buffer, 0, bytes)?;
        Ok(buffer)
    }

    /// Writes into a buffer, before any work that is submitted next. `offset` is in bytes, and must be a
    /// multiple of 4. So must the length in bytes, unless the write ends at the end of the buffer.
    pub fn write_buffer<T: bytemuck::NoUninit>(
        &self,
        buffer: &Buffer,
        offset: u64,
        contents: &[T],
    ) -> Result<()> {
        let mut bytes = std::borrow::Cow::Borrowed(bytemuck::cast_slice::<T, u8>(contents));
        if bytes.is_empty() {
            return Ok(());
        }
        let slice = buffer.slice(offset..offset.saturating_add(bytes.len() as u64))?;
        if slice.bytes.end == buffer.size() && !bytes.len().is_multiple_of(4) {
            let padded = bytes.len().next_multiple_of(4);
            bytes.to_mut().resize(padded, 0);
        }
        let queue = &self.raw().queue;
        let large = wgpu::BufferSize::new(bytes.len() as u64)
            .filter(|_| bytes.len() >= 4 * BYTES_FOR_A_THREAD && !cfg!(target_arch = "wasm32"));
        self.call(|| match large.and_then(|size| queue.write_buffer_with(&buffer.0.raw, offset, size)) {
            Some(mut staging) => copy_on_threads(staging.slice(..), &bytes),
            None => queue.write_buffer(&buffer.0.raw, offset, &bytes),
        })?;
        slice.mark_changed();
        self.count(|counters| {
            counters.buffer_writes += 1;
            counters.bytes_uploaded += bytes.len() as u64;
        });
        Ok(())
    }
}

fn copy_on_threads(mut to: wgpu::WriteOnly<[u8]>, from: &[u8]) {
    if from.len() < 2 * BYTES_FOR_A_THREAD {
        return to.copy_from_slice(from);
    }
    let (to, from) = (to.split_at(from.len() / 2), from.split_at(from.len() / 2));
    rayon::join(|| copy_on_threads(to.0, from.0), || copy_on_threads(to.1, from.1));
}
