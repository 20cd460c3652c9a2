//! A mesh in the form that `modules/geometry.wesl` and `modules/deform.wesl` read.

use std::borrow::Cow;

use bytemuck::cast_slice;
use engine_resources::{PipelineDesc, VertexFormat, VertexLayout};
use engine_scene::{Mesh, UvSet};
use glam::Vec3;

/// The attributes after the position, in `@location` order: the shader's flag, and the format.
const OPTIONAL: [(&str, VertexFormat); 10] = [
    ("normals", VertexFormat::Float32x3),
    ("uv0", VertexFormat::Float32x2),
    ("uv1", VertexFormat::Float32x2),
    ("tangents", VertexFormat::Float32x4),
    ("colors", VertexFormat::Float32x4),
    ("skinned", VertexFormat::Uint16x4),
    ("skinned", VertexFormat::Float32x4),
    ("eight_joints", VertexFormat::Uint16x4),
    ("eight_joints", VertexFormat::Float32x4),
    ("morphed", VertexFormat::Uint32x2),
];

/// Which optional attributes a mesh has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Attributes([bool; 10]);

impl Attributes {
    pub(super) fn layout(self) -> VertexLayout {
        let present = (2..).zip(OPTIONAL).zip(self.0).filter(|&(_, is_present)| is_present);
        let position = VertexLayout::per_vertex().attribute(1, VertexFormat::Float32x3);
        present.fold(position, |layout, ((location, (_, format)), _)| layout.attribute(location, format))
    }

    pub(super) fn has_normals(self) -> bool {
        self.0[0]
    }

    /// Adds the instance buffer, the vertex buffer and the flags that `engine::geometry` needs.
    pub(super) fn specialize(self, desc: PipelineDesc) -> PipelineDesc {
        let desc = desc
            .vertex_buffer(VertexLayout::per_instance().attribute(0, VertexFormat::Uint32))
            .vertex_buffer(self.layout());
        OPTIONAL
            .into_iter()
            .zip(self.0)
            .fold(desc, |desc, ((flag, _), is_present)| desc.flag(flag, is_present))
    }
}

/// The texels of `morph_data`, and where each vertex's start. Most targets move few vertices, so zeros are left out.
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

/// `morph_starts` is from [`morph_texels`], whose texels lie from `first_morph_texel`.
pub(super) fn interleave(
    mesh: &Mesh,
    morph_starts: &[u32],
    first_morph_texel: u32,
) -> (Attributes, Vec<u32>) {
    fn borrowed<T: bytemuck::Pod>(values: Option<&[T]>) -> Option<Cow<'_, [u32]>> {
        values.map(|values| cast_slice(values).into())
    }
    let influences = |set: usize| mesh.influences().get(set);
    let joints = |set| {
        influences(set)
            .map(|all| all.iter().flat_map(|one| bytemuck::cast::<_, [u32; 2]>(one.joints)).collect())
    };
    let weights =
        |set| influences(set).map(|all| all.iter().flat_map(|one| one.weights.map(f32::to_bits)).collect());
    let optional = [
        borrowed(mesh.normals()),
        borrowed(mesh.uvs(UvSet::First)),
        borrowed(mesh.uvs(UvSet::Second)),
        borrowed(mesh.tangents()),
        borrowed(mesh.colors()),
        joints(0),
        weights(0),
        joints(1),
        weights(1),
        (morph_starts.len() > 1)
            .then(|| morph_starts.windows(2).flatten().map(|start| start + first_morph_texel).collect()),
    ];
    let count = mesh.positions().len();
    let streams =
        [cast_slice(mesh.positions())].into_iter().chain(optional.iter().flatten().map(|words| &**words));
    let streams: Vec<(&[u32], _)> = streams.map(|words| (words, words.len() / count)).collect();
    let mut interleaved = Vec::with_capacity(streams.iter().map(|(words, _)| words.len()).sum());
    for vertex in 0..count {
        streams
            .iter()
            .for_each(|&(words, width)| interleaved.extend_from_slice(&words[vertex * width..][..width]));
    }
    (Attributes(optional.each_ref().map(Option::is_some)), interleaved)
}
