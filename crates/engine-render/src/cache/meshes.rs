//! Meshes share a few large buffers. Indices are rebased on upload, since a base vertex is not portable.

use std::ops::Range;

use engine_resources::{Buffer, BufferUsages, Gpu, Limit, PipelineDesc, VertexFormat, VertexLayout};
use engine_scene::{Bounds, Mesh, MeshId, Scene, UvSet};
use range_alloc::RangeAllocator;
use slotmap::SecondaryMap;

use crate::Result;

/// Each new page of one vertex format is twice the last, between these sizes, unless one mesh needs more.
const PAGE_BYTES: Range<u64> = 1 << 18..1 << 25;

/// The attributes after the position, in `@location` order: the shader's flag, and the format.
const OPTIONAL: [(&str, VertexFormat); 5] = [
    ("normals", VertexFormat::Float32x3),
    ("uv0", VertexFormat::Float32x2),
    ("uv1", VertexFormat::Float32x2),
    ("tangents", VertexFormat::Float32x4),
    ("colors", VertexFormat::Float32x4),
];

fn optional_floats(mesh: &Mesh) -> [Option<&[f32]>; 5] {
    use bytemuck::cast_slice;
    let uvs = |set| mesh.uvs(set).map(cast_slice);
    [
        mesh.normals().map(cast_slice),
        uvs(UvSet::First),
        uvs(UvSet::Second),
        mesh.tangents().map(cast_slice),
        mesh.colors().map(cast_slice),
    ]
}

/// Which optional attributes a mesh has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Attributes([bool; 5]);

impl Attributes {
    fn layout(self) -> VertexLayout {
        let present = (2..).zip(OPTIONAL).zip(self.0).filter(|&(_, is_present)| is_present);
        let position = VertexLayout::per_vertex().attribute(1, VertexFormat::Float32x3);
        present.fold(position, |layout, ((location, (_, format)), _)| layout.attribute(location, format))
    }

    /// Adds the instance buffer, the vertex buffer and the flags that `engine::geometry` needs.
    pub(crate) fn specialize(self, desc: PipelineDesc) -> PipelineDesc {
        let desc = desc
            .vertex_buffer(VertexLayout::per_instance().attribute(0, VertexFormat::Uint32))
            .vertex_buffer(self.layout());
        OPTIONAL
            .into_iter()
            .zip(self.0)
            .fold(desc, |desc, ((flag, _), is_present)| desc.flag(flag, is_present))
    }
}

#[derive(Clone)]
pub(crate) struct GpuMesh {
    pub(crate) attributes: Attributes,
    pub(crate) vertex_buffer: Buffer,
    pub(crate) index_buffer: Buffer,
    pub(crate) indices: Range<u32>,
    vertices: Range<u32>,
    pub(super) bounds: Bounds,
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
            bounds: mesh.bounds(),
        })
    }
}

#[derive(Default)]
pub(super) struct Meshes {
    pages: Vec<Page>,
    meshes: SecondaryMap<MeshId, GpuMesh>,
}

impl Meshes {
    pub(super) fn get(&self, id: MeshId) -> Option<&GpuMesh> {
        self.meshes.get(id)
    }

    /// Returns whether any mesh was removed.
    pub(super) fn sync(&mut self, gpu: &Gpu, scene: &Scene) -> Result<bool> {
        let count = self.meshes.len();
        self.meshes.retain(|id, mesh| {
            let is_kept = scene.mesh(id).is_ok();
            if !is_kept
                && let Some(page) =
                    self.pages.iter_mut().find(|page| page.vertex_buffer == mesh.vertex_buffer)
            {
                page.vertices.free_range(mesh.vertices.clone());
                page.indices.free_range(mesh.indices.clone());
            }
            is_kept
        });
        let any_removed = self.meshes.len() < count;
        for (id, mesh) in scene.meshes() {
            if !self.meshes.contains_key(id) {
                let placed = self.place(gpu, mesh)?;
                upload(gpu, mesh, &placed)?;
                self.meshes.insert(id, placed);
            }
        }
        self.pages.retain(|page| !page.vertices.is_empty());
        Ok(any_removed)
    }

    fn place(&mut self, gpu: &Gpu, mesh: &Mesh) -> Result<GpuMesh> {
        let attributes = Attributes(optional_floats(mesh).map(|floats| floats.is_some()));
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

fn upload(gpu: &Gpu, mesh: &Mesh, placed: &GpuMesh) -> Result<()> {
    let count = mesh.positions().len();
    let streams: Vec<&[f32]> = [bytemuck::cast_slice(mesh.positions())]
        .into_iter()
        .chain(optional_floats(mesh).into_iter().flatten())
        .collect();
    let streams: Vec<_> = streams.into_iter().map(|floats| (floats, floats.len() / count)).collect();
    let stride = placed.attributes.layout().stride();
    let mut interleaved = Vec::with_capacity(count * stride as usize / 4);
    for vertex in 0..count {
        streams
            .iter()
            .for_each(|&(floats, width)| interleaved.extend_from_slice(&floats[vertex * width..][..width]));
    }
    gpu.write_buffer(&placed.vertex_buffer, u64::from(placed.vertices.start) * stride, &interleaved)?;
    let rebased: Vec<_> = mesh.indices().iter().map(|index| index + placed.vertices.start).collect();
    Ok(gpu.write_buffer(&placed.index_buffer, u64::from(placed.indices.start) * 4, &rebased)?)
}
