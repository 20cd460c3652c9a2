use engine_device::{BackendError, ContextGuarded};
use futures_channel::oneshot;
use wgpu::{BufferUsages, TextureFormat, TextureUsages, TextureViewDimension};

use super::{Region, TextureDesc, gles};
use crate::{
    BufferSlice, Encoder, Gpu,
    error::{Result, ensure},
};

/// Texels that were read back.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Pixels {
    /// The width in texels.
    pub width: u32,
    /// The height in texels.
    pub height: u32,
    /// The format of `bytes`, which is usually the texture's own. Depth comes back as `R32Float`. A format
    /// that cannot be drawn to, such as a compressed one, comes back as `Rgba8UnormSrgb` if it is sRGB, and
    /// otherwise as `Rgba16Float`.
    pub format: TextureFormat,
    /// The texels, tightly packed, top row first.
    pub bytes: Vec<u8>,
}

type Unpack<T> = dyn Fn(&[u8]) -> T;

/// An asynchronous read from the GPU, whose result arrives later.
pub struct Readback<T> {
    gpu: Gpu,
    staging: ContextGuarded<wgpu::Buffer>,
    mapped: oneshot::Receiver<Result<(), wgpu::BufferAsyncError>>,
    unpack: Box<Unpack<T>>,
}

impl<T> std::fmt::Debug for Readback<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Readback").finish_non_exhaustive()
    }
}

fn lost(error: impl ToString) -> BackendError {
    BackendError::Lost(error.to_string())
}

impl<T> Readback<T> {
    pub(crate) fn start(
        encoder: Encoder,
        staging: ContextGuarded<wgpu::Buffer>,
        unpack: impl Fn(&[u8]) -> T + 'static,
    ) -> Result<Self> {
        let gpu = encoder.gpu().clone();
        encoder.submit()?;
        let (sender, mapped) = oneshot::channel();
        gpu.call(|| staging.map_async(wgpu::MapMode::Read, .., |result| drop(sender.send(result))))?;
        Ok(Self { gpu, staging, mapped, unpack: Box::new(unpack) })
    }

    /// Returns the result if it has arrived, without waiting. The result is returned only once.
    pub fn take(&mut self) -> Option<Result<T>> {
        if let Err(error) = self.gpu.device().poll(wgpu::PollType::Poll) {
            return Some(Err(error.into()));
        }
        self.mapped.try_recv().ok().flatten().map(|mapped| self.unpack(mapped))
    }

    /// Waits for the result. In a browser this yields; elsewhere it blocks the thread.
    pub async fn finish(mut self) -> Result<T> {
        loop {
            self.gpu.device().wait_or_yield().await?;
            if self.gpu.device().is_lost() {
                return Err(lost("a readback was under way").into());
            }
            if let Some(mapped) = self.mapped.try_recv().map_err(lost)? {
                return self.unpack(mapped);
            }
        }
    }

    /// Applies a function to the result when the result arrives.
    pub fn map<U>(self, change: impl Fn(T) -> U + 'static) -> Readback<U>
    where
        T: 'static,
    {
        let Self { gpu, staging, mapped, unpack } = self;
        Readback { gpu, staging, mapped, unpack: Box::new(move |bytes| change(unpack(bytes))) }
    }

    fn unpack(&self, mapped: Result<(), wgpu::BufferAsyncError>) -> Result<T> {
        self.gpu.checked(mapped)?.map_err(lost)?;
        Ok((self.unpack)(&self.staging.get_mapped_range(..).map_err(lost)?))
    }
}

impl Gpu {
    /// Reads a buffer, after all work that has been submitted.
    pub fn read_buffer(&self, source: impl Into<BufferSlice>) -> Result<Readback<Vec<u8>>> {
        let BufferSlice { buffer, bytes } = source.into();
        let (start, end) = (bytes.start / 4 * 4, bytes.end.next_multiple_of(4));
        let staging = self.staging(end - start)?;
        let mut encoder = self.encoder("readback");
        encoder.raw().copy_buffer_to_buffer(&buffer.0.raw, start, &staging, 0, end - start);
        let wanted = (bytes.start - start) as usize..(bytes.end - start) as usize;
        Readback::start(encoder, staging, move |bytes| bytes[wanted.clone()].to_vec())
    }

