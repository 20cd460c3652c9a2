//! Objects that can share one instanced draw.

use std::rc::Rc;

use engine_resources::{Face, FrontFace, PipelineDesc, PrimitiveTopology};
use engine_scene::{MeshId, Sides, Topology};
use rustc_hash::FxHashMap;

use super::{
    look::{Class, Look},
    meshes::GpuMesh,
    vertices::Attributes,
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct BatchId(u32);

impl BatchId {
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

pub(crate) struct Batch {
    pub(crate) mesh: GpuMesh,
    pub(crate) look: Rc<Look>,
    is_mirrored: bool,
}

impl Batch {
    /// Batches with equal keys share a pipeline.
    fn pipeline_key(&self) -> (Class, Attributes, Topology, bool) {
        (self.look.class, self.mesh.attributes, self.mesh.topology, self.is_mirrored)
    }

    pub(crate) fn shares_pipeline_with(&self, other: &Self) -> bool {
        self.pipeline_key() == other.pipeline_key()
    }

    pub(crate) fn specialize(&self, desc: PipelineDesc, detail: Detail) -> PipelineDesc {
        let culled = match self.look.class.sides {
            Sides::Front => Some(Face::Back),
            Sides::Back => Some(Face::Front),
            Sides::Both => None,
        };
        let desc = desc.cull(if self.is_mirrored { FrontFace::Cw } else { FrontFace::Ccw }, culled).topology(
            match self.mesh.topology {
                Topology::Points => PrimitiveTopology::PointList,
                Topology::Lines => PrimitiveTopology::LineList,
                Topology::Triangles => PrimitiveTopology::TriangleList,
            },
        );
        // WebGPU allows a depth bias only for triangles.
        let desc = if self.mesh.topology == Topology::Triangles { desc } else { desc.without_depth_bias() };
        let desc = self.look.shape(self.mesh.attributes.specialize(desc));
        if detail == Detail::Shape && !self.look.is_masked() {
            return desc;
        }
        let has_normal = self.mesh.topology == Topology::Triangles || self.mesh.attributes.has_normals();
        let desc = self.look.surface(desc).flag("unlit", self.look.class.is_unlit || !has_normal);
        if detail == Detail::Blending { self.look.state(desc) } else { desc }
    }
}

/// How much of its material a batch is drawn with. Each includes those before it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Detail {
    Shape,
    Surface,
    Blending,
}

#[derive(Default)]
pub(crate) struct Batches {
    batches: Vec<Rc<Batch>>,
    ids: FxHashMap<(MeshId, *const Look, bool), BatchId>,
    order: Vec<BatchId>,
}

impl Batches {
    pub(super) fn find_or_add(
        &mut self,
        id: MeshId,
        mesh: &GpuMesh,
        look: &Rc<Look>,
        is_mirrored: bool,
    ) -> BatchId {
        *self.ids.entry((id, Rc::as_ptr(look), is_mirrored)).or_insert_with(|| {
            self.batches.push(Rc::new(Batch { mesh: mesh.clone(), look: look.clone(), is_mirrored }));
            BatchId(self.batches.len() as u32 - 1)
        })
    }

    /// Orders the batches so that pipelines, and then textures, change least.
    pub(super) fn sort(&mut self) {
        if self.order.len() == self.batches.len() {
            return;
        }
        // Looks are ranked by first use, not by address, so that coplanar surfaces draw alike in every run.
        let mut ranks = FxHashMap::default();
        let keys = self.batches.iter().zip(0..).map(|(batch, index)| {
            (batch.pipeline_key(), *ranks.entry(Rc::as_ptr(&batch.look)).or_insert(index), index)
        });
        let mut keys: Vec<_> = keys.collect();
        keys.sort_unstable();
        self.order = keys.into_iter().map(|(.., index)| BatchId(index)).collect();
    }

    pub(crate) fn in_drawing_order(&self) -> &[BatchId] {
        &self.order
    }

    pub(crate) fn get(&self, id: BatchId) -> &Rc<Batch> {
        &self.batches[id.index()]
    }
}
