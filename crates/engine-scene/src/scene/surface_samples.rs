//! Spreads points evenly by area over the surfaces of spawned models. Each mesh's triangles are read once, however many
//! nodes draw it.

use glam::{DVec3, Mat3A, Vec3};

use super::{Object, Scene};
use crate::{Mesh, Topology};

/// The steps of two low-discrepancy sequences: R2 for a point in a triangle, and the golden ratio for jitter.
const R2_STEPS: [f32; 2] = [0.754_877_7, 0.569_840_3];
const GOLDEN_STEP: f64 = 0.618_033_988_75;

/// A point relative to the scene's origin, and its triangle's normal.
pub(super) struct SurfaceSample {
    pub(super) position: Vec3,
    pub(super) normal: Vec3,
}

/// An object that draws triangles.
struct Surface<'s> {
    object: &'s Object,
    mesh: &'s Mesh,
    mesh_slot: usize,
    /// See [`area_scale`].
    area_scale: DVec3,
    area: f64,
}

impl Scene {
    /// Up to `count` points on the visible triangles that came with models, as of the last [`update_objects`](Self::update_objects).
    pub(super) fn sample_model_surfaces(&self, count: usize) -> Vec<SurfaceSample> {
        let (surfaces, areas_by_mesh) = self.model_surfaces();
        let spacing = surfaces.iter().map(|surface| surface.area).sum::<f64>() / count as f64;
        // Samples at even steps could land on the same spots of every copy of a model.
        let has_several_models = self.nodes.iter().filter(|(_, node)| node.is_spawned_root).nth(1).is_some();
        let jitter_step = if has_several_models { GOLDEN_STEP } else { 0.0 };

        let (mut samples, mut area_before) = (Vec::new(), 0.0);
        for Surface { object, mesh, mesh_slot, area_scale, area } in surfaces {
            while samples.len() < count {
                let index = samples.len() as f64;
                let offset = (index + (0.5 + index * jitter_step).fract()) * spacing - area_before;
                if offset >= area {
                    break;
                }
                let sums = &areas_by_mesh[mesh_slot];
                let triangle = sums.partition_point(|sum| sum.dot(area_scale) <= offset).min(sums.len() - 1);
                let pose = self.pose_of(object);
                let [a, b, c] = mesh
                    .corners(triangle as u32)
                    .map(|vertex| mesh.posed_position(vertex, &object.world, &pose));
                let [u, v] = R2_STEPS.map(|step| (0.5 + index as f32 * step).fract());
                samples.push(SurfaceSample {
                    position: a.lerp(b.lerp(c, v), u.sqrt()),
                    normal: (b - a).cross(c - a).normalize_or_zero(),
                });
            }
            area_before += area;
        }
        samples
    }

    /// The surfaces in the hierarchy's order, and each of their meshes' [`cumulative_areas`], by slot.
    fn model_surfaces(&self) -> (Vec<Surface<'_>>, Vec<Vec<DVec3>>) {
        let (mut surfaces, mut areas_by_mesh) = (Vec::new(), Vec::<Vec<DVec3>>::new());
        for id in self.roots().flat_map(|root| self.descendants(root)) {
            if self.nodes[id].is_from_model
                && let Some(object) = self.object(id)
                && let Some(drawn) = object.drawn()
                && let Ok(mesh) = self.mesh(drawn.mesh)
                && mesh.topology() == Topology::Triangles
            {
                let mesh_slot = drawn.mesh.slot();
                areas_by_mesh.resize_with(areas_by_mesh.len().max(mesh_slot + 1), Vec::new);
                let sums = &mut areas_by_mesh[mesh_slot];
                if sums.is_empty() {
                    *sums = cumulative_areas(mesh);
                }
                let area_scale =
                    area_scale(mesh.rough_placement(&object.world, &self.pose_of(object)).matrix3);
                let area = sums.last().map_or(0.0, |total| total.dot(area_scale));
                if area.is_normal() {
                    surfaces.push(Surface { object, mesh, mesh_slot, area_scale, area });
                }
            }
        }
        (surfaces, areas_by_mesh)
    }
}

/// The running sum of the triangles' areas at rest, each shared out to the three axes by the squares of its normal.
///
/// The dot product with an [`area_scale`] is the area after that transform. It is exact under a uniform scale, and for
/// faces that are square to an axis; for slanted faces under a stretch, it is an estimate.
fn cumulative_areas(mesh: &Mesh) -> Vec<DVec3> {
    let mut sum = DVec3::ZERO;
    Vec::from_iter((0..mesh.triangle_count()).map(|triangle| {
        let [a, b, c] = mesh.corners(triangle).map(|vertex| mesh.positions[vertex].as_dvec3());
        let cross = (b - a).cross(c - a);
        sum += cross * cross.normalize_or_zero() / 2.0;
        sum
    }))
}

/// What a transform multiplies the area of a face by, for faces whose normals are X, Y and Z.
fn area_scale(matrix: Mat3A) -> DVec3 {
    let (x, y, z) = (matrix.x_axis, matrix.y_axis, matrix.z_axis);
    Vec3::new(y.cross(z).length(), z.cross(x).length(), x.cross(y).length()).as_dvec3()
}
