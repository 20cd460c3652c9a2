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

/// How a node is drawn, apart from its material. An appearance applies to every descendant that has none of its own,
/// and never splits a draw call.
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

    pub(crate) fn check(&self) -> Result<()> {
        ensure(self.flash.is_finite(), SceneError::NotFinite("a flash"))?;
        ensure(
            self.tint.is_finite() && self.values.is_finite(),
            SceneError::NotFinite("a tint and a node's values"),
        )
    }
}
