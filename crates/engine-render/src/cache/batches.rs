//! Objects that can share one instanced draw.

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};

use engine_cull::{BatchId, BatchTraits, RenderQueue};
use engine_resources::{
    ColorWrites, Face, FrontFace, Gpu, Pipeline, PipelineDesc, PipelineFamily, PrimitiveTopology,
    VertexFormat, VertexLayout,
};
use engine_scene::{Layers, Sides, Topology};
use rustc_hash::FxHashMap;

use super::{
    backlog::at,
    pages::GpuMesh,
    shading::{PipelineClass, Shading},
    vertices::Attributes,
};
use crate::Result;

/// The most pipelines that a batch keeps at hand. A frame draws it with fewer.
const KEPT_PIPELINES: usize = 16;

pub(crate) struct Batch {
    pub(crate) mesh: Rc<GpuMesh>,
    pub(crate) shading: Rc<Shading>,
    pub(super) culling: Culling,
    /// Whether the last warm-up found one of the batch's pipelines still compiling.
    pub(crate) is_blocked: Cell<bool>,
    /// Describing a pipeline takes longer than a draw, so those that have drawn the batch are kept.
    pipelines: RefCell<Vec<(Drawing, Pipeline)>>,
}

/// How a step draws a batch.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Drawing {
    /// That of the step's description.
    pub(crate) family: PipelineFamily,
    pub(crate) detail: Detail,
    pub(crate) part: Part,
    pub(crate) blocks_sun: bool,
}

/// What decides which faces of a batch are culled, beside its material's sides.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Culling {
    is_mirrored: bool,
    culled_faces_block_sun: bool,
}

impl Culling {
    /// A solid's front faces block all the sunlight that its back faces would, unless it is cut open. A backdrop would put all that it encloses in shadow.
    pub(super) fn of(mesh: &GpuMesh, shading: &Shading, is_mirrored: bool, is_backdrop: bool) -> Self {
        let sides = shading.class.sides;
        let lets_sun_in =
            sides == Sides::Back || (sides == Sides::Front && (!mesh.is_solid || shading.is_cut()));
        Self { is_mirrored, culled_faces_block_sun: lets_sun_in && !is_backdrop && shading.casts_shadow() }
    }

