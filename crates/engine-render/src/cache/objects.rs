//! Each object's record on the GPU, its bounding sphere and its batch, all by its slot in the scene.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use engine_resources::{Buffer, Gpu};
use engine_scene::{Bounds, Layers, MaterialId, Object, Renderable, Revision, Scene};
use glam::Vec4;
use rayon::prelude::*;
use slotmap::SecondaryMap;

use super::{
    BatchId,
    batches::Batches,
    materials::{MaterialFacts, Materials},
    meshes::Meshes,
    node_records::NodeRecords,
    records::{Records, append},
};
use crate::{
    Result,
    cull::{Frustum, RUN, SphereBlock, Spheres},
    shader_layout::rows_of,
};

/// The slots that one task takes.
const BLOCK: usize = 32 * RUN;

/// With fewer changed objects, waking other threads costs more than it saves.
const OBJECTS_FOR_THREADS: usize = 4096;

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
pub(crate) struct Drawable {
    pub(crate) batch: BatchId,
    layers: Layers,
    pub(crate) casts_shadow: bool,
    pub(crate) is_sorted: bool,
    pub(crate) is_seen: bool,
    /// What `last_change` was when it last changed.
    pub(crate) stamp: u32,
}

/// What a slot's batch was found for, and whether it was mirrored. Moving an object seldom changes it.
type BatchKey = (Renderable, bool);

/// What objects refer to.
pub(super) struct Parts<'p> {
    pub(super) scene: &'p Scene,
    pub(super) meshes: &'p Meshes,
    pub(super) materials: &'p Materials,
    pub(super) node_records: &'p NodeRecords,
}

/// Consecutive slots, while one thread brings them up to date.
struct Block<'b> {
    scene: &'b Scene,
    materials: &'b SecondaryMap<MaterialId, MaterialFacts>,
    node_records: &'b NodeRecords,
    records: &'b mut [InstanceRecord],
    spheres: SphereBlock<'b>,
    placed: &'b mut [Drawable],
    batch_keys: &'b mut [Option<BatchKey>],
    stamp: u32,
    left: Leftovers,
}

/// What a block leaves to the frame's own thread.
struct Leftovers {
    extent: Bounds,
    changed_records: Vec<Range<usize>>,
    unbatched: Vec<(usize, BatchKey)>,
    has_overflowed: bool,
}

impl Block<'_> {
    #[inline]
    fn place(&mut self, slot: usize) {
        let sphere = self.record(slot, &self.scene.objects()[slot]);
        let is_finite = sphere.is_none_or(Vec4::is_finite);
        self.left.has_overflowed |= !is_finite;
        self.spheres.set(slot % BLOCK, sphere.filter(|_| is_finite));
    }

    /// Returns its sphere, if it is drawn.
    #[inline]
    fn record(&mut self, slot: usize, object: &Object) -> Option<Vec4> {
        let (drawn, index) = (object.renderable?, slot % BLOCK);
        let (material, appearance) = (self.materials.get(drawn.material)?, self.scene.appearance_of(object));
        let key = (drawn, object.world.matrix3.determinant() < 0.0);
        if self.batch_keys[index] != Some(key) {
            self.batch_keys[index] = Some(key);
            self.left.unbatched.push((slot, key));
        }
        let placed = &mut self.placed[index];
        (placed.layers, placed.casts_shadow, placed.is_sorted) =
            (appearance.layers, appearance.casts_shadow && material.casts_shadow, material.is_sorted);
        (placed.is_seen, placed.stamp) = (!appearance.is_shadow_only, self.stamp);
        self.records[index] = InstanceRecord {
            rows: rows_of(object.world),
            material: material.texel,
            pose: self.node_records.pose_texel(object.pose),
            appearance: self.node_records.appearance_texel(object.appearance),
            receives_shadow: appearance.receives_shadow.into(),
        };
        append(&mut self.left.changed_records, slot..slot + 1);
        let bounds = self.scene.bounds_of(object)?;
        let reached = Bounds { min: bounds.min - material.reach, max: bounds.max + material.reach };
        self.left.extent = self.left.extent.union(reached);
        Some(bounds.center().extend(bounds.half_size().length() + material.reach))
    }
}

pub(crate) struct GpuObjects {
    records: Records<InstanceRecord>,
    spheres: Spheres,
    placed: Vec<Drawable>,
    batch_keys: Vec<Option<BatchKey>>,
    batches: Batches,
    /// A box around every place that an object has been in. A flat scene has a flat one, which its spheres do not.
    pub(crate) extent: Bounds,
    /// Counts the syncs that changed any.
    pub(crate) last_change: u32,
}

