//! Recognises an image file's format, and calls its decoder.

use std::{io::Cursor, path::Path};

use engine_scene::Image;
use image::ImageReader;

use crate::{
    Problem,
    error::malformed,
    fit::fit,
    job::Job,
    pixels::{Purpose, pixels_of},
    radiance,
};

const KTX2_MAGIC: &[u8] = b"\xabKTX 20\xbb";

pub(crate) fn decode_file(
    path: &Path,
    bytes: &[u8],
    purpose: Purpose,
    job: &Job,
) -> Result<Vec<Image>, Problem> {
    decode(bytes, purpose, job, &mut |warning| log::warn!("{path:?}: {warning}"))
}

pub(crate) fn only_face(faces: Vec<Image>) -> Result<Image, Problem> {
    <[Image; 1]>::try_from(faces)
        .map(|[image]| image)
        .map_err(|_| malformed("it is a cube, and a flat image is needed"))
}

/// Decodes a file to one image, or to the six faces of a cube map.
#[cfg_attr(not(feature = "ktx2"), expect(unused_variables, reason = "only KTX2 says what its bytes mean"))]
pub(crate) fn decode(
    bytes: &[u8],
    purpose: Purpose,
    job: &Job,
    warn: &mut dyn FnMut(String),
) -> Result<Vec<Image>, Problem> {
    if bytes.starts_with(KTX2_MAGIC) {
        #[cfg(feature = "ktx2")]
        return crate::ktx::decode(bytes, purpose, job, warn);
        #[cfg(not(feature = "ktx2"))]
        return Err(malformed("it is KTX2, which needs the cargo feature `ktx2`"));
    }
    if bytes.starts_with(radiance::MAGIC) {
        return Ok(vec![fit(radiance::decode(bytes, job)?, &job.options, warn)?]);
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
    Ok(vec![fit(pixels_of(reader.into_decoder().map_err(malformed)?, job)?, &job.options, warn)?])
}
