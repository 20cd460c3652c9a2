//! Each object's record on the GPU and its batch, by its slot in the scene.

use engine_cull::{BatchId, InstanceRecord, Objects, Sources};
use engine_resources::{Buffer, Gpu};
use engine_scene::{Bounds, NodeId, Renderable, Revision, Scene};

use super::{
    admission::Admission,
    backlog::Allowance,
    batches::Batches,
    bundles::{Bundle, Bundles, Stock},
    materials::Materials,
    meshes::Meshes,
    node_records::NodeRecords,
    records::Records,
};
use crate::{Result, order::sort_by_rank};

/// The data that objects refer to, and the options of a sync.
pub(super) struct Parts<'p> {
    pub(super) scene: &'p Scene,
    pub(super) meshes: &'p Meshes,
    pub(super) materials: &'p Materials,
    pub(super) node_records: &'p NodeRecords,
    /// Whether the origin has moved.
    pub(super) has_shifted: bool,
    pub(super) keeps_previous: bool,
    pub(super) is_graded: bool,
}

pub(crate) struct GpuObjects {
    pub(crate) placed: Objects,
    records: Records<InstanceRecord>,
    admission: Admission,
    bundles: Bundles,
}

impl GpuObjects {
    pub(super) fn new(gpu: &Gpu) -> Result<Self> {
        let (placed, admission, bundles) = Default::default();
        Ok(Self { placed, records: Records::new(gpu, "instances")?, admission, bundles })
    }

    pub(super) fn buffer(&self) -> &Buffer {
        &self.records.buffer
    }

    pub(super) fn previous(&self) -> &Buffer {
        self.records.previous()
    }

    /// Whether any object may be elsewhere than it was before the last sync.
    pub(crate) fn may_move(&self) -> bool {
        self.placed.have_changed() || self.batches().displaces
    }

    pub(crate) fn batches(&self) -> &Batches {
        &self.admission.batches
    }

    pub(crate) fn batches_mut(&mut self) -> &mut Batches {
        &mut self.admission.batches
    }

    /// The bundle that a batch draws, if it draws several meshes.
    pub(crate) fn bundle(&self, batch: BatchId) -> Option<&Bundle> {
        self.bundles.get(batch)
    }

    pub(super) fn bundles_left(&self) -> usize {
        self.bundles.left()
    }

    /// Whether a node is drawn as it asks to be, or would be if it were visible.
    pub(crate) fn has_arrived(&self, node: NodeId, drawn: Renderable) -> bool {
        let request = self.placed.requests.get(node.slot()).copied().flatten();
        request.is_some_and(|request| request.drawn == drawn) && !self.admission.is_waiting(node.slot())
    }

    /// Shows the waiting objects whose batches are ready.
    pub(crate) fn admit(&mut self) {
        let stamp = self.placed.last_change.wrapping_add(1);
        self.admission
            .admit(|slot, batch, batches| self.placed.show(slot, batch, batches.get(batch).traits(), stamp));
        self.bundles.admit(&mut self.placed, &self.admission);
    }

    pub(super) fn sync(
        &mut self,
        gpu: &Gpu,
        parts: &Parts,
        after: Revision,
        allowance: &mut Allowance,
    ) -> Result<()> {
        let Parts { scene, meshes, materials, node_records, is_graded, .. } = *parts;
        let Self { placed, records, admission, bundles } = self;
        placed.extent = if parts.has_shifted { Bounds::EMPTY } else { placed.extent };

        // An object that is new or has changed is updated anyway, but one whose assets have changed must be found.
        let of_meshes = meshes.arrived.iter().flat_map(|&mesh| scene.mesh_table().users(mesh));
        let of_materials =
            materials.arrived.iter().flat_map(|&material| scene.material_table().users(material));
        let is_known = |&slot: &usize| placed.requests.get(slot).is_some_and(Option::is_some);
        let mut users: Vec<_> = of_meshes.chain(of_materials).filter(is_known).collect();
        sort_by_rank(&mut users, |&slot| slot as u64);
        users.dedup();
        let texels_of = &|object: &_| node_records.texels_of(object);
        let sources = Sources { scene, materials: &materials.facts, texels_of, is_graded };
        let left = placed.place(sources, &mut records.values, after, &users);
        left.changed_records.into_iter().for_each(|range| records.mark(range));
        if left.has_overflowed {
            gpu.warn_once("a node is not drawn, because its transform and its ancestors' overflow");
        }
        let mut stock = Stock { scene, meshes, objects: placed, admission };
        for slot in users.into_iter().chain(left.unbatched) {
            if !stock.admission.ask(
                (slot, scene.node_in(slot)),
                stock.objects.requests[slot],
                meshes,
                materials,
            ) {
                stock.objects.withhold(slot);
            }
            bundles.follow(slot, &mut stock);
        }
        bundles.sync(gpu, &mut stock, allowance)?;
        admission.batches.tidy();
        records.upload(gpu, parts.keeps_previous)
    }
}

#[cfg(test)]
crate::shader_layout::layout_test!(InstanceRecord, "instances": rows, material, pose, appearance, looks);
