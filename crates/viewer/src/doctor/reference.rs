//! The right pictures, as thumbnails. Averaging hides how GPUs differ at edges, and keeps what a fault does to an area.

use engine_core::Screenshot;

pub(super) const DRAWN_SIZE: [u32; 2] = [320, 192];

/// The side of the square of pixels that one of a thumbnail's stands for.
const BLOCK: usize = 8;
const BYTES: usize = 3 * (DRAWN_SIZE[0] * DRAWN_SIZE[1]) as usize / (BLOCK * BLOCK);

/// The thumbnails, one after another. `viewer doctor --save-references FILE` writes them, on lavapipe.
const REFERENCES: &[u8] = include_bytes!("references.rgb");

/// In 255ths. They are twice and three times what the tests call the same picture, whose tiles are larger than a block.
const MAX_MEAN: f32 = 2.0;
const MAX_WORST: f32 = 24.0;

/// Red, green and blue bytes, row by row.
pub(crate) struct Thumbnail(pub(crate) Vec<u8>);

#[derive(Clone, Copy)]
pub(super) struct Difference {
    pub(super) mean: f32,
    /// That of the block that differs most.
    pub(super) worst: f32,
}

impl Difference {
    pub(super) fn is_small(self) -> bool {
        self.mean <= MAX_MEAN && self.worst <= MAX_WORST
    }
}

impl Thumbnail {
    pub(super) fn of(picture: &Screenshot) -> Self {
        let (width, mut sums) = (picture.width as usize, vec![0; BYTES]);
        for (index, pixel) in picture.pixels.iter().enumerate() {
            let block = index / width / BLOCK * (width / BLOCK) + index % width / BLOCK;
            sums.iter_mut()
                .skip(3 * block)
                .zip(&pixel[..3])
                .for_each(|(sum, &channel)| *sum += usize::from(channel));
        }
        Self(sums.into_iter().map(|sum| ((sum + BLOCK * BLOCK / 2) / (BLOCK * BLOCK)) as u8).collect())
    }

    pub(super) fn difference_from_reference(&self, index: usize) -> Difference {
        let reference = REFERENCES.chunks(BYTES).nth(index).unwrap_or(&[0; BYTES]);
        let of_block = |(own, right): (&[u8], &[u8])| {
            own.iter().zip(right).map(|(a, b)| f32::from(a.abs_diff(*b))).sum::<f32>() / 3.0
        };
        let blocks = Vec::from_iter(self.0.chunks(3).zip(reference.chunks(3)).map(of_block));
        Difference {
            mean: blocks.iter().sum::<f32>() / blocks.len() as f32,
            worst: blocks.iter().copied().fold(0.0, f32::max),
        }
    }
}
