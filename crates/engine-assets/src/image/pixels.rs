//! What the decoders of the image formats share.

use std::io::ErrorKind;

use image::{DynamicImage, GenericImage, ImageDecoder, ImageError, imageops};
use serde::{Deserialize, Serialize};

use crate::{Problem, error::malformed, job::Job};

/// What an image is decoded for. A texture is given its colour space later, and a sky's 8-bit texels are taken for sRGB.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) enum Purpose {
    Texture,
    Sky,
}

pub(crate) fn pixels_of(decoder: impl ImageDecoder, job: &Job) -> Result<DynamicImage, Problem> {
    let (width, height) = decoder.dimensions();
    job.spend(decoder.total_bytes().max((u64::from(width) * u64::from(height)).saturating_mul(4)))?;
    DynamicImage::from_decoder(Box::new(decoder) as Box<dyn ImageDecoder>).map_err(undecodable)
}

/// A decoder's error. Some say only that a read has failed.
pub(crate) fn undecodable(error: ImageError) -> Problem {
    match error {
        ImageError::IoError(error) if error.kind() == ErrorKind::UnexpectedEof => {
            malformed("it is cut short")
        }
        other => malformed(other),
    }
}

/// Flips an image horizontally if `across`, and vertically if `down`.
pub(crate) fn flipped<I: GenericImage>(mut image: I, [across, down]: [bool; 2]) -> I {
    if across {
        imageops::flip_horizontal_in_place(&mut image);
    }
    if down {
        imageops::flip_vertical_in_place(&mut image);
    }
    image
}
