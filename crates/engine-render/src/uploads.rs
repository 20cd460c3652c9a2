//! Data that lasts for one frame. The same requests get the same buffers in the next, so bind groups stay cached.

use std::hash::Hasher;

use bytemuck::NoUninit;
use engine_resources::{Buffer, BufferSlice, BufferUsages, Gpu, Limit};
use rustc_hash::FxHasher;

use crate::Result;

const UNIFORM_ALIGNMENT: usize = 256;
const UNIFORM_BLOCK_BYTES: usize = 16 << 10;

pub(crate) struct Uploads {
    gpu: Gpu,
    /// Uniforms are gathered into blocks, and each block is written once.
    blocks: Vec<(Buffer, Vec<u8>)>,
    used: Vec<(BufferUsages, Buffer)>,
    spare: Vec<(BufferUsages, Buffer)>,
    /// A hash of the frame's data, while the renderer tracks whether that changes.
    pub(crate) digest: Option<FxHasher>,
}

impl Uploads {
    pub(crate) fn new(gpu: Gpu) -> Self {
        Self { gpu, blocks: Vec::new(), used: Vec::new(), spare: Vec::new(), digest: None }
    }

    /// Frees what the last frame did not use.
    pub(crate) fn begin_frame(&mut self) {
        self.blocks.retain(|(_, bytes)| !bytes.is_empty());
        self.blocks.iter_mut().for_each(|(_, bytes)| bytes.clear());
        self.spare = std::mem::take(&mut self.used);
    }

    pub(crate) fn hash(&mut self, bytes: &[u8]) {
        self.digest.iter_mut().for_each(|digest| digest.write(bytes));
    }

    pub(crate) fn uniform<T: NoUninit>(&mut self, value: &T) -> Result<BufferSlice> {
        self.hash(bytemuck::bytes_of(value));
        self.unhashed_uniform(value)
    }

    /// A uniform that the digest leaves out, for data that changes with time and jitter alone.
    pub(crate) fn unhashed_uniform<T: NoUninit>(&mut self, value: &T) -> Result<BufferSlice> {
        let size = size_of::<T>().max(1).next_multiple_of(16);
        let has_room = |(buffer, bytes): &(Buffer, Vec<u8>)| (bytes.len() + size) as u64 <= buffer.size();
        let index = self.blocks.iter().position(has_room).unwrap_or(self.blocks.len());
        if index == self.blocks.len() {
            let buffer = self.gpu.buffer(
                "uniforms",
                BufferUsages::UNIFORM,
                size.next_multiple_of(UNIFORM_BLOCK_BYTES) as u64,
            )?;
            self.blocks.push((buffer, Vec::new()));
        }
        let (buffer, bytes) = &mut self.blocks[index];
        let start = bytes.len();
        bytes.extend_from_slice(bytemuck::bytes_of(value));
        bytes.resize((start + size).next_multiple_of(UNIFORM_ALIGNMENT), 0);
        Ok(buffer.slice(start as u64..(start + size) as u64)?)
    }

    /// A buffer that starts with `contents`, and may be longer.
    pub(crate) fn buffer<T: NoUninit>(&mut self, usage: BufferUsages, contents: &[T]) -> Result<Buffer> {
        self.hash(bytemuck::cast_slice(contents));
        self.unhashed_buffer(usage, contents)
    }

    pub(crate) fn unhashed_buffer<T: NoUninit>(
        &mut self,
        usage: BufferUsages,
        contents: &[T],
    ) -> Result<Buffer> {
        let size = size_of_val(contents) as u64;
        let buffer = match self
            .spare
            .iter()
            .position(|(spare_usage, spare)| *spare_usage == usage && spare.size() >= size)
        {
            Some(index) => self.spare.remove(index).1,
            None => {
                let roomy =
                    size.next_power_of_two().max(256).min(self.gpu.profile().limit(Limit::BufferSize));
                self.gpu.buffer("frame data", usage, roomy.max(size))?
            }
        };
        self.gpu.write_buffer(&buffer, 0, contents)?;
        self.used.push((usage, buffer.clone()));
        Ok(buffer)
    }

    pub(crate) fn flush(&self) -> Result<()> {
        Ok(self.blocks.iter().try_for_each(|(buffer, bytes)| self.gpu.write_buffer(buffer, 0, bytes))?)
    }
}
