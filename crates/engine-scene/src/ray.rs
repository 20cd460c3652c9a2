use glam::Vec3;

use crate::{Bounds, NodeId};

/// Half of a line.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ray {
    /// Where it starts.
    pub origin: Vec3,
    /// Distances along the ray are in this vector's length.
    pub direction: Vec3,
}

/// Where a ray meets a triangle.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The node that draws the triangle.
    pub node: NodeId,
    /// In the world.
    pub point: Vec3,
    /// The triangle's normal in the world, on the ray's side.
    pub normal: Vec3,
    /// Along the ray.
    pub distance: f32,
}

impl Ray {
    /// The point at a distance along it.
    pub fn at(&self, distance: f32) -> Vec3 {
        self.origin + self.direction * distance
    }

    pub(crate) fn enters(&self, bounds: &Bounds) -> Option<f32> {
        // A zero would give NaN for a ray that lies in a wall.
        let direction = self.direction.map(|step| if step == 0.0 { f32::MIN_POSITIVE } else { step });
        let margin = bounds.half_size().max_element() * 1e-4;
        let [a, b] =
            [bounds.min - margin, bounds.max + margin].map(|corner| (corner - self.origin) / direction);
        Some(a.min(b).max_element().max(0.0)).filter(|&entry| entry <= a.max(b).min_element())
    }

    /// Möller and Trumbore's test, from either side.
    pub(crate) fn meets(&self, node: NodeId, [a, b, c]: [Vec3; 3]) -> Option<Hit> {
        let (normal, offset) = ((b - a).cross(c - a), self.origin - a);
        let (turned, slant) = (offset.cross(self.direction), -self.direction.dot(normal));
        let [u, v, distance] =
            [turned.dot(c - a), turned.dot(a - b), offset.dot(normal)].map(|part| part / slant);
        let is_inside = u >= 0.0 && v >= 0.0 && u + v <= 1.0 && distance >= 0.0;
        is_inside.then(|| Hit {
            node,
            point: self.at(distance),
            normal: normal.normalize_or_zero() * slant.signum(),
            distance,
        })
    }
}
