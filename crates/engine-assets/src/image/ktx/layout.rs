//! How a KTX2 file says that its texels are to be read: their orientation, their swizzle and their transfer function.

use image::{DynamicImage, ImageBuffer, Pixel};
use ktx2::Header;

use crate::{
    Problem,
    error::malformed,
    image::pixels::{Purpose, flipped},
};

const CHANNELS: &[u8; 6] = b"rgba01";
const IN_ORDER: [usize; 4] = [0, 1, 2, 3];

/// The offset of the transfer function in the data format descriptor, and that byte's value for linear data.
const TRANSFER_BYTE: usize = 14;
const LINEAR: u8 = 1;

#[derive(Clone, Copy)]
pub(super) struct Layout {
    flips: [bool; 2],
    /// The source of each output channel, as an index into `CHANNELS`.
    swizzle: [usize; 4],
    /// Whether the image is a sky with a linear transfer function. An 8-bit sky would be taken for sRGB.
    is_linear_sky: bool,
}

/// The value of a key in the key/value data, up to its NUL.
fn value_of<'b>(mut pairs: &'b [u8], key: &str) -> Option<&'b [u8]> {
    loop {
        let (length, rest) = pairs.split_first_chunk()?;
        let length = u32::from_le_bytes(*length) as usize;
        let mut parts = rest.get(..length)?.split(|&byte| byte == 0);
        if parts.next()? == key.as_bytes() {
            return parts.next();
        }
        pairs = rest.get(length.next_multiple_of(4)..)?;
    }
}

impl Layout {
    pub(super) fn of(bytes: &[u8], Header { index, .. }: &Header, purpose: Purpose) -> Result<Self, Problem> {
        let pairs = bytes
            .get(index.kvd_byte_offset as usize..)
            .and_then(|rest| rest.get(..index.kvd_byte_length as usize))
            .unwrap_or_default();
        let unknown = |key, value| {
            malformed(format_args!("its {key}, {:.20?}, is not valid", String::from_utf8_lossy(value)))
        };
        let flips = match value_of(pairs, "KTXorientation").unwrap_or(b"rd") {
            [across @ (b'r' | b'l'), down @ (b'd' | b'u'), ..] => [*across == b'l', *down == b'u'],
            other => return Err(unknown("KTXorientation", other)),
        };
        let letters = value_of(pairs, "KTXswizzle").unwrap_or(b"rgba");
        let places: Option<Vec<_>> =
            letters.iter().map(|letter| CHANNELS.iter().position(|known| known == letter)).collect();
        let swizzle =
            places.and_then(|places| places.try_into().ok()).ok_or_else(|| unknown("KTXswizzle", letters))?;
        let transfer =
            bytes.get(index.dfd_byte_offset as usize..).and_then(|descriptor| descriptor.get(TRANSFER_BYTE));
        Ok(Self { flips, swizzle, is_linear_sky: purpose == Purpose::Sky && transfer == Some(&LINEAR) })
    }

    /// What keeps compressed blocks from being uploaded as they are, if anything does.
    pub(super) fn obstacle(&self, has_floats: bool) -> Option<&'static str> {
        let obstacles = [
            (self.flips != [false; 2], "a KTXorientation other than \"rd\""),
            (self.swizzle != IN_ORDER, "a KTXswizzle other than \"rgba\""),
            (self.is_linear_sky && !has_floats, "linear bytes, where a sky needs sRGB or floats"),
        ];
        obstacles.into_iter().find_map(|(applies, obstacle)| applies.then_some(obstacle))
    }

    /// The layout for a format without alpha, where the swizzle `rgb1` changes nothing.
    pub(super) fn without_alpha(self) -> Self {
        Self { swizzle: if self.swizzle == [0, 1, 2, 5] { IN_ORDER } else { self.swizzle }, ..self }
    }

    pub(super) fn apply(&self, image: DynamicImage) -> DynamicImage {
        let has_floats = image.color().bytes_per_pixel() > 4;
        match image {
            _ if self.obstacle(has_floats).is_none() => image,
            _ if has_floats || self.is_linear_sky => self.arranged(image.into_rgba32f(), [0.0, 1.0]).into(),
            _ => self.arranged(image.into_rgba8(), [0, u8::MAX]).into(),
        }
    }

    fn arranged<P: Pixel>(
        &self,
        mut image: ImageBuffer<P, Vec<P::Subpixel>>,
        [zero, one]: [P::Subpixel; 2],
    ) -> ImageBuffer<P, Vec<P::Subpixel>> {
        for texel in image.as_chunks_mut().0 {
            let [r, g, b, a] = *texel;
            *texel = self.swizzle.map(|place| [r, g, b, a, zero, one][place]);
        }
        flipped(image, self.flips)
    }
}
