//! Clips a surface to a decal's box (Sutherland and Hodgman, 1974).

use engine_scene::{NodeId, Patch};
use glam::{Affine3A, Vec3};

/// A vertex: its position in the decal's box, which runs from -0.5 to 0.5, and its normal.
pub(super) type ClipVertex = (Vec3, Vec3);

/// The triangles that a decal covers on one node.
#[derive(Clone, Debug)]
pub(super) struct DecalMesh {
    pub(super) node: NodeId,
    /// The transform from the decal's box to the receiving node's space.
    pub(super) to_node: Affine3A,
    pub(super) receives_shadow: bool,
    pub(super) vertices: Vec<ClipVertex>,
    pub(super) indices: Vec<u32>,
}

impl DecalMesh {
    /// Clips a patch to the box. It keeps at most `budget` triangles, and subtracts them from it.
    pub(super) fn of(patch: &Patch, receives_shadow: bool, size: Vec3, budget: &mut usize) -> Option<Self> {
        let (mut vertices, mut indices) = (Vec::new(), Vec::new());
        for triangle in
            patch.triangles.iter().filter(|triangle| triangle.iter().any(|(_, normal)| normal.z > 0.0))
        {
            let whole =
                triangle.map(|(position, normal)| (position / size, (normal * size).normalize_or_zero()));
            let polygon =
                Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).fold(whole.to_vec(), clip_polygon);
            let (first, count) = (vertices.len() as u32, polygon.len().saturating_sub(2).min(*budget));
            indices.extend((1..=count as u32).flat_map(|fan| [first, first + fan, first + fan + 1]));
            vertices.extend(polygon.into_iter().filter(|_| count > 0));
            *budget -= count;
        }
        let to_node = patch.to_node * Affine3A::from_scale(size);
        (!indices.is_empty()).then_some(Self {
            node: patch.node,
            to_node,
            receives_shadow,
            vertices,
            indices,
        })
    }
}

/// Clips a polygon to the side of the box whose normal is `outward`.
fn clip_polygon(polygon: Vec<ClipVertex>, outward: Vec3) -> Vec<ClipVertex> {
    let beyond = |(position, _): &ClipVertex| position.dot(outward) - 0.5;
    if polygon.iter().all(|vertex| beyond(vertex) <= 0.0) {
        return polygon;
    }
    let mut kept = Vec::new();
    for (from, to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
        let (a, b) = (beyond(from), beyond(to));
        kept.extend((a <= 0.0).then_some(*from));
        if (a <= 0.0) != (b <= 0.0) {
            let fraction = a / (a - b);
            kept.push((from.0.lerp(to.0, fraction), from.1.lerp(to.1, fraction)));
        }
    }
    kept
}
