//! An image's texels as a texture takes them, at the image's size or smaller.

use std::{borrow::Cow, ops::Range, sync::LazyLock};

use bytemuck::cast_slice;
use engine_resources::{AstcBlock, AstcChannel, Gpu, Region, TextureDesc, TextureFormat, fit_within};
use engine_scene::{BlockFormat, ColorSpace, Image, SceneError, Texels};
use glam::{Vec3, Vec4};
use half::f16;

use super::alpha_use::AlphaUse;
use crate::Result;

pub(super) const UNKNOWN_KIND: SceneError =
    SceneError::OutOfRange("this renderer does not know that kind of image");

fn format_of(image: &Image, color_space: ColorSpace) -> Result<TextureFormat> {
    Ok(match (image.texels(), color_space) {
        (Texels::Rgba8(_), ColorSpace::Srgb) => TextureFormat::Rgba8UnormSrgb,
        (Texels::Rgba8(_), ColorSpace::Linear) => TextureFormat::Rgba8Unorm,
        (Texels::RgbF32(_) | Texels::Drawn, _) => TextureFormat::Rgba16Float,
        (Texels::Blocks { format, .. }, ColorSpace::Srgb) => block_format(*format)?.add_srgb_suffix(),
        (Texels::Blocks { format, .. }, ColorSpace::Linear) => block_format(*format)?,
        _ => return Err(UNKNOWN_KIND.into()),
    })
}

fn block_format(format: BlockFormat) -> Result<TextureFormat> {
    Ok(match format {
        BlockFormat::Bc1 | BlockFormat::Bc1Rgb => TextureFormat::Bc1RgbaUnorm,
        BlockFormat::Bc3 => TextureFormat::Bc3RgbaUnorm,
        BlockFormat::Bc4 => TextureFormat::Bc4RUnorm,
        BlockFormat::Bc6h => TextureFormat::Bc6hRgbUfloat,
        BlockFormat::Bc7 => TextureFormat::Bc7RgbaUnorm,
        BlockFormat::Etc2Rgb => TextureFormat::Etc2Rgb8Unorm,
        BlockFormat::Etc2Rgba => TextureFormat::Etc2Rgba8Unorm,
        BlockFormat::Astc4x4 => TextureFormat::Astc { block: AstcBlock::B4x4, channel: AstcChannel::Unorm },
        BlockFormat::Astc6x6 => TextureFormat::Astc { block: AstcBlock::B6x6, channel: AstcChannel::Unorm },
        BlockFormat::Astc8x8 => TextureFormat::Astc { block: AstcBlock::B8x8, channel: AstcChannel::Unorm },
        _ => return Err(UNKNOWN_KIND.into()),
    })
}

/// The largest texture for an image that keeps within a side, or else the smallest. A compressed image has only the
/// mips that it came with, and a render target has none.
pub(super) fn desc_within(image: &Image, color_space: ColorSpace, side: u32) -> Result<TextureDesc> {
    let format = format_of(image, color_space)?;
    let desc = |[width, height]: [u32; 2]| TextureDesc::d2("scene texture", format, width, height);
    Ok(match image.texels() {
        Texels::Blocks { format, mips } => {
            let size_of = |mip: usize| image.size().map(|length| length >> mip);
            let is_whole = |&mip: &usize| {
                size_of(mip).iter().all(|&length| length > 0 && length.is_multiple_of(format.side()))
            };
            let follows_too_large = |&mip: &usize| size_of(mip - 1).iter().any(|&length| length > side);
            let first =
                (1..mips.len()).take_while(is_whole).take_while(follows_too_large).last().unwrap_or(0);
            desc(size_of(first)).mips((mips.len() - first) as u32)
        }
        Texels::Drawn => desc(fit_within(image.size(), side)),
        _ => desc(fit_within(image.size(), side)).all_mips(),
    })
}

/// The source's texels that one texel covers along an axis, with their shares of it.
fn covered(texel: u32, length: u32, source_length: u32) -> impl Iterator<Item = (usize, f32)> {
    let [texel, length, source_length] = [texel, length, source_length].map(u64::from);
    let (start, end) = (texel * source_length, (texel + 1) * source_length);
    (start / length..end.div_ceil(length)).map(move |source| {
        let overlap = end.min((source + 1) * length) - start.max(source * length);
        (source as usize, overlap as f32 / source_length as f32)
    })
}

/// For each texel of some rows, the mean of the area that it covers.
fn means(image: &Image, size: [u32; 2], rows: Range<u32>, read: &dyn Fn(usize) -> Vec4) -> Vec<Vec4> {
    let [width, height] = image.size();
    let mean = |x, y| {
        let row = |row: usize| {
            covered(x, size[0], width)
                .map(|(column, share)| read(row * width as usize + column) * share)
                .sum::<Vec4>()
        };
        covered(y, size[1], height).map(|(index, share)| row(index) * share).sum()
    };
    rows.flat_map(|y| (0..size[0]).map(move |x| mean(x, y))).collect()
}

