//! KTX2: Basis data is transcoded for the device, block-compressed data is kept, and uncompressed data is unpacked.

mod layout;

use std::{borrow::Cow, io::Read};

use basisu::{DecodeFlags, SourceFormat, TargetFormat, Transcoder};
use engine_scene::{BlockFamily, BlockFormat, Image, Texels};
use half::f16;
use image::{DynamicImage, ImageBuffer};
use ktx2::{Format, Header, LevelIndex, ParseError, SupercompressionScheme};
use layout::Layout;

use super::{Purpose, Warn, fit::fit};
use crate::{LoadOptions, Problem, error::malformed, job::Job};

/// The widest texel that a file may hold: four floats.
const MAX_TEXEL_BYTES: u64 = 16;

/// One mip level of all faces, as the file stores it.
struct Level<'b> {
    data: &'b [u8],
    uncompressed_bytes: u64,
}

/// Parses the header and the level index. `ktx2::Reader` also parses the format descriptor, which is not
/// needed, and panics on some damaged ones.
fn parse(bytes: &[u8]) -> Result<(Header, Vec<Level<'_>>), ParseError> {
    let (header, rest) = bytes.split_first_chunk().ok_or(ParseError::UnexpectedEnd)?;
    let header = Header::from_bytes(header)?;
    let level = |entry| {
        let entry = LevelIndex::from_bytes(entry);
        let data =
            bytes.get(entry.byte_offset.try_into().ok()?..)?.get(..entry.byte_length.try_into().ok()?)?;
        Some(Level { data, uncompressed_bytes: entry.uncompressed_byte_length })
    };
    let entries = rest.as_chunks().0.get(..header.level_count.max(1) as usize);
    let levels = entries.and_then(|entries| entries.iter().map(level).collect());
    Ok((header, levels.ok_or(ParseError::UnexpectedEnd)?))
}

/// Decodes a file to one image, or to the six faces of a cube map.
pub(crate) fn decode(bytes: &[u8], purpose: Purpose, job: &Job, warn: Warn) -> Result<Vec<Image>, Problem> {
    let options = &job.options;
    let (header, levels) =
        parse(bytes).map_err(|error| malformed(format_args!("it is damaged KTX2: {error}")))?;
    if header.pixel_height == 0
        || header.pixel_depth > 1
        || header.layer_count > 1
        || !matches!(header.face_count, 1 | 6)
    {
        return Err(malformed("it is a 1d, 3d or array texture; only flat images and cubes are supported"));
    }
    let texels = (u64::from(header.pixel_width) * u64::from(header.pixel_height))
        .saturating_mul(header.face_count.into());
    options.check_size(texels.saturating_mul(MAX_TEXEL_BYTES))?;
    job.spend(texels * 4)?;
    levels.iter().try_for_each(|level| options.check_size(level.uncompressed_bytes))?;

    let layout = Layout::of(bytes, &header, purpose)?;
    let plain =
        |format, bytes: &[u8], warn: Warn| fit(layout.apply(unpack(&header, format, bytes)?), options, warn);
    let Some(format) = header.format else {
        let damaged = |error| malformed(format_args!("its Basis data cannot be transcoded: {error:?}"));
        let basis = Transcoder::new(bytes).map_err(damaged)?;
        let transcode = |level, face, target| {
            basis.transcode_image(level, 0, face, target, DecodeFlags::NONE).map_err(damaged)
        };
        let has_bytes = basis.supports(TargetFormat::Rgba32);
        let obstacle = if basis.has_alpha() { layout } else { layout.without_alpha() }.obstacle(!has_bytes);
        let face = |face| match block_target(&basis, &header, options).filter(|_| obstacle.is_none()) {
            Some((format, target)) => {
                blocks(&header, format, options, warn, |level| transcode(level, face, target))
            }
            None if has_bytes => {
                plain(Format::R8G8B8A8_UNORM, &transcode(0, face, TargetFormat::Rgba32)?, warn)
            }
            None => plain(Format::R16G16B16A16_SFLOAT, &transcode(0, face, TargetFormat::RgbaHalf)?, warn),
        };
        return (0..header.face_count).map(face).collect();
    };
    let face = |face| {
        let Some(format) = block_format(format) else {
            return plain(format, &face_bytes(&header, &levels, 0, face)?, warn);
        };
        let is_opaque = matches!(
            format,
            BlockFormat::Bc1Rgb | BlockFormat::Bc4 | BlockFormat::Bc6h | BlockFormat::Etc2Rgb
        );
        match if is_opaque { layout.without_alpha() } else { layout }.obstacle(format == BlockFormat::Bc6h) {
            Some(obstacle) => Err(malformed(format_args!(
                "it is {format:?}, which is uploaded as it is, and has {obstacle}"
            ))),
            None => blocks(&header, format, options, warn, |level| face_bytes(&header, &levels, level, face)),
        }
    };
    (0..header.face_count).map(face).collect()
}

