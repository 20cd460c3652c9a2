//! Objects that can share one instanced draw.

use std::rc::Rc;

use engine_resources::{ColorWrites, Face, FrontFace, PipelineDesc, PrimitiveTopology};
use engine_scene::{MeshId, Sides, Topology};
use rustc_hash::FxHashMap;

use super::{
    meshes::GpuMesh,
    shading::{Class, Shading},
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
    pub(crate) shading: Rc<Shading>,
    is_mirrored: bool,
}

impl Batch {
    /// Batches with equal keys share a pipeline.
    fn pipeline_key(&self) -> (Class, Attributes, Topology, bool) {
        (self.shading.class, self.mesh.attributes, self.mesh.topology, self.is_mirrored)
    }

    pub(crate) fn shares_pipeline_with(&self, other: &Self) -> bool {
        self.pipeline_key() == other.pipeline_key()
    }

    pub(crate) fn specialize(&self, desc: PipelineDesc, detail: Detail) -> PipelineDesc {
        let culled = match self.shading.class.sides {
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
        let (shading, is_masked) = (&self.shading, self.shading.is_masked());
        if detail == Detail::Depth && !is_masked && !shading.shapes_itself() {
            return self.mesh.attributes.of_position().specialize(desc);
        }
        let desc = shading.shape(self.mesh.attributes.specialize(desc));
        if detail <= Detail::Shape && !is_masked {
            return desc;
        }
        let has_normal = self.mesh.topology == Topology::Triangles || self.mesh.attributes.has_normals();
        let desc = shading.surface(desc).flag("unlit", shading.class.is_unlit || !has_normal);
        match detail {
            // Moved towards a light, a surface would shadow itself.
            Detail::Depth | Detail::Shape => desc.flag("depth_biased", false),
            Detail::Base => shading.without_layers(desc),
            Detail::Coverage if is_masked => {
                desc.alpha_to_coverage(true).flag("coverage", true).targets([(None, ColorWrites::COLOR)])
            }
            Detail::Surface | Detail::Coverage => desc,
            Detail::Blending => shading.state(desc),
        }
    }
}

/// How much of its mesh and material a batch is drawn with, from the least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Detail {
    Depth,
    Shape,
    Base,
    Surface,
    Coverage,
    Blending,
}

#[derive(Default)]
pub(crate) struct Batches {
    batches: Vec<Rc<Batch>>,
    ids: FxHashMap<(MeshId, *const Shading, bool), BatchId>,
    order: Vec<BatchId>,
}

impl Batches {
    pub(super) fn find_or_add(
        &mut self,
        id: MeshId,
        mesh: &GpuMesh,
        shading: &Rc<Shading>,
        is_mirrored: bool,
    ) -> BatchId {
        *self.ids.entry((id, Rc::as_ptr(shading), is_mirrored)).or_insert_with(|| {
            self.batches.push(Rc::new(Batch { mesh: mesh.clone(), shading: shading.clone(), is_mirrored }));
            BatchId(self.batches.len() as u32 - 1)
        })
    }

    /// Orders the batches so that pipelines, and then textures, change least.
    pub(super) fn sort(&mut self) {
        if self.order.len() == self.batches.len() {
            return;
        }
        // Shadings are ranked by first use, not by address, so that coplanar surfaces draw alike in every run.
        let mut ranks = FxHashMap::default();
        let keys = self.batches.iter().zip(0..).map(|(batch, index)| {
            (batch.pipeline_key(), *ranks.entry(Rc::as_ptr(&batch.shading)).or_insert(index), index)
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
