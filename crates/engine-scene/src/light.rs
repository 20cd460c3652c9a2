use std::f32::consts::FRAC_PI_2;

use glam::Vec3;

use crate::{
    SceneError,
    error::{Result, ensure},
};

/// The shape of a light's rays.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum LightKind {
    /// Parallel rays along the node's -Z.
    Directional,
    /// Rays in every direction.
    Point,
    /// A cone around the node's -Z. Angles are in radians from its axis.
    Spot {
        /// The angle at which the light starts to fade.
        inner_angle: f32,
        /// The angle at which the light has faded to nothing.
        outer_angle: f32,
    },
}

/// A light, in glTF's units.
///
/// ```
/// # use engine_scene::Light;
/// # use glam::vec3;
/// let torch = Light::point(4.0).color(vec3(1.0, 0.6, 0.3)).range(8.0).casts_shadow(true);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Light {
    /// The shape of the light's rays.
    pub kind: LightKind,
    /// The light's colour, which multiplies the intensity.
    pub color: Vec3,
    /// Lux for a directional light, and candela for the others.
    pub intensity: f32,
    /// The distance at which a point or spot light has faded to nothing. With none, it reaches as far as it can be
    /// seen.
    pub range: Option<f32>,
    /// Whether the light casts shadows. By default, only a directional light has shadows.
    pub casts_shadow: bool,
    /// The light's width, which softens its shadows with distance: in radians for a directional light, and in metres
    /// for the others. The sun's is 0.009.
    pub size: f32,
}

impl Light {
    /// A white light.
    pub fn new(kind: LightKind, intensity: f32) -> Self {
        Self {
            kind,
            color: Vec3::ONE,
            intensity,
            range: None,
            casts_shadow: kind == LightKind::Directional,
            size: 0.0,
        }
    }

    /// A directional light, such as the sun.
    pub fn directional(lux: f32) -> Self {
        Self::new(LightKind::Directional, lux)
    }

    /// A point light, such as a bulb.
    pub fn point(candela: f32) -> Self {
        Self::new(LightKind::Point, candela)
    }

    /// A spot light. The angles are in radians from its axis.
    pub fn spot(candela: f32, inner_angle: f32, outer_angle: f32) -> Self {
        Self::new(LightKind::Spot { inner_angle, outer_angle }, candela)
    }

    /// Sets the colour.
    pub fn color(self, color: Vec3) -> Self {
        Self { color, ..self }
    }

    /// Sets the range. A short range makes a light cheap.
    pub fn range(self, range: f32) -> Self {
        Self { range: Some(range), ..self }
    }

    /// Sets whether the light casts shadows.
    pub fn casts_shadow(self, casts_shadow: bool) -> Self {
        Self { casts_shadow, ..self }
    }

    /// Sets the light's width, for soft shadows.
    pub fn size(self, size: f32) -> Self {
        Self { size, ..self }
    }

    pub(crate) fn check(&self) -> Result<()> {
        let (power, problem) = (self.color * self.intensity, SceneError::OutOfRange);
        ensure(
            power.is_finite() && power.min_element() >= 0.0,
            problem("a light's colour and intensity must be finite and not negative"),
        )?;
        ensure(
            self.range.is_none_or(|range| range > 0.0 && range.is_finite()),
            problem("a light's range must be above 0"),
        )?;
        ensure(
            self.size >= 0.0 && self.size.is_finite(),
            problem("a light's size must be finite and not negative"),
        )?;
        let LightKind::Spot { inner_angle, outer_angle } = self.kind else { return Ok(()) };
        // Files often round a right angle up.
        let is_ordered = 0.0 <= inner_angle && inner_angle <= outer_angle && outer_angle <= FRAC_PI_2 + 1e-3;
        ensure(is_ordered, problem("a spot light's angles must rise from 0 to at most 90 degrees"))
    }
}