/// Converts some rows of an 8-bit image to a size. `is_mip` says that they are not for the texture's first mip.
fn converted_bytes(
    image: &Image,
    texels: &[[u8; 4]],
    (is_srgb, alpha, is_mip): (bool, AlphaUse, bool),
    size: [u32; 2],
    rows: Range<u32>,
) -> Vec<u8> {
    static LINEAR: LazyLock<[f32; 256]> = LazyLock::new(|| {
        let decoded =
            |share: f32| if share <= 0.04045 { share / 12.92 } else { ((share + 0.055) / 1.055).powf(2.4) };
        std::array::from_fn(|byte| 255.0 * decoded(byte as f32 / 255.0))
    });
    let linear = &*LINEAR;
    let decode = |byte: u8| if is_srgb { linear[usize::from(byte)] } else { byte.into() };
    let encode = |value: f32| match linear.partition_point(|&step| step < value) {
        above @ 1..256 if is_srgb => {
            (above - usize::from(value < linear[above - 1].midpoint(linear[above]))) as u8
        }
        _ => value.round() as u8,
    };
    let read = |index: usize| {
        let [r, g, b, a] = texels[index];
        let color = Vec3::new(decode(r), decode(g), decode(b));
        match alpha {
            AlphaUse::Data => color.extend(a.into()),
            AlphaUse::Cutoff(cutoff) if is_mip => color.extend(255.0) * f32::from(a >= cutoff),
            _ => color.extend(255.0) * (f32::from(a) / 255.0),
        }
    };
    let bytes = |texel: Vec4| [encode(texel.x), encode(texel.y), encode(texel.z), texel.w.round() as u8];
    if size != image.size() {
        return means(image, size, rows, &read).into_iter().flat_map(bytes).collect();
    }
    let first = (rows.start * size[0]) as usize;
    let mut weighted = texels[first..(rows.end * size[0]) as usize].to_vec();
    // Encoding is slow, and each colour byte under each alpha has one result. 0 stands for one that is not known yet.
    let mut known = Vec::new();
    for (index, texel) in weighted.iter_mut().enumerate() {
        match texel[3] {
            0 => *texel = [0; 4],
            u8::MAX => {}
            alpha => {
                known.resize(1 << 16, 0_u16);
                for channel in 0..3 {
                    let entry = &mut known[usize::from(alpha) << 8 | usize::from(texel[channel])];
                    if *entry == 0 {
                        *entry = 1 + u16::from(encode(read(first + index)[channel]));
                    }
                    texel[channel] = (*entry - 1) as u8;
                }
            }
        }
    }
    weighted.into_flattened()
}

/// Writes some rows of one mip of a texture that [`desc_within`] has described. For blocks they start on a whole one.
/// Floats are multiplied by `scale`, and kept finite and not negative.
pub(super) fn write_rows(
    gpu: &Gpu,
    (layer, desc): (Region, &TextureDesc),
    image: &Image,
    mip: u32,
    rows: Range<u32>,
    (scale, alpha): (f32, AlphaUse),
) -> Result<()> {
    let size @ [width, _] = size_of_mip(desc, mip);
    let within = (rows.start * width) as usize..(rows.end * width) as usize;
    let (side, _) = desc.format().block_dimensions();
    let bytes: Cow<[u8]> = match image.texels() {
        Texels::Drawn => return Ok(()),
        Texels::Rgba8(texels) if size == image.size() && alpha == AlphaUse::Data => {
            cast_slice(&texels[within]).into()
        }
        Texels::Rgba8(texels) => converted_bytes(
            image,
            texels,
            (desc.format() == TextureFormat::Rgba8UnormSrgb, alpha, mip > 0),
            size,
            rows.clone(),
        )
        .into(),
        Texels::Blocks { mips, .. } => {
            let blocks = &mips[((image.size()[0] / desc.size()[0]).ilog2() + mip) as usize];
            let row_bytes = blocks.len() / size[1].div_ceil(side) as usize;
            blocks[(rows.start / side) as usize * row_bytes..rows.end.div_ceil(side) as usize * row_bytes]
                .into()
        }
        Texels::RgbF32(texels) => {
            let usable = |value: f32| if value > 0.0 { (value * scale).min(f16::MAX.into()) } else { 0.0 };
            let read = |index: usize| Vec3::from(texels[index].map(usable)).extend(1.0);
            let halves = |texel: Vec4| bytemuck::cast::<_, [u8; 8]>(texel.to_array().map(f16::from_f32));
            if size == image.size() {
                within.map(read).flat_map(halves).collect()
            } else {
                means(image, size, rows.clone(), &read).into_iter().flat_map(halves).collect()
            }
        }
        _ => return Err(UNKNOWN_KIND.into()),
    };
    let [width, height] = [width, rows.end - rows.start].map(|length| length.next_multiple_of(side));
    Ok(gpu.write_texture(&layer.mip(mip).rect(0, rows.start, width, height), &bytes)?)
}

pub(super) fn size_of_mip(desc: &TextureDesc, mip: u32) -> [u32; 2] {
    [0, 1].map(|axis| (desc.size()[axis] >> mip).max(1))
}
