use glam::{Affine3A, Quat, Vec3};

/// A scale, then a rotation, then a translation.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs, reason = "the names say it")]
pub struct Transform {
    pub translation: Vec3,
    pub rotation: Quat,
    pub scale: Vec3,
}

impl Default for Transform {
    fn default() -> Self {
        Self::IDENTITY
    }
}

impl Transform {
    /// Changes nothing.
    pub const IDENTITY: Self = Self { translation: Vec3::ZERO, rotation: Quat::IDENTITY, scale: Vec3::ONE };

    /// Only a translation.
    pub fn at(translation: Vec3) -> Self {
        Self { translation, ..Self::IDENTITY }
    }

    /// Replaces the rotation.
    pub fn rotated(self, rotation: Quat) -> Self {
        Self { rotation, ..self }
    }

    /// Replaces the scale.
    pub fn scaled(self, scale: Vec3) -> Self {
        Self { scale, ..self }
    }

    /// Turns -Z towards a point, keeping +Y as near to up as it can be.
    pub fn looking_at(self, target: Vec3) -> Self {
        self.looking_along(target - self.translation)
    }

    /// Turns -Z along a direction, keeping +Y as near to up as it can be.
    pub fn looking_along(self, direction: Vec3) -> Self {
        let back = (-direction).normalize_or(Vec3::Z);
        let right = Vec3::Y.cross(back).normalize_or(Vec3::X);
        self.rotated(Quat::from_rotation_axes(right, back.cross(right), back))
    }

    /// As a matrix.
    pub fn to_affine(&self) -> Affine3A {
        Affine3A::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }

    pub(crate) fn is_finite(&self) -> bool {
        self.translation.is_finite() && self.rotation.is_finite() && self.scale.is_finite()
    }
}

impl From<Vec3> for Transform {
    fn from(translation: Vec3) -> Self {
        Self::at(translation)
    }
}
