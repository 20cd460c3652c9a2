//! Bottom-level BVHs: meshes as trees of triangles. A large mesh is split into parts, so that a frame builds only a
//! little.
//!
//! A triangle is three texels: a vertex and two edges. The fourth word of each holds a vertex's UV, in 12 bits a
//! coordinate, and one channel of the triangle's colour.

use std::sync::{Arc, Weak};

use engine_render::{Result, SceneObject};
use engine_resources::Gpu;
use engine_scene::{Bounds, Mesh, TextureRole, TextureSlot, UvSet};
use glam::{Affine2, Affine3A, Vec2, Vec3, Vec4};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    bvh::{self, LEAF, QuantizedSpace, Texel},
    ray_data::RayData,
};

/// The size of a part, which is also one frame's build budget. Building one takes about two milliseconds.
const TRIANGLES_IN_PART: usize = 4096;
const TRIANGLES_IN_LEAF: usize = 4;

/// The fixed cost of starting a part, in triangles.
const PART_OVERHEAD: usize = 64;

/// UV quantization: the steps in each repeat of a texture, and the number of repeats that fit.
const UV_STEPS: f32 = 256.0;
const UV_REPEATS: f32 = 15.0;

pub(super) struct Part {
    pub(super) address: u32,
    /// The part's bounds, in the mesh's space.
    pub(super) bounds: Bounds,
    pub(super) space: QuantizedSpace,
}

struct MeshTree {
    /// The weak reference keeps any other mesh from reusing this one's address, which is its key.
    mesh: Weak<Mesh>,
    triangles: usize,
    /// The parts built so far, with `None` for one that did not fit in the texture.
    parts: Vec<Option<Part>>,
}

impl MeshTree {
    fn triangles_left(&self) -> usize {
        self.triangles.saturating_sub(self.parts.len() * TRIANGLES_IN_PART)
    }
}

pub(super) type MeshKey = *const Mesh;

pub(super) fn triangles_of(mesh: &Mesh) -> usize {
    mesh.indices().len() / 3
}

pub(super) fn parts_of(mesh: &Mesh) -> usize {
    triangles_of(mesh).div_ceil(TRIANGLES_IN_PART)
}

#[derive(Default)]
pub(super) struct Meshes {
    traced: FxHashMap<MeshKey, MeshTree>,
    /// The meshes to build, with the most important last. Each has the UV mapping of the first material that it was
    /// seen with.
    backlog: Vec<(MeshKey, Option<TextureSlot>)>,
}

impl Meshes {
    /// Queues the meshes of `objects` for building, in order. Other meshes stay cached while the total is within
    /// `max_triangles`.
    pub(super) fn request(
        &mut self,
        gpu: &Gpu,
        data: &mut RayData,
        objects: &[SceneObject],
        max_triangles: usize,
    ) -> Result<()> {
        let mut wanted = FxHashSet::default();
        self.backlog.clear();
        for SceneObject { mesh, material, .. } in
            objects.iter().filter(|object| wanted.insert(Arc::as_ptr(object.mesh)))
        {
            let new =
                || MeshTree { mesh: Arc::downgrade(mesh), triangles: triangles_of(mesh), parts: Vec::new() };
            if self.traced.entry(Arc::as_ptr(mesh)).or_insert_with(new).triangles_left() > 0 {
                let slot = [TextureRole::BaseColor, TextureRole::Emissive]
                    .iter()
                    .find_map(|role| material.textures.get(role));
                self.backlog.push((Arc::as_ptr(mesh), slot.copied()));
            }
        }
        self.backlog.reverse();
        let has_room = self.traced.values().map(|traced| traced.triangles).sum::<usize>() <= max_triangles;
        self.traced.retain(|key, traced| {
            let stays = wanted.contains(key) || (has_room && traced.mesh.strong_count() > 0);
            traced.parts.iter().flatten().filter(|_| !stays).for_each(|part| data.remove(part.address));
            stays
        });
        let left: usize = self.backlog.iter().map(|(key, _)| self.traced[key].triangles_left()).sum();
        data.reserve(gpu, left as u32 / 4 * 15)
    }

    pub(super) fn is_busy(&self) -> bool {
        !self.backlog.is_empty()
    }

