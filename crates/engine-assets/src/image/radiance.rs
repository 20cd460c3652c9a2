//! Radiance HDR images. The `image` crate's decoder knows one signature and one orientation, and does not undo `EXPOSURE`.

use std::io::{BufReader, Read};

use engine_scene::Image;
use image::{DynamicImage, codecs::hdr::HdrDecoder};

use super::{
    Purpose, Warn,
    fit::fit_floats,
    pixels::{flipped, pixels_of, undecodable},
};
use crate::{Problem, error::malformed, job::Job};

/// The start of a Radiance file. The name of the program that wrote the file follows, most often `RADIANCE` or `RGBE`.
pub(crate) const MAGIC: &[u8] = b"#?";

pub(crate) fn decode(bytes: &[u8], _: Purpose, job: &Job, warn: Warn) -> Result<Vec<Image>, Problem> {
    let (mut lines, mut start) = (Vec::new(), 0);
    // An empty line ends the header, and the resolution line follows.
    for line in bytes.split_inclusive(|&byte| byte == b'\n') {
        let is_last = lines.last() == Some(&"");
        lines.push(std::str::from_utf8(line).unwrap_or("#").trim());
        start += line.len();
        if is_last {
            break;
        }
    }
    let size = lines
        .pop()
        .filter(|_| lines.last() == Some(&""))
        .ok_or_else(|| malformed("its Radiance header has no end"))?;
    let no_size = || malformed(format_args!("{size:.60?} is not the size of a Radiance picture"));
    let [rows_along, rows, columns_along, columns] = size.split_whitespace().collect::<Vec<_>>()[..] else {
        return Err(no_size());
    };
    let flips = match [rows_along, columns_along] {
        [down @ ("-Y" | "+Y"), across @ ("+X" | "-X")] => [across == "-X", down == "+Y"],
        _ => {
            return Err(malformed(format_args!(
                "its orientation, {size:.60?}, is not supported; rows must run along X"
            )));
        }
    };
    let mut gains = [1.0_f32; 3];
    for (name, value) in
        lines.iter().filter_map(|line| line.split_once('=')).map(|(name, value)| (name.trim(), value.trim()))
    {
        let numbers: Vec<f32> = value.split_whitespace().map_while(|number| number.parse().ok()).collect();
        match name {
            "FORMAT" if value != "32-bit_rle_rgbe" => {
                return Err(malformed(format_args!("its format, {value:.60?}, is not supported")));
            }
            // Some writers put 0 for no correction.
            "EXPOSURE" | "COLORCORR" => gains
                .iter_mut()
                .zip(numbers.iter().cycle())
                .for_each(|(gain, &by)| *gain *= if by > 0.0 { by } else { 1.0 }),
            _ => {}
        }
    }
    let header = format!("#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y {rows} +X {columns}\n");
    let decoder =
        HdrDecoder::new(BufReader::new(header.as_bytes().chain(&bytes[start..]))).map_err(undecodable)?;
    // `into_rgb32f` would add the conversions from every other pixel format to a download.
    let DynamicImage::ImageRgb32F(mut floats) = pixels_of(decoder, job)? else {
        return Err(malformed("its pixels did not decode as RGB floats"));
    };
    floats.iter_mut().zip(gains.iter().cycle()).for_each(|(value, gain)| *value /= gain);
    Ok(vec![fit_floats(flipped(floats, flips), &job.options, warn)?])
}
