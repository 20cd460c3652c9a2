//! Each object's record on the GPU and its batch, by its slot in the scene.

use engine_cull::{BatchId, DrawRequest, InstanceRecord, Objects, UpdateInputs, Variation};
use engine_resources::{Buffer, Gpu};
use engine_scene::{Bounds, NodeId, Renderable, Revision, Scene};

use super::{
    admission::Admission,
    backlog::UploadBudget,
    batches::Batches,
    bundles::{Bundle, BundleInputs, Bundles},
    materials::Materials,
    meshes::Meshes,
    node_records::NodeRecords,
    records::Records,
    shading_inputs::ShadingInputs,
};
use crate::{Result, order::sort_by_rank};

/// The data that objects refer to, and the options of a sync.
pub(super) struct SyncInputs<'p> {
    pub(super) shading: ShadingInputs<'p>,
    pub(super) meshes: &'p Meshes,
    pub(super) materials: &'p mut Materials,
    pub(super) node_records: &'p NodeRecords,
    /// Whether the origin has moved.
    pub(super) has_shifted: bool,
    pub(super) keeps_previous: bool,
    pub(super) uses_lod: bool,
}

pub(crate) struct GpuObjects {
    pub(crate) cull_data: Objects,
    records: Records<InstanceRecord>,
    admission: Admission,
    bundles: Bundles,
}

impl GpuObjects {
    pub(super) fn new(gpu: &Gpu) -> Result<Self> {
        let (cull_data, admission, bundles) = Default::default();
        Ok(Self { cull_data, records: Records::new(gpu, "instances")?, admission, bundles })
    }

    pub(super) fn buffer(&self) -> &Buffer {
        &self.records.buffer
    }

    pub(super) fn previous(&self) -> &Buffer {
        self.records.previous()
    }

    /// Whether any object may be elsewhere than it was before the last sync.
    pub(crate) fn may_move(&self) -> bool {
        self.cull_data.have_changed() || self.batches().displaces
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

    pub(super) fn is_any_waiting(&self) -> bool {
        self.admission.is_any_waiting()
    }

    pub(crate) fn bundles_left(&self) -> usize {
        self.bundles.left()
    }

    /// Whether a node is drawn as it asks to be, or would be if it were visible.
    pub(crate) fn has_arrived(&self, node: NodeId, drawn: Renderable) -> bool {
        let request = self.cull_data.requests.get(node.slot()).copied().flatten();
        request.is_some_and(|request| request.drawn == drawn) && !self.admission.is_waiting(node.slot())
    }

    /// Whether a node, or one above it, is left out until it has arrived.
    pub(crate) fn is_held_back(&self, scene: &Scene, node: NodeId) -> bool {
        self.admission.holds_back(scene.ancestors(node))
    }

    /// Shows the waiting objects whose batches are ready.
    pub(crate) fn admit(&mut self) {
        let stamp = self.cull_data.last_change.wrapping_add(1);
        self.admission.admit(|slot, batch, batches| {
            self.cull_data.show(slot, batch, batches.get(batch).traits(), stamp)
        });
        self.bundles.admit(&mut self.cull_data, &self.admission);
    }

    pub(super) fn sync(
        &mut self,
        inputs: SyncInputs,
        after: Revision,
        upload_budget: &mut UploadBudget,
    ) -> Result<()> {
        let SyncInputs { shading, meshes, materials, node_records, uses_lod, .. } = inputs;
        let ShadingInputs { gpu, scene, .. } = shading;
        let Self { cull_data, records, admission, bundles } = self;
        cull_data.extent = if inputs.has_shifted { Bounds::EMPTY } else { cull_data.extent };

        // An object that is new or has changed is updated anyway, but one whose assets have changed must be found.
        let of_meshes = meshes.arrived.iter().flat_map(|&mesh| scene.mesh_table().users(mesh));
        let of_materials =
            materials.arrived.iter().flat_map(|&material| scene.material_table().users(material));
        let is_known = |&slot: &usize| cull_data.requests.get(slot).is_some_and(Option::is_some);
        let mut users: Vec<_> = of_meshes.chain(of_materials).filter(is_known).collect();
        sort_by_rank(&mut users, |&slot| slot as u64);
        users.dedup();
        let rebatched =
            materials.rebatched.iter().flat_map(|&material| scene.material_table().users(material));
        let rebatched = Vec::from_iter(rebatched.filter(is_known));
        let texels_of = &|object: &_| node_records.texels_of(object);
        let sources = UpdateInputs { scene, materials: &materials.infos, texels_of, uses_lod };
        let result = cull_data.update(sources, &mut records.values, after, &users);
        result.changed_records.into_iter().for_each(|range| records.mark(range));
        if result.has_overflowed {
            gpu.warn_once("a node is not drawn, because its transform and its ancestors' overflow");
        }
        let mut bundle_inputs = BundleInputs { scene, meshes, objects: cull_data, admission };
        for slot in users.into_iter().chain(rebatched).chain(result.unbatched) {
            if let Some(DrawRequest { drawn, variation, .. }) = bundle_inputs.objects.requests[slot]
                && variation != Variation::default()
            {
                materials.vary(shading, drawn.material, variation)?;
                if let Some(mesh) = meshes.get(drawn.mesh).filter(|_| variation.has_outline) {
                    mesh.write_hull(gpu, scene.mesh(drawn.mesh)?)?;
                }
            }
            if !bundle_inputs.admission.ask(
                (slot, scene.node_in(slot)),
                bundle_inputs.objects.requests[slot],
                meshes,
                materials,
            ) {
                bundle_inputs.objects.withhold(slot);
            }
            bundles.follow(slot, &mut bundle_inputs);
        }
        bundles.sync(gpu, &mut bundle_inputs, upload_budget)?;
        admission.batches.sort_and_free();
        records.upload(gpu, inputs.keeps_previous)
    }
}

#[cfg(test)]
crate::shader_layout::layout_test!(InstanceRecord, "instances": rows, material, pose, appearance, flags);