    pub(super) fn bits(self) -> u64 {
        u64::from(self.is_mirrored) << 1 | u64::from(self.culled_faces_block_sun)
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct PipelineKey {
    class: PipelineClass,
    attributes: Attributes,
    topology: Topology,
    culling: Culling,
}

impl Batch {
    /// Batches with equal keys share a pipeline.
    fn pipeline_key(&self) -> PipelineKey {
        PipelineKey {
            class: self.shading.class,
            attributes: self.mesh.attributes,
            topology: self.mesh.topology,
            culling: self.culling,
        }
    }

    /// Batches of one kind are drawn by the same passes, with the same pipelines.
    fn kind(&self) -> impl Ord + use<> {
        // A pass may pick out a plugin's solids.
        let is_picked = self.is_solid() && !self.shading.class.variation.plugins.is_empty();
        (self.pipeline_key(), self.shading.is_sorted(), self.faces(), is_picked)
    }

    fn identity(&self) -> Identity {
        (Rc::as_ptr(&self.mesh), Rc::as_ptr(&self.shading), self.culling)
    }

    pub(super) fn traits(&self) -> BatchTraits {
        let Self { mesh, shading, .. } = self;
        let is_occludee = !self.is_thin() && shading.keeps_depth() && !shading.class.variation.has_outline;
        BatchTraits {
            queue: match shading {
                _ if !shading.casts_shadow() => RenderQueue::Transparent,
                _ if shading.is_sorted() => RenderQueue::SortedSolid,
                _ => RenderQueue::Opaque,
            },
            has_levels: !mesh.levels.is_empty(),
            displaces: shading.displaces(),
            writes_depth: shading.writes_depth(),
            is_occludee,
            occluder_sides: Some(shading.class.sides)
                .filter(|&sides| is_occludee && sides != Sides::Back && shading.has_no_holes()),
            log2_triangles: (mesh.indices.len() / 3).max(1).ilog2() as u8,
        }
    }

    /// Whether the mesh is of lines or points.
    pub(crate) fn is_thin(&self) -> bool {
        self.mesh.topology != Topology::Triangles
    }

    pub(crate) fn is_solid(&self) -> bool {
        self.mesh.is_solid
    }

    pub(crate) fn shares_pipeline_with(&self, other: &Self) -> bool {
        self.pipeline_key() == other.pipeline_key()
    }

    /// The parts that a sorted object is drawn as, from far to near.
    pub(crate) fn faces(&self) -> &'static [Part] {
        let is_shell =
            self.shading.class.sides == Sides::Both && !self.shading.casts_shadow() && !self.mesh.is_flat;
        if is_shell { &[Part::Back, Part::Front] } else { &[Part::Whole] }
    }

    pub(crate) fn sides(&self, part: Part) -> Sides {
        match part {
            Part::Back => Sides::Back,
            Part::Front => Sides::Front,
            Part::Whole | Part::Solid => self.shading.class.sides,
        }
    }

    /// The pipeline that draws the batch for a step's description.
    pub(crate) fn pipeline(&self, gpu: &Gpu, desc: &PipelineDesc, drawing: Drawing) -> Result<Pipeline> {
        let kept = &mut *self.pipelines.borrow_mut();
        if let Some((_, pipeline)) = kept.iter().find(|(known, _)| *known == drawing) {
            return Ok(pipeline.clone());
        }
        let pipeline = gpu.pipeline(&self.specialize(desc.clone(), drawing)?)?;
        kept.truncate(KEPT_PIPELINES - 1);
        kept.insert(0, (drawing, pipeline.clone()));
        Ok(pipeline)
    }

    fn specialize(
        &self,
        desc: PipelineDesc,
        Drawing { detail, part, blocks_sun, .. }: Drawing,
    ) -> Result<PipelineDesc> {
        let culled = match self.sides(part) {
            _ if blocks_sun && self.culling.culled_faces_block_sun => None,
            Sides::Front => Some(Face::Back),
            Sides::Back => Some(Face::Front),
            Sides::Both => None,
        };
        let (front, culled) = desc.own_culling().unwrap_or((FrontFace::Ccw, culled));
        let desc = desc
            .cull(
                if self.culling.is_mirrored == (front == FrontFace::Ccw) {
                    FrontFace::Cw
                } else {
                    FrontFace::Ccw
                },
                culled,
            )
            .topology(match self.mesh.topology {
                Topology::Points => PrimitiveTopology::PointList,
                Topology::Lines => PrimitiveTopology::LineList,
                Topology::Triangles => PrimitiveTopology::TriangleList,
            });
        // WebGPU allows a depth bias only for triangles.
        let desc = if self.mesh.topology == Topology::Triangles {
            desc
        } else {
            desc.without_depth_bias().flag("thin", detail > Detail::Depth)
        };
        let (shading, has_holes) = (&self.shading, self.shading.has_holes());
        let needs_only_positions = match detail {
            Detail::Depth => !has_holes && !shading.shapes_itself(),
            _ => detail == Detail::Prepass && shading.has_plain_depth(),
        };
        if needs_only_positions {
            return Ok(self.mesh.attributes.of_position().specialize(desc));
        }
        let mut desc = shading.shape(self.mesh.attributes.specialize(desc))?;
        if detail == Detail::Hull {
            desc = desc
                .vertex_buffer(VertexLayout::per_vertex().attribute(14, VertexFormat::Snorm8x4))
                .flag("hull", true);
        }
        if detail <= Detail::Shape && !has_holes {
            return Ok(desc);
        }
        let has_normal = self.mesh.topology == Topology::Triangles || self.mesh.attributes.has_normals();
        let desc = shading
            .surface(desc)
            .flag("unlit", shading.class.is_unlit || !has_normal)
            .flag("solid_part", part == Part::Solid);
        // A bundle's meshes are small, and a G-buffer's pass is short: there more varyings cost more than they save.
        let attributes = self.mesh.attributes;
        let reads_per_pixel = attributes.has_late_uvs() || attributes.is_bundled() || detail == Detail::Base;
        let desc = if reads_per_pixel { desc } else { shading.per_vertex(desc) };
        let desc = if detail > Detail::Base { shading.with_constants(desc) } else { desc };
        Ok(match detail {
            // Moved towards a light, a surface would shadow itself.
            Detail::Depth | Detail::Hull | Detail::Shape => desc.flag("depth_biased", false),
            Detail::Prepass | Detail::Base => shading.without_layers(desc),
            Detail::Coverage if shading.is_masked() => {
                desc.alpha_to_coverage(true).flag("coverage", true).targets([(None, ColorWrites::COLOR)])
            }
            Detail::Surface | Detail::Coverage => desc,
            Detail::Blending => shading.state(desc, part == Part::Solid),
        })
    }
}

/// The part of its objects that one draw covers.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Part {
    Whole,
    /// Of a blended surface, the pixels whose alpha is 1.
    Solid,
    Back,
    Front,
}

