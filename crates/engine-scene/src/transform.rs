use glam::{Affine3A, Quat, Vec3, Vec3A, Vec4, Vec4Swizzles};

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
    /// The transform that changes nothing.
    pub const IDENTITY: Self = Self { translation: Vec3::ZERO, rotation: Quat::IDENTITY, scale: Vec3::ONE };

    /// A transform that only translates.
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

    /// The transform as a matrix.
    #[inline]
    pub fn to_affine(&self) -> Affine3A {
        // The values of glam's `from_scale_rotation_translation`, a column at a time in place of a number at a time.
        let q = Vec4::from(self.rotation);
        let twice = q + q;
        let column = |axis: Vec3A, first: Vec4, second: Vec4, signs: Vec3A| {
            axis + (Vec3A::from_vec4(first) * (1.0 - 2.0 * axis) + Vec3A::from_vec4(second) * signs)
        };
        let x =
            column(Vec3A::X, q.yxxw() * twice.yyzw(), q.zwww() * twice.zzyw(), Vec3A::new(-1.0, 1.0, -1.0));
        let y =
            column(Vec3A::Y, q.xxyw() * twice.yxzw(), q.wzww() * twice.zzxw(), Vec3A::new(-1.0, -1.0, 1.0));
        let z =
            column(Vec3A::Z, q.xyxw() * twice.zzxw(), q.wwyw() * twice.yxyw(), Vec3A::new(1.0, -1.0, -1.0));
        Affine3A::from_cols(x * self.scale.x, y * self.scale.y, z * self.scale.z, self.translation.into())
    }

    #[inline]
    pub(crate) fn is_finite(&self) -> bool {
        // Zero times a number is zero only if the number is finite.
        let zeros = self.translation.extend(0.0) * 0.0
            + Vec4::from(self.rotation) * 0.0
            + self.scale.extend(0.0) * 0.0;
        zeros == Vec4::ZERO
    }
}

impl From<Vec3> for Transform {
    fn from(translation: Vec3) -> Self {
        Self::at(translation)
    }
}

impl From<Affine3A> for Transform {
    /// Decomposes a matrix, and loses any shear. Unlike glam's decomposition, this allows a scale of zero, which hides
    /// or flattens a node.
    fn from(matrix: Affine3A) -> Self {
        let columns = [matrix.x_axis, matrix.y_axis, matrix.z_axis].map(Vec3::from);
        let mut scale = Vec3::from(columns.map(Vec3::length));
        let mut axes = columns.map(Vec3::normalize_or_zero);
        if axes[0].cross(axes[1]).dot(axes[2]) < 0.0 {
            (scale.x, axes[0]) = (-scale.x, -axes[0]);
        }
        let [x, y, z] =
            [0, 1, 2].map(|axis| axes[axis].normalize_or(axes[(axis + 1) % 3].cross(axes[(axis + 2) % 3])));
        let rotation = Vec4::from(Quat::from_rotation_axes(x, y, z)).normalize_or(Vec4::W);
        Self { translation: matrix.translation.into(), rotation: Quat::from_vec4(rotation), scale }
    }
}
