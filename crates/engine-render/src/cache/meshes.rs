//! Meshes share a few large buffers. Indices are rebased on upload, since a base vertex is not portable.

use std::{ops::Range, rc::Rc};

use engine_resources::{Buffer, BufferUsages, Gpu, IndexFormat, Limit};
use engine_scene::{Mesh, MeshId, Revision, Scene, Topology};
use range_alloc::RangeAllocator;
use slotmap::SecondaryMap;

use super::{
    heap::Heap,
    vertices::{Attributes, interleave, morph_texels},
};
use crate::Result;

/// The vertices of one format's first pages, unless one mesh needs more. The early ones take 16-bit indices. The
/// later ones are large, since a draw from another page costs more than wide indices do.
const PAGE_VERTICES: [u64; 6] = [1 << 13, 1 << 15, u16::MAX as u64, 1 << 18, 1 << 19, 1 << 20];

/// A closed mesh has about this many.
const INDICES_PER_VERTEX: u64 = 6;

#[derive(PartialEq)]
pub(crate) struct PageBuffers {
    pub(crate) streams: Vec<Buffer>,
    pub(crate) indices: Buffer,
    pub(crate) index_format: IndexFormat,
}

#[derive(Clone, PartialEq)]
pub(crate) struct GpuMesh {
    pub(crate) attributes: Attributes,
    pub(crate) buffers: Rc<PageBuffers>,
    pub(crate) indices: Range<u32>,
    vertices: Range<u32>,
    pub(super) topology: Topology,
}

impl GpuMesh {
    /// An even count, since a write is of whole words.
    fn index_room(&self) -> Range<u32> {
        self.indices.start..self.indices.end.next_multiple_of(2)
    }

    fn write(&self, gpu: &Gpu, streams: &[Vec<u32>], indices: &[u32]) -> Result<()> {
        let PageBuffers { streams: buffers, indices: index_buffer, index_format } = &*self.buffers;
        for ((buffer, layout), words) in buffers.iter().zip(self.attributes.layouts()).zip(streams) {
            gpu.write_buffer(buffer, u64::from(self.vertices.start) * layout.stride(), words)?;
        }
        let rebased =
            indices.iter().map(|index| index + self.vertices.start).chain([0]).take(self.index_room().len());
        let offset = u64::from(self.indices.start) * u64::from(index_format.byte_size());
        Ok(match index_format {
            IndexFormat::Uint16 => {
                gpu.write_buffer(index_buffer, offset, &Vec::from_iter(rebased.map(|index| index as u16)))
            }
            IndexFormat::Uint32 => gpu.write_buffer(index_buffer, offset, &Vec::from_iter(rebased)),
        }?)
    }
}

struct Page {
    attributes: Attributes,
    buffers: Rc<PageBuffers>,
    vertices: RangeAllocator<u32>,
    indices: RangeAllocator<u32>,
}

impl Page {
    fn new(gpu: &Gpu, attributes: Attributes, earlier_pages: usize, mesh: &Mesh) -> Result<Self> {
        let widest =
            attributes.layouts().map(|layout| layout.stride()).fold(INDICES_PER_VERTEX * 4, u64::max);
        let usual = PAGE_VERTICES[earlier_pages.min(PAGE_VERTICES.len() - 1)]
            .min(gpu.profile().limit(Limit::BufferSize) / widest);
        let vertices = usual.max(mesh.positions().len() as u64);
        let indices = (usual * INDICES_PER_VERTEX).max(mesh.indices().len() as u64).next_multiple_of(2);
        // WebGL2 takes the highest index for the end of a strip.
        let index_format =
            if vertices <= u16::MAX.into() { IndexFormat::Uint16 } else { IndexFormat::Uint32 };
        let streams = attributes
            .layouts()
            .map(|layout| gpu.buffer("mesh vertices", BufferUsages::VERTEX, vertices * layout.stride()));
        let buffers = PageBuffers {
            streams: streams.collect::<Result<_, _>>()?,
            indices: gpu.buffer(
                "mesh indices",
                BufferUsages::INDEX,
                indices * u64::from(index_format.byte_size()),
            )?,
            index_format,
        };
        Ok(Self {
            attributes,
            buffers: buffers.into(),
            vertices: RangeAllocator::new(0..vertices as u32),
            indices: RangeAllocator::new(0..indices as u32),
        })
    }

    fn allocate(&mut self, mesh: &Mesh) -> Option<GpuMesh> {
        let (vertices, count) =
            (self.vertices.allocate_range(mesh.positions().len() as u32).ok()?, mesh.indices().len() as u32);
        let Ok(room) = self.indices.allocate_range(count.next_multiple_of(2)) else {
            self.vertices.free_range(vertices);
            return None;
        };
        let (attributes, buffers, indices) =
            (self.attributes, self.buffers.clone(), room.start..room.start + count);
        Some(GpuMesh { attributes, buffers, indices, vertices, topology: mesh.topology() })
    }
}

#[derive(Default)]
pub(super) struct Meshes {
    pages: Vec<Page>,
    /// With its morph targets' texels in `object_data`.
    meshes: SecondaryMap<MeshId, (GpuMesh, Range<u32>)>,
    /// Those that the last sync changed in place.
    pub(super) reshaped: Vec<MeshId>,
}

impl Meshes {
    pub(super) fn get(&self, id: MeshId) -> Option<&GpuMesh> {
        self.meshes.get(id).map(|(mesh, _)| mesh)
    }

    /// Returns whether any mesh was removed, or has moved.
    pub(super) fn sync(
        &mut self,
        gpu: &Gpu,
        scene: &Scene,
        heap: &mut Heap,
        after: Revision,
    ) -> Result<bool> {
        let removed: Vec<_> = self.meshes.keys().filter(|&id| scene.mesh(id).is_err()).collect();
        let mut is_outdated = !removed.is_empty();
        removed.into_iter().for_each(|id| _ = self.remove(id, heap));
        for (id, mesh, _) in scene.meshes_with_revisions().filter(|&(.., changed)| changed > after) {
            let (earlier, (texels, starts), mut morphs) = (self.remove(id, heap), morph_texels(mesh), 0..0);
            heap.store(&mut morphs, &texels);
            let (attributes, vertices) = interleave(mesh, &starts, morphs.start);
            let placed = self.place(gpu, mesh, attributes)?;
            placed.write(gpu, &vertices, mesh.indices())?;
            self.reshaped.extend(earlier.is_some().then_some(id));
            is_outdated |= earlier.is_some_and(|earlier| earlier != placed);
            self.meshes.insert(id, (placed, morphs));
        }
        self.pages.retain(|page| !page.vertices.is_empty());
        Ok(is_outdated)
    }

    fn remove(&mut self, id: MeshId, heap: &mut Heap) -> Option<GpuMesh> {
        let (mesh, morphs) = self.meshes.remove(id)?;
        heap.remove(&morphs);
        let page = self.pages.iter_mut().find(|page| page.buffers == mesh.buffers)?;
        page.vertices.free_range(mesh.vertices.clone());
        page.indices.free_range(mesh.index_room());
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
