//! Objects that can share one instanced draw.

use std::rc::Rc;

use engine_resources::{Face, FrontFace, PipelineDesc};
use engine_scene::MeshId;
use rustc_hash::FxHashMap;

use super::{
    materials::{Class, Look},
    meshes::{Attributes, GpuMesh},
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
    pub(crate) fn pipeline_key(&self) -> (Class, Attributes, bool) {
        (self.look.class, self.mesh.attributes, self.is_mirrored)
    }

    pub(crate) fn specialize(&self, desc: PipelineDesc) -> PipelineDesc {
        let front = if self.is_mirrored { FrontFace::Cw } else { FrontFace::Ccw };
        let desc = desc.cull(front, (!self.look.class.is_double_sided).then_some(Face::Back));
        self.look.class.specialize(self.mesh.attributes.specialize(desc))
    }
}

#[derive(Default)]
pub(crate) struct Batches {
    batches: Vec<Rc<Batch>>,
    /// Apart from the batches, since culling reads it for every visible object.
    is_blended: Vec<bool>,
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
            self.is_blended.push(look.class.is_blended);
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

    pub(crate) fn get(&self, id: BatchId) -> Rc<Batch> {
        self.batches[id.index()].clone()
    }

    #[inline]
    pub(crate) fn is_blended(&self, id: BatchId) -> bool {
        self.is_blended[id.index()]
    }
}
