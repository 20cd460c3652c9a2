//! Data that lasts for one frame. The same requests get the same buffers in the next, so bind groups stay cached, and
//! only what differs is written again.

use std::hash::Hasher;

use bytemuck::NoUninit;
use engine_resources::{Buffer, BufferSlice, BufferUsages, Gpu, Limit};
use rustc_hash::FxHasher;

use crate::Result;

const UNIFORM_ALIGNMENT: usize = 256;
const UNIFORM_BLOCK_BYTES: usize = 16 << 10;

/// Contents are compared in pieces of this many bytes.
const COMPARED_BYTES: usize = 256;

/// A buffer, with a copy of what has been written to its start.
struct Mirrored {
    buffer: Buffer,
    usage: BufferUsages,
    written: Vec<u8>,
}

impl Mirrored {
    fn new(gpu: &Gpu, label: &str, usage: BufferUsages, size: u64) -> Result<Self> {
        Ok(Self { buffer: gpu.buffer(label, usage, size)?, usage, written: Vec::new() })
    }

    /// Makes the buffer start with some bytes, by at most one write. A write costs far more than comparing does.
    fn write(&mut self, gpu: &Gpu, bytes: &[u8]) -> Result<()> {
        let piece = |index: usize| index * COMPARED_BYTES..bytes.len().min((index + 1) * COMPARED_BYTES);
        let differs = |&index: &usize| {
            self.written.get(piece(index)).is_none_or(|old| !are_equal(old, &bytes[piece(index)]))
        };
        let mut pieces = 0..bytes.len().div_ceil(COMPARED_BYTES);
        let Some(first) = pieces.find(differs) else { return Ok(()) };
        let changed = piece(first).start..piece(pieces.rfind(differs).unwrap_or(first)).end;
        gpu.write_buffer(&self.buffer, changed.start as u64, &bytes[changed.clone()])?;
        self.written.resize(self.written.len().max(changed.end), 0);
        self.written[changed.clone()].copy_from_slice(&bytes[changed]);
        Ok(())
    }
}

/// Compares slices of one length. In wasm, `==` would go byte by byte.
fn are_equal(a: &[u8], b: &[u8]) -> bool {
    let ((a, rest_of_a), (b, rest_of_b)) = (a.as_chunks(), b.as_chunks());
    a.iter().zip(b).all(|(&a, &b)| u128::from_ne_bytes(a) == u128::from_ne_bytes(b)) && rest_of_a == rest_of_b
}

pub(crate) struct Uploads {
    gpu: Gpu,
    /// Uniforms are gathered into blocks, and each block is written once.
    blocks: Vec<(Mirrored, Vec<u8>)>,
    /// The blocks before this one are full.
    open_block: usize,
    used: Vec<Mirrored>,
    spare: Vec<Mirrored>,
    /// A hash of the frame's data, while the renderer tracks whether that changes.
    pub(crate) digest: Option<FxHasher>,
}

impl Uploads {
    pub(crate) fn new(gpu: Gpu) -> Self {
        Self { gpu, blocks: Vec::new(), open_block: 0, used: Vec::new(), spare: Vec::new(), digest: None }
    }

    /// Frees what the last frame did not use.
    pub(crate) fn begin_frame(&mut self) {
        self.blocks.retain(|(_, bytes)| !bytes.is_empty());
        self.blocks.iter_mut().for_each(|(_, bytes)| bytes.clear());
        self.open_block = 0;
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
        let has_room =
            |(block, bytes): &(Mirrored, Vec<u8>)| (bytes.len() + size) as u64 <= block.buffer.size();
        let index = self.open_block
            + self.blocks[self.open_block..].iter().take_while(|block| !has_room(block)).count();
        self.open_block = index;
        if index == self.blocks.len() {
            let buffer = Mirrored::new(
                &self.gpu,
                "uniforms",
                BufferUsages::UNIFORM,
                size.next_multiple_of(UNIFORM_BLOCK_BYTES) as u64,
            )?;
            self.blocks.push((buffer, Vec::new()));
        }
        let (Mirrored { buffer, .. }, bytes) = &mut self.blocks[index];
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
        let mut mirrored =
            match self.spare.iter().position(|spare| spare.usage == usage && spare.buffer.size() >= size) {
                Some(index) => self.spare.remove(index),
                None => {
                    let roomy =
                        size.next_power_of_two().max(256).min(self.gpu.profile().limit(Limit::BufferSize));
                    Mirrored::new(&self.gpu, "frame data", usage, roomy.max(size))?
                }
            };
        mirrored.write(&self.gpu, bytemuck::cast_slice(contents))?;
        let buffer = mirrored.buffer.clone();
        self.used.push(mirrored);
        Ok(buffer)
    }

    /// A buffer that a pass may write on the GPU, so that what it holds is unknown afterwards.
    pub(crate) fn writable_buffer<T: NoUninit>(
        &mut self,
        usage: BufferUsages,
        contents: &[T],
    ) -> Result<Buffer> {
        let buffer = self.buffer(usage, contents)?;
        self.used.last_mut().into_iter().for_each(|mirrored| mirrored.written.clear());
        Ok(buffer)
    }

    pub(crate) fn flush(&mut self) -> Result<()> {
        self.blocks.iter_mut().try_for_each(|(block, bytes)| block.write(&self.gpu, bytes))
    }
}
