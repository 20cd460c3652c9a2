//! Keeps the vertices of decals and lines on the GPU, so that a frame uploads only those that have changed.
//!
//! ```text
//! vertices[i].slot  ->  record_numbers[slot]  ->  the view's record of that geometry
//! ```

use std::sync::{
    Arc,
    atomic::{AtomicU64, Ordering},
};

use bytemuck::Pod;
use engine_render::{Result, View};
use engine_resources::{Buffer, BufferUsages, Resource};
use rustc_hash::FxHashMap;

/// The buffer's least and greatest size. Every device can bind the greatest.
const MIN_BYTES: usize = 32 << 10;
const MAX_BYTES: usize = 64 << 20;

/// A new buffer is this many times as large as what is in view.
const HEADROOM: usize = 3;

const IDLE_FRAMES: u64 = 120;

pub(crate) trait StoredVertex: Pod {
    fn in_slot(self, slot: u32) -> Self;
}

/// Vertices that never change.
#[derive(Debug)]
pub(crate) struct Geometry<V> {
    id: u64,
    pub(crate) vertices: Arc<[V]>,
}

impl<V> Geometry<V> {
    pub(crate) fn new(vertices: impl Into<Arc<[V]>>) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        Self { id: NEXT_ID.fetch_add(1, Ordering::Relaxed), vertices: vertices.into() }
    }
}

/// A clone has a slot of its own, since it may be drawn elsewhere.
impl<V> Clone for Geometry<V> {
    fn clone(&self) -> Self {
        Self::new(self.vertices.clone())
    }
}

#[derive(Clone, Copy, Debug)]
struct Place {
    first_vertex: u32,
    slot: u32,
}

/// What a view draws some geometries with.
pub(crate) struct Stored {
    pub(crate) vertices: Resource,
    pub(crate) record_numbers: Resource,
    /// Each geometry's first vertex. Those that did not fit are missing from the end.
    pub(crate) first_vertices: Vec<u32>,
}

/// A buffer that geometries are appended to when they come into view. A full one starts again with those in view.
#[derive(Debug, Default)]
#[allow(unreachable_pub, reason = "it is part of a sealed trait")]
pub struct GeometryStore {
    buffer: Option<Buffer>,
    places: FxHashMap<u64, Place>,
    used_bytes: usize,
    /// The last frame in which a view used the buffer.
    frame: u64,
}

impl GeometryStore {
    /// Uploads those of a view's geometries that are missing. Their records must be in the same order.
    pub(crate) fn store<V: StoredVertex>(
        &mut self,
        view: &mut View,
        wanted: &[&Geometry<V>],
    ) -> Result<Stored> {
        let bytes = |geometry: &&Geometry<V>| size_of_val(&*geometry.vertices);
        let totals = Vec::from_iter(wanted.iter().scan(0, |total, geometry| {
            *total += bytes(geometry);
            Some(*total).filter(|&total| total <= MAX_BYTES)
        }));
        if totals.len() < wanted.len() {
            view.gpu().warn_once(
                "some decals or lines are left out: 699,000 triangles of decals, and 4 million points of lines, can show at once",
            );
        }
        let wanted = &wanted[..totals.len()];
        let missing: usize =
            wanted.iter().filter(|geometry| !self.places.contains_key(&geometry.id)).map(bytes).sum();
        let buffer = match self.buffer.clone() {
            Some(buffer) if (self.used_bytes + missing) as u64 <= buffer.size() => buffer,
            _ => self.restart(view, totals.last().map_or(0, |total| total * HEADROOM))?,
        };
        self.frame = view.frame_number();

        let (mut new, mut places) = (Vec::new(), Vec::new());
        for geometry in wanted {
            let next = Place {
                first_vertex: (self.used_bytes / size_of::<V>() + new.len()) as u32,
                slot: self.places.len() as u32,
            };
            places.push(*self.places.entry(geometry.id).or_insert_with(|| {
                new.extend(geometry.vertices.iter().map(|vertex| vertex.in_slot(next.slot)));
                next
            }));
        }
        view.gpu().write_buffer(&buffer, self.used_bytes as u64, &new)?;
        self.used_bytes += size_of_val(&*new);

        // A warm-up draws from slot 0 even if it is empty.
        let mut record_numbers = vec![0_u32; self.places.len().max(1)];
        (0..).zip(&places).for_each(|(number, place)| record_numbers[place.slot as usize] = number);
        Ok(Stored {
            vertices: (&buffer).into(),
            record_numbers: view.data(&record_numbers)?,
            first_vertices: places.iter().map(|place| place.first_vertex).collect(),
        })
    }

    /// For a view that draws nothing: frees the buffer, once no view has used it for a while.
    pub(crate) fn free_if_idle(&mut self, view: &View) {
        if view.frame_number() > self.frame + IDLE_FRAMES {
            *self = Self::default();
        }
    }

    /// Forgets every geometry. The buffer stays if its size suits, and no earlier view of the frame reads it.
    fn restart(&mut self, view: &View, bytes: usize) -> Result<Buffer> {
        // The views of one frame must all fit, or each frame would start again.
        let is_in_use = self.frame == view.frame_number();
        let size = (bytes + if is_in_use { self.used_bytes } else { 0 })
            .next_power_of_two()
            .clamp(MIN_BYTES, MAX_BYTES) as u64;
        let buffer = match self.buffer.take() {
            Some(buffer) if buffer.size() == size && !is_in_use => buffer,
            _ => view.gpu().buffer("decals or lines", BufferUsages::STORAGE, size)?,
        };
        *self = Self { buffer: Some(buffer.clone()), ..Self::default() };
        Ok(buffer)
    }
}
