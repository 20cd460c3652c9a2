//! Recognises an image file's format, and calls its decoder.

mod fit;
#[cfg(target_arch = "wasm32")]
mod in_worker;
#[cfg(feature = "ktx2")]
pub(crate) mod ktx;
mod pixels;
pub(crate) mod radiance;
pub(crate) mod raster;

use std::path::Path;

use engine_scene::Image;
use image::ImageFormat;
pub(crate) use pixels::Purpose;

use crate::{Problem, error::malformed, job::Job};

const KTX2_MAGIC: &[u8] = b"\xabKTX 20\xbb";

pub(crate) type Warn<'w> = &'w mut dyn FnMut(String);

/// Decodes a file to one image, or to the six faces of a cube map.
pub(crate) type Decoder = fn(&[u8], Purpose, &Job, Warn) -> Result<Vec<Image>, Problem>;

/// The formats that this build decodes.
#[derive(Clone, Copy)]
enum Format {
    /// PNG, JPEG or WebP.
    Raster,
    Hdr,
    #[cfg(feature = "exr")]
    Exr,
    #[cfg(feature = "ktx2")]
    Ktx2,
}

impl Format {
    fn of(bytes: &[u8]) -> Result<Self, Problem> {
        match image::guess_format(bytes) {
            #[cfg(feature = "ktx2")]
            _ if bytes.starts_with(KTX2_MAGIC) => Ok(Self::Ktx2),
            #[cfg(not(feature = "ktx2"))]
            _ if bytes.starts_with(KTX2_MAGIC) => {
                Err(malformed("it is KTX2, which needs the cargo feature `ktx2`"))
            }
            _ if bytes.starts_with(radiance::MAGIC) => Ok(Self::Hdr),
            Ok(ImageFormat::Png | ImageFormat::Jpeg) => Ok(Self::Raster),
            Ok(ImageFormat::WebP) if cfg!(feature = "webp") => Ok(Self::Raster),
            #[cfg(feature = "exr")]
            Ok(ImageFormat::OpenExr) => Ok(Self::Exr),
            Ok(format) => {
                Err(malformed(format_args!("it is {format:?}, which has no decoder in this build")))
            }
            Err(_) => Err(malformed("it is not a PNG, JPEG, WebP, HDR, EXR or KTX2 image")),
        }
    }

    fn decoder(self) -> Decoder {
        match self {
            Self::Raster => raster::decode,
            Self::Hdr => radiance::decode,
            #[cfg(feature = "exr")]
            Self::Exr => raster::decode_exr,
            #[cfg(feature = "ktx2")]
            Self::Ktx2 => ktx::decode,
        }
    }
}

pub(crate) async fn decode_file(
    path: &Path,
    bytes: &[u8],
    purpose: Purpose,
    job: &Job,
) -> Result<Vec<Image>, Problem> {
    decode(bytes, purpose, job, &mut |warning| log::warn!("{path:?}: {warning}")).await
}

pub(crate) fn only_face(faces: Vec<Image>) -> Result<Image, Problem> {
    <[Image; 1]>::try_from(faces)
        .map(|[image]| image)
        .map_err(|_| malformed("it is a cube, and a flat image is needed"))
}

/// Decodes a file to one image, or to the six faces of a cube map.
pub(crate) async fn decode(
    bytes: &[u8],
    purpose: Purpose,
    job: &Job,
    warn: Warn<'_>,
) -> Result<Vec<Image>, Problem> {
    let format = Format::of(bytes)?;
    #[cfg(target_arch = "wasm32")]
    if engine_site::has_workers() {
        return in_worker::decode(format, bytes, purpose, job, warn).await;
    }
    format.decoder()(bytes, purpose, job, warn)
}
