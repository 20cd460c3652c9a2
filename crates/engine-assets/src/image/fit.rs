//! Converts decoded pixels to a scene's image, within the texture size limit.

use engine_scene::{Image, Texels};
use image::{
    DynamicImage, Rgb32FImage,
    buffer::ConvertBuffer,
    imageops::{FilterType, resize},
};

use super::Warn;
use crate::{LoadOptions, Problem};

/// The highest radiance that resizing keeps, far above the sun's. Divided by more, dim texels would underflow.
const BRIGHTEST: f32 = 1e20;

/// The size of an image within the texture limit.
fn fitted_size((width, height): (u32, u32), options: &LoadOptions, warn: Warn) -> [u32; 2] {
    let (size, limit) = ([width, height], options.max_texture_size.max(1));
    let scale = (f64::from(limit) / f64::from(width.max(height))).min(1.0);
    let fitted @ [new_width, new_height] =
        size.map(|length| ((f64::from(length) * scale).round() as u32).max(1));
    if fitted != size {
        warn(format!(
            "{width}x{height} is above the texture limit, and was scaled to {new_width}x{new_height}"
        ));
    }
    fitted
}

/// Converts pixels to RGBA8 or to RGB floats, and scales them down to the texture limit.
pub(super) fn fit(decoded: DynamicImage, options: &LoadOptions, warn: Warn) -> Result<Image, Problem> {
    // Converting first spares a download the code to resize eight other pixel formats.
    let mut bytes = match decoded {
        DynamicImage::ImageRgb32F(floats) => return fit_floats(floats, options, warn),
        DynamicImage::ImageRgba32F(floats) => return fit_floats(floats.convert(), options, warn),
        _ => decoded.into_rgba8(),
    };
    let [width, height] = fitted_size(bytes.dimensions(), options, warn);
    if bytes.dimensions() != (width, height) {
        bytes = resize(&bytes, width, height, FilterType::Triangle);
    }
    Ok(Image::new(width, height, Texels::Rgba8(bytes.as_chunks().0.to_vec()))?)
}

pub(super) fn fit_floats(
    mut floats: Rgb32FImage,
    options: &LoadOptions,
    warn: Warn,
) -> Result<Image, Problem> {
    let [width, height] = fitted_size(floats.dimensions(), options, warn);
    let mut peak = 1.0;
    if floats.dimensions() != (width, height) {
        // Resizing clamps floats to 1, so the texels are divided by their peak, and multiplied again.
        peak = floats.iter().copied().filter(|value| value.is_finite()).fold(1.0, f32::max).min(BRIGHTEST);
        floats.iter_mut().for_each(|value| *value = if *value > 0.0 { value.min(peak) / peak } else { 0.0 });
        floats = resize(&floats, width, height, FilterType::Triangle);
    }
    let texels = floats.pixels().map(|pixel| pixel.0.map(|value| value * peak)).collect();
    Ok(Image::new(width, height, Texels::RgbF32(texels))?)
}
