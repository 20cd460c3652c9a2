//! The texture that stands in for a storage buffer, in the layout that lowered shaders read.

use std::{cell::RefCell, ops::Range, rc::Rc};

use engine_compat::Limit;
use engine_shader::data_texture_side;
use wgpu::{TextureFormat, TextureUsages};

use crate::{BufferSlice, Gpu, Texture, TextureDesc, error::Result};

pub(super) const TEXEL_BYTES: u64 = 16;

/// The widest gap, in texels, across which two stale ranges are merged, since each copy has a fixed cost.
const WIDEST_GAP: u64 = 256;

/// The most stale ranges that are kept before they merge into one. A texture that nothing reads is never
/// refreshed, so its list would grow for ever.
const MAX_RANGES: usize = 1 << 14;

/// A texture that mirrors a buffer slice. The buffer is authoritative: changed texels are copied from it
/// before a pass reads them.
#[derive(Debug)]
pub(crate) struct DataTexture {
    source: BufferSlice,
    pub(crate) texture: Texture,
    stale_texels: RefCell<Vec<Range<u64>>>,
}

impl BufferSlice {
    /// Tells the buffer's data textures that these bytes have changed.
    pub(crate) fn mark_changed(&self) {
        for texture in self.buffer.0.data_textures.borrow().iter().filter_map(std::rc::Weak::upgrade) {
            texture.mark_stale(&self.bytes);
        }
    }

    pub(crate) fn data_texture(&self, gpu: &Gpu) -> Result<Rc<DataTexture>> {
        let mut textures = self.buffer.0.data_textures.borrow_mut();
        textures.retain(|texture| texture.strong_count() > 0);
        if let Some(texture) =
            textures.iter().filter_map(std::rc::Weak::upgrade).find(|texture| texture.source == *self)
        {
            return Ok(texture);
        }
        let texture = Rc::new(DataTexture::new(gpu, self)?);
        textures.push(Rc::downgrade(&texture));
        Ok(texture)
    }
}

impl DataTexture {
    fn new(gpu: &Gpu, source: &BufferSlice) -> Result<Self> {
        let side = data_texture_side(gpu.profile());
        let texels = source.size().div_ceil(TEXEL_BYTES);
        // One more texel holds the size, for `arrayLength`.
        let rows = (texels + 1).div_ceil(side.into());
        let layers = rows.div_ceil(side.into());
        gpu.profile().within(
            Limit::TextureArrayLayers,
            &source.buffer,
            "as a data texture a layer count of",
            layers,
        )?;
        let (height, layers) = (rows.min(side.into()) as u32, layers as u32);
        let desc = TextureDesc::d2_array(
            source.buffer.0.label.clone(),
            TextureFormat::Rgba32Uint,
            side,
            height,
            layers,
        );
        let texture = gpu.texture(&desc.usage(TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST))?;
        let last_texel = texture.region().layer(layers - 1).rect(side - 1, height - 1, 1, 1);
        gpu.write_texture(&last_texel, &[source.size() as u32, 0, 0, 0])?;
        Ok(Self {
            source: source.clone(),
            texture,
            stale_texels: RefCell::new(Vec::from_iter(Some(0..texels))),
        })
    }

    fn mark_stale(&self, bytes: &Range<u64>) {
        let own = &self.source.bytes;
        let (start, end) = (bytes.start.max(own.start), bytes.end.min(own.end));
        if start < end {
            let (first, last) = ((start - own.start) / TEXEL_BYTES, (end - own.start).div_ceil(TEXEL_BYTES));
            let mut stale = self.stale_texels.borrow_mut();
            let joined = if stale.len() == MAX_RANGES { std::mem::take(&mut *stale) } else { Vec::new() };
            stale.push(
                joined
                    .into_iter()
                    .fold(first..last, |all, old| all.start.min(old.start)..all.end.max(old.end)),
            );
        }
    }

    pub(crate) fn is_stale(&self) -> bool {
        !self.stale_texels.borrow().is_empty()
    }

    pub(crate) fn mark_all_stale(&self) {
        self.mark_stale(&self.source.bytes);
    }

    /// Records copies of the stale texels.
    pub(crate) fn refresh(&self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder) {
        let mut stale = self.stale_texels.take();
        stale.sort_by_cached_key(|texels| texels.start);
        stale.dedup_by(|next, kept| {
            let joins = next.start <= kept.end + WIDEST_GAP;
            kept.end = if joins { next.end.max(kept.end) } else { kept.end };
            joins
        });
        for texels in stale {
            gpu.count(|counters| counters.bytes_uploaded += (texels.end - texels.start) * TEXEL_BYTES);
            self.copy(texels, encoder);
        }
    }

    /// Copies a range of texels from the buffer: whole rows where possible, and partial rows at the ends.
    fn copy(&self, Range { start: mut next, end }: Range<u64>, encoder: &mut wgpu::CommandEncoder) {
        let side = u64::from(self.texture.width());
        while next < end {
            let (x, y, layer) = (next % side, next / side % side, next / side / side);
            let rows = if x == 0 { ((end - next) / side).min(side - y) } else { 0 };
            let (width, height) = if rows > 0 { (side, rows) } else { ((end - next).min(side - x), 1) };
            let layout = wgpu::TexelCopyBufferLayout {
                offset: self.source.bytes.start + next * TEXEL_BYTES,
                bytes_per_row: Some((side * TEXEL_BYTES) as u32),
                rows_per_image: None,
            };
            let region = self.texture.region().layer(layer as u32).rect(
                x as u32,
                y as u32,
                width as u32,
                height as u32,
            );
            let source = wgpu::TexelCopyBufferInfo { buffer: &self.source.buffer.0.raw, layout };
            encoder.copy_buffer_to_texture(source, region.raw(), region.extent());
            next += width * height;
        }
    }
}
