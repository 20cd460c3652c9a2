//! Uploads one texture, over as many frames as the upload budget needs.

use engine_resources::{Encoder, Gpu, GpuError, Texture, TextureDesc};
use engine_scene::{Image, Texels};

use super::{
    alpha_use::AlphaUse,
    backlog::UploadBudget,
    texels::{size_of_mip, write_rows},
};
use crate::Result;

/// Up to this many texels, averaging mips on the CPU costs less than a render pass for each.
const TEXELS_FOR_PASSES: u32 = 64 * 64;

/// What a write or a pass costs, and averaging one texel, as bytes of the upload budget.
const CALL_BYTES: u64 = 16 << 10;
const MEAN_BYTES: u64 = 32;
/// What premultiplying one texel costs, as bytes of the upload budget.
const WEIGHTED_BYTES: u64 = 8;

/// The next row to write of an image.
#[derive(Default)]
pub(super) struct RowCursor {
    mip: u32,
    row: u32,
}

impl RowCursor {
    /// Writes as much of a layer's first `mips` mips as the budget allows, and returns whether they are complete.
    pub(super) fn write(
        &mut self,
        gpu: &Gpu,
        (texture, layer, mips): (&Texture, u32, u32),
        image: &Image,
        (scale, alpha): (f32, AlphaUse),
        upload_budget: &mut UploadBudget,
    ) -> Result<bool> {
        while self.mip < mips {
            if upload_budget.is_spent() {
                return Ok(false);
            }
            let (size @ [width, height], (side, _)) =
                (size_of_mip(texture.desc(), self.mip), texture.format().block_dimensions());
            let [source_width, source_height] = image.size().map(u64::from);
            let row_bytes = match image.texels() {
                Texels::Blocks { .. } => u64::from(width * side),
                Texels::Rgba8(_) if size == image.size() => {
                    u64::from(width) * if alpha == AlphaUse::Data { 4 } else { WEIGHTED_BYTES }
                }
                _ => source_width * source_height / u64::from(height) * MEAN_BYTES,
            };
            let count = upload_budget.take((height - self.row).div_ceil(side) as usize, row_bytes) as u32;
            let end = height.min(self.row + count * side);
            write_rows(
                gpu,
                (texture.region().layer(layer), texture.desc()),
                image,
                self.mip,
                self.row..end,
                (scale, alpha),
            )?;
            upload_budget.spend(CALL_BYTES);
            (self.mip, self.row) = if end == height { (self.mip + 1, 0) } else { (self.mip, end) };
        }
        Ok(true)
    }
}

pub(super) struct TextureUpload {
    pub(super) texture: Texture,
    /// The image's layer, if `texture` is a shared array.
    pub(super) layer: Option<u32>,
    pub(super) alpha: AlphaUse,
    image: Image,
    next: RowCursor,
}

impl TextureUpload {
    pub(super) fn new((texture, layer): (Texture, Option<u32>), image: Image, alpha: AlphaUse) -> Self {
        Self { texture, layer, alpha, image, next: RowCursor::default() }
    }

    /// A plain 2D texture with the same contents as the layer. Compat binds an array only as an array.
    pub(super) fn copy_as_2d(&self, gpu: &Gpu) -> Result<Texture> {
        let (array, label) = (&self.texture, "scene texture");
        let texture = gpu.texture(
            &TextureDesc::d2(label, array.format(), array.width(), array.height()).mips(array.mips()),
        )?;
        let mut upload = Self::new((texture, Some(0)), self.image.clone(), self.alpha);
        upload.advance(gpu, &mut None, &mut { UploadBudget::UNLIMITED }, true).map(|_| upload.texture)
    }

    fn written_mips(&self) -> u32 {
        let is_small = self.image.size().iter().map(|&length| u64::from(length)).product::<u64>()
            <= TEXELS_FOR_PASSES.into();
        match self.image.texels() {
            Texels::Drawn => 0,
            Texels::Blocks { .. } => self.texture.mips(),
            _ if is_small || self.layer.is_some() => self.texture.mips(),
            _ => 1,
        }
    }

    /// Uploads as much as the budget allows, and returns whether the texture is complete. `encoder` is made if a pass
    /// is needed.
    pub(super) fn advance(
        &mut self,
        gpu: &Gpu,
        encoder: &mut Option<Encoder>,
        upload_budget: &mut UploadBudget,
        may_compile: bool,
    ) -> Result<bool> {
        let (texture, format) = (&self.texture, self.texture.format());
        let needs_passes = (1..texture.mips()).contains(&self.written_mips());
        let is_compiled = may_compile
            || !needs_passes
            || is_done(gpu.with_deferred_compilation(|| match self.alpha {
                AlphaUse::Cutoff(_) => gpu.prepare_cut_out_mips(format),
                _ => gpu.prepare_mips(texture.dimension(), format),
            }))?;
        let (mips, layer) = (self.written_mips(), self.layer.unwrap_or(0));
        if !self.next.write(gpu, (texture, layer, mips), &self.image, (1.0, self.alpha), upload_budget)? {
            return Ok(false);
        }
        if needs_passes && is_compiled {
            let encoder = encoder.get_or_insert_with(|| gpu.encoder("scene"));
            match self.alpha {
                AlphaUse::Cutoff(cutoff) => encoder.generate_cut_out_mips(texture, cutoff)?,
                _ => encoder.generate_mips(texture)?,
            }
            upload_budget.spend(CALL_BYTES * u64::from(texture.mips()));
        }
        Ok(is_compiled)
    }
}

/// Whether the pipelines that were asked for have been compiled.
pub(super) fn is_done(asked: Result<(), GpuError>) -> Result<bool> {
    match asked {
        Err(GpuError::Compiling) => Ok(false),
        other => Ok(other.map(|()| true)?),
    }
}
