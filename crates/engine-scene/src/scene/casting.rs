//! Ray casts and sphere casts against the scene's triangles.

use std::cmp::Reverse;

use glam::{Vec3, Vec3A};

use super::{Object, Scene, object_tree::ObjectTree};
use crate::{Cast, Hit, Layers, Mesh, Ray, Topology, bvh::BoxSweep, contact::Contact, error::Result};

type TriangleTest = fn(&Cast, [Vec3; 3]) -> Option<Contact>;

#[derive(Clone, Copy)]
struct Candidate {
    contact: Contact,
    /// The distance at which the cast enters the object's box.
    entry: f32,
    slot: usize,
    triangle: u32,
}

impl Candidate {
    /// The candidate of the lowest rank wins. Ties are broken fully, so that the trees' shapes never show in a result.
    fn rank(&self) -> impl PartialOrd + use<> {
        let Contact { distance, depth, .. } = self.contact;
        // A ray that starts on a triangle can give -0, which comes before 0.
        (distance, distance.is_sign_positive(), Reverse((depth, self.entry, self.slot)), self.triangle)
    }
}

impl Scene {
    /// The nearest visible triangle along a ray, in some layers. Alpha and displacement are not taken into account.
    pub fn pick(&mut self, ray: Ray, layers: Layers) -> Option<Hit> {
        self.first_hit(Cast::new(ray).layers(layers), Contact::of_ray)
    }

    /// The first visible triangle that a ray or a sphere touches, as it is posed and from either side. Alpha and
    /// displacement are not taken into account. A sphere that starts out overlapping several triangles gives the
    /// deepest.
    ///
    /// The first cast builds a BVH over the scene, and the first to reach a mesh builds one over its triangles.
    pub fn cast(&mut self, cast: Cast) -> Result<Option<Hit>> {
        cast.check()?;
        Ok(self.first_hit(cast, if cast.radius > 0.0 { Contact::of_sphere } else { Contact::of_ray }))
    }

    /// The triangle test is an argument, so that a game that only picks does not link the test for spheres.
    fn first_hit(&mut self, mut cast: Cast, test: TriangleTest) -> Option<Hit> {
        let tree = self.take_object_tree();
        cast.ray.origin -= self.origin;
        let sweep =
            BoxSweep::new(cast.ray.origin.into(), cast.ray.direction.into(), Vec3A::splat(cast.radius));
        let mut best = None::<Candidate>;
        tree.search(&sweep, cast.max_distance, &mut |slot, entry| {
            self.search_object(slot, cast, &mut |triangle, corners| {
                if let Some(contact) =
                    test(&cast, corners).filter(|contact| contact.distance <= cast.max_distance)
                {
                    let found = Candidate { contact, entry, slot, triangle };
                    if best.is_none_or(|best| found.rank() < best.rank()) {
                        (best, cast.max_distance) = (Some(found), contact.distance);
                    }
                }
                cast.max_distance
            });
            cast.max_distance
        });
        self.object_tree = Some(tree);
        self.hit_of(best?)
    }

    /// Takes the objects' BVH out of the scene, up to date. The caller must put it back.
    pub(super) fn take_object_tree(&mut self) -> ObjectTree {
        let updated = self.update_objects();
        let mut tree = self.object_tree.take().unwrap_or_else(|| ObjectTree::new(self, updated));
        tree.follow(self, updated);
        tree
    }

    /// An object's mesh, if the object draws visible triangles in any of `layers`.
    pub(super) fn castable_mesh(&self, object: &Object, layers: Layers) -> Option<&Mesh> {
        let (mesh, appearance) = (self.mesh(object.drawn()?.mesh).ok()?, self.appearance_of(object));
        (mesh.topology() == Topology::Triangles
            && !appearance.is_shadow_only
            && appearance.opacity > 0.0
            && appearance.layers.overlaps(layers))
        .then_some(mesh)
    }

    /// Visits the triangles of an object that a cast may touch. `visit` gets a triangle and its corners, and returns
    /// the maximum distance from then on.
    fn search_object(&self, slot: usize, cast: Cast, visit: &mut dyn FnMut(u32, [Vec3; 3]) -> f32) {
        let object = &self.objects()[slot];
        let Some(mesh) = self.castable_mesh(object, cast.layers) else { return };
        let pose = self.pose_of(object);
        if mesh.is_deformed_by(&pose) {
            let positions = mesh.posed_positions(&object.world, &pose);
            for triangle in 0..mesh.triangle_count() {
                visit(triangle, mesh.corners(triangle).map(|index| positions[index]));
            }
        } else {
            let placed = |index: usize| object.world.transform_point3(mesh.positions[index]);
            mesh.search(&object.world, &cast, &mut |triangle| {
                visit(triangle, mesh.corners(triangle).map(placed))
            });
        }
    }

    fn hit_of(&self, Candidate { contact, slot, triangle, .. }: Candidate) -> Option<Hit> {
        let (object, Contact { point, normal, distance, barycentrics, .. }) =
            (&self.objects()[slot], contact);
        let (mesh, pose) = (self.mesh(object.renderable?.mesh).ok()?, self.pose_of(object));
        let uvs = mesh.corners(triangle).into_iter().zip(barycentrics.to_array());
        Some(Hit {
            node: self.node_in(slot)?,
            point: point + self.origin,
            normal,
            distance,
            triangle: triangle as usize,
            uv: uvs.map(|(vertex, share)| Some(mesh.posed_uv(vertex, &pose)? * share)).sum(),
        })
    }
}
