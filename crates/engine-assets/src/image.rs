use std::{io::Cursor, path::Path};

use engine_scene::{Image, Texels};
use image::{ColorType, DynamicImage, ImageDecoder, ImageReader, imageops::FilterType};

use crate::{LoadOptions, Problem, error::malformed, job::Job};

const KTX2_MAGIC: &[u8] = b"\xabKTX 20\xbb";

pub(crate) fn decode_file(path: &Path, bytes: &[u8], job: &Job) -> Result<Vec<Image>, Problem> {
    decode(bytes, job, &mut |warning| log::warn!("{path:?}: {warning}"))
}

pub(crate) fn only_face(faces: Vec<Image>) -> Result<Image, Problem> {
    <[Image; 1]>::try_from(faces)
        .map(|[image]| image)
        .map_err(|_| malformed("it is a cube, and a flat image is needed"))
}

/// One image, or the six faces of a cube.
pub(crate) fn decode(bytes: &[u8], job: &Job, warn: &mut dyn FnMut(String)) -> Result<Vec<Image>, Problem> {
    if bytes.starts_with(KTX2_MAGIC) {
        #[cfg(feature = "ktx2")]
        return crate::ktx::decode(bytes, job, warn);
        #[cfg(not(feature = "ktx2"))]
        return Err(malformed("it is KTX2, which needs the cargo feature `ktx2`"));
    }
    let mut reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format()?;
    match reader.format() {
        Some(format) if format.reading_enabled() => {}
        Some(format) => {
            return Err(malformed(format_args!("it is {format:?}, which has no decoder in this build")));
        }
        None => return Err(malformed("it is not a PNG, JPEG, WebP, HDR, EXR or KTX2 image")),
    }
    let mut limits = image::Limits::no_limits();
    limits.max_alloc = Some(job.options.max_bytes);
    reader.limits(limits);
    let decoder = reader.into_decoder().map_err(malformed)?;
    let (width, height) = decoder.dimensions();
    job.spend(decoder.total_bytes().max((u64::from(width) * u64::from(height)).saturating_mul(4)))?;
    Ok(vec![fit(DynamicImage::from_decoder(decoder).map_err(malformed)?, &job.options, warn)?])
}

/// Converts pixels to one of the scene's two plain kinds, within the texture limit.
pub(crate) fn fit(
    mut decoded: DynamicImage,
    options: &LoadOptions,
    warn: &mut dyn FnMut(String),
) -> Result<Image, Problem> {
    if decoded.color() == ColorType::Rgba32F {
        decoded = decoded.into_rgb32f().into();
    }
    let (width, height, limit) = (decoded.width(), decoded.height(), options.max_texture_size.max(1));
    let is_hdr = decoded.color() == ColorType::Rgb32F;
    // Resizing clamps floats to 1, so they are brought below it and back.
    let mut peak = 1.0;
    if width.max(height) > limit {
        if let Some(floats) = decoded.as_mut_rgb32f() {
            peak = floats.iter().copied().fold(1.0, f32::max);
            floats.iter_mut().for_each(|value| *value /= peak);
        }
        decoded = decoded.resize(limit, limit, FilterType::Triangle);
        warn(format!(
            "{width}x{height} is above the texture limit, and was scaled to {}x{}",
            decoded.width(),
            decoded.height()
        ));
    }
    let (width, height) = (decoded.width(), decoded.height());
    let texels = if is_hdr {
        Texels::RgbF32(
            decoded.into_rgb32f().pixels().map(|pixel| pixel.0.map(|value| value * peak)).collect(),
        )
    } else {
        Texels::Rgba8(decoded.into_rgba8().as_chunks().0.to_vec())
    };
    Ok(Image::new(width, height, texels)?)
}
