//! The `.cube` format of Adobe and DaVinci Resolve.

use std::ops::RangeInclusive;

use glam::Vec3;
use half::f16;

const SIDES: RangeInclusive<f32> = 2.0..=128.0;
const CURVE_LENGTHS: RangeInclusive<f32> = 2.0..=65_536.0;

/// The texels of a shaper: four for each step of an 8-bit colour.
pub(super) const SHAPER_LENGTH: u32 = 1021;

/// Black and white in video range, as 10-bit codes over the greatest.
const VIDEO_RANGE: [f32; 2] = [64.0 / 1023.0, 940.0 / 1023.0];

/// Why a `.cube` file was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum CubeError {
    #[error("line {line} of the .cube file is not {expected}: {text:?}")]
    #[non_exhaustive]
    Line { line: usize, expected: &'static str, text: String },
    #[error("the .cube file has no LUT_3D_SIZE or LUT_1D_SIZE, or is not UTF-8 text")]
    NoSize,
    #[error("the .cube file has {found} colours, and its size needs {needed}")]
    #[non_exhaustive]
    Count { found: usize, needed: usize },
    #[error("the .cube file's DOMAIN_MIN is not below its DOMAIN_MAX, or its input range does not rise")]
    Domain,
}

pub(super) struct Cube {
    pub(super) side: u32,
    pub(super) domain: [Vec3; 2],
    /// The LUT's entries, with red changing fastest.
    pub(super) colors: Vec<[f16; 4]>,
    /// What each channel becomes before the LUT, for inputs from 0 to 1. It is empty if the file has no 1D table.
    pub(super) shaper: Vec<[f16; 4]>,
}

impl std::fmt::Debug for Cube {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Cube").field("side", &self.side).finish_non_exhaustive()
    }
}

fn numbers<const N: usize>(text: &str) -> Option<[f32; N]> {
    let parsed = text
        .split_whitespace()
        .map(|word| word.parse().ok().filter(|&number| f16::from_f32(number).is_finite()));
    parsed.collect::<Option<Vec<f32>>>()?.try_into().ok()
}

/// A file's 1D or 3D table.
struct Table {
    /// The entries along a side, or 0 if the file has no such table.
    side: usize,
    domain: Option<[Vec3; 2]>,
}

/// A file as it is written. With both tables, the 1D one comes first, and shapes the other's input.
struct File {
    curve: Table,
    lattice: Table,
    /// Adobe's domain, which is that of the first table.
    domain: [Vec3; 2],
    takes_video_range: bool,
    gives_video_range: bool,
    colors: Vec<Vec3>,
}

