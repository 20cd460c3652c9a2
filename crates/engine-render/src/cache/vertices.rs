//! A mesh in the form that `modules/geometry.wesl` and `modules/deform.wesl` read.

use std::{borrow::Cow, ops::Range};

use bytemuck::cast_slice;
use engine_resources::{PipelineDesc, VertexFormat, VertexLayout};
use engine_scene::{Mesh, UvSet};
use glam::{Vec2, Vec3, Vec4};

/// Each attribute's `@location`, shader flag and format. A mesh has one or neither of two with the same location.
const ATTRIBUTES: [(u32, &str, VertexFormat); 16] = [
    (1, "", VertexFormat::Float32x3),
    (7, "skinned", VertexFormat::Uint16x4),
    (8, "", VertexFormat::Float32x4),
    (9, "eight_joints", VertexFormat::Uint16x4),
    (10, "", VertexFormat::Float32x4),
    (11, "morphed", VertexFormat::Uint32x2),
    (11, "morphed_surface", VertexFormat::Uint32x2),
    (2, "normals", VertexFormat::Snorm16x4),
    (3, "uv0", VertexFormat::Unorm16x2),
    (3, "uv0", VertexFormat::Float32x2),
    (4, "uv1", VertexFormat::Unorm16x2),
    (4, "uv1", VertexFormat::Float32x2),
    (5, "tangents", VertexFormat::Snorm16x4),
    (6, "colors", VertexFormat::Float32x4),
    (12, "uv2", VertexFormat::Float32x2),
    (13, "uv3", VertexFormat::Float32x2),
];

/// The attributes before this index position a vertex. They have a stream of their own, which is all that a depth pass
/// reads.
const NORMALS: usize = 7;
const THIRD_UVS: usize = 14;
const STREAMS: [Range<usize>; 2] = [0..NORMALS, NORMALS..ATTRIBUTES.len()];

/// Which attributes a mesh has, as a bit for each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Attributes(u32);

/// The bit that marks a bundle, whose vertices each name their object.
const BUNDLED: u32 = 1 << ATTRIBUTES.len();

impl Attributes {
    fn has(self, index: usize) -> bool {
        self.0 >> index & 1 == 1
    }

    pub(super) fn has_normals(self) -> bool {
        self.has(NORMALS)
    }

    /// Whether the mesh has a third or a fourth set of UVs.
    pub(super) fn has_late_uvs(self) -> bool {
        self.has(THIRD_UVS) || self.has(THIRD_UVS + 1)
    }

    pub(super) fn of_position(self) -> Self {
        Self(self.0 & (((1 << NORMALS) - 1) | BUNDLED))
    }

    pub(super) fn bundled(self) -> Self {
        Self(self.0 | BUNDLED)
    }

    pub(crate) fn is_bundled(self) -> bool {
        self.0 & BUNDLED != 0
    }

    /// The layouts of the streams that hold any attribute.
    pub(super) fn layouts(self) -> impl Iterator<Item = VertexLayout> {
        let layouts = STREAMS.into_iter().map(move |stream| {
            let present = stream.filter(|&index| self.has(index)).map(|index| ATTRIBUTES[index]);
            present.fold(VertexLayout::per_vertex(), |layout, (location, _, format)| {
                layout.attribute(location, format)
            })
        });
        layouts.filter(|layout| layout.stride() > 0)
    }

    /// Adds the instance buffer, the vertex buffers and the flags that `engine::geometry` needs.
    pub(super) fn specialize(self, desc: PipelineDesc) -> PipelineDesc {
        let slots = if self.is_bundled() { VertexLayout::per_vertex() } else { VertexLayout::per_instance() };
        let desc = desc.vertex_buffer(slots.attribute(0, VertexFormat::Uint32));
        let flags = (0..ATTRIBUTES.len()).filter(|&index| self.has(index)).map(|index| ATTRIBUTES[index].1);
        flags
            .filter(|flag| !flag.is_empty())
            .fold(self.layouts().fold(desc, PipelineDesc::vertex_buffer), |desc, flag| desc.flag(flag, true))
    }
}

fn morphs_surface(mesh: &Mesh) -> bool {
    mesh.morph_targets()
        .iter()
        .any(|target| !target.colors.is_empty() || target.uvs.iter().any(|uvs| !uvs.is_empty()))
}

/// A mesh's morph texels for `object_data`, and where each vertex's texels start. Most targets move few vertices, so
/// zeros are left out.
pub(super) fn morph_texels(mesh: &Mesh) -> (Vec<[u32; 4]>, Vec<u32>) {
    let (mut texels, mut starts, has_surface) = (Vec::new(), Vec::new(), morphs_surface(mesh));
    for vertex in (0..mesh.positions().len()).take_while(|_| !mesh.morph_targets().is_empty()) {
        starts.push(texels.len() as u32);
        for (index, target) in (0..).zip(mesh.morph_targets()) {
            let deltas @ [position, normal, tangent] = [&target.positions, &target.normals, &target.tangents]
                .map(|deltas| deltas.get(vertex).copied().unwrap_or_default());
            let uvs = |set: usize| target.uvs[set].get(vertex).copied().unwrap_or_default();
            let surface = [
                target.colors.get(vertex).copied().unwrap_or_default(),
                (uvs(0), uvs(1)).into(),
                (uvs(2), uvs(3)).into(),
            ];
            if deltas != [Vec3::ZERO; 3] || surface != [Vec4::ZERO; 3] {
                let bits = (tangent * 255.0 + 512.5).as_uvec3().min(glam::UVec3::splat(1023));
                let texel =
                    |delta: Vec3, last| [delta.x.to_bits(), delta.y.to_bits(), delta.z.to_bits(), last];
                texels.extend([texel(position, index), texel(normal, bits.x | bits.y << 10 | bits.z << 20)]);
                texels.extend(surface.into_iter().filter(|_| has_surface).map(bytemuck::cast::<_, [u32; 4]>));
            }
        }
    }
    starts.push(texels.len() as u32);
    (texels, starts)
}

