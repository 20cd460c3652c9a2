//! The file of baked light. Every later release must open each version that was released.
//!
//! ```text
//! Preamble   the magic bytes, the version, and the length of the rest
//! zlib of    Header, and then the probes as `tiles` packs them
//! ```
//!
//! Numbers are little-endian, as they are on every target.

use std::io::Read;

use bytemuck::{Pod, Zeroable};
use flate2::{
    Compression,
    bufread::{ZlibDecoder, ZlibEncoder},
};
use glam::DVec3;

use super::{level::Landmarks, tiles::BYTES_IN_PROBE};
use crate::indirect::{
    atlas::MAX_PROBES,
    grid::{FixedGrid, Grid, MAX_GRIDS, Region},
};

const MAGIC: [u8; 8] = *b"ENGLIGHT";
const VERSION: u32 = 1;

/// No file that is written is larger, even if nothing in it compresses.
const MAX_BYTES: usize = 16 << 20;

/// Why a file of baked light cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum BakedLightError {
    #[error("it is not a file of baked light")]
    OtherFormat,
    #[error("it is cut short, after {length} of at least {expected} bytes")]
    CutShort { length: usize, expected: usize },
    #[error(
        "it has version {0} of the format, and this engine reads up to version {VERSION}; update the engine, or bake it again"
    )]
    TooNew(u32),
    #[error("it is too large: baked light has at most {MAX_PROBES} probes in {} MiB", MAX_BYTES >> 20)]
    TooLarge,
    #[error("it is damaged; bake it again")]
    Damaged,
    #[error(
        "it is of another level: the scene has {found} of its {expected} largest objects; spawn the level first, where it stood for the bake, or bake it again"
    )]
    OtherLevel { found: usize, expected: usize },
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Preamble {
    magic: [u8; 8],
    version: u32,
    length: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    volume: [DVec3; 2],
    grids: [FixedGrid; MAX_GRIDS],
    grid_count: u32,
    exposure: f32,
    landmarks: Landmarks,
}

pub(super) struct Contents {
    pub(super) volume: Region,
    /// At least one, finest first.
    pub(super) grids: Vec<Grid>,
    pub(super) exposure: f32,
    pub(super) landmarks: Landmarks,
    pub(super) tiles: Vec<u8>,
}

impl Contents {
    pub(super) fn to_bytes(&self) -> Vec<u8> {
        let mut header = Header {
            volume: [self.volume.min, self.volume.max],
            grids: Zeroable::zeroed(),
            grid_count: self.grids.len() as u32,
            exposure: self.exposure,
            landmarks: self.landmarks,
        };
        header.grids.iter_mut().zip(&self.grids).for_each(|(stored, grid)| *stored = grid.fixed());
        let (plain, mut packed) = (bytemuck::bytes_of(&header).chain(&self.tiles[..]), Vec::new());
        // Reading from memory cannot fail.
        _ = ZlibEncoder::new(plain, Compression::best()).read_to_end(&mut packed);
        let preamble = Preamble { magic: MAGIC, version: VERSION, length: packed.len() as u32 };
        [bytemuck::bytes_of(&preamble), &packed].concat()
    }

    pub(super) fn from_bytes(bytes: &[u8]) -> Result<Self, BakedLightError> {
        let mut plain = ZlibDecoder::new(payload(bytes)?);
        let mut header = Header::zeroed();
        plain.read_exact(bytemuck::bytes_of_mut(&mut header)).map_err(|_| BakedLightError::Damaged)?;
        let stored = header.grids.get(..header.grid_count as usize).filter(|grids| !grids.is_empty());
        let grids: Option<Vec<_>> = stored.and_then(|grids| grids.iter().map(Grid::from_fixed).collect());
        let ([min, max], exposure) = (header.volume, header.exposure);
        let mut grids = grids
            .filter(|_| exposure.is_normal() && (max - min).is_finite())
            .ok_or(BakedLightError::Damaged)?;
        let probes = Grid::number(&mut grids);
        if probes > MAX_PROBES {
            return Err(BakedLightError::TooLarge);
        }
        // One more byte is asked for, so that the stream's checksum is reached.
        let (expected, mut tiles) = (probes * BYTES_IN_PROBE, Vec::new());
        if plain.take(expected as u64 + 1).read_to_end(&mut tiles).ok() != Some(expected) {
            return Err(BakedLightError::Damaged);
        }
        Ok(Self { volume: Region { min, max }, grids, exposure, landmarks: header.landmarks, tiles })
    }
}

/// The compressed part of a file.
fn payload(bytes: &[u8]) -> Result<&[u8], BakedLightError> {
    let cut_short = |expected| BakedLightError::CutShort { length: bytes.len(), expected };
    if !bytes.starts_with(&MAGIC) && !MAGIC.starts_with(bytes) {
        return Err(BakedLightError::OtherFormat);
    }
    let (preamble, rest) =
        bytes.split_at_checked(size_of::<Preamble>()).ok_or(cut_short(size_of::<Preamble>()))?;
    let Preamble { version, length, .. } = bytemuck::pod_read_unaligned(preamble);
    match version {
        0 => Err(BakedLightError::Damaged),
        _ if version > VERSION => Err(BakedLightError::TooNew(version)),
        _ if rest.len().max(length as usize) > MAX_BYTES => Err(BakedLightError::TooLarge),
        _ => rest.get(..length as usize).ok_or_else(|| cut_short(preamble.len() + length as usize)),
    }
}
