use engine_scene::{Influences, Mesh, MorphTarget, Topology, UvSet};
use gltf::json::{
    mesh::{Mode, Primitive, Semantic},
    validation::Checked,
};

use super::{
    document::{Document, valid},
    material, tangents,
};
use crate::Problem;

/// Strips, fans and loops become plain lists.
fn as_list(mode: Mode, mut indices: Vec<u32>) -> (Topology, Vec<u32>) {
    let topology = match mode {
        Mode::Points => Topology::Points,
        Mode::Lines | Mode::LineLoop | Mode::LineStrip => Topology::Lines,
        Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan => Topology::Triangles,
    };
    if mode == Mode::LineLoop && indices.len() > 2 {
        indices.push(indices[0]);
    }
    let list = match mode {
        Mode::LineLoop | Mode::LineStrip => indices.windows(2).flatten().copied().collect(),
        Mode::TriangleStrip => {
            let triangles = indices.windows(3).enumerate();
            triangles
                .flat_map(|(index, three)| [three[0], three[1 + index % 2], three[2 - index % 2]])
                .collect()
        }
        Mode::TriangleFan => indices.windows(3).flat_map(|three| [three[1], three[2], indices[0]]).collect(),
        Mode::Points | Mode::Lines | Mode::Triangles => {
            indices.truncate(indices.len() - indices.len() % topology as usize);
            indices
        }
    };
    (topology, list)
}

/// Where a primitive's vertices come from: its accessors, or its Draco stream where that has them.
struct Vertices<'v> {
    document: &'v Document<'v>,
    primitive: &'v Primitive,
    #[cfg(feature = "draco")]
    draco: Option<super::draco::Decoded>,
}

impl<'v> Vertices<'v> {
    fn new(document: &'v Document, primitive: &'v Primitive) -> Result<Self, Problem> {
        #[cfg(feature = "draco")]
        let draco = super::draco::Decoded::of(document, primitive)?;
        Ok(Self {
            document,
            primitive,
            #[cfg(feature = "draco")]
            draco,
        })
    }

    fn attribute<const N: usize>(&self, semantic: Semantic) -> Result<Option<Vec<[f32; N]>>, Problem> {
        let Some(&accessor) = self.primitive.attributes.get(&Checked::Valid(semantic.clone())) else {
            return Ok(None);
        };
        #[cfg(feature = "draco")]
        if let Some(values) =
            self.draco.as_ref().and_then(|draco| draco.attribute(self.document, &semantic, accessor))
        {
            return values.map(Some);
        }
        self.document.vectors(accessor, matches!(semantic, Semantic::Colors(_))).map(Some)
    }

    fn list(&self, vertices: usize) -> Result<(Topology, Vec<u32>), Problem> {
        #[cfg(feature = "draco")]
        if let Some(draco) = &self.draco {
            return Ok((Topology::Triangles, draco.indices()));
        }
        let indices = self
            .primitive
            .indices
            .map_or_else(|| Ok((0..vertices as u32).collect()), |accessor| self.document.indices(accessor))?;
        Ok(as_list(*valid(&self.primitive.mode, "mode")?, indices))
    }
}

fn convert<T: From<A>, A>(values: Vec<A>) -> Vec<T> {
    values.into_iter().map(T::from).collect()
}

/// `None` for a primitive that has nothing to draw.
pub(super) fn decode(document: &Document, primitive: &Primitive) -> Result<Option<Mesh>, Problem> {
    let vertices = Vertices::new(document, primitive)?;
    let Some(positions) = vertices.attribute::<3>(Semantic::Positions)? else { return Ok(None) };
    let (topology, indices) = vertices.list(positions.len())?;
    if indices.is_empty() {
        return Ok(None);
    }

    let mut mesh = Mesh::of(topology, convert(positions), indices)?;
    if let Some(normals) = vertices.attribute::<3>(Semantic::Normals)? {
        mesh = mesh.with_normals(convert(normals))?;
        // glTF ignores tangents that come without normals.
        if let Some(tangents) = vertices.attribute(Semantic::Tangents)? {
            mesh = mesh.with_tangents(tangents)?;
        }
    }
    for set in [UvSet::First, UvSet::Second] {
        if let Some(uvs) = vertices.attribute::<2>(Semantic::TexCoords(set as u32))? {
            mesh = mesh.with_uvs(set, convert(uvs))?;
        }
    }
    if let Some(colors) = vertices.attribute(Semantic::Colors(0))? {
        mesh = mesh.with_colors(colors)?;
    }
    let influences = influences(&vertices)?;
    if !influences.is_empty() {
        mesh = mesh.with_influences(influences)?;
    }
    mesh = mesh.with_morph_targets(morph_targets(document, primitive)?)?;
    match material::normal_uv_set(document, primitive) {
        Some(set) if mesh.tangents().is_none() && topology == Topology::Triangles => {
            Ok(Some(tangents::generate(document, mesh, set)?))
        }
        _ => Ok(Some(mesh)),
    }
}

/// Of more than eight influences, a vertex keeps its strongest.
fn influences(vertices: &Vertices) -> Result<Vec<Vec<Influences>>, Problem> {
    let mut sets: Vec<Vec<Influences>> = Vec::new();
    for set in 0.. {
        let joints = vertices.attribute::<4>(Semantic::Joints(set))?;
        let Some((joints, weights)) = joints.zip(vertices.attribute(Semantic::Weights(set))?) else { break };
        let pair = |(joints, weights): ([f32; 4], _)| Influences {
            joints: joints.map(|joint| joint as u16),
            weights,
        };
        let read = joints.into_iter().zip(weights).map(pair);
        let [first, second] = &mut sets[..] else {
            sets.push(read.collect());
            continue;
        };
        for ((first, second), more) in first.iter_mut().zip(second).zip(read) {
            let mut pulls = [*first, *second, more]
                .map(|set| [0, 1, 2, 3].map(|index| (set.joints[index], set.weights[index])));
            pulls.as_flattened_mut().sort_by(|a, b| b.1.total_cmp(&a.1));
            [*first, *second, _] = pulls
                .map(|four| Influences { joints: four.map(|pull| pull.0), weights: four.map(|pull| pull.1) });
        }
    }
    Ok(sets)
}

fn morph_targets(document: &Document, primitive: &Primitive) -> Result<Vec<MorphTarget>, Problem> {
    let deltas = |accessor: Option<_>| {
        accessor.map_or(Ok(Vec::new()), |accessor| document.vectors::<3>(accessor, false).map(convert))
    };
    let targets = primitive.targets.iter().flatten();
    targets
        .map(|target| {
            Ok(MorphTarget::new(deltas(target.positions)?)
                .normals(deltas(target.normals)?)
                .tangents(deltas(target.tangents)?))
        })
        .collect()
}
