//! Decodes a primitive to a mesh.

use std::cell::Cell;

use engine_scene::{Influences, Mesh, MorphTarget, SceneError, Topology, UvSet};
use glam::Vec3;

use super::{
    document::Document,
    json::{Index, get, items, read, valid},
    primitive::Planned,
    schema::{Accessor, Mode, Primitive},
    tangents,
};
use crate::{
    Problem,
    error::{Context, malformed},
};

/// Converts the indices of strips, fans and loops to lists.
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

/// The vertices that a primitive uses: from its accessors, or from its Draco stream where that has them.
struct Vertices<'v> {
    document: &'v Document<'v>,
    primitive: &'v Primitive,
    #[cfg(feature = "draco")]
    draco: Option<super::draco::Decoded>,
    /// The number of vertices in each of the primitive's accessors. Other primitives may use those that `used` lacks.
    listed: usize,
    used: Vec<u32>,
    /// Whether a NaN or an infinity has been replaced by 0.
    has_mended: Cell<bool>,
}

impl<'v> Vertices<'v> {
    /// A primitive's vertices, its topology, and its indices into the used vertices.
    async fn new(
        document: &'v Document<'v>,
        primitive: &'v Primitive,
        positions: Index<Accessor>,
    ) -> Result<(Self, Topology, Vec<u32>), Problem> {
        let listed = get(&document.root.accessors, positions, "accessor")?.count;
        let mut vertices = Self {
            document,
            primitive,
            #[cfg(feature = "draco")]
            draco: super::draco::Decoded::of(document, primitive).await?,
            listed: listed.try_into().unwrap_or(usize::MAX),
            used: Vec::new(),
            has_mended: false.into(),
        };
        let (topology, mut indices) = vertices.list()?;
        if let Some(&index) = indices.iter().max().filter(|&&index| index as usize >= vertices.listed) {
            return Err(SceneError::IndexOutOfRange { index, vertices: vertices.listed }.into());
        }
        vertices.used = renumber(&mut indices, vertices.listed);
        Ok((vertices, topology, indices))
    }

    fn list(&mut self) -> Result<(Topology, Vec<u32>), Problem> {
        #[cfg(feature = "draco")]
        if let Some(draco) = &mut self.draco {
            self.listed = draco.vertices();
            return Ok((Topology::Triangles, draco.take_indices()));
        }
        let indices = match self.primitive.indices {
            Some(accessor) => self.document.indices(accessor)?,
            None => self
                .document
                .spend((self.listed as u64).saturating_mul(4))
                .map(|()| (0..self.listed as u32).collect())?,
        };
        Ok(as_list(valid(self.primitive.mode, "mode")?, indices))
    }

    fn of_accessor<const N: usize>(
        &self,
        index: Index<Accessor>,
        optional_last: bool,
    ) -> Result<Vec<[f32; N]>, Problem> {
        let count = get(&self.document.root.accessors, index, "accessor")?.count;
        if count != self.listed as u64 {
            return Err(malformed(format_args!(
                "it has {} vertices, and accessor {index} has {count}",
                self.listed
            )));
        }
        self.document.some_vectors(index, optional_last, Some(&self.used))
    }

    fn as_written<const N: usize>(&self, semantic: &str) -> Result<Option<Vec<[f32; N]>>, Problem> {
        let Some(accessor) = self.primitive.attributes.get(semantic) else {
            return Ok(None);
        };
        #[cfg(feature = "draco")]
        if let Some(all) =
            self.draco.as_ref().and_then(|draco| draco.attribute(self.document, semantic, accessor))
        {
            return all.map(|all| {
                Some(self.used.iter().filter_map(|&index| all.get(index as usize).copied()).collect())
            });
        }
        self.of_accessor(accessor, semantic.starts_with("COLOR")).map(Some)
    }

    fn mend(&self, numbers: &mut [f32]) {
        for number in numbers.iter_mut().filter(|number| !number.is_finite()) {
            *number = 0.0;
            self.has_mended.set(true);
        }
    }

    fn attribute<const N: usize>(&self, semantic: &str) -> Result<Option<Vec<[f32; N]>>, Problem> {
        let mut values = self.as_written(semantic)?;
        values.iter_mut().for_each(|values| self.mend(values.as_flattened_mut()));
        Ok(values)
    }

    /// A morph target's displacements of one attribute, which are empty if the target lacks it.
    fn deltas<const N: usize, T: From<[f32; N]>>(
        &self,
        target: &serde_json::Value,
        name: &str,
    ) -> Result<Vec<T>, Problem> {
        let Some(index) = read(target, &format!("/{name}"))?.map(Index::new) else { return Ok(Vec::new()) };
        let mut values = self.of_accessor::<N>(index, N == 4)?;
        if N == 4 && valid(get(&self.document.root.accessors, index, "accessor")?.width, "type")?.0 < N {
            values.iter_mut().for_each(|color| color[N - 1] = 0.0);
        }
        self.mend(values.as_flattened_mut());
        Ok(convert(values))
    }
}