fn face_bytes(header: &Header, levels: &[Level], level: u32, face: u32) -> Result<Vec<u8>, Problem> {
    let level = levels.get(level as usize).ok_or_else(|| malformed("it has no mips"))?;
    let bytes = match header.supercompression_scheme {
        None => Cow::Borrowed(level.data),
        Some(SupercompressionScheme::Zstandard) => {
            let mut bytes = Vec::new();
            ruzstd::StreamingDecoder::new(level.data)
                .map_err(malformed)?
                .take(level.uncompressed_bytes)
                .read_to_end(&mut bytes)?;
            Cow::Owned(bytes)
        }
        Some(scheme) => {
            return Err(malformed(format_args!("its supercompression, {scheme:?}, is not supported")));
        }
    };
    let size = bytes.len() / header.face_count as usize;
    Ok(bytes[face as usize * size..][..size].to_vec())
}

/// The index and size of the first mip within the texture limit, if its sides are whole blocks.
fn first_mip(header: &Header, format: BlockFormat, options: &LoadOptions) -> Option<(u32, [u32; 2])> {
    let sizes = (0..header.level_count.clamp(1, 32))
        .map(|mip| (mip, [header.pixel_width >> mip, header.pixel_height >> mip]));
    let mut fitting = sizes.filter(|(_, size)| size.iter().all(|&length| length <= options.max_texture_size));
    fitting
        .next()
        .filter(|(_, size)| size.iter().all(|&length| length > 0 && length.is_multiple_of(format.side())))
}

/// The block format to transcode to. Mips cannot be generated for a compressed texture, so a file without mips gets `None`.
fn block_target(
    basis: &Transcoder,
    header: &Header,
    options: &LoadOptions,
) -> Option<(BlockFormat, TargetFormat)> {
    let target = match options.block_families.first()? {
        BlockFamily::Bc => (BlockFormat::Bc7, TargetFormat::Bc7Rgba),
        BlockFamily::Astc => (BlockFormat::Astc4x4, TargetFormat::Astc4x4Rgba),
        // ETC1S is ETC1 already, which ETC2 includes.
        BlockFamily::Etc2 if basis.source_format() == SourceFormat::Etc1s && !basis.has_alpha() => {
            (BlockFormat::Etc2Rgb, TargetFormat::Etc1Rgb)
        }
        BlockFamily::Etc2 => (BlockFormat::Etc2Rgba, TargetFormat::Etc2Rgba),
    };
    (header.level_count > 1 && basis.supports(target.1) && first_mip(header, target.0, options).is_some())
        .then_some(target)
}

fn blocks(
    header: &Header,
    format: BlockFormat,
    options: &LoadOptions,
    warn: Warn,
    level: impl Fn(u32) -> Result<Vec<u8>, Problem>,
) -> Result<Image, Problem> {
    if !options.block_families.contains(&format.family()) {
        return Err(malformed(format_args!(
            "it is {format:?}, and the device has no {:?} compression",
            format.family()
        )));
    }
    let (first, [width, height]) = first_mip(header, format, options)
        .ok_or_else(|| malformed("it has no mip of whole blocks within the texture limit"))?;
    if first > 0 {
        warn(format!(
            "{}x{} is above the texture limit, so its mip of {width}x{height} is used",
            header.pixel_width, header.pixel_height
        ));
    }
    let mips = (first..header.level_count.max(1)).map(level).collect::<Result<_, _>>()?;
    Ok(Image::new(width, height, Texels::Blocks { format, mips })?)
}

