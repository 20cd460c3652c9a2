//! Each object's record on the GPU, its bounding sphere and its batch, all by its slot in the scene.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use engine_resources::{Buffer, Gpu};
use engine_scene::{Bounds, Layers, NodeId, Object, Renderable, Revision, Scene};
use glam::Vec4;
use rayon::prelude::*;

use super::{
    BatchId,
    admission::{Admission, Request},
    batches::Batches,
    materials::{MaterialFacts, Materials},
    meshes::Meshes,
    node_records::NodeRecords,
    records::{Records, append},
};
use crate::{
    Result,
    cull::{Frustum, RUN, SphereBlock, Spheres},
    order::sort_by_rank,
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
    role: Role,
    /// What its appearance says.
    may_cast_shadow: bool,
    pub(crate) is_seen: bool,
    pub(crate) has_solid_part: bool,
    /// Whether the record that it had before its last change was of the same thing, and was drawn.
    has_past: bool,
}

/// What an object's batch makes of it.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// It has none yet.
    Waiting,
    Opaque,
    /// It has a draw order or a depth state of its own.
    SortedSolid,
    SeeThrough,
}

impl Drawable {
    #[inline]
    pub(crate) fn is_sorted(self) -> bool {
        self.role != Role::Opaque
    }

    #[inline]
    pub(crate) fn casts_shadow(self) -> bool {
        self.may_cast_shadow && self.role != Role::SeeThrough
    }
}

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
    materials: &'b [Option<MaterialFacts>],
    node_records: &'b NodeRecords,
    records: &'b mut [InstanceRecord],
    spheres: SphereBlock<'b>,
    placed: &'b mut [Drawable],
    stamps: &'b mut [u32],
    requests: &'b mut [Option<Request>],
    stamp: u32,
    left: Leftovers,
}

/// What a block leaves to the frame's own thread.
struct Leftovers {
    extent: Bounds,
    changed_records: Vec<Range<usize>>,
    unbatched: Vec<usize>,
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
        let (appearance, index) = (self.scene.appearance_of(object), slot % BLOCK);
        let request = object.renderable.map(|drawn| Request {
            drawn,
            is_mirrored: object.world.matrix3.determinant() < 0.0,
            layers: appearance.layers,
            model: object.model,
        });
        let is_same = self.requests[index] == request;
        if !is_same {
            self.requests[index] = request;
            self.left.unbatched.push(slot);
        }
        let (material, placed) =
            ((*self.materials.get(object.drawn()?.material.slot())?)?, &mut self.placed[index]);
        (placed.layers, placed.may_cast_shadow) = (appearance.layers, appearance.casts_shadow);
        // It may be placed twice in one sync.
        if std::mem::replace(&mut self.stamps[index], self.stamp) != self.stamp {
            placed.has_past = is_same && self.spheres.has(index);
        }
        (placed.is_seen, placed.has_solid_part) = (!appearance.is_shadow_only, material.has_solid_part);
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
    /// What `last_change` was when each last changed.
    pub(crate) stamps: Vec<u32>,
    requests: Vec<Option<Request>>,
    admission: Admission,
    /// A box around every place that an object has been in. A flat scene has a flat one, which its spheres do not.
    pub(crate) extent: Bounds,
    /// Counts the syncs that changed any.
    pub(crate) last_change: u32,
    /// What that was before the last sync.
    change_before: u32,
}

