//! Static batching: different meshes in one draw, with no multi-draw and no base vertex.
//!
//! A mesh that only one object draws can have that object's slot in each vertex, in place of an instance's. A bundle is
//! one index buffer for some such neighbouring meshes, at each level of detail. Its members still move by their own
//! records, and are culled one by one; a draw takes any run of them.

use std::{ops::Range, rc::Rc};

use engine_cull::{BatchId, LodClass, Objects};
use engine_resources::{BufferUsages, Gpu, IndexFormat};
use engine_scene::{DetailLevel, Layers, Mesh, Scene};
use glam::Vec3;
use rustc_hash::FxHashMap;

use super::{
    admission::Admission,
    backlog::{UploadBudget, at},
    batches::{Batch, Culling},
    meshes::Meshes,
    pages::{Writes, lod_class_of},
};
use crate::{Result, order::sort_by_rank};

/// The most objects in a bundle: one for each bit of a mask.
const MAX_MEMBERS: usize = u64::BITS as usize;

/// The fewest objects that make a bundle, and that repay the pipelines which the first bundles bring.
const LEAST_MEMBERS: usize = 8;
const LEAST_IN_ALL: usize = 128;

/// A member that has left splits its bundle's draw. Once more than one in this many have left, the rest are bundled
/// anew.
const MOST_GONE: usize = 8;

/// What copying an index and writing a vertex's owner cost, as bytes of the upload budget.
const INDEX_BYTES: u64 = 8;

pub(crate) struct Bundle {
    /// Each member's slot.
    pub(crate) slots: Vec<u32>,
    /// For each level: the finest LOD class that it serves, where each member's indices start, and where the last one's
    /// end.
    levels: Vec<(LodClass, Vec<u32>)>,
    gone: usize,
}

impl Bundle {
    pub(crate) fn level(&self, lod_class: LodClass) -> &(LodClass, Vec<u32>) {
        self.levels.iter().rfind(|level| level.0 <= lod_class).unwrap_or(&self.levels[0])
    }
}

/// An object that may be bundled.
#[derive(Clone, Copy)]
struct Candidate {
    own: BatchId,
    bundle: Option<BatchId>,
}

#[derive(Default)]
pub(super) struct Bundles {
    /// The bundles, by the index of their batches.
    bundles: Vec<Option<Bundle>>,
    /// The objects that may be bundled, by slot.
    candidates: Vec<Option<Candidate>>,
    /// The slots of candidates in no bundle, and of some objects that are no longer candidates.
    loose: Vec<u32>,
    /// How many slots the last plan left in `loose`.
    left_loose: usize,
    /// The members of bundles that are still to be made.
    planned: Vec<Vec<u32>>,
    /// The bundles that do not yet draw all of their members.
    unready: Vec<BatchId>,
}

/// The data that bundles are made from.
pub(super) struct BundleInputs<'s> {
    pub(super) scene: &'s Scene,
    pub(super) meshes: &'s Meshes,
    pub(super) objects: &'s mut Objects,
    pub(super) admission: &'s mut Admission,
}

impl BundleInputs<'_> {
    fn mesh(&self, slot: u32) -> Option<(&Mesh, &[DetailLevel])> {
        let id = self.objects.requests[slot as usize]?.drawn.mesh;
        self.scene.mesh(id).ok().zip(self.meshes.levels(id))
    }

    fn place(&self, slot: u32) -> Vec3 {
        let world = self.scene.objects()[slot as usize].world;
        self.mesh(slot).map_or(Vec3::ZERO, |(mesh, _)| world.transform_point3(mesh.bounds().center()))
    }
}

impl Bundles {
    pub(super) fn get(&self, batch: BatchId) -> Option<&Bundle> {
        self.bundles.get(batch.index())?.as_ref()
    }

    pub(super) fn left(&self) -> usize {
        self.planned.len()
    }

