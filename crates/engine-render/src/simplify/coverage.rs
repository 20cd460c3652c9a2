//! Leaves and wires are each within any error, but together they are the picture. So a level counts as coarser if it
//! keeps neither most of a mesh's area nor, where that area is hidden in layers, most of its silhouette.

use std::cell::OnceCell;

use engine_scene::Mesh;
use glam::{Mat3, Vec2, Vec3, Vec3Swizzles};

/// The share of the coverage that a level must keep, less twice the error as a share of the radius, which any outline
/// may lose.
const KEPT: f32 = 0.8;

/// No level keeps less, since many small objects may make one large thing, as bricks do a wall.
const LEAST_KEPT: f32 = 0.6;

/// A silhouette is sampled on a grid of so many points each way.
const SAMPLES: usize = u64::BITS as usize;

pub(super) struct Coverage {
    area: f32,
    silhouette: OnceCell<u32>,
}

impl Coverage {
    pub(super) fn of(mesh: &Mesh) -> Self {
        Self { area: area(mesh, mesh.indices()), silhouette: OnceCell::new() }
    }

    /// The least error that accounts for the coverage that a level's triangles have lost, and is no less than `error`.
    /// It is `None` if they have lost too much for any error.
    pub(super) fn error_of(&self, mesh: &Mesh, indices: &[u32], error: f32) -> Option<f32> {
        let for_share = |kept: f32| (KEPT - kept) * mesh.bounds().sphere().1 / 2.0;
        let mut kept = area(mesh, indices) / self.area;
        if kept < LEAST_KEPT || for_share(kept) > error {
            let whole = *self.silhouette.get_or_init(|| silhouette(mesh, mesh.indices()));
            kept = kept.max(silhouette(mesh, indices) as f32 / whole as f32);
        }
        (kept >= LEAST_KEPT).then(|| for_share(kept).max(error))
    }
}

fn triangles(mesh: &Mesh, indices: &[u32]) -> impl Iterator<Item = [Vec3; 3]> {
    indices.as_chunks::<3>().0.iter().map(|triangle| triangle.map(|index| mesh.positions()[index as usize]))
}

fn area(mesh: &Mesh, indices: &[u32]) -> f32 {
    triangles(mesh, indices).map(|[a, b, c]| f64::from((b - a).cross(c - a).length())).sum::<f64>() as f32
        / 2.0
}

/// How many samples the triangles cover, seen from three sides. The sides are askew, so that no wall is seen edge on.
fn silhouette(mesh: &Mesh, indices: &[u32]) -> u32 {
    let (center, radius) = mesh.bounds().sphere();
    let turn = Mat3::from_rotation_x(0.4) * Mat3::from_rotation_y(0.3) * (SAMPLES as f32 / 2.0 / radius);
    let mut sides = [[0_u64; SAMPLES]; 3];
    for corners in triangles(mesh, indices) {
        let corners = corners.map(|corner| turn * (corner - center) + SAMPLES as f32 / 2.0);
        for (rows, view) in sides.iter_mut().zip([Vec3::xy, Vec3::yz, Vec3::zx]) {
            let [a, b, c] = corners.map(view);
            let (low, high) = (
                a.min(b).min(c).ceil().as_uvec2(),
                a.max(b).max(c).as_uvec2().min(glam::UVec2::splat(SAMPLES as u32 - 1)),
            );
            for (x, y) in (low.y..=high.y).flat_map(|y| (low.x..=high.x).map(move |x| (x, y))) {
                let point = Vec2::new(x as f32, y as f32);
                let edges =
                    Vec3::from([(a, b), (b, c), (c, a)].map(|(from, to)| (to - from).perp_dot(point - from)));
                rows[y as usize] |= u64::from(edges.min_element() > 0.0 || edges.max_element() < 0.0) << x;
            }
        }
    }
    sides.as_flattened().iter().map(|row| row.count_ones()).sum()
}
