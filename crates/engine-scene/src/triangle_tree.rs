//! Finds the triangles of a mesh that a cast may touch.

use std::{fmt, sync::OnceLock};

use glam::{Affine3A, Mat3A, Vec3A};

use crate::{
    Bounds, Cast, Mesh,
    bvh::{BoxSweep, Bvh},
};

/// How far rounding may move a corner or a ray, as a share of the largest coordinate.
const ROUNDING: f32 = 16.0 * f32::EPSILON;

/// A transform counts as singular if its product with its inverse is this far from the identity.
const MAX_RESIDUAL: f32 = 0.01;

/// A BVH over a mesh's triangles, built by the first cast that reaches the mesh. Cloning and comparing a mesh ignore
/// it.
#[derive(Default)]
pub(crate) struct TriangleTree(OnceLock<Bvh>);

impl Clone for TriangleTree {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl PartialEq for TriangleTree {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl fmt::Debug for TriangleTree {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("..")
    }
}

impl Mesh {
    pub(crate) fn corners(&self, triangle: u32) -> [usize; 3] {
        self.indices.as_chunks().0[triangle as usize].map(|index| index as usize)
    }

    pub(crate) fn triangle_count(&self) -> u32 {
        (self.indices.len() / 3) as u32
    }

    /// As [`Bvh::search`], for the mesh at rest under the matrix `world`.
    pub(crate) fn search(&self, world: &Affine3A, cast: &Cast, visit: &mut dyn FnMut(u32) -> f32) {
        let Some(sweep) = self.sweep_in_own_space(world, cast) else {
            return (0..self.triangle_count()).for_each(|triangle| _ = visit(triangle));
        };
        let bounds_of = |triangle| Bounds::around(self.corners(triangle).map(|index| self.positions[index]));
        let build = || Bvh::for_casts(&Vec::from_iter((0..self.triangle_count()).map(bounds_of)));
        let tree = self.triangle_tree.0.get_or_init(build);
        tree.search(&sweep, cast.max_distance, visit);
    }

    /// The cast in the mesh's space. Its direction is not normalised, so distances stay the same. The sphere becomes an
    /// ellipsoid, which the box holds.
    fn sweep_in_own_space(&self, world: &Affine3A, cast: &Cast) -> Option<BoxSweep> {
        let inverse = world.matrix3.try_inverse()?;
        let residual = (world.matrix3 * inverse - Mat3A::IDENTITY).abs() * Vec3A::ONE;
        if !residual.cmplt(Vec3A::splat(MAX_RESIDUAL)).all() {
            return None;
        }
        let (origin, Bounds { min, max }) = (Vec3A::from(cast.ray.origin), self.bounds());
        let extent = world.matrix3.abs() * Vec3A::from(min.abs().max(max.abs())) + cast.radius;
        let largest = (extent + world.translation.abs() + origin.abs()).max_element();
        let radius = cast.radius + 2.0 * residual.max_element() * extent.max_element() + ROUNDING * largest;
        let row_lengths = Vec3A::from_array([0, 1, 2].map(|row| inverse.row(row).length()));
        Some(BoxSweep::new(
            inverse * (origin - world.translation),
            inverse * Vec3A::from(cast.ray.direction),
            row_lengths * radius,
        ))
    }
}
