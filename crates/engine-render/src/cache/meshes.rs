//! Meshes share a few large buffers. Indices are rebased on upload, since a base vertex is not portable.

use std::ops::Range;

use engine_resources::{Buffer, BufferUsages, Gpu, Limit};
use engine_scene::{Mesh, MeshId, Revision, Scene, Topology};
use range_alloc::RangeAllocator;
use slotmap::SecondaryMap;

use super::{
    heap::Heap,
    vertices::{Attributes, interleave, morph_texels},
};
use crate::Result;

/// Each new page of one vertex format is twice the last, between these sizes, unless one mesh needs more.
const PAGE_BYTES: Range<u64> = 1 << 18..1 << 25;

#[derive(Clone, PartialEq)]
pub(crate) struct GpuMesh {
    pub(crate) attributes: Attributes,
    pub(crate) vertex_buffer: Buffer,
    pub(crate) index_buffer: Buffer,
    pub(crate) indices: Range<u32>,
    vertices: Range<u32>,
    pub(super) topology: Topology,
}

struct Page {
    attributes: Attributes,
    vertex_buffer: Buffer,
    index_buffer: Buffer,
    vertices: RangeAllocator<u32>,
    indices: RangeAllocator<u32>,
}

impl Page {
    fn new(gpu: &Gpu, attributes: Attributes, earlier_pages: usize, mesh: &Mesh) -> Result<Self> {
        let bytes = (PAGE_BYTES.start << earlier_pages.min(16))
            .min(PAGE_BYTES.end)
            .min(gpu.profile().limit(Limit::BufferSize));
        let stride = attributes.layout().stride();
        let vertices = (bytes / stride).max(mesh.positions().len() as u64);
        let indices = (bytes / 4).max(mesh.indices().len() as u64);
        Ok(Self {
            attributes,
            vertex_buffer: gpu.buffer("mesh vertices", BufferUsages::VERTEX, vertices * stride)?,
            index_buffer: gpu.buffer("mesh indices", BufferUsages::INDEX, indices * 4)?,
            vertices: RangeAllocator::new(0..vertices as u32),
            indices: RangeAllocator::new(0..indices as u32),
        })
    }

    fn allocate(&mut self, mesh: &Mesh) -> Option<GpuMesh> {
        let vertices = self.vertices.allocate_range(mesh.positions().len() as u32).ok()?;
        let Ok(indices) = self.indices.allocate_range(mesh.indices().len() as u32) else {
            self.vertices.free_range(vertices);
            return None;
        };
        let (vertex_buffer, index_buffer) = (self.vertex_buffer.clone(), self.index_buffer.clone());
        Some(GpuMesh {
            attributes: self.attributes,
            vertex_buffer,
            index_buffer,
            indices,
            vertices,
            topology: mesh.topology(),
        })
    }
}

pub(super) struct Meshes {
    pages: Vec<Page>,
    /// With its texels in `morph_data`.
    meshes: SecondaryMap<MeshId, (GpuMesh, Range<u32>)>,
    pub(super) morph_data: Heap,
    /// Those that the last sync changed in place.
    pub(super) reshaped: Vec<MeshId>,
}

impl Meshes {
    pub(super) fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self {
            pages: Vec::new(),
            meshes: SecondaryMap::new(),
            morph_data: Heap::new(gpu, "morph data")?,
            reshaped: Vec::new(),
        })
    }

    pub(super) fn get(&self, id: MeshId) -> Option<&GpuMesh> {
        self.meshes.get(id).map(|(mesh, _)| mesh)
    }

    /// Returns whether any mesh was removed, or has moved.
    pub(super) fn sync(&mut self, gpu: &Gpu, scene: &Scene, after: Revision) -> Result<bool> {
        let removed: Vec<_> = self.meshes.keys().filter(|&id| scene.mesh(id).is_err()).collect();
        let mut is_outdated = !removed.is_empty();
        removed.into_iter().for_each(|id| _ = self.remove(id));
        for (id, mesh, _) in scene.meshes_with_revisions().filter(|&(.., changed)| changed > after) {
            let (earlier, (texels, starts), mut morphs) = (self.remove(id), morph_texels(mesh), 0..0);
            self.morph_data.store(&mut morphs, &texels);
            let (attributes, vertices) = interleave(mesh, &starts, morphs.start);
            let placed = self.place(gpu, mesh, attributes)?;
            gpu.write_buffer(
                &placed.vertex_buffer,
                u64::from(placed.vertices.start) * attributes.layout().stride(),
                &vertices,
            )?;
            let rebased: Vec<_> = mesh.indices().iter().map(|index| index + placed.vertices.start).collect();
            gpu.write_buffer(&placed.index_buffer, u64::from(placed.indices.start) * 4, &rebased)?;
            self.reshaped.extend(earlier.is_some().then_some(id));
            is_outdated |= earlier.is_some_and(|earlier| earlier != placed);
            self.meshes.insert(id, (placed, morphs));
        }
        self.pages.retain(|page| !page.vertices.is_empty());
        self.morph_data.upload(gpu).map(|()| is_outdated)
    }

    fn remove(&mut self, id: MeshId) -> Option<GpuMesh> {
        let (mesh, morphs) = self.meshes.remove(id)?;
        self.morph_data.remove(&morphs);
        let page = self.pages.iter_mut().find(|page| page.vertex_buffer == mesh.vertex_buffer)?;
        page.vertices.free_range(mesh.vertices.clone());
        page.indices.free_range(mesh.indices.clone());
        Some(mesh)
    }

    fn place(&mut self, gpu: &Gpu, mesh: &Mesh, attributes: Attributes) -> Result<GpuMesh> {
        loop {
            if let Some(placed) = self
                .pages
                .iter_mut()
                .filter(|page| page.attributes == attributes)
                .find_map(|page| page.allocate(mesh))
            {
                return Ok(placed);
            }
            let earlier_pages = self.pages.iter().filter(|page| page.attributes == attributes).count();
            self.pages.push(Page::new(gpu, attributes, earlier_pages, mesh)?);
        }
    }
}
