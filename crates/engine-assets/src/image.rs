use std::{io::Cursor, path::Path};

use engine_scene::{Image, Texels};
use image::{ColorType, ImageReader, imageops::FilterType};

use crate::{
    LoadError, LoadOptions, Problem,
    error::{Context, malformed},
};

/// Loads a PNG, JPEG or Radiance HDR file, whatever its extension.
pub fn load_image(path: impl AsRef<Path>, options: &LoadOptions) -> Result<Image, LoadError> {
    let path = path.as_ref();
    let warn = |warning| log::warn!("{path:?}: {warning}");
    options.read(path).and_then(|bytes| decode(&bytes, options, warn)).in_file(path)
}

pub(crate) fn decode(
    bytes: &[u8],
    options: &LoadOptions,
    warn: impl FnOnce(String),
) -> Result<Image, Problem> {
    let mut reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format()?;
    if reader.format().is_none_or(|format| !format.reading_enabled()) {
        return Err(malformed("it is not a PNG, JPEG or Radiance HDR image"));
    }
    let mut limits = image::Limits::no_limits();
    limits.max_alloc = Some(options.max_bytes);
    reader.limits(limits);
    let mut decoded = reader.decode().map_err(malformed)?;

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
