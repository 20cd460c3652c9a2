//! Where a ray, or a sphere that moves along one, first touches a triangle, from either side.

use glam::{Vec3, vec3};

use crate::{Cast, Ray};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Contact {
    pub(crate) distance: f32,
    /// The penetration depth of a sphere that starts out overlapping the triangle.
    pub(crate) depth: f32,
    pub(crate) point: Vec3,
    pub(crate) normal: Vec3,
    /// The point's barycentric coordinates.
    pub(crate) barycentrics: Vec3,
}

const EDGES: [(usize, usize); 3] = [(0, 1), (1, 2), (2, 0)];

impl Contact {
    /// The Möller-Trumbore ray-triangle test.
    pub(crate) fn of_ray(&Cast { ray, .. }: &Cast, [a, b, c]: [Vec3; 3]) -> Option<Self> {
        let (normal, offset) = ((b - a).cross(c - a), ray.origin - a);
        let (turned, determinant) = (offset.cross(ray.direction), -ray.direction.dot(normal));
        let [u, v, distance] =
            [turned.dot(c - a), turned.dot(a - b), offset.dot(normal)].map(|part| part / determinant);
        let is_inside = u >= 0.0 && v >= 0.0 && u + v <= 1.0 && distance >= 0.0;
        is_inside.then(|| Self {
            distance,
            depth: 0.0,
            point: ray.at(distance),
            normal: normal.normalize_or_zero() * determinant.signum(),
            barycentrics: vec3(1.0 - u - v, u, v),
        })
    }

    pub(crate) fn of_sphere(&Cast { ray, radius, .. }: &Cast, corners: [Vec3; 3]) -> Option<Self> {
        let [a, b, c] = corners;
        let face = (b - a).cross(c - a).normalize_or_zero();
        let depth = radius - nearest_point(ray.origin, corners).0.distance(ray.origin);
        let distance = if depth >= 0.0 { 0.0 } else { sweep_distance(ray, radius, corners, face)? };
        let center = ray.at(distance);
        let (point, barycentrics) = nearest_point(center, corners);
        // A sphere whose centre lies in the triangle is on neither side, so the normal opposes the ray.
        let against = (face * -ray.direction.dot(face).signum()).normalize_or(-ray.direction.normalize());
        let normal = (center - point).normalize_or(against);
        Some(Self { distance, depth: depth.max(0.0), point, normal, barycentrics })
    }
}

/// How far a sphere travels before it touches a triangle. Its centre is cast at the triangle grown by the radius: a
/// slab, a cylinder for each edge, and a sphere for each corner.
fn sweep_distance(ray: Ray, radius: f32, corners: [Vec3; 3], face: Vec3) -> Option<f32> {
    let height = (ray.origin - corners[0]).dot(face);
    let descent = -ray.direction.dot(face) * height.signum();
    let to_face = ((height.abs() - radius) / descent).max(0.0);
    if descent > 0.0 && projected_barycentrics(ray.at(to_face), corners).is_some() {
        return Some(to_face);
    }
    let mut nearest = f32::INFINITY;
    for (from, to) in EDGES {
        let (offset, edge) = (ray.origin - corners[from], corners[to] - corners[from]);
        let along = |vector: Vec3| vector.dot(edge) / edge.length_squared();
        let across = |vector: Vec3| vector - edge * along(vector);
        let to_edge = enters_sphere(across(offset), across(ray.direction), radius)
            .filter(|&distance| (0.0..=1.0).contains(&along(offset + ray.direction * distance)));
        let to_corner = enters_sphere(offset, ray.direction, radius);
        nearest = to_edge.into_iter().chain(to_corner).fold(nearest, f32::min);
    }
    nearest.is_finite().then_some(nearest)
}

/// The distance at which a ray enters a sphere. It is measured back from the closest approach, since the quadratic
/// formula cancels badly from afar.
fn enters_sphere(offset: Vec3, direction: Vec3, radius: f32) -> Option<f32> {
    let closest = -offset.dot(direction) / direction.length_squared();
    let inside = radius * radius - (offset + direction * closest).length_squared();
    (closest > 0.0 && inside >= 0.0)
        .then(|| (closest - (inside / direction.length_squared()).sqrt()).max(0.0))
}

/// The barycentric coordinates of a point's projection, if that is in the triangle.
fn projected_barycentrics(point: Vec3, [a, b, c]: [Vec3; 3]) -> Option<Vec3> {
    let normal = (b - a).cross(c - a);
    let turned = (point - a).cross(normal) / normal.length_squared();
    let (u, v) = (turned.dot(a - c), turned.dot(b - a));
    (u >= 0.0 && v >= 0.0 && u + v <= 1.0).then(|| vec3(1.0 - u - v, u, v))
}

/// The triangle's point that is nearest to another, and its barycentric coordinates.
fn nearest_point(point: Vec3, corners: [Vec3; 3]) -> (Vec3, Vec3) {
    let [a, b, c] = corners;
    if let Some(barycentrics) = projected_barycentrics(point, corners) {
        return (a + (b - a) * barycentrics.y + (c - a) * barycentrics.z, barycentrics);
    }
    let on_edges = EDGES.map(|(from, to)| {
        let edge = corners[to] - corners[from];
        let share = (point - corners[from]).dot(edge) / edge.length_squared().max(f32::MIN_POSITIVE);
        let share = share.clamp(0.0, 1.0);
        (corners[from] + edge * share, Vec3::AXES[from].lerp(Vec3::AXES[to], share))
    });
    on_edges.into_iter().fold(on_edges[0], |best, other| {
        if other.0.distance_squared(point) < best.0.distance_squared(point) { other } else { best }
    })
}
