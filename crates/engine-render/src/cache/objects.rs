//! Each object's record on the GPU, its bounding sphere and its batch, all by its slot in the scene.

use bytemuck::{Pod, Zeroable};
use engine_resources::{Buffer, Gpu};
use engine_scene::{Object, Revision, Scene};
use glam::{Mat4, Vec4};

use super::{BatchId, batches::Batches, materials::Materials, meshes::Meshes, records::Records};
use crate::{
    Result,
    cull::{Frustum, Spheres},
};

/// `Instance` in `modules/geometry.wesl`: four texels of a data texture.
///
/// ```text
/// | matrix row x | matrix row y | matrix row z | material, 3 free words |
/// ```
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct InstanceRecord {
    rows: [Vec4; 3],
    material: u32,
    free: [u32; 3],
}

impl InstanceRecord {
    #[inline]
    fn of(object: &Object) -> Self {
        let rows = Mat4::from(object.world).transpose();
        let material = object.renderable.map_or(0, |drawn| drawn.material.slot() as u32);
        Self { rows: [rows.x_axis, rows.y_axis, rows.z_axis], material, free: [0; 3] }
    }
}

pub(crate) struct Objects {
    records: Records<InstanceRecord>,
    spheres: Spheres,
    batch_of: Vec<BatchId>,
    batches: Batches,
}

impl Objects {
    pub(super) fn new(gpu: &Gpu) -> Result<Self> {
        let records = Records::new(gpu, "instances")?;
        Ok(Self { records, spheres: Spheres::default(), batch_of: Vec::new(), batches: Batches::default() })
    }

    pub(super) fn buffer(&self) -> &Buffer {
        &self.records.buffer
    }

    pub(crate) fn batches(&self) -> &Batches {
        &self.batches
    }

    /// Visits the slot, the batch and the distance of each object that may be seen.
    pub(crate) fn for_each_seen(&self, frustum: &Frustum, mut visit: impl FnMut(usize, BatchId, f32)) {
        self.spheres.for_each_seen(frustum, |slot, distance| visit(slot, self.batch_of[slot], distance));
    }

    pub(super) fn sync(
        &mut self,
        gpu: &Gpu,
        scene: &Scene,
        meshes: &Meshes,
        materials: &Materials,
        after: Revision,
        must_rebatch: bool,
    ) -> Result<()> {
        let objects = scene.objects();
        self.spheres.resize(objects.len());
        self.batch_of.resize(objects.len(), BatchId::default());
        if must_rebatch {
            self.batches = Batches::default();
            objects
                .iter()
                .enumerate()
                .for_each(|(slot, object)| _ = self.place(slot, object, meshes, materials));
        }
        for slot in scene.changed_objects(after) {
            if self.place(slot, &objects[slot], meshes, materials) {
                self.records.mark(slot);
            }
        }
        self.spheres.refit();
        self.batches.sort();
        self.records.upload(gpu, objects.len(), |slot| InstanceRecord::of(&objects[slot]))
    }

    /// Returns whether the object draws anything.
    #[inline]
    fn place(&mut self, slot: usize, object: &Object, meshes: &Meshes, materials: &Materials) -> bool {
        let bounds = object.renderable.and_then(|drawn| {
            let (mesh, look) = (meshes.get(drawn.mesh)?, materials.look(drawn.material)?);
            let is_mirrored = object.world.matrix3.determinant() < 0.0;
            self.batch_of[slot] = self.batches.find_or_add(drawn.mesh, mesh, look, is_mirrored);
            Some(mesh.bounds.transformed(&object.world))
        });
        self.spheres.set(slot, bounds);
        bounds.is_some()
    }
}

#[cfg(test)]
super::layout_test!(InstanceRecord, "instances": rows, material);
