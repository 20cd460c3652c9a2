//! The tone curves. `modules/tone_curves.wesl` has them for shaders; these are for the colour that a target is cleared to.

use engine_resources::{PipelineDesc, TextureFormat};
use glam::{Mat3, Vec3};

/// How unbounded light is fitted to a display.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum ToneCurve {
    /// Stephen Hill's fit of ACES, unscaled. It is filmic, with strong contrast.
    #[default]
    Aces,
    /// AgX, under which bright colours fade to white without changing hue.
    Agx,
    /// Khronos PBR Neutral, which keeps base colours true.
    Neutral,
    /// No curve: light above 1 is clipped by the target.
    None,
}

/// What a tone map pass lets the frame do for it. See [`Pass::tone_mapping`](crate::Pass::tone_mapping).
///
/// The pass must then follow [`View::output`](crate::View::output): under `Direct` the picture is finished, and under
/// `Multisampled` it only has to be resolved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ToneMapping {
    /// The curve that surface shaders apply, where nothing needs HDR colour.
    pub curve: ToneCurve,
    /// Whether noise hides the bands of an 8-bit target.
    pub dithers: bool,
    /// Whether the pass blends a texture that is published as `glow` over the picture, which saves bloom a pass.
    pub adds_glow: bool,
    /// Whether the pass applies [`Term::Exposure`](crate::Term) and `Term::Grading`, which saves each a pass.
    pub takes_terms: bool,
}

impl ToneMapping {
    /// A curve, with no dither and no glow.
    pub fn new(curve: ToneCurve) -> Self {
        Self { curve, dithers: false, adds_glow: false, takes_terms: false }
    }

    /// Sets whether noise hides the bands of an 8-bit target.
    pub fn dithers(self, dithers: bool) -> Self {
        Self { dithers, ..self }
    }

    /// Says that the pass blends `glow` over the picture, where that is published.
    pub fn adds_glow(self) -> Self {
        Self { adds_glow: true, ..self }
    }

    /// Says that the pass applies the terms of exposure and grading, where those are provided.
    pub fn takes_terms(self) -> Self {
        Self { takes_terms: true, ..self }
    }
}

impl ToneCurve {
    fn apply(self, color: Vec3) -> Vec3 {
        let by_columns = |numbers: [f32; 9]| Mat3::from_cols_array(&numbers);
        match self {
            Self::Aces => {
                let v = by_columns([
                    0.59719, 0.076, 0.0284, 0.35458, 0.90834, 0.13383, 0.04823, 0.01566, 0.83777,
                ]) * color;
                let fitted =
                    (v * (v + 0.024_578_6) - 0.000_090_537) / (v * (0.983_729 * v + 0.432_951) + 0.238_081);
                by_columns([
                    1.60475, -0.10208, -0.00327, -0.53108, 1.10813, -0.07276, -0.07367, -0.00605, 1.07602,
                ]) * fitted
            }
            Self::Agx => {
                let inset = [
                    0.842479, 0.042328, 0.042376, 0.078434, 0.878469, 0.078434, 0.079224, 0.079166, 0.879143,
                ];
                let outset = [
                    1.196879, -0.052897, -0.052972, -0.098021, 1.151903, -0.098043, -0.09903, -0.098961,
                    1.151074,
                ];
                let curve = (by_columns(inset) * color).map(|channel| {
                    let x = ((channel.max(1e-10).log2() + 12.47393) / 16.5).clamp(0.0, 1.0);
                    [-40.14, 31.96, -6.868, 0.4298, 0.1191, -0.00232]
                        .into_iter()
                        .fold(15.5, |sum, term| sum * x + term)
                });
                (by_columns(outset) * curve).max(Vec3::ZERO).powf(2.2)
            }
            Self::Neutral => {
                let (darkest, knee) = (color.min_element(), 0.76);
                let shifted = color - if darkest < 0.08 { darkest - 6.25 * darkest * darkest } else { 0.04 };
                let peak = shifted.max_element().max(knee);
                let compressed = 1.0 - (1.0 - knee) * (1.0 - knee) / (peak + 1.0 - 2.0 * knee);
                Vec3::splat(compressed)
                    .lerp(shifted * (compressed / peak), 1.0 / (0.15 * (peak - compressed) + 1.0))
            }
            Self::None => color,
        }
    }

    /// What `engine::output` writes to a target for an exposed colour.
    pub(crate) fn stored(self, color: Vec3, format: TextureFormat) -> Vec3 {
        let encode =
            |c: f32| if c <= 0.003_130_8 { 12.92 * c } else { 1.055 * c.min(1.0).powf(1.0 / 2.4) - 0.055 };
        let mapped = self.apply(color).max(Vec3::ZERO);
        if needs_encoding(format) { mapped.map(encode) } else { mapped }
    }

    /// Adds the flags with which `engine::output` applies the curve, for a target of a format.
    pub fn specialize(self, desc: PipelineDesc, dithers: bool, format: TextureFormat) -> PipelineDesc {
        desc.flag("encode_srgb", needs_encoding(format))
            .flag("dither", dithers && format.target_component_alignment() == Some(1))
            .flag("curve_aces", self == Self::Aces)
            .flag("curve_agx", self == Self::Agx)
            .flag("curve_neutral", self == Self::Neutral)
    }
}

/// Whether a display of a format shows sRGB, and leaves it to shaders to encode that.
pub(crate) fn needs_encoding(format: TextureFormat) -> bool {
    matches!(format, TextureFormat::Rgba8Unorm | TextureFormat::Bgra8Unorm | TextureFormat::Rgb10a2Unorm)
}
