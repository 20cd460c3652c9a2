//! Converts decoded pixels to a scene's image, within the texture size limit.

use engine_scene::{Image, Texels};
use image::{
    DynamicImage, Rgb32FImage,
    buffer::ConvertBuffer,
    imageops::{FilterType, resize},
};

use crate::{LoadOptions, Problem};

/// The highest radiance that resizing keeps, far above the sun's. Divided by more, dim texels would underflow.
const BRIGHTEST: f32 = 1e20;

/// Converts pixels to RGBA8 or to RGB floats, and scales them down to the texture limit.
pub(crate) fn fit(
    decoded: DynamicImage,
    options: &LoadOptions,
    warn: &mut dyn FnMut(String),
) -> Result<Image, Problem> {
    let (size @ [width, height], limit) =
        ([decoded.width(), decoded.height()], options.max_texture_size.max(1));
    let scale = (f64::from(limit) / f64::from(width.max(height))).min(1.0);
    let fitted @ [new_width, new_height] =
        size.map(|length| ((f64::from(length) * scale).round() as u32).max(1));
    if fitted != size {
        warn(format!(
            "{width}x{height} is above the texture limit, and was scaled to {new_width}x{new_height}"
        ));
    }
    // Converting first spares a download the code to resize eight other pixel formats.
    let texels = match decoded {
        DynamicImage::ImageRgb32F(floats) => float_texels(floats, fitted),
        DynamicImage::ImageRgba32F(floats) => float_texels(floats.convert(), fitted),
        _ => {
            let bytes = decoded.into_rgba8();
            let bytes = if fitted == size {
                bytes
            } else {
                resize(&bytes, new_width, new_height, FilterType::Triangle)
            };
            Texels::Rgba8(bytes.as_chunks().0.to_vec())
        }
    };
    Ok(Image::new(new_width, new_height, texels)?)
}

fn float_texels(mut floats: Rgb32FImage, [width, height]: [u32; 2]) -> Texels {
    let mut peak = 1.0;
    if floats.dimensions() != (width, height) {
        // Resizing clamps floats to 1, so the texels are divided by their peak, and multiplied again.
        peak = floats.iter().copied().filter(|value| value.is_finite()).fold(1.0, f32::max).min(BRIGHTEST);
        floats.iter_mut().for_each(|value| *value = if *value > 0.0 { value.min(peak) / peak } else { 0.0 });
        floats = resize(&floats, width, height, FilterType::Triangle);
    }
    Texels::RgbF32(floats.pixels().map(|pixel| pixel.0.map(|value| value * peak)).collect())
}
