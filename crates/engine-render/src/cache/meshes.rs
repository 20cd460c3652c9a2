//! The scene's meshes on the GPU.

use std::{ops::Range, rc::Rc, sync::Arc};

use engine_resources::Gpu;
use engine_scene::{DetailLevel, Mesh, MeshId, Revision, Scene, Topology};

use super::{
    backlog::{Backlog, UploadBudget, at},
    heap::Heap,
    levels::{Levels, LodPolicy, Source},
    pages::{GpuMesh, Pages, Writes, stored_indices},
    vertices::morph_texels,
};
use crate::Result;

/// What allocating a mesh costs, and packing a vertex or an index, as bytes of the upload budget.
const MESH_BYTES: u64 = 8 << 10;
const VERTEX_BYTES: u64 = 128;
const INDEX_BYTES: u64 = 8;

/// The most triangles of a mesh in a bundle. A larger mesh repays a draw of its own.
const MAX_BUNDLED_TRIANGLES: usize = 2048;

/// Whether a mesh may join a bundle, and so must keep its levels of detail on the CPU.
fn may_be_bundled(mesh: &Mesh) -> bool {
    mesh.is_rigid()
        && mesh.topology() == Topology::Triangles
        && mesh.indices().len() <= 3 * MAX_BUNDLED_TRIANGLES
        && !mesh.is_layered()
}

struct ResidentMesh {
    id: MeshId,
    /// The mesh's buffer ranges, or `None` if the device cannot hold it.
    placed: Option<Rc<GpuMesh>>,
    /// The texels of the mesh's morph targets in `object_data`.
    morphs: Range<u32>,
    /// The mesh's levels of detail, if it may join a bundle, which copies their indices.
    levels: Option<Arc<[DetailLevel]>>,
    /// Whether the game has replaced the mesh. It may do so again, so no levels are made for it.
    was_replaced: bool,
}

/// A mesh whose buffer ranges are allocated, while they are filled.
struct MeshUpload {
    resident: ResidentMesh,
    source: Arc<Mesh>,
    morph_starts: Vec<u32>,
    /// All indices to store, unless they are just the mesh's own.
    all_indices: Option<Vec<u32>>,
    vertices: usize,
    indices: usize,
}

impl MeshUpload {
    /// Uploads as much as the budget allows, and returns whether the mesh is complete.
    fn advance(&mut self, writes: &mut Writes, upload_budget: &mut UploadBudget) -> Result<bool> {
        let Some(placed) = &self.resident.placed else { return Ok(true) };
        let (vertices, indices) =
            (self.source.positions().len(), self.all_indices.as_deref().unwrap_or(self.source.indices()));
        if self.vertices < vertices {
            let end = self.vertices + upload_budget.take(vertices - self.vertices, VERTEX_BYTES);
            let streams = placed.attributes.interleave(&self.source, &self.morph_starts, self.vertices..end);
            placed.write_vertices(writes, std::mem::replace(&mut self.vertices, end), &streams)?;
        }
        if !upload_budget.is_spent() {
            let pairs = upload_budget.take((indices.len() - self.indices).div_ceil(2), 2 * INDEX_BYTES);
            let part = self.indices..indices.len().min(self.indices + 2 * pairs);
            placed.write_indices(writes, std::mem::replace(&mut self.indices, part.end), &indices[part])?;
        }
        Ok((self.vertices, self.indices) == (vertices, indices.len()))
    }
}

/// The meshes that wait for the upload budget.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Queue {
    New,
    /// Those that are drawn already, and are uploaded again with their levels of detail.
    Simplified,
}

#[derive(Default)]
pub(super) struct Meshes {
    pages: Pages,
    resident: Vec<Option<ResidentMesh>>,
    backlog: Backlog,
    levels: Levels,
    /// The upload that each [`Queue`] has begun.
    begun: [Option<MeshUpload>; 2],
    /// Whether any mesh has ever had levels of detail.
    pub(super) have_levels: bool,
    /// The slots to which the last sync gave a mesh, or another one.
    pub(super) arrived: Vec<usize>,
}

