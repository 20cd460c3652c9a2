//! Clips a surface to a decal's box (Sutherland and Hodgman, 1974).

use bytemuck::{Pod, Zeroable};
use engine_scene::{Patch, Sides};
use glam::Vec3;

use crate::geometry_store::StoredVertex;

/// `Vertex` in `decals.wesl`.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Vertex {
    /// In the decal's box, which runs from -0.5 to 0.5.
    position: Vec3,
    slot: u32,
    normal: Vec3,
    padding: u32,
}

impl StoredVertex for Vertex {
    fn in_slot(self, slot: u32) -> Self {
        Self { slot, ..self }
    }
}

/// The corners of the parts of a patch's triangles that lie in a box, and that have a drawn side towards its +Z. It keeps at
/// most `budget` triangles, and subtracts them from it.
pub(super) fn clip(patch: &Patch, sides: Sides, size: Vec3, budget: &mut usize) -> Vec<Vertex> {
    let (mut corners, mut polygon) = (Vec::new(), Vec::new());
    for triangle in &patch.triangles {
        let is_back = match sides {
            Sides::Back => true,
            Sides::Both => triangle.iter().map(|(_, normal)| normal.z).sum::<f32>() < 0.0,
            _ => false,
        };
        polygon.clear();
        polygon.extend(triangle.map(|(position, normal)| Vertex {
            position: position / size,
            normal: (if is_back { -normal } else { normal } * size).normalize_or_zero(),
            ..Vertex::zeroed()
        }));
        if polygon.iter().any(|vertex| vertex.normal.z > 0.0) {
            Vec3::AXES
                .into_iter()
                .flat_map(|axis| [axis, -axis])
                .for_each(|side| clip_polygon(&mut polygon, side));
            let count = polygon.len().saturating_sub(2).min(*budget);
            corners.extend((1..=count).flat_map(|fan| [polygon[0], polygon[fan], polygon[fan + 1]]));
            *budget -= count;
        }
    }
    corners
}

/// Clips a polygon to the side of the box whose normal is `outward`.
fn clip_polygon(polygon: &mut Vec<Vertex>, outward: Vec3) {
    let beyond = |vertex: &Vertex| vertex.position.dot(outward) - 0.5;
    if polygon.iter().all(|vertex| beyond(vertex) <= 0.0) {
        return;
    }
    let whole = std::mem::take(polygon);
    for (from, to) in whole.iter().zip(whole.iter().cycle().skip(1)) {
        let (a, b) = (beyond(from), beyond(to));
        polygon.extend((a <= 0.0).then_some(*from));
        if (a <= 0.0) != (b <= 0.0) {
            let fraction = a / (a - b);
            let (position, normal) =
                (from.position.lerp(to.position, fraction), from.normal.lerp(to.normal, fraction));
            polygon.push(Vertex { position, normal, ..*from });
        }
    }
}