    /// Reads one layer of one mip, after all work that has been submitted. Texels that not every device can
    /// copy to a buffer, such as depth, a cube face or half floats, are drawn into an intermediate texture
    /// first.
    pub fn read_texture(&self, region: &Region) -> Result<Readback<Pixels>> {
        let (texture, [width, height, layers]) = (&region.texture, region.size());
        ensure!(layers == 1, texture, "has {layers} layers; choose one to read");
        let mut encoder = self.encoder("readback");
        let (region, format) = self.copyable(&mut encoder, region)?;
        encoder.check_copy_to_buffer(&region)?;
        let is_widened = self.device().is_gles() && !gles::is_read_everywhere(region.texture.format());
        let region = if is_widened { encoder.widen(&region)? } else { region };

        let (row_bytes, rows) = region.packed_rows()?;
        let pitch = row_bytes.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let staging = self.staging(u64::from(pitch) * u64::from(rows))?;
        let layout =
            wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(pitch), rows_per_image: None };
        encoder.copy_layer_to_buffer(&region, wgpu::TexelCopyBufferInfo { buffer: &staging, layout })?;
        Readback::start(encoder, staging, move |padded| {
            let rows: Vec<_> = padded.chunks(pitch as usize).map(|row| &row[..row_bytes as usize]).collect();
            let bytes = if is_widened { gles::narrow(&rows.concat(), format) } else { rows.concat() };
            Pixels { width, height, format, bytes }
        })
    }

    /// A region with the same texels that can be copied to a buffer, and the format of its bytes.
    fn copyable(&self, encoder: &mut Encoder, region: &Region) -> Result<(Region, TextureFormat)> {
        let (texture, format) = (&region.texture, region.texture.format());
        let is_renderable = texture.desc().is_renderable(self.profile())
            && (!self.device().is_gles() || self.device().can_draw_to(format));
        let is_float = matches!(format.sample_type(None, None), Some(wgpu::TextureSampleType::Float { .. }));
        let is_float_cube = is_float && texture.dimension() == TextureViewDimension::Cube;
        let (drawn_as, read_as) = match () {
            // The shader spreads each depth's bits over four bytes, which every device can read.
            () if format.has_depth_aspect() => (TextureFormat::Rgba8Unorm, TextureFormat::R32Float),
            () if is_renderable && !is_float_cube => return Ok((region.clone(), format)),
            () if is_renderable => (format, format),
            () if format.has_srgb_suffix() => (TextureFormat::Rgba8UnormSrgb, TextureFormat::Rgba8UnormSrgb),
            () => (TextureFormat::Rgba16Float, TextureFormat::Rgba16Float),
        };
        region.check(TextureUsages::TEXTURE_BINDING)?;
        let ([x, y, layer], [width, height, _]) = (region.origin(), region.size());
        let plain = self.texture(&TextureDesc::d2("readback", drawn_as, x + width, y + height))?;
        let source = texture.mip(region.mip)?;
        encoder.draw_texels(
            "readback",
            crate::PipelineDesc::new(engine_shaders::READBACK),
            &source,
            layer,
            (&plain).into(),
        )?;
        encoder.widen_to_all_mips(texture)?;
        Ok((plain.region().rect(x, y, width, height), read_as))
    }

    pub(crate) fn staging(&self, size: u64) -> Result<ContextGuarded<wgpu::Buffer>> {
        self.profile().within(engine_compat::Limit::BufferSize, "a readback", "a size in bytes of", size)?;
        let usage = BufferUsages::MAP_READ | BufferUsages::COPY_DST;
        let desc = wgpu::BufferDescriptor { label: Some("readback"), size, usage, mapped_at_creation: false };
        self.create(|device| device.create_buffer(&desc))
    }
}