impl Meshes {
    fn resident(&self, id: MeshId) -> Option<&ResidentMesh> {
        self.resident.get(id.slot())?.as_ref().filter(|resident| resident.id == id)
    }

    pub(super) fn get(&self, id: MeshId) -> Option<&Rc<GpuMesh>> {
        self.resident(id)?.placed.as_ref()
    }

    /// The levels of detail of a mesh that may join a bundle.
    pub(super) fn levels(&self, id: MeshId) -> Option<&[DetailLevel]> {
        self.resident(id)?.levels.as_deref()
    }

    fn is_original(&self, id: MeshId) -> bool {
        self.resident(id).is_some_and(|resident| !resident.was_replaced)
    }

    pub(super) fn is_pending(&self, id: MeshId) -> bool {
        self.resident(id).is_none()
    }

    /// How many meshes cannot be drawn yet.
    pub(super) fn left(&self) -> usize {
        self.backlog.len() + usize::from(self.begun[Queue::New as usize].is_some())
    }

    pub(super) fn lacks_levels(&mut self, scene: &Scene, lod: LodPolicy) -> bool {
        self.levels.collect_placed(scene);
        self.levels.has_work(lod) || self.begun[Queue::Simplified as usize].is_some()
    }

    /// Uploads changed meshes. A replaced mesh is needed in this frame. New ones wait for [`upload`](Self::upload).
    pub(super) fn sync(
        &mut self,
        gpu: &Gpu,
        scene: &Scene,
        heap: &mut Heap,
        after: Revision,
        lod: LodPolicy,
    ) -> Result<()> {
        let (table, mut writes) = (scene.mesh_table(), Writes::new(gpu));
        self.arrived.clear();
        // This comes first, so that a mesh is drawn before anything waits for its levels.
        if self.left() == 0 {
            let mut levels = std::mem::take(&mut self.levels);
            levels.prune(scene, self.resident.len());
            if lod.simplifier().is_some() {
                levels.collect_placed(scene);
            }
            levels.advance(scene, lod, |id| self.is_original(id) && scene.mesh(id).is_ok());
            self.levels = levels;
        }
        for slot in table.changed(after) {
            let is_of_slot = |upload: &mut MeshUpload| upload.resident.id.slot() == slot;
            let begun = self.begun.iter_mut().find_map(|begun| Some(begun.take_if(is_of_slot)?.resident));
            let resident = at(&mut self.resident, slot).take();
            resident.iter().chain(&begun).for_each(|earlier| self.free(earlier, heap));
            let earlier = resident.or(begun);
            match table.at(slot).zip(earlier) {
                Some((source @ (id, mesh), earlier)) if earlier.id == id => {
                    let mut upload = self.begin(gpu, source, lod.given(mesh), heap)?;
                    upload.advance(&mut writes, &mut { UploadBudget::UNLIMITED })?;
                    // A mesh that gets the same buffer ranges keeps its batches.
                    let placed = if earlier.placed == upload.resident.placed {
                        earlier.placed
                    } else {
                        upload.resident.placed
                    };
                    // A mesh that changes is not bundled, since it would change its bundle each time.
                    self.make_resident(
                        ResidentMesh { placed, levels: None, was_replaced: true, ..upload.resident },
                        heap,
                    );
                }
                _ => table.at(slot).into_iter().for_each(|_| self.backlog.push(slot)),
            }
        }
        writes.finish()
    }

