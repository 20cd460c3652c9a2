//! Cuts a surface to a decal's box (Sutherland and Hodgman, 1974).

use engine_scene::{NodeId, Patch};
use glam::{Affine3A, Vec3};

/// A position in the box, which runs from -0.5 to 0.5, and a normal there.
pub(super) type Corner = (Vec3, Vec3);

/// What a decal covers of one node.
#[derive(Clone, Debug)]
pub(super) struct Piece {
    pub(super) node: NodeId,
    /// From the box to that node's space.
    pub(super) to_node: Affine3A,
    pub(super) receives_shadow: bool,
    pub(super) corners: Vec<Corner>,
    pub(super) indices: Vec<u32>,
}

impl Piece {
    /// It takes at most `room` triangles.
    pub(super) fn of(patch: &Patch, receives_shadow: bool, size: Vec3, room: &mut usize) -> Option<Self> {
        let (mut corners, mut indices) = (Vec::new(), Vec::new());
        for triangle in
            patch.triangles.iter().filter(|triangle| triangle.iter().any(|(_, normal)| normal.z > 0.0))
        {
            let whole =
                triangle.map(|(position, normal)| (position / size, (normal * size).normalize_or_zero()));
            let polygon = Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).fold(whole.to_vec(), cut);
            let (first, count) = (corners.len() as u32, polygon.len().saturating_sub(2).min(*room));
            indices.extend((1..=count as u32).flat_map(|fan| [first, first + fan, first + fan + 1]));
            corners.extend(polygon.into_iter().filter(|_| count > 0));
            *room -= count;
        }
        let to_node = patch.to_node * Affine3A::from_scale(size);
        (!indices.is_empty()).then_some(Self { node: patch.node, to_node, receives_shadow, corners, indices })
    }
}

/// What lies within the wall that faces `outward`.
fn cut(polygon: Vec<Corner>, outward: Vec3) -> Vec<Corner> {
    let beyond = |(position, _): &Corner| position.dot(outward) - 0.5;
    if polygon.iter().all(|corner| beyond(corner) <= 0.0) {
        return polygon;
    }
    let mut kept = Vec::new();
    for (from, to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
        let (a, b) = (beyond(from), beyond(to));
        kept.extend((a <= 0.0).then_some(*from));
        if (a <= 0.0) != (b <= 0.0) {
            let share = a / (a - b);
            kept.push((from.0.lerp(to.0, share), from.1.lerp(to.1, share)));
        }
    }
    kept
}
