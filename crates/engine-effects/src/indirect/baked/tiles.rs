//! Packs the probes' tiles into bytes that deflate well.
//!
//! A probe is `BYTES_IN_PROBE` bytes:
//!
//! ```text
//! 2 maps     diffuse, then glossy: a level for the colours and one for the alphas, then 38 texels of 4 bytes
//! 5 texels   the placement's half floats as they are: three corners, the slope and the offset
//! ```
//!
//! A level is the logarithm of a map's largest value, and a texel's byte is the signed square root of its share of that.
//! Red and blue are stored less green. The bytes are then transposed, so that each byte of all probes forms a plane, and
//! stored as differences from the probe before.

use glam::Vec4;
use half::f16;

use crate::indirect::atlas::{ATLAS_TILE, PROBES_IN_ROW};

type Texel = [f16; 4];

const MAP_SIDE: usize = 7;

/// A map's edges are folded, so its 49 texels have this many directions.
const DIRECTIONS: usize = 38;

/// Each map's first column, and the steps in which its values rise from 0 to their level.
const MAPS: [(usize, f32); 2] = [(0, 100.0), (MAP_SIDE, 24.0)];
const BYTES_IN_MAP: usize = 2 + 4 * DIRECTIONS;

const LEVELS_IN_STOP: f32 = 4.0;
const LOWEST_STOP: f32 = -24.0;

/// The placement's texels that the others follow from.
const PLACEMENT: [[usize; 2]; 5] = [[14, 0], [15, 0], [14, 1], [14, 2], [14, 4]];

pub(super) const BYTES_IN_PROBE: usize = MAPS.len() * BYTES_IN_MAP + PLACEMENT.len() * size_of::<Texel>();

/// The texel that stands for one of a map's, which may be its mirror image across a fold.
fn unfolded([x, y]: [usize; 2]) -> [usize; 2] {
    let last = MAP_SIDE - 1;
    let is_edge = |coordinate| coordinate % last == 0;
    [if is_edge(y) { x.min(last - x) } else { x }, if is_edge(x) { y.min(last - y) } else { y }]
}

fn map_texels() -> impl Iterator<Item = [usize; 2]> + Clone {
    (0..MAP_SIDE * MAP_SIDE).map(|index| [index % MAP_SIDE, index / MAP_SIDE])
}

fn directions() -> Vec<[usize; 2]> {
    map_texels().filter(|&texel| unfolded(texel) == texel).collect()
}

/// The index in the atlas of a texel of a probe's tile.
fn address(probe: usize, [x, y]: [usize; 2]) -> usize {
    let ([width, height], in_row) = (ATLAS_TILE.map(|length| length as usize), PROBES_IN_ROW as usize);
    (probe / in_row * height + y) * in_row * width + probe % in_row * width + x
}

fn scale_of([color, alpha]: [u8; 2]) -> Vec4 {
    let value = |level: u8| (f32::from(level) / LEVELS_IN_STOP + LOWEST_STOP).exp2();
    Vec4::splat(value(color)).with_w(value(alpha))
}

pub(super) fn pack(atlas: &[Texel], probes: usize) -> Vec<u8> {
    let (directions, mut planes) = (directions(), vec![0; probes * BYTES_IN_PROBE]);
    let mut before = vec![0_u8; BYTES_IN_PROBE];
    for probe in 0..probes {
        let mut bytes = Vec::with_capacity(BYTES_IN_PROBE);
        for (column, steps) in MAPS {
            let texel =
                |&[x, y]: &[usize; 2]| Vec4::from(atlas[address(probe, [column + x, y])].map(f32::from));
            let largest = directions.iter().map(texel).map(Vec4::abs).fold(Vec4::ZERO, Vec4::max);
            let levels = [largest.truncate().max_element(), largest.w]
                .map(|value| ((value.log2() - LOWEST_STOP) * LEVELS_IN_STOP).ceil() as u8);
            bytes.extend(levels);
            for share in directions.iter().map(|direction| texel(direction) / scale_of(levels)) {
                let [r, g, b, a] = share
                    .to_array()
                    .map(|share| (share.abs().sqrt().copysign(share) * steps).round() as i8 as u8);
                bytes.extend([r.wrapping_sub(g), g, b.wrapping_sub(g), a]);
            }
        }
        bytes.extend(bytemuck::bytes_of(&PLACEMENT.map(|texel| atlas[address(probe, texel)])));
        for (plane, (byte, before)) in bytes.iter().zip(&before).enumerate() {
            planes[plane * probes + probe] = byte.wrapping_sub(*before);
        }
        before = bytes;
    }
    planes
}

/// `planes` holds `BYTES_IN_PROBE` for each probe.
pub(super) fn unpack(planes: &[u8], probes: usize) -> Vec<Texel> {
    let directions = directions();
    let direction_of = |texel| directions.iter().position(|&own| own == unfolded(texel)).unwrap_or(0);
    let sources = Vec::from_iter(map_texels().map(|texel| (texel, direction_of(texel))));
    let mut atlas = vec![Texel::default(); address(probes.next_multiple_of(PROBES_IN_ROW as usize), [0, 0])];
    let mut bytes = [0_u8; BYTES_IN_PROBE];
    let to_texel =
        |value: Vec4| value.clamp(Vec4::splat(-65504.0), Vec4::splat(65504.0)).to_array().map(f16::from_f32);
    for probe in 0..probes {
        for (plane, byte) in bytes.iter_mut().enumerate() {
            *byte = byte.wrapping_add(planes[plane * probes + probe]);
        }
        let (maps, placement) = bytes.as_chunks::<BYTES_IN_MAP>();
        for (map, (column, steps)) in maps.iter().zip(MAPS) {
            let (scale, texels) = (scale_of([map[0], map[1]]), map[2..].as_chunks().0);
            for &([x, y], direction) in &sources {
                let [r, g, b, a]: [u8; 4] = texels[direction];
                let root = Vec4::from(
                    [r.wrapping_add(g), g, b.wrapping_add(g), a].map(|byte| f32::from(byte as i8) / steps),
                );
                atlas[address(probe, [column + x, y])] = to_texel(root * root.abs() * scale);
            }
        }
        let placement: [Texel; PLACEMENT.len()] = bytemuck::pod_read_unaligned(placement);
        let [first, right, below, slope, offset] = placement.map(|texel| Vec4::from(texel.map(f32::from)));
        let rows = [[first, right], [below, right + below - first], [slope; 2], [slope; 2]];
        for (y, row) in rows.into_iter().chain([[offset; 2]; 3]).enumerate() {
            for (x, value) in (2 * MAP_SIDE..).zip(row) {
                atlas[address(probe, [x, y])] = to_texel(value);
            }
        }
    }
    atlas
}
