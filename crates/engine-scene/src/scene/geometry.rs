//! The scene's shape in the world, as it is posed: bounds and triangles.

use glam::{Vec3, Vec3A};

use super::{NodeId, Object, Scene};
use crate::{Bounds, Mesh, Topology, error::Result};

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

    /// The centre and the half size of the box that [`bounds_of`](Self::bounds_of) gives.
    #[inline(always)]
    #[doc(hidden)]
    pub fn box_of(&self, object: &Object) -> Option<[Vec3A; 2]> {
        let mesh = self.meshes.get(object.drawn()?.mesh)?;
        let parts = |Bounds { min, max }| {
            let [min, max] = [Vec3A::from(min), Vec3A::from(max)];
            [(min + max) * 0.5, (max - min) * 0.5]
        };
        if let Some(owner) = object.pose {
            return Some(parts(self.posed_bounds(mesh, object, owner)));
        }
        let [center, half_size] = parts(mesh.bounds());
        Some([object.world.transform_point3a(center), object.world.matrix3.abs() * half_size])
    }

    /// Not inlined, so that the callers' common case is small enough to inline.
    #[inline(never)]
    fn posed_bounds(&self, mesh: &Mesh, object: &Object, owner: NodeId) -> Bounds {
        mesh.posed_bounds(&object.world, &self.pose(owner).unwrap_or_default())
    }

    /// The box around every visible mesh.
    pub fn bounds(&mut self) -> Bounds {
        self.update_objects();
        self.in_world(
            self.objects()
                .iter()
                .filter_map(|object| self.bounds_of(object))
                .fold(Bounds::EMPTY, Bounds::union),
        )
    }

    /// The box around the meshes of a node and its descendants, in the world and as they are posed. Hidden nodes count
    /// too. The box is empty if there are no meshes, and may be larger than needed if they are rotated or posed.
    pub fn world_bounds(&mut self, root: NodeId) -> Result<Bounds> {
        self.update_even_if_hidden(root)?;
        let own_bounds = |id| self.bounds_of(&Object { is_visible: true, ..*self.object(id)? });
        Ok(self.in_world(self.descendants(root).filter_map(own_bounds).fold(Bounds::EMPTY, Bounds::union)))
    }

    /// As [`update_objects`](Self::update_objects), but also updates the skins of hidden nodes at or below `root`.
    fn update_even_if_hidden(&mut self, root: NodeId) -> Result<()> {
        self.node(root)?;
        self.update_objects();
        let skin_of = |id| self.poses.get(self.object(id)?.pose?)?.skin;
        let skins: Vec<_> = self.descendants(root).filter_map(skin_of).collect();
        skins.into_iter().for_each(|skin| self.refresh_skin(skin));
        Ok(())
    }

    /// The triangles of a node and its descendants, in the world and as they are posed. Hidden nodes count too.
    pub fn triangles(&mut self, root: NodeId) -> Result<Vec<[Vec3; 3]>> {
        self.update_even_if_hidden(root)?;
        let relative = self.descendants(root).flat_map(|id| self.own_triangles(id)).flatten();
        Ok(relative.map(|triangle| triangle.map(|corner| corner + self.origin)).collect())
    }

    fn own_triangles(&self, id: NodeId) -> Option<impl Iterator<Item = [Vec3; 3]>> {
        let (mesh, object) = (self.mesh(self.nodes[id].renderable?.mesh).ok()?, self.object(id)?);
        let pose = &self.pose_of(object);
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
}