fn block_format(format: Format) -> Option<BlockFormat> {
    Some(match format {
        Format::BC1_RGB_UNORM_BLOCK | Format::BC1_RGB_SRGB_BLOCK => BlockFormat::Bc1Rgb,
        Format::BC1_RGBA_UNORM_BLOCK | Format::BC1_RGBA_SRGB_BLOCK => BlockFormat::Bc1,
        Format::BC3_UNORM_BLOCK | Format::BC3_SRGB_BLOCK => BlockFormat::Bc3,
        Format::BC4_UNORM_BLOCK => BlockFormat::Bc4,
        Format::BC6H_UFLOAT_BLOCK => BlockFormat::Bc6h,
        Format::BC7_UNORM_BLOCK | Format::BC7_SRGB_BLOCK => BlockFormat::Bc7,
        Format::ETC2_R8G8B8_UNORM_BLOCK | Format::ETC2_R8G8B8_SRGB_BLOCK => BlockFormat::Etc2Rgb,
        Format::ETC2_R8G8B8A8_UNORM_BLOCK | Format::ETC2_R8G8B8A8_SRGB_BLOCK => BlockFormat::Etc2Rgba,
        Format::ASTC_4x4_UNORM_BLOCK | Format::ASTC_4x4_SRGB_BLOCK => BlockFormat::Astc4x4,
        Format::ASTC_6x6_UNORM_BLOCK | Format::ASTC_6x6_SRGB_BLOCK => BlockFormat::Astc6x6,
        Format::ASTC_8x8_UNORM_BLOCK | Format::ASTC_8x8_SRGB_BLOCK => BlockFormat::Astc8x8,
        _ => return None,
    })
}

fn unpack(header: &Header, format: Format, bytes: &[u8]) -> Result<DynamicImage, Problem> {
    let (width, height) = (header.pixel_width, header.pixel_height);
    let words = || bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word));
    let rgb = |floats: Vec<f32>| ImageBuffer::from_raw(width, height, floats).map(DynamicImage::ImageRgb32F);
    let rgba =
        |floats: Vec<f32>| ImageBuffer::from_raw(width, height, floats).map(DynamicImage::ImageRgba32F);
    let shared_exponent = |word: u32| {
        [0, 9, 18].map(|shift| (word >> shift & 511) as f32 * ((word >> 27) as f32 - 24.0).exp2())
    };
    // The 11-bit and 10-bit floats are half floats without the sign and the lowest mantissa bits.
    let small_floats = |word: u32| {
        [word << 4, word >> 11 << 4, word >> 22 << 5]
            .map(|bits| f16::from_bits(bits as u16 & 0x7fff).to_f32())
    };
    let image = match format {
        Format::R8G8B8A8_UNORM | Format::R8G8B8A8_SRGB => {
            ImageBuffer::from_raw(width, height, bytes.to_vec()).map(DynamicImage::ImageRgba8)
        }
        Format::R8G8B8_UNORM | Format::R8G8B8_SRGB => {
            ImageBuffer::from_raw(width, height, bytes.to_vec()).map(DynamicImage::ImageRgb8)
        }
        Format::R16G16B16A16_SFLOAT => {
            rgba(bytes.as_chunks().0.iter().map(|&half| f16::from_le_bytes(half).to_f32()).collect())
        }
        Format::R32G32B32A32_SFLOAT => rgba(words().map(f32::from_bits).collect()),
        Format::E5B9G9R9_UFLOAT_PACK32 => rgb(words().flat_map(shared_exponent).collect()),
        Format::B10G11R11_UFLOAT_PACK32 => rgb(words().flat_map(small_floats).collect()),
        _ => return Err(malformed(format_args!("its format, {format:?}, is not supported"))),
    };
    image.ok_or_else(|| {
        malformed(format_args!("{} bytes are too few for {width}x{height} texels", bytes.len()))
    })
}
