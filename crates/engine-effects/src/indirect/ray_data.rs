//! The texture that holds every BVH. The top-level tree comes first, and the rest is a heap of the meshes' trees.

use std::collections::BTreeMap;

use engine_render::Result;
use engine_resources::{Gpu, Texture, TextureDesc, TextureFormat, TextureUsages};

use super::bvh::Texel;

/// The texture's width (`DATA_WIDTH` in `rays.wesl`) and maximum height. Every level allows both.
const SIDE: u32 = 2048;

/// The top-level tree's capacity. Each object takes two nodes and a record of six texels.
pub(super) const MAX_OBJECTS: usize = 4096;
const HEAP_START: u32 = 8 * MAX_OBJECTS as u32;

pub(super) struct RayData {
    pub(super) texture: Texture,
    /// The heap's allocations: each one's end address, by its start.
    allocations: BTreeMap<u32, u32>,
}

fn texture(gpu: &Gpu, texels: u32) -> Result<Texture> {
    let desc = TextureDesc::d2("ray data", TextureFormat::Rgba32Uint, SIDE, texels.div_ceil(SIDE).min(SIDE));
    Ok(gpu.texture(
        &desc.usage(TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_SRC | TextureUsages::COPY_DST),
    )?)
}

impl RayData {
    pub(super) fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self { texture: texture(gpu, HEAP_START)?, allocations: BTreeMap::new() })
    }

    /// Reserves about `more` further texels, so that the texture need not grow piece by piece.
    pub(super) fn reserve(&mut self, gpu: &Gpu, more: u32) -> Result<()> {
        let used: u32 = self.allocations.iter().map(|(start, end)| end - start).sum();
        self.grow(gpu, HEAP_START + used + more)
    }

    fn grow(&mut self, gpu: &Gpu, texels: u32) -> Result<()> {
        let rows = self.texture.height();
        if texels > rows * SIDE && rows < SIDE {
            let larger = texture(gpu, texels.max(rows * SIDE / 8 * 9))?;
            let mut encoder = gpu.encoder("ray data");
            encoder.copy_texture(&self.texture.region(), &larger.region().rect(0, 0, SIDE, rows))?;
            encoder.submit()?;
            self.texture = larger;
        }
        Ok(())
    }

    /// Allocates and uploads texels. Returns their address, or `None` if the largest texture is full.
    pub(super) fn add(&mut self, gpu: &Gpu, texels: &[Texel]) -> Result<Option<u32>> {
        let (length, mut start) = (texels.len() as u32, HEAP_START);
        for (&next, &end) in &self.allocations {
            if next - start >= length {
                break;
            }
            start = end;
        }
        if start + length > SIDE * SIDE {
            return Ok(None);
        }
        self.grow(gpu, start + length)?;
        self.allocations.insert(start, start + length);
        self.write(gpu, start, texels).map(|()| Some(start))
    }

    pub(super) fn remove(&mut self, address: u32) {
        self.allocations.remove(&address);
    }

    /// Uploads texels at an address: as whole rows where possible, and as partial rows at the ends.
    pub(super) fn write(&self, gpu: &Gpu, address: u32, texels: &[Texel]) -> Result<()> {
        let (mut next, end) = (address, address + texels.len() as u32);
        while next < end {
            let (x, left) = (next % SIDE, end - next);
            let (width, height) =
                if x == 0 && left >= SIDE { (SIDE, left / SIDE) } else { (left.min(SIDE - x), 1) };
            let piece = &texels[(next - address) as usize..][..(width * height) as usize];
            gpu.write_texture(&self.texture.region().rect(x, next / SIDE, width, height), piece)?;
            next += width * height;
        }
        Ok(())
    }
}
