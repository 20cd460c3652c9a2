//! The scene's meshes on the GPU.

use std::{ops::Range, rc::Rc, sync::Arc};

use engine_resources::Gpu;
use engine_scene::{DetailLevel, Mesh, MeshId, Revision, Scene, Topology};

use super::{
    backlog::{Backlog, UploadBudget, at},
    heap::Heap,
    levels::Levels,
    pages::{GpuMesh, Pages, Writes, stored_indices},
    vertices::morph_texels,
};
use crate::{LevelsOfDetail, Result};

/// What allocating a mesh costs, and packing a vertex or an index, as bytes of the upload budget.
const MESH_BYTES: u64 = 8 << 10;
const VERTEX_BYTES: u64 = 128;
const INDEX_BYTES: u64 = 8;

/// Pipelines are compiled on the threads that simplify meshes, so streaming queues only this many meshes ahead of them.
const SIMPLIFIED_AHEAD: usize = 64;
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

#[derive(Default)]
pub(super) struct Meshes {
    pages: Pages,
    resident: Vec<Option<ResidentMesh>>,
    backlog: Backlog,
    /// By slot, the levels of detail of the meshes at the front of the backlog.
    levels: Vec<Option<(MeshId, Levels)>>,
    begun: Option<MeshUpload>,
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

    pub(super) fn is_pending(&self, id: MeshId) -> bool {
        self.resident(id).is_none()
    }

    pub(super) fn left(&self) -> usize {
        self.backlog.len() + usize::from(self.begun.is_some())
    }

    /// Uploads changed meshes. A replaced mesh is needed in this frame. New ones wait for the upload budget.
    pub(super) fn sync(
        &mut self,
        gpu: &Gpu,
        scene: &Scene,
        heap: &mut Heap,
        after: Revision,
        (upload_budget, lod): (&mut UploadBudget, Option<LevelsOfDetail>),
    ) -> Result<()> {
        let (table, mut writes) = (scene.mesh_table(), Writes::new(gpu));
        self.arrived.clear();
        for slot in table.changed(after) {
            let begun =
                self.begun.take_if(|upload| upload.resident.id.slot() == slot).map(|upload| upload.resident);
            let earlier = at(&mut self.resident, slot).take().or(begun);
            if let Some(ResidentMesh { placed, morphs, .. }) = &earlier {
                heap.remove(morphs);
                placed.iter().for_each(|placed| self.pages.free(placed));
            }
            match table.at(slot).zip(earlier) {
                Some((source @ (id, mesh), earlier)) if earlier.id == id => {
                    let mut upload = self.begin(gpu, source, Levels::given(mesh, lod), heap)?;
                    upload.advance(&mut writes, &mut { UploadBudget::UNLIMITED })?;
                    // A mesh that gets the same buffer ranges keeps its batches.
                    let placed = if earlier.placed == upload.resident.placed {
                        earlier.placed
                    } else {
                        upload.resident.placed
                    };
                    // A mesh that changes is not bundled, since it would change its bundle each time.
                    self.make_resident(ResidentMesh { placed, levels: None, ..upload.resident });
                }
                _ => {
                    // A mesh that changes while it waits gets no generated levels, since simplifying might never catch
                    // up.
                    let (begun, now) = (at(&mut self.levels, slot).take(), table.at(slot));
                    let changing = now.filter(|&(id, _)| begun.is_some_and(|(earlier, _)| earlier == id));
                    self.levels[slot] =
                        changing.map(|(id, mesh)| (id, Levels::Known(Levels::given(mesh, lod))));
                    table.at(slot).into_iter().for_each(|_| self.backlog.push(slot));
                }
            }
        }
        let ahead =
            lod.map_or(0, |_| if upload_budget.is_unlimited() { usize::MAX } else { SIMPLIFIED_AHEAD });
        for (id, mesh) in self.backlog.iter().take(ahead).filter_map(|slot| table.at(slot)) {
            self.levels[id.slot()].get_or_insert_with(|| (id, Levels::begin(gpu, mesh, lod)));
        }
        while !upload_budget.is_spent() {
            let mut upload = match self.begun.take() {
                Some(upload) => upload,
                None => {
                    let Some(slot) = self.backlog.iter().next() else { break };
                    let Some(source @ (id, mesh)) = table.at(slot) else {
                        self.backlog.pop();
                        continue;
                    };
                    let (_, levels) =
                        self.levels[slot].get_or_insert_with(|| (id, Levels::begin(gpu, mesh, lod)));
                    let Some(levels) = levels.advance(mesh, upload_budget) else { break };
                    self.backlog.pop();
                    self.levels[slot] = None;
                    upload_budget.spend(MESH_BYTES);
                    self.begin(gpu, source, levels, heap)?
                }
            };
            if upload.advance(&mut writes, upload_budget)? {
                self.make_resident(upload.resident);
            } else {
                self.begun = Some(upload);
            }
        }
        self.pages.drop_empty();
        writes.finish()
    }

    fn begin(
        &mut self,
        gpu: &Gpu,
        (id, source): (MeshId, &Arc<Mesh>),
        levels: Arc<[DetailLevel]>,
        heap: &mut Heap,
    ) -> Result<MeshUpload> {
        let placed = match self.pages.place(gpu, source, &levels) {
            Ok(placed) => Some(Rc::new(placed)),
            Err(error) if gpu.device().is_lost() => return Err(error),
            Err(error) => {
                let name = source.label.name.as_deref().unwrap_or_default();
                gpu.warn_once(format!(
                    "mesh {} {name:?} ({} vertices) is left out: {error}",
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
            resident: ResidentMesh { id, placed, morphs, levels: may_be_bundled(source).then_some(levels) },
            source: source.clone(),
            morph_starts,
            vertices: 0,
            indices: 0,
        })
    }

    fn make_resident(&mut self, resident: ResidentMesh) {
        let slot = resident.id.slot();
        self.arrived.push(slot);
        *at(&mut self.resident, slot) = Some(resident);
    }
}