/// How much of its mesh and material a batch is drawn with, from the least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Detail {
    Depth,
    Hull,
    Shape,
    Prepass,
    Base,
    Surface,
    Coverage,
    Blending,
}

type Identity = (*const GpuMesh, *const Shading, Culling);

struct BatchEntry {
    batch: Rc<Batch>,
    users: usize,
    /// Orders batches alike in every run, so that coplanar surfaces are drawn alike.
    serial: u64,
    /// The layers that any of the batch's objects has been in.
    layers: Layers,
    /// Indices in the sorted order: of the first batch with this one's kind and shading, and of the first with its
    /// vertex buffers too.
    ranks: [u32; 2],
    /// Whether the batch's objects may be drawn.
    is_ready: bool,
}

/// All batches, with reference counts. A batch lasts for as long as an object uses it.
#[derive(Default)]
pub(crate) struct Batches {
    entries: Vec<Option<BatchEntry>>,
    ids: FxHashMap<Identity, BatchId>,
    order: Vec<BatchId>,
    /// The batches that have lost their last user since the last sort, and the IDs that sorts have freed.
    unused: Vec<BatchId>,
    free: Vec<BatchId>,
    serials: u64,
    has_new: bool,
    unready: usize,
    /// Whether a game's code may displace the vertices of any batch.
    pub(super) displaces: bool,
}

impl Batches {
    fn entry(&self, id: BatchId) -> &BatchEntry {
        self.entries[id.index()].as_ref().expect("an object holds it")
    }

    fn entry_mut(&mut self, id: BatchId) -> &mut BatchEntry {
        self.entries[id.index()].as_mut().expect("an object holds it")
    }

    pub(super) fn acquire(
        &mut self,
        mesh: &Rc<GpuMesh>,
        shading: &Rc<Shading>,
        culling: Culling,
        layers: Layers,
    ) -> BatchId {
        let id = *self.ids.entry((Rc::as_ptr(mesh), Rc::as_ptr(shading), culling)).or_insert_with(|| {
            let id = self.free.pop().unwrap_or(BatchId(self.entries.len() as u32));
            let batch = Batch {
                mesh: mesh.clone(),
                shading: shading.clone(),
                culling,
                is_blocked: false.into(),
                pipelines: RefCell::default(),
            };
            (self.serials, self.has_new) = (self.serials + 1, true);
            *at(&mut self.entries, id.index()) = Some(BatchEntry {
                batch: batch.into(),
                users: 0,
                serial: self.serials,
                layers,
                ranks: [0; 2],
                is_ready: false,
            });
            self.order.push(id);
            id
        });
        let entry = self.entry_mut(id);
        (entry.users, entry.layers) = (entry.users + 1, Layers(entry.layers.0 | layers.0));
        id
    }

    pub(super) fn release(&mut self, id: BatchId) {
        self.entry_mut(id).users -= 1;
        if self.entry(id).users == 0 {
            self.unused.push(id);
        }
    }

