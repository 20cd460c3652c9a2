use glam::{Affine3A, Mat3A, Vec3};

/// An axis-aligned bounding box (AABB).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    /// The lowest corner.
    pub min: Vec3,
    /// The highest corner.
    pub max: Vec3,
}

impl Bounds {
    /// The empty box, which adds nothing to a union.
    pub const EMPTY: Self = Self { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };

    /// The smallest box that holds some points.
    pub fn around(points: impl IntoIterator<Item = Vec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, |all, point| all.union(Self { min: point, max: point }))
    }

    /// Whether the box holds no point at all.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.min.cmpgt(self.max).any()
    }

    /// The smallest box that holds both boxes.
    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// Whether two boxes share a point.
    #[inline]
    pub fn overlaps(&self, other: &Self) -> bool {
        self.min.cmple(other.max).all() && self.max.cmpge(other.min).all()
    }

    /// The box's centre.
    #[inline]
    pub fn center(&self) -> Vec3 {
        self.min.midpoint(self.max)
    }

    /// Half of the box's size: from its centre to its highest corner.
    #[inline]
    pub fn half_size(&self) -> Vec3 {
        (self.max - self.min) / 2.0
    }

    /// The centre and radius of the box's bounding sphere. An empty box, or a point, gets a radius of 1.
    pub fn sphere(&self) -> (Vec3, f32) {
        if self.is_empty() {
            return (Vec3::ZERO, 1.0);
        }
        (self.center(), Some(self.half_size().length()).filter(|&radius| radius > 0.0).unwrap_or(1.0))
    }

    /// The smallest box that holds this one after a transform.
    #[inline]
    pub fn transformed(&self, transform: &Affine3A) -> Self {
        let center = transform.transform_point3(self.center());
        let half_size = Mat3A::abs(&transform.matrix3) * self.half_size();
        Self { min: center - half_size, max: center + half_size }
    }
}
