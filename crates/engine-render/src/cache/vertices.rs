//! A mesh in the form that `modules/geometry.wesl` and `modules/deform.wesl` read.

use std::borrow::Cow;

use bytemuck::{Pod, cast_slice};
use engine_resources::{PipelineDesc, VertexFormat, VertexLayout};
use engine_scene::{Mesh, UvSet};
use glam::{Vec2, Vec3};

/// Each attribute's `@location`, shader flag and format. A mesh has one or neither of two with the same location.
const ATTRIBUTES: [(u32, &str, VertexFormat); 13] = [
    (1, "", VertexFormat::Float32x3),
    (7, "skinned", VertexFormat::Uint16x4),
    (8, "", VertexFormat::Float32x4),
    (9, "eight_joints", VertexFormat::Uint16x4),
    (10, "", VertexFormat::Float32x4),
    (11, "morphed", VertexFormat::Uint32x2),
    (2, "normals", VertexFormat::Snorm16x4),
    (3, "uv0", VertexFormat::Unorm16x2),
    (3, "uv0", VertexFormat::Float32x2),
    (4, "uv1", VertexFormat::Unorm16x2),
    (4, "uv1", VertexFormat::Float32x2),
    (5, "tangents", VertexFormat::Snorm16x4),
    (6, "colors", VertexFormat::Float32x4),
];

/// The attributes before this place a vertex. They have a stream of their own, which is all that a depth pass reads.
const NORMALS: usize = 6;
const STREAMS: [std::ops::Range<usize>; 2] = [0..NORMALS, NORMALS..ATTRIBUTES.len()];

/// Which attributes a mesh has, as a bit for each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Attributes(u16);

impl Attributes {
    fn has(self, index: usize) -> bool {
        self.0 >> index & 1 == 1
    }

    pub(super) fn has_normals(self) -> bool {
        self.has(NORMALS)
    }

    pub(super) fn of_position(self) -> Self {
        Self(self.0 & ((1 << NORMALS) - 1))
    }

    /// Those of its streams that hold anything.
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
        let desc = desc.vertex_buffer(VertexLayout::per_instance().attribute(0, VertexFormat::Uint32));
        let flags = (0..ATTRIBUTES.len()).filter(|&index| self.has(index)).map(|index| ATTRIBUTES[index].1);
        flags
            .filter(|flag| !flag.is_empty())
            .fold(self.layouts().fold(desc, PipelineDesc::vertex_buffer), |desc, flag| desc.flag(flag, true))
    }
}

/// Its morph targets' texels of `object_data`, and where each vertex's start. Most targets move few vertices, so zeros are left out.
pub(super) fn morph_texels(mesh: &Mesh) -> (Vec<[u32; 4]>, Vec<u32>) {
    let (mut texels, mut starts) = (Vec::new(), Vec::new());
    for vertex in (0..mesh.positions().len()).take_while(|_| !mesh.morph_targets().is_empty()) {
        starts.push(texels.len() as u32);
        for (index, target) in (0..).zip(mesh.morph_targets()) {
            let deltas @ [position, normal, tangent] = [&target.positions, &target.normals, &target.tangents]
                .map(|deltas| deltas.get(vertex).copied().unwrap_or_default());
            if deltas != [Vec3::ZERO; 3] {
                let bits = (tangent * 255.0 + 512.5).as_uvec3().min(glam::UVec3::splat(1023));
                let texel =
                    |delta: Vec3, last| [delta.x.to_bits(), delta.y.to_bits(), delta.z.to_bits(), last];
                texels.extend([texel(position, index), texel(normal, bits.x | bits.y << 10 | bits.z << 20)]);
            }
        }
    }
    starts.push(texels.len() as u32);
    (texels, starts)
}

/// One attribute of every vertex.
type Column<'m> = Option<Cow<'m, [u32]>>;

fn plain<T: Pod>(values: Option<&[T]>) -> Column<'_> {
    values.map(|values| cast_slice(values).into())
}

fn packed<T: Copy, const N: usize>(values: Option<&[T]>, pack: impl Fn(T) -> [u32; N]) -> Column<'static> {
    values.map(|values| values.iter().flat_map(|&value| pack(value)).collect())
}

fn direction(vector: Vec3, w: f32) -> [u32; 2] {
    bytemuck::cast(
        (vector.normalize_or_zero().extend(w) * f32::from(i16::MAX))
            .round()
            .to_array()
            .map(|part| part as i16),
    )
}

/// In 16 bits if all lie within the texture, and otherwise as they are.
fn uvs(values: Option<&[Vec2]>) -> [Column<'_>; 2] {
    let fits = values.is_some_and(|all| all.iter().all(|&uv| uv == uv.clamp(Vec2::ZERO, Vec2::ONE)));
    let pack = |uv: Vec2| {
        bytemuck::cast::<_, [u32; 1]>((uv * f32::from(u16::MAX)).round().to_array().map(|part| part as u16))
    };
    [packed(values.filter(|_| fits), pack), plain(values.filter(|_| !fits))]
}

/// Each stream's words. `morph_starts` is from [`morph_texels`], whose texels lie from `first_morph_texel`.
pub(super) fn interleave(
    mesh: &Mesh,
    morph_starts: &[u32],
    first_morph_texel: u32,
) -> (Attributes, [Vec<u32>; 2]) {
    let influences = |set: usize| mesh.influences().get(set).map(|all| &all[..]);
    let joints = |set| packed(influences(set), |one| bytemuck::cast::<_, [u32; 2]>(one.joints));
    let weights = |set| packed(influences(set), |one| one.weights.map(f32::to_bits));
    let [[short_uv0, uv0], [short_uv1, uv1]] = [UvSet::First, UvSet::Second].map(|set| uvs(mesh.uvs(set)));
    let columns: [Column; ATTRIBUTES.len()] = [
        plain(Some(mesh.positions())),
        joints(0),
        weights(0),
        joints(1),
        weights(1),
        (morph_starts.len() > 1)
            .then(|| morph_starts.windows(2).flatten().map(|start| start + first_morph_texel).collect()),
        packed(mesh.normals(), |normal| direction(normal, 0.0)),
        short_uv0,
        uv0,
        short_uv1,
        uv1,
        packed(mesh.tangents(), |[x, y, z, w]| direction(Vec3::new(x, y, z), w)),
        plain(mesh.colors()),
    ];
    let count = mesh.positions().len();
    let streams = STREAMS.map(|stream| {
        let columns: Vec<_> =
            columns[stream].iter().flatten().map(|words| (words, words.len() / count)).collect();
        let mut interleaved = Vec::with_capacity(columns.iter().map(|(words, _)| words.len()).sum());
        for vertex in 0..count {
            columns
                .iter()
                .for_each(|&(words, width)| interleaved.extend_from_slice(&words[vertex * width..][..width]));
        }
        interleaved
    });
    (
        Attributes((0..).zip(&columns).map(|(index, column)| u16::from(column.is_some()) << index).sum()),
        streams,
    )
}