    /// Frees the unused batches, and orders the rest so that pipelines, and then textures, change least.
    pub(super) fn sort_and_free(&mut self) {
        let freed_before = self.free.len();
        if std::mem::take(&mut self.has_new) {
            let mut firsts = FxHashMap::default();
            let mut keys = Vec::from_iter(self.order.iter().map(|&id| {
                let BatchEntry { batch, serial, .. } = self.entry(id);
                let mut first = |key: *const ()| *firsts.entry(key).or_insert(*serial);
                let [shading, page] = [Rc::as_ptr(&batch.shading).cast(), batch.mesh.page()].map(&mut first);
                (batch.kind(), shading, page, *serial, id.0)
            }));
            // The keys are in order but for the newest, which a stable sort is quick to find.
            keys.sort();
            let mut ranks = [0; 2];
            for (place, key) in keys.iter().enumerate() {
                let [shading, page] = ranks.map(|rank| &keys[rank as usize]);
                let is_new = (&key.0, key.1) != (&shading.0, shading.1);
                ranks = if is_new {
                    [place as u32; 2]
                } else if key.2 != page.2 {
                    [ranks[0], place as u32]
                } else {
                    ranks
                };
                (self.order[place], self.entry_mut(BatchId(key.4)).ranks) = (BatchId(key.4), ranks);
            }
            self.displaces = self.order.iter().any(|&id| self.get(id).shading.displaces());
            self.mark_ready(|kind| kind.iter().any(|entry| entry.is_ready));
        }
        for id in self.unused.drain(..) {
            if let Some(entry) = self.entries[id.index()].take_if(|entry| entry.users == 0) {
                self.ids.remove(&entry.batch.identity());
                self.unready -= usize::from(!entry.is_ready);
                self.free.push(id);
            }
        }
        if self.free.len() > freed_before {
            self.order.retain(|id| self.entries[id.index()].is_some());
        }
    }

    fn kinds(&self) -> impl Iterator<Item = Vec<&BatchEntry>> {
        let runs = self.order.chunk_by(|&a, &b| self.get(a).kind() == self.get(b).kind());
        runs.map(|run| run.iter().map(|&id| self.entry(id)).collect())
    }

    fn mark_ready(&mut self, is_ready: impl Fn(&[&BatchEntry]) -> bool) {
        let verdicts: Vec<_> =
            self.kinds().flat_map(|kind| std::iter::repeat_n(is_ready(&kind), kind.len())).collect();
        self.unready = 0;
        for (index, is_ready) in verdicts.into_iter().enumerate() {
            let entry = self.entry_mut(self.order[index]);
            entry.is_ready |= is_ready;
            self.unready += usize::from(!entry.is_ready);
        }
    }

    /// One batch of each kind that has objects in some layers.
    pub(crate) fn one_of_each_kind(&self, layers: Layers) -> impl Iterator<Item = &Rc<Batch>> {
        self.kinds()
            .filter(move |kind| kind.iter().any(|entry| entry.layers.overlaps(layers)))
            .map(|kind| &kind[0].batch)
    }

    /// Whether any object may be in some layers.
    pub(crate) fn has_any_in(&self, layers: Layers) -> bool {
        self.entries.iter().flatten().any(|entry| entry.layers.overlaps(layers))
    }

    pub(crate) fn begin_warm_up(&self) {
        self.entries.iter().flatten().for_each(|entry| entry.batch.is_blocked.set(false));
    }

    /// Whether the last warm-up found a pipeline missing for objects that are drawn already.
    pub(crate) fn is_any_ready_blocked(&self) -> bool {
        self.entries.iter().flatten().any(|entry| entry.is_ready && entry.batch.is_blocked.get())
    }

    pub(crate) fn ready_unless_blocked(&mut self) {
        self.mark_ready(|kind| !kind[0].batch.is_blocked.get());
    }

    pub(crate) fn ready_all(&mut self) {
        if self.unready > 0 {
            self.mark_ready(|_| true);
        }
    }

    /// How many batches are not ready, and how many there are in all.
    pub(crate) fn unready_of_all(&self) -> [usize; 2] {
        [self.unready, self.order.len()]
    }

    pub(crate) fn ranks(&self, id: BatchId) -> [u32; 2] {
        self.entry(id).ranks
    }

    pub(super) fn is_ready(&self, id: BatchId) -> bool {
        self.entry(id).is_ready
    }

    /// One more than the highest batch index.
    pub(crate) fn id_capacity(&self) -> usize {
        self.entries.len()
    }

    pub(crate) fn get(&self, id: BatchId) -> &Rc<Batch> {
        &self.entry(id).batch
    }
}
