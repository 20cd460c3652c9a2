//! Each object's record on the GPU, its bounding sphere and its batch, all by its slot in the scene.

use bytemuck::{Pod, Zeroable};
use engine_resources::{Buffer, Gpu};
use engine_scene::{Bounds, Layers, Object, Renderable, Revision, Scene};
use glam::Vec4;

use super::{
    BatchId,
    attachments::Attachments,
    batches::Batches,
    materials::Materials,
    meshes::Meshes,
    records::{Records, rows_of},
};
use crate::{
    Result,
    cull::{Frustum, Spheres},
};

/// `Instance` in `modules/geometry.wesl`: four texels of a data texture.
///
/// ```text
/// | matrix row x | matrix row y | matrix row z | material, pose, appearance, receives shadow |
/// ```
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct InstanceRecord {
    rows: [Vec4; 3],
    material: u32,
    pose: u32,
    appearance: u32,
    receives_shadow: u32,
}

/// What culling reads of each object that it sees.
#[derive(Clone, Copy)]
pub(crate) struct Placed {
    pub(crate) batch: BatchId,
    layers: Layers,
    pub(crate) casts_shadow: bool,
    pub(crate) is_sorted: bool,
}

/// What objects refer to.
pub(super) struct Parts<'p> {
    pub(super) scene: &'p Scene,
    pub(super) meshes: &'p Meshes,
    pub(super) materials: &'p Materials,
    pub(super) attachments: &'p Attachments,
}

impl Parts<'_> {
    #[inline]
    fn record(&self, object: &Object) -> InstanceRecord {
        InstanceRecord {
            rows: rows_of(object.world),
            material: object
                .renderable
                .and_then(|drawn| self.materials.get(drawn.material))
                .map_or(0, |material| material.texel),
            pose: self.attachments.pose_texel(object.pose),
            appearance: self.attachments.appearance_texel(object.appearance),
            receives_shadow: self.scene.appearance_of(object).receives_shadow.into(),
        }
    }
}

pub(crate) struct Objects {
    records: Records<InstanceRecord>,
    spheres: Spheres,
    placed: Vec<Placed>,
    /// What each slot's batch was found for, and whether it was mirrored. Moving an object seldom changes it.
    batched_as: Vec<Option<(Renderable, bool)>>,
    batches: Batches,
    has_warned: bool,
}

impl Objects {
    pub(super) fn new(gpu: &Gpu) -> Result<Self> {
        let records = Records::new(gpu, "instances")?;
        Ok(Self {
            records,
            spheres: Spheres::default(),
            placed: Vec::new(),
            batched_as: Vec::new(),
            batches: Batches::default(),
            has_warned: false,
        })
    }

    pub(super) fn buffer(&self) -> &Buffer {
        &self.records.buffer
    }

    pub(crate) fn batches(&self) -> &Batches {
        &self.batches
    }

    /// A box around every object's sphere.
    pub(crate) fn bounds(&self) -> Bounds {
        self.spheres.bounds()
    }

    /// Visits the slot, the distance and the radius of each object that may be seen.
    pub(crate) fn for_each_seen(
        &self,
        frustum: &Frustum,
        layers: Layers,
        mut visit: impl FnMut(usize, Placed, f32, f32),
    ) {
        self.spheres.for_each_seen(frustum, |slot, distance, radius| {
            if self.placed[slot].layers.overlaps(layers) {
                visit(slot, self.placed[slot], distance, radius);
            }
        });
    }

    pub(super) fn sync(
        &mut self,
        gpu: &Gpu,
        parts: &Parts,
        after: Revision,
        is_outdated: bool,
    ) -> Result<()> {
        let objects = parts.scene.objects();
        if is_outdated {
            (self.batches, self.batched_as) = (Batches::default(), Vec::new());
        }
        self.spheres.resize(objects.len());
        let unplaced =
            Placed { batch: BatchId::default(), layers: Layers(0), casts_shadow: false, is_sorted: false };
        self.placed.resize(objects.len(), unplaced);
        self.batched_as.resize(objects.len(), None);
        if is_outdated || !parts.meshes.reshaped.is_empty() {
            let is_reshaped = |object: &Object| {
                object.renderable.is_some_and(|drawn| parts.meshes.reshaped.contains(&drawn.mesh))
            };
            (0..objects.len())
                .filter(|&slot| is_outdated || is_reshaped(&objects[slot]))
                .for_each(|slot| self.place(slot, parts));
        }
        parts.scene.changed_objects(after).for_each(|slot| self.place(slot, parts));
        self.spheres.refit();
        self.batches.sort();
        self.records.upload(gpu, objects.len(), |slot| parts.record(&objects[slot]))
    }

    #[inline]
    fn place(&mut self, slot: usize, parts: &Parts) {
        let object = &parts.scene.objects()[slot];
        let sphere = object.renderable.and_then(|drawn| {
            let (material, appearance) =
                (parts.materials.get(drawn.material)?, parts.scene.appearance_of(object));
            let (placed, is_mirrored) = (&mut self.placed[slot], object.world.matrix3.determinant() < 0.0);
            if self.batched_as[slot].replace((drawn, is_mirrored)) != Some((drawn, is_mirrored)) {
                placed.batch = self.batches.find_or_add(
                    drawn.mesh,
                    parts.meshes.get(drawn.mesh)?,
                    &material.look,
                    is_mirrored,
                );
                placed.is_sorted = material.look.is_sorted();
            }
            (placed.layers, placed.casts_shadow) =
                (appearance.layers, appearance.casts_shadow && material.look.casts_shadow());
            self.records.mark(slot);
            let bounds = parts.scene.bounds_of(object)?;
            Some(bounds.center().extend(bounds.half_size().length() + material.reach))
        });
        let is_finite = sphere.is_none_or(Vec4::is_finite);
        if !is_finite && !std::mem::replace(&mut self.has_warned, true) {
            log::warn!("a node is not drawn, because its transform and its ancestors' overflow");
        }
        self.spheres.set(slot, sphere.filter(|_| is_finite));
    }
}

#[cfg(test)]
super::layout_test!(InstanceRecord, "instances": rows, material, pose, appearance, receives_shadow);
