//! Collects the triangles near a node, as decals need.

use glam::{Affine3A, Vec3, Vec3A};

use super::{Scene, slot_of};
use crate::{
    Bounds, Cast, Layers, Mesh, NodeId, Ray, SceneError,
    bvh::BoxSweep,
    error::{Result, ensure},
};

/// Some triangles of one node, in the space of the node that [`Scene::patches_around`] was given.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Patch {
    /// The node that draws the triangles.
    pub node: NodeId,
    /// The matrix from the space of `triangles` to that of `node`.
    pub to_node: Affine3A,
    /// Each corner's position, and the normal that it is shaded with.
    pub triangles: Vec<[(Vec3, Vec3); 3]>,
}

impl Scene {
    /// The visible triangles in `layers` that may overlap a box of `size` around a node. Skinned and morphed meshes are
    /// left out. The result is empty if the node has a scale of zero.
    pub fn patches_around(&mut self, node: NodeId, size: Vec3, layers: Layers) -> Result<Vec<Patch>> {
        self.node(node)?;
        ensure(
            size.is_finite() && size.min_element() >= 0.0,
            SceneError::OutOfRange("a box's size must be finite, and not negative"),
        )?;
        let tree = self.take_object_tree();
        let (frame, within) =
            (self.objects()[slot_of(node)].world, Bounds { min: size / -2.0, max: size / 2.0 });
        let (around, mut patches) = (within.transformed(&frame), Vec::new());
        let sweep = BoxSweep::new(around.center().into(), Vec3A::X, around.half_size().into());
        tree.search(&sweep, 0.0, &mut |slot, _| {
            patches.extend(self.patch_of(slot, (&frame, within), layers));
            0.0
        });
        self.object_tree = Some(tree);
        Ok(patches)
    }

    fn patch_of(&self, slot: usize, (frame, within): (&Affine3A, Bounds), layers: Layers) -> Option<Patch> {
        let object = &self.objects()[slot];
        let mesh =
            self.castable_mesh(object, layers).filter(|mesh| !mesh.is_deformed_by(&self.pose_of(object)))?;
        let from_node = frame.inverse() * object.world;
        let to_node = Some(from_node.inverse()).filter(|to_node| to_node.is_finite())?;
        let ball =
            Cast::new(Ray { origin: Vec3::ZERO, direction: Vec3::X }).radius(within.max.length()).within(0.0);
        let mut triangles = Vec::new();
        mesh.search(&from_node, &ball, &mut |triangle| {
            let corners = corners_of(mesh, triangle).map(|(position, normal)| {
                (
                    from_node.transform_point3(position),
                    to_node.matrix3.transpose().mul_vec3(normal).normalize_or_zero(),
                )
            });
            let Bounds { min, max } = Bounds::around(corners.map(|(position, _)| position));
            triangles.extend((min.cmple(within.max) & max.cmpge(within.min)).all().then_some(corners));
            0.0
        });
        (!triangles.is_empty()).then_some(Patch { node: self.node_in(slot)?, to_node, triangles })
    }
}

fn corners_of(mesh: &Mesh, triangle: u32) -> [(Vec3, Vec3); 3] {
    let corners = mesh.corners(triangle);
    let [a, b, c] = corners.map(|index| mesh.positions[index]);
    corners.map(|index| {
        (mesh.positions[index], mesh.normals().map_or((b - a).cross(c - a), |normals| normals[index]))
    })
}