    /// Uploads a queue's meshes, as far as the budget goes.
    pub(super) fn upload(
        &mut self,
        gpu: &Gpu,
        scene: &Scene,
        heap: &mut Heap,
        queue: Queue,
        (upload_budget, lod): (&mut UploadBudget, LodPolicy),
    ) -> Result<()> {
        let mut writes = Writes::new(gpu);
        while !upload_budget.is_spent() {
            let mut upload = match self.begun[queue as usize].take() {
                Some(upload) => upload,
                None => {
                    let next = match queue {
                        Queue::New => self.next_new(scene, lod),
                        Queue::Simplified => self.next_simplified(scene),
                    };
                    let Some(((id, mesh), levels)) = next else { break };
                    upload_budget.spend(MESH_BYTES);
                    self.begin(gpu, (id, &mesh), levels, heap)?
                }
            };
            if upload.advance(&mut writes, upload_budget)? {
                self.make_resident(upload.resident, heap);
            } else {
                self.begun[queue as usize] = Some(upload);
            }
        }
        writes.finish()?;
        self.pages.drop_empty();
        Ok(())
    }

    fn next_new(&mut self, scene: &Scene, lod: LodPolicy) -> Option<(Source, Arc<[DetailLevel]>)> {
        let (id, mesh) =
            std::iter::from_fn(|| self.backlog.pop()).find_map(|slot| scene.mesh_table().at(slot))?;
        self.levels.note_arrival(id, mesh);
        Some(((id, mesh.clone()), lod.given(mesh)))
    }

    fn next_simplified(&mut self, scene: &Scene) -> Option<(Source, Arc<[DetailLevel]>)> {
        loop {
            let ((id, mesh), levels) = self.levels.take_made()?;
            let is_same = |(now, current): (MeshId, &Arc<Mesh>)| now == id && Arc::ptr_eq(current, &mesh);
            if scene.mesh_table().at(id.slot()).is_some_and(is_same) && self.is_original(id) {
                return Some(((id, mesh), levels.into()));
            }
        }
    }

    fn begin(
        &mut self,
        gpu: &Gpu,
        (id, source): (MeshId, &Arc<Mesh>),
        levels: Arc<[DetailLevel]>,
        heap: &mut Heap,
    ) -> Result<MeshUpload> {
        self.have_levels |= !levels.is_empty();
        let placed = match self.pages.place(gpu, source, &levels) {
            Ok(placed) => Some(Rc::new(placed)),
            Err(error) if gpu.device().is_lost() => return Err(error),
            Err(error) => {
                let name = source.label.name.as_deref().unwrap_or_default();
                let outcome = if self.is_pending(id) { "is left out" } else { "gets no levels of detail" };
                gpu.warn_once(format!(
                    "mesh {} {name:?} ({} vertices) {outcome}: {error}",
                    id.slot(),
                    source.positions().len()
                ));
                None
            }
        };
        let (mut morphs, (texels, starts)) =
            (0..0, placed.as_ref().map(|_| morph_texels(source)).unwrap_or_default());
        heap.store(&mut morphs, &texels);
        let morph_starts = starts.into_iter().map(|start| start + morphs.start).collect();
        Ok(MeshUpload {
            all_indices: stored_indices(source, &levels),
            resident: ResidentMesh {
                id,
                placed,
                morphs,
                levels: may_be_bundled(source).then_some(levels),
                was_replaced: false,
            },
            source: source.clone(),
            morph_starts,
            vertices: 0,
            indices: 0,
        })
    }

    /// Has a mesh drawn in place of any earlier upload of it. If the device cannot hold it, that upload stays.
    fn make_resident(&mut self, resident: ResidentMesh, heap: &mut Heap) {
        let slot = resident.id.slot();
        if resident.placed.is_some() || self.is_pending(resident.id) {
            self.arrived.push(slot);
            at(&mut self.resident, slot).replace(resident).inspect(|earlier| self.free(earlier, heap));
        }
    }

    fn free(&mut self, resident: &ResidentMesh, heap: &mut Heap) {
        heap.remove(&resident.morphs);
        resident.placed.iter().for_each(|placed| self.pages.free(placed));
    }
}
