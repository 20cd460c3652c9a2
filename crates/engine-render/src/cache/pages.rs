//! Meshes share a few large buffers. Indices are rebased on upload, since a base vertex is not portable.

use std::{
    cell::{Cell, OnceCell},
    ops::Range,
    rc::Rc,
};

use bytemuck::cast_slice;
use engine_cull::LodClass;
use engine_resources::{Buffer, BufferUsages, Gpu, IndexFormat, Limit};
use engine_scene::{DetailLevel, Mesh, Sides, Topology};

use super::{free_ranges::FreeRanges, vertices::Attributes};
use crate::Result;

/// The vertex counts of one format's first pages, unless one mesh needs more. The early pages take 16-bit indices. The
/// later ones are large, since a draw from another page costs more than wide indices do.
const PAGE_VERTICES: [u64; 6] = [1 << 13, 1 << 15, u16::MAX as u64, 1 << 18, 1 << 19, 1 << 20];

/// A closed mesh has about this many indices for each vertex.
const INDICES_PER_VERTEX: u64 = 6;

#[derive(PartialEq)]
pub(crate) struct PageBuffers {
    pub(crate) streams: Vec<Buffer>,
    pub(crate) indices: Buffer,
    pub(crate) index_format: IndexFormat,
    /// For each vertex, the slot of the object that draws it in a bundle. The page's bundles share it.
    pub(crate) owners: Rc<OnceCell<Buffer>>,
    /// For each vertex of the meshes that have had an outline, the way to their hull.
    pub(crate) hulls: Rc<OnceCell<Buffer>>,
}

#[derive(Clone, PartialEq)]
pub(crate) struct GpuMesh {
    pub(crate) attributes: Attributes,
    pub(crate) buffers: Rc<PageBuffers>,
    pub(super) indices: Range<u32>,
    /// Whether each list of indices is followed by the same triangles in the order that suits their back faces.
    is_layered: bool,
    /// The coarser levels' index ranges, each with the finest LOD class that it serves.
    pub(super) levels: Vec<(LodClass, Range<u32>)>,
    /// Whether the mesh is flat, so that none of its faces covers another.
    pub(super) is_flat: bool,
    /// See [`Mesh::is_solid`].
    pub(super) is_solid: bool,
    /// The range of all of the mesh's indices. The count is even, since a write is of whole words.
    index_room: Range<u32>,
    pub(super) vertices: Range<u32>,
    pub(super) topology: Topology,
    has_hull: Cell<bool>,
}

/// The index lists of the mesh, and of each level.
fn lists<'m>(mesh: &'m Mesh, levels: &'m [DetailLevel]) -> impl Iterator<Item = &'m [u32]> {
    (0..=levels.len())
        .map(|index| index.checked_sub(1).map_or(mesh.indices(), |level| &levels[level].indices))
}

/// All indices to store for a mesh, or `None` if they are just its own, as for most meshes.
pub(super) fn stored_indices(mesh: &Mesh, levels: &[DetailLevel]) -> Option<Vec<u32>> {
    let mut all = (mesh.is_layered() || !levels.is_empty()).then(Vec::new)?;
    for list in lists(mesh, levels) {
        all.extend_from_slice(list);
        list.chunks(3)
            .rev()
            .take_while(|_| mesh.is_layered())
            .for_each(|triangle| all.extend_from_slice(triangle));
    }
    Some(all)
}

fn stored_count(mesh: &Mesh, levels: &[DetailLevel]) -> usize {
    lists(mesh, levels).map(<[u32]>::len).sum::<usize>() << u8::from(mesh.is_layered())
}

/// The finest LOD class that allows a level's error. The very finest class always draws the mesh itself.
pub(super) fn lod_class_of(mesh: &Mesh, level: &DetailLevel) -> Option<LodClass> {
    LodClass::all().skip(1).find(|lod_class| lod_class.error() * mesh.bounds().sphere().1 >= level.error)
}

fn is_flat(mesh: &Mesh) -> bool {
    let size = mesh.bounds().half_size();
    mesh.topology() != Topology::Triangles
        || mesh.indices().len() <= 6
        || (mesh.is_rigid() && size.min_element() <= size.max_element() * 1e-5)
}

impl GpuMesh {
    /// The level that draws an LOD class: the finest class that it serves, and its indices for some faces.
    pub(crate) fn level(&self, lod_class: LodClass, sides: Sides) -> (LodClass, Range<u32>) {
        let level = self.levels.iter().rfind(|level| level.0 <= lod_class);
        let (least, Range { start, end }) =
            level.cloned().unwrap_or((LodClass::default(), self.indices.clone()));
        (least, if self.is_layered && sides == Sides::Back { end..2 * end - start } else { start..end })
    }