    /// Updates the bundling of an object that has requested a batch.
    pub(super) fn follow(&mut self, slot: usize, inputs: &mut BundleInputs) {
        let is_sole_user = inputs.objects.requests[slot].is_some_and(|request| {
            inputs.scene.mesh_table().users(request.drawn.mesh.slot()).nth(1).is_none()
        });
        let own = inputs.admission.wanted(slot).filter(|&own| {
            is_sole_user
                && inputs.mesh(slot as u32).is_some()
                && inputs.admission.batches.get(own).shading.keeps_depth()
                // A cut solid may be given a cap, and a bundle does not tell solids apart.
                && !inputs.admission.batches.get(own).shading.is_cut()
        });
        if own.is_none() && slot >= self.candidates.len() {
            return;
        }
        let earlier =
            std::mem::replace(at(&mut self.candidates, slot), own.map(|own| Candidate { own, bundle: None }));
        if let Some(id) = earlier.and_then(|earlier| earlier.bundle) {
            leave(slot, id, inputs);
            if let Some(bundle) = self.bundles[id.index()].take_if(|bundle| {
                bundle.gone += 1;
                bundle.gone * MOST_GONE > bundle.slots.len()
            }) {
                bundle.slots.into_iter().for_each(|member| self.free(member, id, inputs));
            }
        }
        if own.is_some() {
            self.loose.push(slot as u32);
        }
    }

    fn free(&mut self, slot: u32, id: BatchId, inputs: &mut BundleInputs) {
        if let Some(candidate) =
            self.candidates[slot as usize].as_mut().filter(|known| known.bundle == Some(id))
        {
            candidate.bundle = None;
            leave(slot as usize, id, inputs);
            self.loose.push(slot);
        }
    }

