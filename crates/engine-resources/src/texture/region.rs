use engine_compat::format_name;
use wgpu::{TextureFormat, TextureUsages};

use super::Texture;
use crate::{
    Gpu,
    error::{Result, ensure, invalid},
};

/// A box of texels in one mip, to write, copy or read. A region is validated when it is used.
#[derive(Clone, Debug)]
pub struct Region {
    pub(crate) texture: Texture,
    pub(crate) mip: u32,
    layer: Option<u32>,
    rect: Option<[u32; 4]>,
}

impl Texture {
    /// The region that covers every layer of the first mip.
    pub fn region(&self) -> Region {
        Region { texture: self.clone(), mip: 0, layer: None, rect: None }
    }
}

impl Region {
    /// Selects a mip level.
    pub fn mip(self, mip: u32) -> Self {
        Self { mip, ..self }
    }

    /// Narrows the region to one layer, cube face or 3d slice.
    pub fn layer(self, layer: u32) -> Self {
        Self { layer: Some(layer), ..self }
    }

    /// Narrows the region to a rectangle, measured from the top left.
    pub fn rect(self, x: u32, y: u32, width: u32, height: u32) -> Self {
        Self { rect: Some([x, y, width, height]), ..self }
    }

    /// The mip's size in texels, rounded up to whole compression blocks.
    fn bounds(&self) -> [u32; 3] {
        let [width, height, depth] = self.texture.0.desc.mip_size(self.mip);
        let (block_width, block_height) = self.texture.format().block_dimensions();
        [width.next_multiple_of(block_width), height.next_multiple_of(block_height), depth]
    }

    pub(crate) fn origin(&self) -> [u32; 3] {
        let [x, y, ..] = self.rect.unwrap_or_default();
        [x, y, self.layer.unwrap_or(0)]
    }

    pub(crate) fn size(&self) -> [u32; 3] {
        let [full_width, full_height, depth] = self.bounds();
        let [_, _, width, height] = self.rect.unwrap_or([0, 0, full_width, full_height]);
        [width, height, if self.layer.is_some() { 1 } else { depth }]
    }

    pub(crate) fn layers(&self) -> impl Iterator<Item = Region> {
        (0..self.size()[2]).map(|index| self.clone().layer(self.origin()[2] + index))
    }

    pub(crate) fn check(&self, usage: TextureUsages) -> Result<()> {
        let (texture, origin, size, bounds) = (&self.texture, self.origin(), self.size(), self.bounds());
        ensure!(
            self.mip < texture.mips(),
            texture,
            "has {} mips, so there is no mip {}",
            texture.mips(),
            self.mip
        );
        let is_inside =
            (0..3).all(|axis| size[axis] > 0 && origin[axis].saturating_add(size[axis]) <= bounds[axis]);
        ensure!(
            is_inside,
            texture,
            "is {bounds:?} at mip {}, so {size:?} at {origin:?} is not a part of it",
            self.mip
        );
        texture.expect_usage(usage)
    }

    /// The bytes in a row of blocks, and the rows in a layer.
    pub(crate) fn packed_rows(&self) -> Result<(u32, u32)> {
        let format = self.texture.format();
        let no_layout = || {
            invalid(&self.texture, format_args!("is {}, which has no layout in bytes", format_name(format)))
        };
        let block_bytes = format.block_copy_size(None).ok_or_else(no_layout)?;
        let ([width, height, _], (block_width, block_height)) = (self.size(), format.block_dimensions());
        Ok((width.div_ceil(block_width) * block_bytes, height.div_ceil(block_height)))
    }

    pub(crate) fn raw(&self) -> wgpu::TexelCopyTextureInfo<'_> {
        let [x, y, z] = self.origin();
        wgpu::TexelCopyTextureInfo {
            mip_level: self.mip,
            origin: wgpu::Origin3d { x, y, z },
            ..self.texture.0.raw.as_image_copy()
        }
    }

    pub(crate) fn extent(&self) -> wgpu::Extent3d {
        let [width, height, depth_or_array_layers] = self.size();
        wgpu::Extent3d { width, height, depth_or_array_layers }
    }
}

impl Gpu {
    /// Fills a region with tightly packed texels, top row first, before any work that is submitted next.
    pub fn write_texture<T: bytemuck::NoUninit>(&self, region: &Region, texels: &[T]) -> Result<()> {
        region.check(TextureUsages::COPY_DST)?;
        let bytes: &[u8] = bytemuck::cast_slice(texels);
        let (row_bytes, rows) = region.packed_rows()?;
        let layer_bytes = row_bytes as usize * rows as usize;
        let needed = layer_bytes as u64 * u64::from(region.size()[2]);
        ensure!(
            bytes.len() as u64 == needed,
            region.texture,
            "needs {needed} bytes for {:?}, not {}",
            region.size(),
            bytes.len()
        );
        let layout = wgpu::TexelCopyBufferLayout {
            offset: 0,
            bytes_per_row: Some(row_bytes),
            rows_per_image: Some(rows),
        };
        // GL uploads a cube one face at a time.
        let mut layers = region.layers().zip(bytes.chunks(layer_bytes));
        if region.texture.format() == TextureFormat::Bgra8Unorm && self.device().is_gles() {
            return layers.try_for_each(|(layer, bytes)| self.write_bgra(&layer, bytes));
        }
        for (layer, bytes) in layers {
            self.call(|| self.raw().queue.write_texture(layer.raw(), bytes, layout, layer.extent()))?;
        }
        self.count(|counters| counters.bytes_uploaded += needed);
        Ok(())
    }
}
