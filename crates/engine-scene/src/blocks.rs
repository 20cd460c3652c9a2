use crate::{
    SceneError,
    error::{Result, ensure},
};

/// Compressed formats that a device has together, or not at all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[allow(missing_docs, reason = "the formats' own names")]
pub enum BlockFamily {
    Bc,
    Astc,
    Etc2,
}

/// A block-compressed texel format. The texture's colour space decides whether it is sRGB.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[allow(missing_docs, reason = "the formats' own names")]
#[non_exhaustive]
pub enum BlockFormat {
    Bc1,
    Bc3,
    Bc4,
    Bc6h,
    Bc7,
    Etc2Rgb,
    Etc2Rgba,
    Astc4x4,
    Astc6x6,
    Astc8x8,
    /// BC1 whose black is opaque.
    Bc1Rgb,
}

impl BlockFormat {
    /// The family that a device must support to sample this format.
    pub fn family(self) -> BlockFamily {
        match self {
            Self::Bc1 | Self::Bc1Rgb | Self::Bc3 | Self::Bc4 | Self::Bc6h | Self::Bc7 => BlockFamily::Bc,
            Self::Etc2Rgb | Self::Etc2Rgba => BlockFamily::Etc2,
            Self::Astc4x4 | Self::Astc6x6 | Self::Astc8x8 => BlockFamily::Astc,
        }
    }

    /// The texels along each side of a block.
    #[doc(hidden)]
    pub fn side(self) -> u32 {
        match self {
            Self::Astc6x6 => 6,
            Self::Astc8x8 => 8,
            _ => 4,
        }
    }

    /// Checks the mips' sizes, and returns the number of texels in the first mip.
    pub(crate) fn check(self, width: u32, height: u32, mips: &[Vec<u8>]) -> Result<usize> {
        let is_whole =
            !mips.is_empty() && width.is_multiple_of(self.side()) && height.is_multiple_of(self.side());
        ensure(
            is_whole,
            SceneError::OutOfRange("a compressed image needs a mip, and a size of whole blocks"),
        )?;
        let block_bytes =
            if matches!(self, Self::Bc1 | Self::Bc1Rgb | Self::Bc4 | Self::Etc2Rgb) { 8 } else { 16 };
        for (mip, blocks) in mips.iter().enumerate() {
            let lengths = [width, height].map(|length| length.checked_shr(mip as u32).unwrap_or(0));
            let count: u64 =
                lengths.iter().map(|length| u64::from(length.div_ceil(self.side()).max(1))).product();
            let fits = lengths != [0; 2] && blocks.len() as u64 == count.saturating_mul(block_bytes);
            ensure(fits, SceneError::BlockSize { width, height, mip, bytes: blocks.len() })?;
        }
        Ok(width as usize * height as usize)
    }
}
