//! The `.cube` format of Adobe and DaVinci Resolve.

use glam::Vec3;
use half::f16;

const SIDES: std::ops::RangeInclusive<f32> = 2.0..=128.0;

/// Why a `.cube` file was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum CubeError {
    #[error("line {line} of the .cube file is not {expected}: {text:?}")]
    #[non_exhaustive]
    Line { line: usize, expected: &'static str, text: String },
    #[error("the .cube file has a 1D table; export it as a 3D one alone")]
    OneDimensional,
    #[error("the .cube file has no LUT_3D_SIZE, or is not UTF-8 text")]
    NoSize,
    #[error("the .cube file has {found} colours, and its size needs {needed}")]
    #[non_exhaustive]
    Count { found: usize, needed: usize },
    #[error("the .cube file's DOMAIN_MIN is not below its DOMAIN_MAX")]
    Domain,
}

pub(super) struct Cube {
    pub(super) side: u32,
    pub(super) domain: [Vec3; 2],
    /// The LUT's entries, with red changing fastest.
    pub(super) colors: Vec<[f16; 4]>,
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

impl Cube {
    pub(super) fn parse(file: &str) -> Result<Self, CubeError> {
        let mut cube = Self { side: 0, domain: [Vec3::ZERO, Vec3::ONE], colors: Vec::new() };
        let lines = file.trim_start_matches('\u{feff}').lines().flat_map(|line| line.split('\r'));
        for (line, whole) in (1..).zip(lines) {
            let text = whole.split('#').next().unwrap_or_default().trim();
            let (keyword, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
            let not = |expected| CubeError::Line { line, expected, text: text.chars().take(60).collect() };
            match keyword.to_ascii_uppercase().as_str() {
                "" | "TITLE" => {}
                "LUT_1D_SIZE" => return Err(CubeError::OneDimensional),
                "LUT_3D_SIZE" => {
                    let side = numbers(rest).filter(|[side]| SIDES.contains(side) && side.fract() == 0.0);
                    cube.side = side.ok_or_else(|| not("a size from 2 to 128"))?[0] as u32;
                }
                "DOMAIN_MIN" => cube.domain[0] = numbers(rest).ok_or_else(|| not("three numbers"))?.into(),
                "DOMAIN_MAX" => cube.domain[1] = numbers(rest).ok_or_else(|| not("three numbers"))?.into(),
                "LUT_3D_INPUT_RANGE" => {
                    cube.domain = numbers(rest).ok_or_else(|| not("two numbers"))?.map(Vec3::splat)
                }
                word if word.starts_with("LUT_") => return Err(not("a setting that the engine knows")),
                _ if cube.side == 0 => return Err(CubeError::NoSize),
                _ => {
                    let [red, green, blue] = numbers(text).ok_or_else(|| not("three numbers"))?;
                    cube.colors.push([red, green, blue, 1.0].map(f16::from_f32));
                }
            }
        }
        match (cube.colors.len(), cube.side.pow(3) as usize) {
            (_, 0) => Err(CubeError::NoSize),
            (found, needed) if found != needed => Err(CubeError::Count { found, needed }),
            _ if cube.domain[0].cmpge(cube.domain[1]).any() => Err(CubeError::Domain),
            _ => Ok(cube),
        }
    }
}
