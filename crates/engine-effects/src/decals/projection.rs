//! Finds the surfaces that a decal lies on, and follows them.

use std::sync::{Arc, Weak};

use engine_scene::{AlphaMode, Layers, Material, Mesh, NodeId, PatchQuery, Scene, Sides};
use glam::{Affine3A, DAffine3, Vec3};

use super::clipping::{Vertex, clip};
use crate::geometry_store::Geometry;

/// A decal that covers more triangles than this is truncated.
const MAX_TRIANGLES: usize = 20_000;

/// The most triangles that are looked at. Half of a solid's face away from the decal.
const MAX_CANDIDATES: usize = 2 * MAX_TRIANGLES;

/// A decal's box, and the layers that receive it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Projector {
    pub(super) to_world: DAffine3,
    pub(super) size: Vec3,
    pub(super) onto: Layers,
}

/// The triangles that a decal covers on one node.
#[derive(Clone, Debug)]
pub(super) struct DecalMesh {
    pub(super) node: NodeId,
    /// The mesh that the triangles were cut from, and its drawn sides.
    source: Weak<Mesh>,
    sides: Sides,
    /// The transform from the decal's box to the receiving node's space.
    pub(super) to_node: Affine3A,
    pub(super) geometry: Geometry<Vertex>,
}

#[derive(Clone, Debug)]
pub(super) struct Projection {
    projector: Projector,
    /// [`Scene::surface_edits`] when the meshes were found.
    surface_edits: u64,
    pub(super) meshes: Vec<DecalMesh>,
    pub(super) is_truncated: bool,
}

impl Projection {
    pub(super) fn new(scene: &mut Scene, projector: Projector) -> Self {
        let Projector { to_world: frame, size, onto: layers } = projector;
        let accepts = |scene: &Scene, node| receiving_material(scene, node).is_some();
        let patches = scene.patches_in(PatchQuery { frame, size, layers, limit: MAX_CANDIDATES, accepts });
        let mut budget = MAX_TRIANGLES;
        let meshes = Vec::from_iter(patches.iter().filter_map(|patch| {
            let sides = receiving_material(scene, patch.node).map_or(Sides::Front, |material| material.sides);
            let corners =
                Some(clip(patch, sides, size, &mut budget)).filter(|corners| !corners.is_empty())?;
            Some(DecalMesh {
                node: patch.node,
                source: Arc::downgrade(mesh_of(scene, patch.node)?),
                sides,
                to_node: patch.to_node * Affine3A::from_scale(size),
                geometry: Geometry::new(corners),
            })
        }));
        let candidates: usize = patches.iter().map(|patch| patch.triangles.len()).sum();
        Self {
            projector,
            surface_edits: scene.surface_edits(),
            meshes,
            is_truncated: budget == 0 || candidates == MAX_CANDIDATES,
        }
    }

    /// Takes the decal's new place, and returns whether the meshes still hold there.
    pub(super) fn follow(&mut self, scene: &Scene, now: Projector) -> bool {
        let before = std::mem::replace(&mut self.projector, now);
        if self.meshes.is_empty() {
            return before == now && self.surface_edits == scene.surface_edits();
        }
        let is_reshaped = |mesh: &DecalMesh| {
            mesh_of(scene, mesh.node).is_some_and(|drawn| Arc::as_ptr(drawn) != mesh.source.as_ptr())
                || receiving_material(scene, mesh.node).is_some_and(|material| material.sides != mesh.sides)
        };
        !self.meshes.iter().any(is_reshaped)
            && (before == now || before.onto == now.onto && self.have_receivers_kept_up(scene))
    }

    /// Whether every receiving node has moved along with the decal.
    fn have_receivers_kept_up(&self, scene: &Scene) -> bool {
        let Projector { to_world, size, .. } = self.projector;
        let (own, tolerance) =
            (to_world * DAffine3::from_scale(size.into()), f64::from(size.min_element()) * 1e-3);
        self.meshes.iter().all(|mesh| {
            (scene.exact_transform(mesh.node) * mesh.to_node.as_daffine3()).abs_diff_eq(own, tolerance)
        })
    }
}

fn mesh_of(scene: &Scene, node: NodeId) -> Option<&Arc<Mesh>> {
    Some(scene.mesh_table().at(scene.renderable(node).ok()??.mesh.slot())?.1)
}

/// A node's material, if that can receive decals. A decal would float in a cut-out's holes, and beside a surface that a shader
/// displaces. Walls would hide it on a surface that shows through them.
pub(super) fn receiving_material(scene: &Scene, node: NodeId) -> Option<&Material> {
    scene.material(scene.renderable(node).ok()??.material).ok().filter(|material| {
        material.alpha_mode == AlphaMode::Opaque
            && material.transmission == 0.0
            && material.depth_test
            && material.custom.iter().chain(scene.plugins_of(node)).all(|code| code.reach == 0.0)
    })
}