/// Returns the vertices that are used, in order, and remaps the indices to them.
fn renumber(indices: &mut [u32], listed: usize) -> Vec<u32> {
    // A remap table is quicker than sorting, unless a few vertices are taken from a long list.
    if listed / 8 > indices.len() {
        let mut used = indices.to_vec();
        used.sort_unstable();
        used.dedup();
        indices.iter_mut().for_each(|index| *index = used.partition_point(|earlier| earlier < index) as u32);
        return used;
    }
    let mut places = vec![0; listed];
    indices.iter().for_each(|&index| places[index as usize] = 1);
    let used: Vec<u32> = (0..listed as u32).filter(|&vertex| places[vertex as usize] == 1).collect();
    (0..).zip(&used).for_each(|(place, &vertex)| places[vertex as usize] = place);
    indices.iter_mut().for_each(|index| *index = places[*index as usize]);
    used
}

fn convert<T: From<A>, A>(values: Vec<A>) -> Vec<T> {
    values.into_iter().map(T::from).collect()
}

/// A primitive's mesh, or `None` if it has nothing to draw; and a warning if its vertices were repaired.
pub(super) async fn decode(
    document: &Document<'_>,
    planned: &Planned<'_>,
) -> Result<(Option<Mesh>, Option<&'static str>), Problem> {
    let Some(positions) = planned.primitive.attributes.get("POSITION") else {
        return Ok((None, None));
    };
    let (vertices, topology, mut indices) = Vertices::new(document, planned.primitive, positions).await?;
    let mut positions: Vec<Vec3> = convert(vertices.as_written::<3>("POSITION")?.unwrap_or_default());
    let is_torn = positions.iter().any(|position| !position.is_finite());
    if is_torn {
        let is_sound = |corners: &&[u32]| {
            corners.iter().all(|&index| positions.get(index as usize).is_some_and(|at| at.is_finite()))
        };
        indices = indices.chunks(topology as usize).filter(is_sound).flatten().copied().collect();
        positions
            .iter_mut()
            .filter(|position| !position.is_finite())
            .for_each(|position| *position = Vec3::ZERO);
    }
    let mesh = (!indices.is_empty())
        .then(|| with_attributes(Mesh::of(topology, positions, indices)?, &vertices, planned))
        .transpose()?;
    let warnings = [
        (is_torn, "a position is NaN or infinite, and what touches it was left out"),
        (vertices.has_mended.get(), "an attribute is NaN or infinite, and was taken as 0"),
    ];
    let warning = warnings.into_iter().find_map(|(applies, warning)| applies.then_some(warning));
    drop(vertices);
    let Some(mut mesh) = mesh else { return Ok((None, warning)) };
    let lacks_tangents = mesh.tangents().is_none() && mesh.topology() == Topology::Triangles;
    if let Some((set, transform)) = planned.wants.tangents.filter(|_| lacks_tangents) {
        mesh = tangents::generate(document, mesh, set, transform).await?;
    }
    Ok((Some(if planned.wants.is_blended { mesh.inside_out() } else { mesh }), warning))
}

fn with_attributes(
    mut mesh: Mesh,
    vertices: &Vertices,
    Planned { json, wants, .. }: &Planned,
) -> Result<Mesh, Problem> {
    if let Some(normals) = vertices.attribute::<3>("NORMAL")? {
        mesh = mesh.with_normals(convert(normals))?;
        // glTF ignores tangents that come without normals.
        if let Some(tangents) = vertices.attribute("TANGENT")? {
            mesh = mesh.with_tangents(tangents)?;
        }
    }
    let sets = || UvSet::ALL.into_iter().filter_map(|set| Some((set, wants.sets[set as usize]?)));
    for (set, written) in sets() {
        if let Some(uvs) = vertices.attribute::<2>(&format!("TEXCOORD_{written}"))? {
            mesh = mesh.with_uvs(set, convert(uvs))?;
        }
    }
    if let Some(colors) = vertices.attribute("COLOR_0")? {
        mesh = mesh.with_colors(colors)?;
    }
    let influences = influences(vertices)?;
    if !influences.is_empty() {
        mesh = mesh.with_influences(influences)?;
    }
    let target = |(index, written)| {
        let read = || {
            let target = MorphTarget::new(vertices.deltas::<3, _>(written, "POSITION")?)
                .normals(vertices.deltas::<3, _>(written, "NORMAL")?)
                .tangents(vertices.deltas::<3, _>(written, "TANGENT")?)
                .colors(vertices.deltas::<4, _>(written, "COLOR_0")?);
            sets().try_fold(target, |target, (set, number)| {
                Ok::<_, Problem>(
                    target.uvs(set, vertices.deltas::<2, _>(written, &format!("TEXCOORD_{number}"))?),
                )
            })
        };
        read().in_part(format_args!("morph target {index}"))
    };
    Ok(mesh.with_morph_targets(
        items(json, "targets")?.iter().enumerate().map(target).collect::<Result<_, _>>()?,
    )?)
}

/// The joints and weights of each vertex. A vertex with more than eight influences keeps the strongest eight.
fn influences(vertices: &Vertices) -> Result<Vec<Vec<Influences>>, Problem> {
    let mut sets: Vec<Vec<Influences>> = Vec::new();
    for set in 0.. {
        let joints = vertices.attribute::<4>(&format!("JOINTS_{set}"))?;
        let Some((joints, weights)) = joints.zip(vertices.attribute(&format!("WEIGHTS_{set}"))?) else {
            break;
        };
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
            pulls.as_flattened_mut().sort_by_cached_key(|pull| u64::from(!pull.1.max(0.0).abs().to_bits()));
            [*first, *second, _] = pulls
                .map(|four| Influences { joints: four.map(|pull| pull.0), weights: four.map(|pull| pull.1) });
        }
    }
    Ok(sets)
}