/// One attribute of some vertices.
type Column<'m> = Cow<'m, [u32]>;

fn packed<T: Copy, const N: usize>(values: &[T], pack: impl Fn(T) -> [u32; N]) -> Column<'static> {
    values.iter().flat_map(|&value| pack(value)).collect()
}

fn direction(vector: Vec3, w: f32) -> [u32; 2] {
    bytemuck::cast(
        (vector.normalize_or_zero().extend(w) * f32::from(i16::MAX))
            .round()
            .to_array()
            .map(|part| part as i16),
    )
}

fn short_uv(uv: Vec2) -> [u32; 1] {
    bytemuck::cast((uv * f32::from(u16::MAX)).round().to_array().map(|part| part as u16))
}

/// Where each vertex's morph texels start in `object_data`, and where the last one's end.
pub(super) type MorphStarts = [u32];

impl Attributes {
    /// A mesh's attributes. UVs take 16 bits if all lie within the texture.
    pub(super) fn of(mesh: &Mesh) -> Self {
        let is_short = |uvs: &[Vec2]| uvs.iter().all(|&uv| uv == uv.clamp(Vec2::ZERO, Vec2::ONE));
        let ([uv0, uv1], sets) =
            ([UvSet::First, UvSet::Second].map(|set| mesh.uvs(set).map(is_short)), mesh.influences().len());
        let present: [bool; ATTRIBUTES.len()] = [
            true,
            sets > 0,
            sets > 0,
            sets > 1,
            sets > 1,
            !mesh.morph_targets().is_empty() && !morphs_surface(mesh),
            morphs_surface(mesh),
            mesh.normals().is_some(),
            uv0 == Some(true),
            uv0 == Some(false),
            uv1 == Some(true),
            uv1 == Some(false),
            mesh.tangents().is_some(),
            mesh.colors().is_some(),
            mesh.uvs(UvSet::Third).is_some(),
            mesh.uvs(UvSet::Fourth).is_some(),
        ];
        Self((0..).zip(present).map(|(index, is_present)| u32::from(is_present) << index).sum())
    }

    /// Each stream's words for some of a mesh's vertices.
    pub(super) fn interleave(
        self,
        mesh: &Mesh,
        morphs: &MorphStarts,
        vertices: Range<usize>,
    ) -> [Vec<u32>; 2] {
        fn part<'m, T>(all: Option<&'m [T]>, vertices: &Range<usize>) -> &'m [T] {
            all.map_or(&[], |all| &all[vertices.clone()])
        }
        let influences = |set: usize| &mesh.influences()[set][vertices.clone()];
        let uvs = |index: usize| {
            let set = ["uv0", "uv1", "uv2", "uv3"].iter().position(|&flag| flag == ATTRIBUTES[index].1);
            part(set.and_then(|set| mesh.uvs(UvSet::ALL[set])), &vertices)
        };
        let column = |index: usize| -> Column {
            match index {
                0 => cast_slice(&mesh.positions()[vertices.clone()]).into(),
                1 | 3 => packed(influences(index / 2), |one| bytemuck::cast::<_, [u32; 2]>(one.joints)),
                2 | 4 => packed(influences(index / 2 - 1), |one| one.weights.map(f32::to_bits)),
                5 | 6 => morphs[vertices.start..=vertices.end].windows(2).flatten().copied().collect(),
                NORMALS => packed(part(mesh.normals(), &vertices), |normal| direction(normal, 0.0)),
                8 | 10 => packed(uvs(index), short_uv),
                9 | 11 | THIRD_UVS.. => cast_slice(uvs(index)).into(),
                12 => {
                    packed(part(mesh.tangents(), &vertices), |[x, y, z, w]| direction(Vec3::new(x, y, z), w))
                }
                _ => cast_slice(part(mesh.colors(), &vertices)).into(),
            }
        };
        STREAMS.map(|stream| {
            let columns: Vec<_> = stream
                .filter(|&index| self.has(index))
                .map(|index| (column(index), ATTRIBUTES[index].2.size() as usize / 4))
                .collect();
            let mut interleaved = Vec::with_capacity(columns.iter().map(|(words, _)| words.len()).sum());
            for vertex in 0..vertices.len() {
                columns.iter().for_each(|(words, width)| {
                    interleaved.extend_from_slice(&words[vertex * width..][..*width])
                });
            }
            interleaved
        })
    }
}