impl GpuObjects {
    pub(super) fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self {
            records: Records::new(gpu, "instances")?,
            spheres: Spheres::default(),
            placed: Vec::new(),
            stamps: Vec::new(),
            requests: Vec::new(),
            admission: Admission::default(),
            extent: Bounds::EMPTY,
            last_change: 0,
            change_before: 0,
        })
    }

    pub(super) fn buffer(&self) -> &Buffer {
        &self.records.buffer
    }

    pub(super) fn previous(&self) -> &Buffer {
        self.records.previous()
    }

    /// Whether anything may be elsewhere than it was before the last sync.
    pub(crate) fn may_move(&self) -> bool {
        self.last_change != self.change_before
            || self.batches().in_drawing_order().iter().any(|&id| self.batches().get(id).shading.displaces())
    }

    /// Whether an object may be, and the previous records say where.
    pub(crate) fn is_moving(&self, slot: usize, drawable: Drawable) -> bool {
        let has_changed = self.last_change.wrapping_sub(self.stamps[slot])
            < self.last_change.wrapping_sub(self.change_before);
        let shading = || &self.batches().get(drawable.batch).shading;
        // What writes no depth only marks its cover, for which it needs no past.
        let is_only_cover = || !drawable.has_solid_part && !shading().writes_depth();
        if has_changed { drawable.has_past || is_only_cover() } else { shading().displaces() }
    }

    pub(crate) fn batches(&self) -> &Batches {
        &self.admission.batches
    }

    pub(crate) fn batches_mut(&mut self) -> &mut Batches {
        &mut self.admission.batches
    }

    /// Whether a node is drawn as it asks to be, or would be if it were visible.
    pub(crate) fn has_arrived(&self, node: NodeId, drawn: Renderable) -> bool {
        let request = self.requests.get(node.slot()).copied().flatten();
        request.is_some_and(|request| request.drawn == drawn) && !self.admission.is_waiting(node.slot())
    }

    /// Shows the objects that wait, as far as their batches are ready.
    pub(crate) fn admit(&mut self) {
        let stamp = self.last_change.wrapping_add(1);
        self.admission.admit(|slot, batch, batches| {
            let role = match &batches.get(batch).shading {
                shading if !shading.casts_shadow() => Role::SeeThrough,
                shading if shading.is_sorted() => Role::SortedSolid,
                _ => Role::Opaque,
            };
            (self.placed[slot], self.stamps[slot]) =
                (Drawable { batch, role, has_past: false, ..self.placed[slot] }, stamp);
            self.last_change = stamp;
        });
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
            if self.placed[slot].role != Role::Waiting && self.placed[slot].layers.overlaps(layers) {
                visit(slot, self.placed[slot], distance, radius);
            }
        });
    }

    /// `has_shifted` says that the origin has moved.
    pub(super) fn sync(
        &mut self,
        gpu: &Gpu,
        parts: &Parts,
        after: Revision,
        (has_shifted, keeps_previous): (bool, bool),
    ) -> Result<()> {
        let Parts { scene, meshes, materials, .. } = *parts;
        let slots = scene.objects().len();
        self.change_before = self.last_change;
        self.extent = if has_shifted { Bounds::EMPTY } else { self.extent };
        let unplaced = Drawable {
            batch: BatchId::default(),
            layers: Layers(0),
            role: Role::Waiting,
            may_cast_shadow: false,
            is_seen: false,
            has_solid_part: false,
            has_past: false,
        };
        self.records.values.resize(slots, InstanceRecord::zeroed());
        self.spheres.resize(slots);
        self.placed.resize(slots, unplaced);
        self.stamps.resize(slots, 0);
        self.requests.resize(slots, None);

        // An object that is new or has changed is placed anyway, but one whose assets have must be found.
        let of_meshes = meshes.arrived.iter().flat_map(|&mesh| scene.mesh_table().users(mesh));
        let of_materials =
            materials.arrived.iter().flat_map(|&material| scene.material_table().users(material));
        let mut users: Vec<_> =
            of_meshes.chain(of_materials).filter(|&slot| self.requests[slot].is_some()).collect();
        sort_by_rank(&mut users, |&slot| slot as u64);
        users.dedup();
        let mut unbatched = users.clone();
        for left in self.place_changed(parts, after, &users) {
            self.extent = self.extent.union(left.extent);
            left.changed_records.into_iter().for_each(|range| self.records.mark(range));
            unbatched.extend(left.unbatched);
            if left.has_overflowed {
                gpu.warn_once("a node is not drawn, because its transform and its ancestors' overflow");
            }
        }
        for slot in unbatched {
            if !self.admission.ask((slot, scene.node_in(slot)), self.requests[slot], meshes, materials) {
                self.placed[slot].role = Role::Waiting;
            }
        }
        self.admission.batches.tidy();
        self.records.upload(gpu, keeps_previous)
    }

    /// Places the objects that the scene has changed, and those of the sorted slots `also`.
    fn place_changed(&mut self, parts: &Parts, after: Revision, also: &[usize]) -> Vec<Leftovers> {
        let (scene, materials, node_records) = (parts.scene, &parts.materials.facts[..], parts.node_records);
        let changed = also.len()
            + scene.changed_objects(0..scene.objects().len(), after).take(OBJECTS_FOR_THREADS).count();
        if changed == 0 {
            return Vec::new();
        }
        self.last_change = self.last_change.wrapping_add(1);
        let (stamp, is_much) = (self.last_change, changed >= OBJECTS_FOR_THREADS);
        let pieces = (
            self.records.values.par_chunks_mut(BLOCK),
            self.spheres.par_blocks(BLOCK),
            self.placed.par_chunks_mut(BLOCK),
            self.stamps.par_chunks_mut(BLOCK),
            self.requests.par_chunks_mut(BLOCK),
        );
        let pieces = pieces.into_par_iter().enumerate().with_min_len(if is_much { 1 } else { usize::MAX });
        let leftovers = pieces.map(|(index, (records, spheres, placed, stamps, requests))| {
            let slots = index * BLOCK..index * BLOCK + records.len();
            let mut block = Block {
                scene,
                materials,
                node_records,
                records,
                spheres,
                placed,
                stamps,
                requests,
                stamp,
                left: Leftovers {
                    extent: Bounds::EMPTY,
                    changed_records: Vec::new(),
                    unbatched: Vec::new(),
                    has_overflowed: false,
                },
            };
            let [start, end] = [slots.start, slots.end].map(|edge| also.partition_point(|&slot| slot < edge));
            also[start..end]
                .iter()
                .copied()
                .chain(scene.changed_objects(slots, after))
                .for_each(|slot| block.place(slot));
            block.spheres.refit();
            block.left
        });
        leftovers.collect()
    }
}

#[cfg(test)]
crate::shader_layout::layout_test!(InstanceRecord, "instances": rows, material, pose, appearance, receives_shadow);
