//! The scene's shape in the world, as it is posed: bounds, triangles and picking.

use glam::Vec3;

use super::{NodeId, Object, Scene};
use crate::{Appearance, Bounds, Hit, Layers, Mesh, Ray, Topology, error::Result};

impl Scene {
    /// The box around what an object draws, relative to the origin and without any displacement by its material.
    #[inline]
    #[doc(hidden)]
    pub fn bounds_of(&self, object: &Object) -> Option<Bounds> {
        let mesh = self.mesh(object.drawn()?.mesh).ok()?;
        Some(match object.pose {
            Some(owner) => self.posed_bounds(mesh, object, owner),
            None => mesh.bounds().transformed(&object.world),
        })
    }

    /// Apart, so that the common case is small enough to inline.
    #[inline(never)]
    fn posed_bounds(&self, mesh: &Mesh, object: &Object, owner: NodeId) -> Bounds {
        mesh.posed_bounds(&object.world, &self.pose(owner).unwrap_or_default())
    }

    /// The box around every visible mesh.
    pub fn bounds(&mut self) -> Bounds {
        self.settle();
        self.in_world(
            self.objects()
                .iter()
                .filter_map(|object| self.bounds_of(object))
                .fold(Bounds::EMPTY, Bounds::union),
        )
    }

    /// The triangles of a node and its descendants, in the world and as they are posed. Hidden ones count too.
    pub fn triangles(&mut self, root: NodeId) -> Result<Vec<[Vec3; 3]>> {
        self.node(root)?;
        self.settle();
        let skin_of = |id| self.poses.get(self.object(id)?.pose?)?.skin;
        let skins: Vec<_> = self.descendants(root).filter_map(skin_of).collect();
        skins.into_iter().for_each(|skin| self.refresh_skin(skin));
        let relative = self.descendants(root).flat_map(|id| self.own_triangles(id)).flatten();
        Ok(relative.map(|triangle| triangle.map(|corner| corner + self.origin)).collect())
    }

    fn own_triangles(&self, id: NodeId) -> Option<impl Iterator<Item = [Vec3; 3]>> {
        let (mesh, object) = (self.mesh(self.nodes[id].renderable?.mesh).ok()?, self.object(id)?);
        let pose = &object.pose.and_then(|owner| self.pose(owner)).unwrap_or_default();
        let positions =
            (mesh.topology() == Topology::Triangles).then(|| mesh.posed_positions(&object.world, pose))?;
        Some(
            mesh.indices()
                .as_chunks()
                .0
                .iter()
                .map(move |corners| corners.map(|index| positions[index as usize])),
        )
    }

    /// The nearest visible triangle along a ray, in some layers. Alpha and displacement are not taken into account.
    pub fn pick(&mut self, ray: Ray, layers: Layers) -> Option<Hit> {
        self.settle();
        let ray = Ray { origin: ray.origin - self.origin, ..ray };
        let is_pickable =
            |appearance: Appearance| appearance.layers.overlaps(layers) && !appearance.is_shadow_only;
        let entered = self.nodes.iter().filter_map(|(id, _)| {
            let object = self.object(id).filter(|object| is_pickable(self.appearance_of(object)))?;
            Some((ray.enters(&self.bounds_of(object)?)?, id))
        });
        let mut entered: Vec<_> = entered.collect();
        entered.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut nearest = None::<Hit>;
        for (entry, id) in entered {
            if nearest.is_some_and(|hit| hit.distance < entry) {
                break;
            }
            let hits =
                self.own_triangles(id).into_iter().flatten().filter_map(|triangle| ray.meets(id, triangle));
            nearest = hits.chain(nearest).min_by(|a, b| a.distance.total_cmp(&b.distance));
        }
        nearest.map(|hit| Hit { point: hit.point + self.origin, ..hit })
    }
}
