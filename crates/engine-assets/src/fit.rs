use engine_scene::{Image, Texels};
use image::{ColorType, DynamicImage, imageops::FilterType};

use crate::{LoadOptions, Problem};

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
