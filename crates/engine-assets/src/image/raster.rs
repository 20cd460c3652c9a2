//! The formats that the `image` crate decodes as they are.

use std::io::Cursor;

use engine_scene::Image;
use image::{
    ImageDecoder, ImageFormat, Limits,
    codecs::{jpeg::JpegDecoder, png::PngDecoder},
};

use super::{
    Purpose, Warn,
    fit::fit,
    pixels::{pixels_of, undecodable},
};
use crate::{Problem, job::Job};

fn limits(job: &Job) -> Limits {
    let mut limits = Limits::no_limits();
    limits.max_alloc = Some(job.options.max_bytes);
    limits
}

fn finish(mut decoder: impl ImageDecoder, job: &Job, warn: Warn) -> Result<Vec<Image>, Problem> {
    decoder.set_limits(limits(job)).map_err(undecodable)?;
    Ok(vec![fit(pixels_of(decoder, job)?, &job.options, warn)?])
}

/// Decodes PNG, JPEG or WebP. Each decoder is named, since `ImageReader` would link all that the build has.
pub(crate) fn decode(bytes: &[u8], _: Purpose, job: &Job, warn: Warn) -> Result<Vec<Image>, Problem> {
    let file = Cursor::new(bytes);
    match image::guess_format(bytes).map_err(undecodable)? {
        ImageFormat::Png => {
            finish(PngDecoder::with_limits(file, limits(job)).map_err(undecodable)?, job, warn)
        }
        #[cfg(feature = "webp")]
        ImageFormat::WebP => {
            finish(image::codecs::webp::WebPDecoder::new(file).map_err(undecodable)?, job, warn)
        }
        _ => finish(JpegDecoder::new(file).map_err(undecodable)?, job, warn),
    }
}

#[cfg(feature = "exr")]
pub(crate) fn decode_exr(bytes: &[u8], _: Purpose, job: &Job, warn: Warn) -> Result<Vec<Image>, Problem> {
    finish(image::codecs::openexr::OpenExrDecoder::new(Cursor::new(bytes)).map_err(undecodable)?, job, warn)
}