impl File {
    fn parse(text: &str) -> Result<Self, CubeError> {
        let [curve, lattice] = [(); 2].map(|()| Table { side: 0, domain: None });
        let (takes_video_range, gives_video_range, colors) = Default::default();
        let mut file = Self {
            curve,
            lattice,
            domain: [Vec3::ZERO, Vec3::ONE],
            takes_video_range,
            gives_video_range,
            colors,
        };
        let lines = text.trim_start_matches('\u{feff}').lines().flat_map(|line| line.split('\r'));
        for (line, whole) in (1..).zip(lines) {
            let text = whole.split('#').next().unwrap_or_default().trim();
            let (keyword, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
            let not = |expected| CubeError::Line { line, expected, text: text.chars().take(60).collect() };
            let size_in = |range: RangeInclusive<f32>| {
                let size =
                    rest.trim().parse().ok().filter(|size: &f32| range.contains(size) && size.fract() == 0.0);
                size.map(|size| size as usize)
            };
            let color = |text| numbers(text).map(Vec3::from).ok_or_else(|| not("three numbers"));
            let range = || numbers(rest).map(|ends| ends.map(Vec3::splat)).ok_or_else(|| not("two numbers"));
            match keyword.to_ascii_uppercase().as_str() {
                "" | "TITLE" => {}
                "LUT_1D_SIZE" => {
                    file.curve.side = size_in(CURVE_LENGTHS).ok_or_else(|| not("a size from 2 to 65,536"))?
                }
                "LUT_3D_SIZE" => {
                    file.lattice.side = size_in(SIDES).ok_or_else(|| not("a size from 2 to 128"))?
                }
                "DOMAIN_MIN" => file.domain[0] = color(rest)?,
                "DOMAIN_MAX" => file.domain[1] = color(rest)?,
                "LUT_1D_INPUT_RANGE" => file.curve.domain = Some(range()?),
                "LUT_3D_INPUT_RANGE" => file.lattice.domain = Some(range()?),
                "LUT_IN_VIDEO_RANGE" => file.takes_video_range = true,
                "LUT_OUT_VIDEO_RANGE" => file.gives_video_range = true,
                word if word.starts_with("LUT_") => return Err(not("a setting that the engine knows")),
                _ if file.curve.side + file.lattice.side == 0 => return Err(CubeError::NoSize),
                _ => file.colors.push(color(text)?),
            }
        }
        match (file.colors.len(), file.curve.side + file.lattice.side.pow(3)) {
            (_, 0) => Err(CubeError::NoSize),
            (found, needed) if found != needed => Err(CubeError::Count { found, needed }),
            _ => Ok(file),
        }
    }

    /// The full-range colours at the ends of the first table.
    fn input_domain(&self) -> [Vec3; 2] {
        let first = if self.curve.side > 0 { &self.curve } else { &self.lattice };
        first
            .domain
            .unwrap_or(self.domain)
            .map(|end| if self.takes_video_range { from_video_range(end) } else { end })
    }
}

fn from_video_range(color: Vec3) -> Vec3 {
    (color - VIDEO_RANGE[0]) / (VIDEO_RANGE[1] - VIDEO_RANGE[0])
}

fn texel(color: Vec3) -> [f16; 4] {
    color.extend(1.0).to_array().map(f16::from_f32)
}

/// Resamples a 1D table, whose ends are at `low` and `high`, for inputs from 0 to 1.
fn shaper(curve: &[Vec3], [low, high]: [Vec3; 2]) -> Vec<[f16; 4]> {
    let Some(last) = curve.len().checked_sub(1) else { return Vec::new() };
    let at = |step: u32| {
        let input = step as f32 / (SHAPER_LENGTH - 1) as f32;
        let places = ((input - low) / (high - low)).clamp(Vec3::ZERO, Vec3::ONE) * last as f32;
        Vec3::from([0, 1, 2].map(|channel| {
            let index = (places[channel] as usize).min(last - 1);
            curve[index].lerp(curve[index + 1], places[channel] - index as f32)[channel]
        }))
    };
    (0..SHAPER_LENGTH).map(at).map(texel).collect()
}

impl Cube {
    pub(super) fn parse(text: &str) -> Result<Self, CubeError> {
        let file = File::parse(text)?;
        let ((curve, lattice), input) = (file.colors.split_at(file.curve.side), file.input_domain());
        let domain =
            if curve.is_empty() { input } else { file.lattice.domain.unwrap_or([Vec3::ZERO, Vec3::ONE]) };
        if [input, domain].iter().any(|[low, high]| low.cmpge(*high).any()) {
            return Err(CubeError::Domain);
        }
        let identity = [0, 1, 2, 3, 4, 5, 6, 7_u8].map(|corner| {
            domain[0]
                + (domain[1] - domain[0]) * Vec3::from([1, 2, 4].map(|bit| f32::from(corner & bit != 0)))
        });
        let output =
            |&color: &Vec3| texel(if file.gives_video_range { from_video_range(color) } else { color });
        Ok(Self {
            side: file.lattice.side.max(2) as u32,
            domain,
            colors: if lattice.is_empty() { &identity } else { lattice }.iter().map(output).collect(),
            shaper: shaper(curve, input),
        })
    }
}