    /// Builds one frame's budget of the backlog.
    pub(super) fn build_step(&mut self, gpu: &Gpu, data: &mut RayData) -> Result<()> {
        let mut done = 0;
        while let Some(&(key, mapping)) = self.backlog.last().filter(|_| done < TRIANGLES_IN_PART) {
            let traced = self.traced.get_mut(&key).filter(|traced| traced.triangles_left() > 0);
            let Some((mesh, traced)) = traced.and_then(|traced| Some((traced.mesh.upgrade()?, traced)))
            else {
                self.backlog.pop();
                continue;
            };
            let triangles = &mesh.indices().as_chunks().0[traced.parts.len() * TRIANGLES_IN_PART..];
            let triangles = &triangles[..triangles.len().min(TRIANGLES_IN_PART)];
            let bounds = Bounds::around(
                triangles.as_flattened().iter().map(|&index| mesh.positions()[index as usize]),
            );
            let space = QuantizedSpace::around(bounds);
            let address = data.add(gpu, &tree(&mesh, triangles, &space.quantization(), mapping))?;
            if address.is_none() {
                gpu.warn_once(
                    "indirect light has filled its 64 MiB of triangles, so light passes through some",
                );
            }
            traced.parts.push(address.map(|address| Part { address, bounds, space }));
            done += triangles.len() + PART_OVERHEAD;
        }
        Ok(())
    }

    /// A mesh's parts, once all of them are built.
    pub(super) fn parts(&self, mesh: &Arc<Mesh>) -> Option<impl Iterator<Item = &Part>> {
        Some(
            self.traced
                .get(&Arc::as_ptr(mesh))
                .filter(|traced| traced.triangles_left() == 0)?
                .parts
                .iter()
                .flatten(),
        )
    }
}

fn tree(
    mesh: &Mesh,
    triangles: &[[u32; 3]],
    quantization: &Affine3A,
    mapping: Option<TextureSlot>,
) -> Vec<Texel> {
    let corners = |number: u32| {
        triangles[number as usize]
            .map(|index| quantization.transform_point3(mesh.positions()[index as usize]))
    };
    // A triangle with no area gets an empty box, which leaves it out of the tree.
    let boxes = (0..triangles.len() as u32).map(|number| {
        let [a, b, c] = corners(number);
        if (b - a).cross(c - a) == Vec3::ZERO { Bounds::EMPTY } else { Bounds::around([a, b, c]) }
    });
    bvh::build(&Vec::from_iter(boxes), TRIANGLES_IN_LEAF, &|items, texels| {
        let link = texels.len() as u32 + LEAF * items.len() as u32;
        for &number in items {
            let ([a, b, c], packed_attributes) =
                (corners(number), packed_attributes(mesh, triangles[number as usize], mapping));
            let words = |(vector, packed_attributes): (Vec3, u32)| {
                [vector.x.to_bits(), vector.y.to_bits(), vector.z.to_bits(), packed_attributes]
            };
            texels.extend([a, b - a, c - a].into_iter().zip(packed_attributes).map(words));
        }
        link
    })
}

fn packed_attributes(mesh: &Mesh, triangle: [u32; 3], mapping: Option<TextureSlot>) -> [u32; 3] {
    let vertices = triangle.map(|index| index as usize);
    let (set, transform) =
        mapping.map_or((UvSet::First, Affine2::IDENTITY), |slot| (slot.uv_set, slot.transform));
    let [a, b, c] = mesh
        .uvs(set)
        .map(|uvs| vertices.map(|vertex| transform.transform_point2(uvs[vertex])))
        .unwrap_or_default();
    // A triangle that spans more repeats than fit is scaled to fewer, which keeps its mean colour.
    let low = a.min(b).min(c).floor();
    let steps = UV_STEPS * (UV_REPEATS / (a.max(b).max(c) - low)).min(Vec2::ONE);
    let mean =
        |colors: &[[f32; 4]]| vertices.map(|vertex| Vec4::from(colors[vertex])).iter().sum::<Vec4>() / 3.0;
    let color = mesh.colors().map_or(Vec4::ONE, mean);
    [(a, color.x), (b, color.y), (c, color.z)].map(|(uv, channel)| {
        let uv = ((uv - low) * steps).as_uvec2() & 0xfff;
        uv.x | uv.y << 12 | u32::from((channel * 255.0).round() as u8) << 24
    })
}