    /// Identifies the mesh's vertex buffers.
    pub(super) fn page(&self) -> *const () {
        Rc::as_ptr(&self.buffers.owners).cast()
    }

    /// A mesh that draws other indices of this one's page, whose vertices name their objects.
    pub(super) fn bundle(
        &self,
        indices: Buffer,
        whole: Range<u32>,
        levels: Vec<(LodClass, Range<u32>)>,
    ) -> Self {
        let PageBuffers { streams, index_format, owners, hulls, .. } = &*self.buffers;
        Self {
            attributes: self.attributes.bundled(),
            buffers: Rc::new(PageBuffers {
                streams: streams.clone(),
                indices,
                index_format: *index_format,
                owners: owners.clone(),
                hulls: hulls.clone(),
            }),
            indices: whole,
            levels,
            ..self.clone()
        }
    }

    pub(super) fn write_vertices(
        &self,
        writes: &mut Writes,
        first: usize,
        streams: &[Vec<u32>],
    ) -> Result<()> {
        let first = u64::from(self.vertices.start) + first as u64;
        let mut streams = self.buffers.streams.iter().zip(self.attributes.layouts()).zip(streams).enumerate();
        streams.try_for_each(|(lane, ((buffer, layout), words))| {
            writes.add(lane + 1, buffer, first * layout.stride(), cast_slice(words))
        })
    }

    /// A stream of one word for each of the page's vertices, which is made at its first use.
    fn late_stream<'s>(
        &self,
        gpu: &Gpu,
        stream: &'s OnceCell<Buffer>,
        label: &'static str,
    ) -> Result<&'s Buffer> {
        if let Some(buffer) = stream.get() {
            return Ok(buffer);
        }
        let streams = self.attributes.layouts().zip(&self.buffers.streams);
        let vertices = streams.map(|(layout, stream)| stream.size() / layout.stride()).max().unwrap_or(1);
        let made = gpu.buffer(label, BufferUsages::VERTEX, 4 * vertices)?;
        Ok(stream.get_or_init(|| made))
    }

    /// Writes the slot of the object that the mesh's vertices belong to in a bundle.
    pub(super) fn write_owner(&self, writes: &mut Writes, slot: u32) -> Result<()> {
        let buffer = self.late_stream(writes.gpu, &self.buffers.owners, "mesh owners")?;
        writes.add(
            3,
            buffer,
            4 * u64::from(self.vertices.start),
            cast_slice(&vec![slot; self.vertices.len()]),
        )
    }

    /// Writes `to_hull` of `modules/geometry.wesl`, unless the mesh has it.
    pub(super) fn write_hull(&self, gpu: &Gpu, source: &Mesh) -> Result<()> {
        if self.has_hull.replace(true) || self.topology != Topology::Triangles {
            return Ok(());
        }
        let packed = source.hull_offsets().into_iter().map(|offset| {
            let numbers = offset.normalize_or_zero().extend(offset.length() / Mesh::MAX_HULL_OFFSET);
            (numbers * f32::from(i8::MAX)).round().to_array().map(|number| number as i8)
        });
        let buffer = self.late_stream(gpu, &self.buffers.hulls, "mesh hulls")?;
        Ok(gpu.write_buffer(buffer, 4 * u64::from(self.vertices.start), &Vec::from_iter(packed))?)
    }

    /// Writes some of the mesh's indices. `first` is even, and so is their count, unless they are the last.
    pub(super) fn write_indices(&self, writes: &mut Writes, first: usize, indices: &[u32]) -> Result<()> {
        let PageBuffers { indices: buffer, index_format, .. } = &*self.buffers;
        let rebased = indices
            .iter()
            .map(|index| index + self.vertices.start)
            .chain([0])
            .take(indices.len().next_multiple_of(2));
        let offset = (u64::from(self.indices.start) + first as u64) * u64::from(index_format.byte_size());
        match index_format {
            IndexFormat::Uint16 => {
                writes.add(0, buffer, offset, cast_slice(&Vec::from_iter(rebased.map(|index| index as u16))))
            }
            IndexFormat::Uint32 => writes.add(0, buffer, offset, cast_slice(&Vec::from_iter(rebased))),
        }
    }
}

/// Joins the writes of meshes that lie side by side, since each write has a fixed cost.
pub(super) struct Writes<'g> {
    gpu: &'g Gpu,
    /// For the indices, each stream and the owners: a buffer, an offset, and what is to be written there.
    lanes: [Option<(Buffer, u64, Vec<u8>)>; 4],
}

