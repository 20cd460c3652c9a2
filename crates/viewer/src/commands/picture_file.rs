//! The file that `--out` names.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use engine_core::{Screenshot, scene::Background};
use image::{DynamicImage, ImageFormat, RgbaImage, codecs::jpeg::JpegEncoder};

use crate::cli::ShowArgs;

const JPEG_QUALITY: u8 = 92;

pub(super) struct PictureFile<'p> {
    path: &'p Path,
    is_jpeg: bool,
}

pub(super) fn as_image(picture: Screenshot) -> Result<RgbaImage> {
    RgbaImage::from_raw(picture.width, picture.height, picture.pixels.into_flattened())
        .context("the picture has another size")
}

impl<'p> PictureFile<'p> {
    /// It refuses a format before anything is drawn. A name that claims none gets a PNG.
    pub(super) fn new(path: &'p Path, args: &ShowArgs) -> Result<Self> {
        let is_jpeg = match ImageFormat::from_path(path) {
            Ok(ImageFormat::Png) | Err(_) => false,
            Ok(ImageFormat::Jpeg) => true,
            Ok(other) => {
                bail!("cannot write {path:?}: pictures are saved as PNG or JPEG, and not as {other:?}")
            }
        };
        let is_transparent = args.background.map(Background::from) == Some(Background::Transparent);
        ensure!(!is_jpeg || !is_transparent, "cannot write {path:?}: a transparent background needs a PNG");
        Ok(Self { path, is_jpeg })
    }

    pub(super) fn save(&self, picture: RgbaImage) -> Result<()> {
        let (picture, mut bytes) = (DynamicImage::from(picture), Vec::new());
        if self.is_jpeg {
            picture
                .into_rgb8()
                .write_with_encoder(JpegEncoder::new_with_quality(&mut bytes, JPEG_QUALITY))?;
        } else {
            picture.write_with_encoder(image::codecs::png::PngEncoder::new(&mut bytes))?;
        }
        std::fs::write(self.path, bytes).with_context(|| format!("cannot write {:?}", self.path))
    }
}
