use std::{io::Cursor, path::Path};

use engine_scene::Image;
use image::{DynamicImage, ImageDecoder, ImageReader};

use crate::{Problem, error::malformed, fit::fit, job::Job};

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