impl GpuObjects {
    pub(super) fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self {
            records: Records::new(gpu, "instances")?,
            spheres: Spheres::default(),
            placed: Vec::new(),
            batch_keys: Vec::new(),
            batches: Batches::default(),
            extent: Bounds::EMPTY,
            last_change: 0,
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

    /// The radius is in w.
    #[inline]
    pub(crate) fn sphere(&self, slot: usize) -> Vec4 {
        self.spheres.get(slot)
    }

    /// Visits the slot, the distance and the radius of each object that may be seen.
    #[inline]
    pub(crate) fn for_each_seen(
        &self,
        frustum: &Frustum,
        also: Option<&Frustum>,
        layers: Layers,
        mut visit: impl FnMut(usize, Drawable, f32, f32),
    ) {
        self.spheres.for_each_seen(frustum, also, |slot, distance, radius| {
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
        let slots = parts.scene.objects().len();
        if is_outdated {
            (self.batches, self.batch_keys, self.extent) = (Batches::default(), Vec::new(), Bounds::EMPTY);
        }
        let unplaced = Drawable {
            batch: BatchId::default(),
            layers: Layers(0),
            casts_shadow: false,
            is_sorted: false,
            is_seen: false,
            stamp: 0,
        };
        self.records.values.resize(slots, InstanceRecord::zeroed());
        self.spheres.resize(slots);
        self.placed.resize(slots, unplaced);
        self.batch_keys.resize(slots, None);

        let leftovers = self.place_changed(parts, after, is_outdated);
        for left in leftovers {
            self.extent = self.extent.union(left.extent);
            left.changed_records.into_iter().for_each(|range| self.records.mark(range));
            for (slot, (drawn, is_mirrored)) in left.unbatched {
                if let Some((mesh, shading)) =
                    parts.meshes.get(drawn.mesh).zip(parts.materials.shading(drawn.material))
                {
                    self.placed[slot].batch =
                        self.batches.find_or_add(drawn.mesh, mesh, shading, is_mirrored);
                }
            }
            if left.has_overflowed {
                gpu.warn_once("a node is not drawn, because its transform and its ancestors' overflow");
            }
        }
        self.batches.sort();
        self.records.upload(gpu)
    }

    fn place_changed(&mut self, parts: &Parts, after: Revision, is_outdated: bool) -> Vec<Leftovers> {
        let (scene, materials, node_records, reshaped) =
            (parts.scene, &parts.materials.facts, parts.node_records, &parts.meshes.reshaped);
        let objects = scene.objects();
        let changed = scene.changed_objects(0..objects.len(), after).take(OBJECTS_FOR_THREADS).count();
        if changed == 0 && !is_outdated && reshaped.is_empty() {
            return Vec::new();
        }
        self.last_change = self.last_change.wrapping_add(1);
        let stamp = self.last_change;
        let is_much = (if is_outdated { objects.len() } else { changed }) >= OBJECTS_FOR_THREADS;
        let pieces = (
            self.records.values.par_chunks_mut(BLOCK),
            self.spheres.par_blocks(BLOCK),
            self.placed.par_chunks_mut(BLOCK),
            self.batch_keys.par_chunks_mut(BLOCK),
        );
        let pieces = pieces.into_par_iter().enumerate().with_min_len(if is_much { 1 } else { usize::MAX });
        let leftovers = pieces.map(|(index, (records, spheres, placed, batch_keys))| {
            let slots = index * BLOCK..index * BLOCK + records.len();
            let mut block = Block {
                scene,
                materials,
                node_records,
                records,
                spheres,
                placed,
                batch_keys,
                stamp,
                left: Leftovers {
                    extent: Bounds::EMPTY,
                    changed_records: Vec::new(),
                    unbatched: Vec::new(),
                    has_overflowed: false,
                },
            };
            if is_outdated {
                slots.for_each(|slot| block.place(slot));
            } else {
                let is_reshaped = |&slot: &usize| {
                    objects[slot].renderable.is_some_and(|drawn| reshaped.contains(&drawn.mesh))
                };
                let of_reshaped = slots.clone().take_while(|_| !reshaped.is_empty()).filter(is_reshaped);
                of_reshaped.chain(scene.changed_objects(slots, after)).for_each(|slot| block.place(slot));
            }
            block.spheres.refit();
            block.left
        });
        leftovers.collect()
    }
}

#[cfg(test)]
crate::shader_layout::layout_test!(InstanceRecord, "instances": rows, material, pose, appearance, receives_shadow);