impl<'g> Writes<'g> {
    pub(super) fn new(gpu: &'g Gpu) -> Self {
        Self { gpu, lanes: Default::default() }
    }

    fn add(&mut self, lane: usize, buffer: &Buffer, offset: u64, bytes: &[u8]) -> Result<()> {
        match &mut self.lanes[lane] {
            Some((same, start, held)) if same == buffer && *start + held.len() as u64 == offset => {
                held.extend_from_slice(bytes)
            }
            other => {
                if let Some((buffer, offset, bytes)) = other.replace((buffer.clone(), offset, bytes.to_vec()))
                {
                    self.gpu.write_buffer(&buffer, offset, &bytes)?;
                }
            }
        }
        Ok(())
    }

    pub(super) fn finish(self) -> Result<()> {
        Ok(self
            .lanes
            .into_iter()
            .flatten()
            .try_for_each(|(buffer, offset, bytes)| self.gpu.write_buffer(&buffer, offset, &bytes))?)
    }
}

struct Page {
    attributes: Attributes,
    buffers: Rc<PageBuffers>,
    vertices: FreeRanges,
    indices: FreeRanges,
}

impl Page {
    fn new(
        gpu: &Gpu,
        attributes: Attributes,
        earlier_pages: usize,
        mesh: &Mesh,
        levels: &[DetailLevel],
    ) -> Result<Self> {
        // Levels about double a mesh's indices.
        let indices_per_vertex = INDICES_PER_VERTEX * if levels.is_empty() { 1 } else { 2 };
        let widest =
            attributes.layouts().map(|layout| layout.stride()).fold(indices_per_vertex * 4, u64::max);
        let usual = PAGE_VERTICES[earlier_pages.min(PAGE_VERTICES.len() - 1)]
            .min(gpu.profile().limit(Limit::BufferSize) / widest);
        let vertices = usual.max(mesh.positions().len() as u64);
        let indices = (usual * indices_per_vertex).max(stored_count(mesh, levels) as u64).next_multiple_of(2);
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
            owners: Rc::default(),
            hulls: Rc::default(),
        };
        Ok(Self {
            attributes,
            buffers: buffers.into(),
            vertices: FreeRanges::new(vertices as u32),
            indices: FreeRanges::new(indices as u32),
        })
    }

    fn allocate(&mut self, mesh: &Mesh, levels: &[DetailLevel]) -> Option<GpuMesh> {
        let (vertices, count) =
            (self.vertices.take(mesh.positions().len() as u32)?, stored_count(mesh, levels) as u32);
        let Some(room) = self.indices.take(count.next_multiple_of(2)) else {
            self.vertices.give_back(vertices);
            return None;
        };
        let mut next = room.start;
        let mut place = |list: &[u32]| {
            let start = next;
            next += (list.len() as u32) << u8::from(mesh.is_layered());
            start..start + list.len() as u32
        };
        let own = place(mesh.indices());
        let placed =
            levels.iter().filter_map(|level| lod_class_of(mesh, level).zip(Some(place(&level.indices))));
        Some(GpuMesh {
            attributes: self.attributes,
            buffers: self.buffers.clone(),
            indices: own,
            is_layered: mesh.is_layered(),
            levels: placed.collect(),
            index_room: room,
            is_flat: is_flat(mesh),
            is_solid: mesh.is_solid(),
            vertices,
            topology: mesh.topology(),
            has_hull: false.into(),
        })
    }
}

#[derive(Default)]
pub(super) struct Pages(Vec<Page>);

impl Pages {
    pub(super) fn place(&mut self, gpu: &Gpu, mesh: &Mesh, levels: &[DetailLevel]) -> Result<GpuMesh> {
        let attributes = Attributes::of(mesh);
        loop {
            if let Some(placed) = self
                .0
                .iter_mut()
                .filter(|page| page.attributes == attributes)
                .find_map(|page| page.allocate(mesh, levels))
            {
                return Ok(placed);
            }
            let earlier_pages = self.0.iter().filter(|page| page.attributes == attributes).count();
            self.0.push(Page::new(gpu, attributes, earlier_pages, mesh, levels)?);
        }
    }

    pub(super) fn free(&mut self, mesh: &GpuMesh) {
        if let Some(page) = self.0.iter_mut().find(|page| Rc::ptr_eq(&page.buffers, &mesh.buffers)) {
            page.vertices.give_back(mesh.vertices.clone());
            page.indices.give_back(mesh.index_room.clone());
        }
    }

    pub(super) fn drop_empty(&mut self) {
        self.0.retain(|page| !page.vertices.is_all_free());
    }
}
