use glam::{Vec2, Vec3};

use crate::{
    Layers, NodeId, SceneError,
    error::{Result, ensure},
};

/// Half of a line.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ray {
    /// Where it starts.
    pub origin: Vec3,
    /// Distances along the ray are in this vector's length.
    pub direction: Vec3,
}

impl Ray {
    /// The point at a distance along it.
    pub fn at(&self, distance: f32) -> Vec3 {
        self.origin + self.direction * distance
    }
}

/// A ray, or a sphere that moves along one, to [`cast`](crate::Scene::cast) into a scene.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cast {
    pub(crate) ray: Ray,
    pub(crate) reach: f32,
    pub(crate) radius: f32,
    pub(crate) layers: Layers,
}

impl Cast {
    /// A ray without end, in every layer.
    pub fn new(ray: Ray) -> Self {
        Self { ray, reach: f32::INFINITY, radius: 0.0, layers: Layers::ALL }
    }

    /// Ends it at a distance along the ray. A hit at that distance counts.
    pub fn within(self, distance: f32) -> Self {
        Self { reach: distance, ..self }
    }

    /// Makes it a sphere whose centre follows the ray. The radius is in metres.
    pub fn radius(self, radius: f32) -> Self {
        Self { radius, ..self }
    }

    /// Sets what it can hit.
    pub fn layers(self, layers: Layers) -> Self {
        Self { layers, ..self }
    }

    pub(crate) fn check(&self) -> Result<()> {
        let (Ray { origin, direction }, problem) = (self.ray, SceneError::OutOfRange);
        ensure(origin.is_finite() && direction.length_squared().is_finite(), SceneError::NotFinite("a ray"))?;
        ensure(direction.length_squared().is_normal(), problem("a ray's direction must not be zero"))?;
        ensure(self.radius.is_finite(), SceneError::NotFinite("a cast's radius"))?;
        ensure(self.radius >= 0.0, problem("a cast's radius must be 0 or more"))?;
        ensure(self.reach >= 0.0, problem("a cast's distance must be 0 or more"))
    }
}

/// Where a ray or a sphere meets a triangle.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The node that draws the triangle.
    pub node: NodeId,
    /// On the triangle, in the world.
    pub point: Vec3,
    /// The triangle's normal in the world, on the ray's side. For a sphere, it points from `point` to the centre.
    pub normal: Vec3,
    /// Along the ray. For a sphere, how far its centre has travelled, which is 0 if it starts in touch.
    pub distance: f32,
    /// Which of the mesh's triangles. Its corners start at three times this in [`Mesh::indices`](crate::Mesh::indices).
    pub triangle: usize,
    /// The mesh's first set of texture coordinates at `point`, if it has one.
    pub uv: Option<Vec2>,
}