    /// The own batch of a candidate that is in no bundle.
    fn loose_batch<'s>(&self, slot: u32, inputs: &'s BundleInputs) -> Option<&'s Batch> {
        let candidate = self.candidates[slot as usize].filter(|candidate| candidate.bundle.is_none())?;
        Some(inputs.admission.batches.get(candidate.own))
    }

    /// Makes bundles with what uploads have left of the budget, so that objects that arrive together are bundled
    /// together.
    pub(super) fn sync(
        &mut self,
        gpu: &Gpu,
        inputs: &mut BundleInputs,
        upload_budget: &mut UploadBudget,
    ) -> Result<()> {
        // A plan reads all loose candidates, so it waits until a good share of them is new.
        if !upload_budget.is_spent()
            && self.planned.is_empty()
            && self.loose.len() > self.left_loose + self.left_loose / 8
        {
            self.plan(inputs);
            self.left_loose = self.loose.len();
        }
        let mut writes = Writes::new(gpu);
        while !upload_budget.is_spent()
            && let Some(mut slots) = self.planned.pop()
        {
            let merge_key = slots.iter().find_map(|&slot| self.loose_batch(slot, inputs)).map(merge_key_of);
            slots.retain(|&slot| {
                self.loose_batch(slot, inputs).is_some_and(|batch| Some(merge_key_of(batch)) == merge_key)
            });
            if slots.len() >= LEAST_MEMBERS {
                upload_budget.spend(self.make(gpu, slots, inputs, &mut writes)? * INDEX_BYTES);
            } else {
                self.loose.extend(slots);
            }
        }
        writes.finish()
    }

    fn plan(&mut self, inputs: &BundleInputs) {
        let (mut slots, mut ranks) = (std::mem::take(&mut self.loose), FxHashMap::default());
        let mut rank_of = |key: *const ()| {
            let next = ranks.len() as u64;
            *ranks.entry(key).or_insert(next)
        };
        slots.retain(|&slot| self.loose_batch(slot, inputs).is_some());
        let mut ranked = Vec::new();
        for (slot, (shading, page, culling)) in
            slots.into_iter().filter_map(|slot| Some((slot, merge_key_of(self.loose_batch(slot, inputs)?))))
        {
            ranked.push(((rank_of(shading) << 12 | rank_of(page) & 0xfff) << 2 | culling.bits(), slot));
        }
        sort_by_rank(&mut ranked, |&(merge_key, slot)| merge_key << 32 | u64::from(slot));
        ranked.dedup();
        let groups = ranked.chunk_by(|a, b| a.0 == b.0);
        let count: usize = groups.clone().map(<[_]>::len).filter(|&count| count >= LEAST_MEMBERS).sum();
        let is_worthwhile = count >= LEAST_IN_ALL || self.bundles.iter().any(Option::is_some);
        for group in groups {
            let slots = group.iter().map(|&(_, slot)| slot);
            if group.len() < LEAST_MEMBERS || !is_worthwhile {
                self.loose.extend(slots);
            } else {
                split(&mut Vec::from_iter(slots.map(|slot| (slot, inputs.place(slot)))), &mut self.planned);
            }
        }
    }

    /// Makes a bundle of some objects, and returns how many indices it has.
    fn make(
        &mut self,
        gpu: &Gpu,
        slots: Vec<u32>,
        inputs: &mut BundleInputs,
        writes: &mut Writes,
    ) -> Result<u64> {
        let members = Vec::from_iter(
            slots
                .iter()
                .filter_map(|&slot| Some((slot, self.loose_batch(slot, inputs)?, inputs.mesh(slot)?))),
        );
        let (mut indices, mut levels) = (Vec::new(), Vec::<(LodClass, Vec<u32>)>::new());
        let span = |starts: &[u32]| -> Range<u32> { starts[0]..starts[starts.len() - 1] };
        for lod_class in LodClass::all() {
            let lists = Vec::from_iter(members.iter().map(|&(_, _, (mesh, own))| {
                let level = own
                    .iter()
                    .rfind(|level| lod_class_of(mesh, level).is_some_and(|least| least <= lod_class));
                level.map_or(mesh.indices(), |level| &level.indices)
            }));
            let count: usize = lists.iter().map(|list| list.len()).sum();
            if levels.last().is_none_or(|(_, starts)| 4 * count <= 3 * span(starts).len()) {
                let mut starts = vec![indices.len() as u32];
                for (list, (_, own, _)) in lists.iter().zip(&members) {
                    indices.extend(list.iter().map(|index| index + own.mesh.vertices.start));
                    starts.push(indices.len() as u32);
                }
                levels.push((lod_class, starts));
            }
        }
        members.iter().try_for_each(|(slot, own, _)| own.mesh.write_owner(writes, *slot))?;
        let (first, usage) = (members[0].1, BufferUsages::INDEX);
        let buffer = match first.mesh.buffers.index_format {
            IndexFormat::Uint16 => {
                gpu.buffer_with("bundle", usage, &Vec::from_iter(indices.iter().map(|&index| index as u16)))?
            }
            IndexFormat::Uint32 => gpu.buffer_with("bundle", usage, &indices)?,
        };
        let coarser = levels[1..].iter().map(|(lod_class, starts)| (*lod_class, span(starts))).collect();
        let mesh = Rc::new(first.mesh.bundle(buffer, span(&levels[0].1), coarser));
        let (shading, culling, mut id) = (first.shading.clone(), first.culling, BatchId::default());
        for &slot in &slots {
            let layers = inputs.objects.requests[slot as usize].map_or(Layers(0), |request| request.layers);
            id = inputs.admission.batches.acquire(&mesh, &shading, culling, layers);
            self.candidates[slot as usize].iter_mut().for_each(|candidate| candidate.bundle = Some(id));
        }
        *at(&mut self.bundles, id.index()) = Some(Bundle { slots, levels, gone: 0 });
        self.unready.push(id);
        Ok(indices.len() as u64)
    }

    /// Has bundles draw their members, once the members are shown and the bundles' pipelines are ready.
    pub(super) fn admit(&mut self, objects: &mut Objects, admission: &Admission) {
        self.unready.retain(|&id| {
            let Some(bundle) = &self.bundles[id.index()] else { return false };
            let mut is_waiting = !admission.batches.is_ready(id);
            for (member, &slot) in (0..).zip(&bundle.slots).filter(|_| admission.batches.is_ready(id)) {
                let slot = slot as usize;
                match self.candidates[slot].is_some_and(|candidate| candidate.bundle == Some(id)) {
                    true if admission.is_waiting(slot) => is_waiting = true,
                    true => objects.draw_in(slot, id, member, bundle.levels.len() > 1),
                    false => {}
                }
            }
            is_waiting
        });
    }
}

/// Objects can share a bundle if their keys are equal.
fn merge_key_of(batch: &Batch) -> (*const (), *const (), Culling) {
    (Rc::as_ptr(&batch.shading).cast(), batch.mesh.page(), batch.culling)
}

fn leave(slot: usize, bundle: BatchId, inputs: &mut BundleInputs) {
    inputs.objects.draw_alone(slot);
    inputs.admission.batches.release(bundle);
}

/// Halves some objects across their longest side, until each part fits a bundle.
fn split(objects: &mut [(u32, Vec3)], parts: &mut Vec<Vec<u32>>) {
    let axis =
        engine_scene::Bounds::around(objects.iter().map(|&(_, place)| place)).half_size().max_position();
    sort_by_rank(objects, |(_, place)| crate::order::greatest_first(place[axis]));
    match objects.len().div_ceil(MAX_MEMBERS) {
        ..=1 => parts.push(objects.iter().map(|&(slot, _)| slot).collect()),
        count => {
            let (left, right) = objects.split_at_mut(objects.len() * (count / 2) / count);
            [left, right].into_iter().for_each(|half| split(half, parts));
        }
    }
}
