//! Collects the triangles near a node, as decals need.

use glam::{Affine3A, DAffine3, Vec3, Vec3A};

use super::Scene;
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

/// A box to collect triangles in.
#[doc(hidden)]
pub struct PatchQuery {
    /// From the box's space, in whose centre it lies, to the world.
    pub frame: DAffine3,
    pub size: Vec3,
    pub layers: Layers,
    /// The search ends after this many triangles.
    pub limit: usize,
    pub accepts: fn(&Scene, NodeId) -> bool,
}

impl PatchQuery {
    fn bounds(&self) -> Bounds {
        Bounds { min: self.size / -2.0, max: self.size / 2.0 }
    }
}

/// As a search's maximum distance, it ends the search.
const STOP: f32 = -1.0;

impl Scene {
    /// The visible triangles in `layers` that may overlap a box of `size` around a node. Skinned and morphed meshes are
    /// left out. The result is empty if the node has a scale of zero.
    pub fn patches_around(&mut self, node: NodeId, size: Vec3, layers: Layers) -> Result<Vec<Patch>> {
        self.node(node)?;
        ensure(
            size.is_finite() && size.min_element() >= 0.0,
            SceneError::OutOfRange("a box's size must be finite, and not negative"),
        )?;
        let frame = self.exact_transform(node);
        Ok(self.patches_in(PatchQuery { frame, size, layers, limit: usize::MAX, accepts: |_, _| true }))
    }

    #[doc(hidden)]
    pub fn patches_in(&mut self, mut query: PatchQuery) -> Vec<Patch> {
        let tree = self.take_object_tree();
        let frame = (DAffine3::from_translation(-self.origin()) * query.frame).as_affine3a();
        let (around, mut patches) = (query.bounds().transformed(&frame), Vec::new());
        // Far from the origin, the objects' boxes are rounded by this much.
        let rounding = around.center().abs().max_element() * 4.0 * f32::EPSILON;
        let sweep = BoxSweep::new(around.center().into(), Vec3A::X, (around.half_size() + rounding).into());
        tree.search(&sweep, 0.0, &mut |slot, _| {
            if let Some(patch) = self.patch_of(slot, &query) {
                query.limit -= patch.triangles.len();
                patches.push(patch);
            }
            if query.limit == 0 { STOP } else { 0.0 }
        });
        self.object_tree = Some(tree);
        patches
    }

    fn patch_of(&self, slot: usize, query: &PatchQuery) -> Option<Patch> {
        let (object, within) = (&self.objects()[slot], query.bounds());
        let node = self.node_in(slot).filter(|&node| (query.accepts)(self, node))?;
        let mesh = self.castable_mesh(object, query.layers);
        let mesh = mesh.filter(|mesh| !mesh.is_deformed_by(&self.pose_of(object)))?;
        let from_node = (query.frame.inverse() * self.exact_transform(node)).as_affine3a();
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
            if (min.cmple(within.max) & max.cmpge(within.min)).all() && triangles.len() < query.limit {
                triangles.push(corners);
            }
            if triangles.len() == query.limit { STOP } else { 0.0 }
        });
        (!triangles.is_empty()).then_some(Patch { node, to_node, triangles })
    }
}

fn corners_of(mesh: &Mesh, triangle: u32) -> [(Vec3, Vec3); 3] {
    let corners = mesh.corners(triangle);
    let [a, b, c] = corners.map(|index| mesh.positions[index]);
    corners.map(|index| {
        (mesh.positions[index], mesh.normals().map_or((b - a).cross(c - a), |normals| normals[index]))
    })
}
