use std::ops::BitOr;

use glam::{Vec3, Vec4};

use crate::{
    SceneError,
    error::{Result, ensure},
};

/// A set of the 16 layers. A camera sees a node if they share one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Layers(pub u16);

impl Layers {
    /// The layer that nodes start in.
    pub const FIRST: Self = Self(1);
    /// Every layer, which is what a camera sees by default.
    pub const ALL: Self = Self(u16::MAX);

    /// One layer, from 0 to 15. Any other number gives none.
    pub const fn only(layer: u8) -> Self {
        Self(1_u16.unbounded_shl(layer as u32))
    }

    /// These layers, without `others`.
    pub const fn without(self, others: Self) -> Self {
        Self(self.0 & !others.0)
    }

    /// Whether the two sets have a layer in common.
    #[inline]
    pub const fn overlaps(self, others: Self) -> bool {
        self.0 & others.0 != 0
    }
}

impl BitOr for Layers {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// How a node is drawn, apart from its material. An appearance applies to every descendant that has none of its own.
/// It splits a draw call only between nodes that fade or have an outline, and those that do not.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Appearance {
    /// The node's layers, which decide the cameras that see it.
    pub layers: Layers,
    /// Whether the node casts shadows.
    pub casts_shadow: bool,
    /// Whether the node only casts its shadow: no camera sees it, and no ray picks it.
    pub is_shadow_only: bool,
    /// Whether the node receives shadows.
    pub receives_shadow: bool,
    /// Multiplies the base colour and the alpha.
    pub tint: Vec4,
    /// Four numbers for custom materials to read.
    pub values: Vec4,
    /// Light that is added to the node's surfaces, and that the exposure does not change.
    pub flash: Vec3,
    /// Fades the node and its shadow, from 1 to 0. Surfaces that do not blend keep that share of their pixels, by a dither.
    pub opacity: f32,
    /// The colour of the hull outline, which neither light nor the exposure changes.
    pub outline_color: Vec3,
    /// How far the hull outline stands off the node's opaque surfaces, in metres. At 0 there is none.
    pub outline_width: f32,
}

impl Default for Appearance {
    fn default() -> Self {
        Self {
            layers: Layers::FIRST,
            casts_shadow: true,
            is_shadow_only: false,
            receives_shadow: true,
            tint: Vec4::ONE,
            values: Vec4::ZERO,
            flash: Vec3::ZERO,
            opacity: 1.0,
            outline_color: Vec3::ZERO,
            outline_width: 0.0,
        }
    }
}

#[allow(missing_docs, reason = "each sets the field of its name")]
impl Appearance {
    pub fn layers(self, layers: Layers) -> Self {
        Self { layers, ..self }
    }

    pub fn casts_shadow(self, casts_shadow: bool) -> Self {
        Self { casts_shadow, ..self }
    }

    pub fn shadow_only(self, is_shadow_only: bool) -> Self {
        Self { is_shadow_only, ..self }
    }

    pub fn receives_shadow(self, receives_shadow: bool) -> Self {
        Self { receives_shadow, ..self }
    }

    pub fn tint(self, tint: Vec4) -> Self {
        Self { tint, ..self }
    }

    pub fn values(self, values: Vec4) -> Self {
        Self { values, ..self }
    }

    pub fn flash(self, flash: Vec3) -> Self {
        Self { flash, ..self }
    }

    pub fn opacity(self, opacity: f32) -> Self {
        Self { opacity, ..self }
    }

    /// Gives the node a hull outline: an inverted hull of a colour, which stands off its surfaces by a width in metres.
    pub fn outline(self, outline_color: Vec3, outline_width: f32) -> Self {
        Self { outline_color, outline_width, ..self }
    }

    pub(crate) fn check(&self) -> Result<()> {
        let problem = SceneError::OutOfRange;
        ensure((0.0..=1.0).contains(&self.opacity), problem("a node's opacity must be from 0 to 1"))?;
        let outline = self.outline_color.extend(self.outline_width);
        ensure(
            outline.is_finite() && outline.min_element() >= 0.0,
            problem("an outline's colour and width must be finite and not negative"),
        )?;
        ensure(self.flash.is_finite(), SceneError::NotFinite("a flash"))?;
        ensure(
            self.tint.is_finite() && self.values.is_finite(),
            SceneError::NotFinite("a tint and a node's values"),
        )
    }
}
