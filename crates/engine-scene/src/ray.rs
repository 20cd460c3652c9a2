use glam::{Vec2, Vec3};

use crate::{
    Layers, NodeId, SceneError,
    error::{Result, ensure},
};

/// A ray: an origin and a direction.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ray {
    /// Where the ray starts.
    pub origin: Vec3,
    /// The ray's direction. Distances along the ray are in units of this vector's length.
    pub direction: Vec3,
}

impl Ray {
    /// The point at a distance along the ray.
    pub fn at(&self, distance: f32) -> Vec3 {
        self.origin + self.direction * distance
    }
}

/// A ray, or a sphere that moves along one, to [`cast`](crate::Scene::cast) into a scene.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cast {
    pub(crate) ray: Ray,
    pub(crate) max_distance: f32,
    pub(crate) radius: f32,
    pub(crate) layers: Layers,
}

impl Cast {
    /// A ray without end, in every layer.
    pub fn new(ray: Ray) -> Self {
        Self { ray, max_distance: f32::INFINITY, radius: 0.0, layers: Layers::ALL }
    }

    /// Ends the cast at a distance along the ray. A hit at that distance counts.
    pub fn within(self, distance: f32) -> Self {
        Self { max_distance: distance, ..self }
    }

    /// Makes this a sphere cast: a sphere whose centre follows the ray. The radius is in metres.
    pub fn radius(self, radius: f32) -> Self {
        Self { radius, ..self }
    }

    /// Sets the layers that the cast can hit.
    pub fn layers(self, layers: Layers) -> Self {
        Self { layers, ..self }
    }

    pub(crate) fn check(&self) -> Result<()> {
        let (Ray { origin, direction }, problem) = (self.ray, SceneError::OutOfRange);
        ensure(origin.is_finite() && direction.length_squared().is_finite(), SceneError::NotFinite("a ray"))?;
        ensure(direction.length_squared().is_normal(), problem("a ray's direction must not be zero"))?;
        ensure(self.radius.is_finite(), SceneError::NotFinite("a cast's radius"))?;
        ensure(self.radius >= 0.0, problem("a cast's radius must be 0 or more"))?;
        ensure(self.max_distance >= 0.0, problem("a cast's distance must be 0 or more"))
    }
}

/// Where a ray or a sphere meets a triangle.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The node that draws the triangle.
    pub node: NodeId,
    /// The point of contact on the triangle, in world space.
    pub point: Vec3,
    /// The triangle's normal in the world, on the ray's side. For a sphere, it points from `point` to the centre.
    pub normal: Vec3,
    /// The distance along the ray. For a sphere, how far its centre has travelled, which is 0 if it starts out
    /// overlapping.
    pub distance: f32,
    /// The triangle's index in the mesh. Its corners start at three times this in
    /// [`Mesh::indices`](crate::Mesh::indices).
    pub triangle: usize,
    /// The mesh's first set of texture coordinates at `point`, if it has one.
    pub uv: Option<Vec2>,
}
