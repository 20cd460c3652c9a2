//! What the decoders of the image formats share.

use image::{DynamicImage, GenericImage, ImageDecoder, imageops};

use crate::{Problem, error::malformed, job::Job};

/// A texture is told what its bytes mean, and a sky takes them for sRGB.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    Texture,
    Sky,
}

pub(crate) fn pixels_of(decoder: impl ImageDecoder, job: &Job) -> Result<DynamicImage, Problem> {
    let (width, height) = decoder.dimensions();
    job.spend(decoder.total_bytes().max((u64::from(width) * u64::from(height)).saturating_mul(4)))?;
    DynamicImage::from_decoder(Box::new(decoder) as Box<dyn ImageDecoder>).map_err(malformed)
}

/// From left to right, and from top to bottom.
pub(crate) fn flipped<I: GenericImage>(mut image: I, [across, down]: [bool; 2]) -> I {
    if across {
        imageops::flip_horizontal_in_place(&mut image);
    }
    if down {
        imageops::flip_vertical_in_place(&mut image);
    }
    image
}
