//! Uploads and readbacks that GLES and WebGL2 do not guarantee, emulated with a draw.

use half::f16;
use wgpu::{TextureFormat, TextureSampleType};

use super::{Region, TextureDesc};
use crate::{ColorTarget, Encoder, Gpu, PipelineDesc, RenderTargets, error::Result};

/// The intermediate format of a readback. It holds any colour texel exactly, and can be drawn to and read on
/// every device.
const WIDE: TextureFormat = TextureFormat::Rgba32Uint;

/// Whether `glReadPixels` is guaranteed to return a format's own bytes.
pub(crate) fn is_read_everywhere(format: TextureFormat) -> bool {
    use TextureFormat::*;
    matches!(format, Rgba8Unorm | Rgba8UnormSrgb | Rgb10a2Unorm | Rgba32Uint | Rgba32Sint | Rgba32Float)
}

impl Encoder {
    /// Draws one layer into an `rgba32uint` texture: integer channels unchanged, and all others as the bits
    /// of an `f32`.
    pub(super) fn widen(&mut self, layer: &Region) -> Result<Region> {
        let (gpu, format, [width, height, _]) = (self.gpu().clone(), layer.texture.format(), layer.size());
        let narrow = gpu.texture(&TextureDesc::d2("readback", format, width, height))?;
        let wide = gpu.texture(&TextureDesc::d2("readback", WIDE, width, height))?;
        self.copy_texture(layer, &narrow.region())?;
        let kind = format.sample_type(None, None);
        let desc = PipelineDesc::new(engine_shaders::WIDEN)
            .flag("unsigned", kind == Some(TextureSampleType::Uint))
            .flag("signed", kind == Some(TextureSampleType::Sint))
            .unfiltered("source");
        let pipeline = gpu.pipeline(&desc)?;
        let group = gpu.bind_group(pipeline.layout(), 0, &[("source", narrow.into())])?;
        self.render(&RenderTargets::new("readback").color(ColorTarget::clear(&wide, [0.0; 4])), |pass| {
            pass.set_pipeline(&pipeline)?;
            pass.set_bind_group(&group)?;
            pass.draw(0..3, 0..1)
        })?;
        Ok(wide.region())
    }
}

/// Converts the texels that [`Encoder::widen`] wrote back to `format`.
pub(super) fn narrow(wide: &[u8], format: TextureFormat) -> Vec<u8> {
    let channels = usize::from(format.components());
    let channel_bytes = format.block_copy_size(None).unwrap_or_default() as usize / channels;
    let is_float = matches!(format.sample_type(None, None), Some(TextureSampleType::Float { .. }));
    let encode = |word: u32| match channel_bytes {
        1 if is_float => (f32::from_bits(word) * 255.0).round() as u32,
        2 if is_float => f16::from_f32(f32::from_bits(word)).to_bits().into(),
        _ => word,
    };
    let mut bytes = Vec::with_capacity(wide.len() / 16 * channels * channel_bytes);
    for texel in wide.as_chunks::<4>().0.as_chunks::<4>().0 {
        let [red, green, blue, alpha] = texel.map(|word| encode(u32::from_le_bytes(word)));
        let words = match format {
            TextureFormat::Bgra8Unorm => [blue, green, red, alpha],
            TextureFormat::Rgb10a2Uint => {
                (red | green << 10 | blue << 20 | alpha << 30).to_le_bytes().map(u32::from)
            }
            _ => [red, green, blue, alpha],
        };
        words[..channels].iter().for_each(|word| bytes.extend(&word.to_le_bytes()[..channel_bytes]));
    }
    bytes
}

impl Gpu {
    /// Uploads one layer as RGBA, and draws that into the BGRA texture's format.
    pub(super) fn write_bgra(&self, layer: &Region, bytes: &[u8]) -> Result<()> {
        let [width, height, _] = layer.size();
        let texture = |format| self.texture(&TextureDesc::d2("upload", format, width, height));
        let (rgba, bgra) = (texture(TextureFormat::Rgba8Unorm)?, texture(TextureFormat::Bgra8Unorm)?);
        let swapped: Vec<_> = bytes.as_chunks().0.iter().map(|&[b, g, r, a]| [r, g, b, a]).collect();
        self.write_texture(&rgba.region(), &swapped)?;
        let mut encoder = self.encoder("upload");
        encoder.draw_texels(
            "upload",
            PipelineDesc::new(engine_shaders::READBACK),
            &rgba.whole(),
            0,
            (&bgra).into(),
        )?;
        encoder.copy_texture(&bgra.region(), layer)?;
        encoder.submit().map(drop)
    }
}
