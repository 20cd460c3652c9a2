use engine_render::Result;
use engine_scene::{NodeId, Scene};
use glam::{Vec3, Vec4};

/// A plane through a node, in the world.
#[derive(Clone, Copy)]
pub(crate) struct Plane {
    pub(crate) point: Vec3,
    /// Of unit length, or zero if the node is hidden or has no size.
    pub(crate) normal: Vec3,
}

impl Plane {
    /// The plane through a node's origin, whose normal in the node's own space is `normal`.
    pub(crate) fn of(scene: &Scene, node: NodeId, normal: Vec3) -> Result<Self> {
        let (world, (u, v)) =
            (scene.world_transform(node)?, normal.normalize_or_zero().any_orthonormal_pair());
        let [u, v, along] = [u, v, normal].map(|axis| world.transform_vector3(axis));
        let across = u.cross(v).normalize_or_zero();
        let is_shown = crate::attached::is_shown(scene, node);
        let sign = if across.dot(along) < 0.0 { -1.0 } else { 1.0 };
        Ok(Self { point: world.translation.into(), normal: across * sign * f32::from(is_shown) })
    }

    /// The plane's equation, for positions that are relative to `origin`.
    pub(crate) fn relative_to(self, origin: Vec3) -> Vec4 {
        self.normal.extend(self.normal.dot(origin - self.point))
    }
}
