//! A round of simplification as a task for a shipped site's worker.

use std::{borrow::Cow, sync::Arc};

use engine_scene::{Influences, Mesh, MorphTarget, SceneError, UvSet};
use engine_site::Task;
use glam::{Affine3A, Vec2, Vec3};
use serde::{Deserialize, Serialize};

use super::Round;
use crate::lod::{PlacedMesh, SimplifyJob};

/// The meshes of a round.
#[doc(hidden)]
#[derive(Serialize, Deserialize)]
pub struct LevelsTask<'m>(Vec<SentMesh<'m>>);

#[derive(Serialize, Deserialize)]
#[serde(bound = "T: bytemuck::Pod")]
struct List<'m, T: Clone>(#[serde(with = "engine_site::plain")] Cow<'m, [T]>);

/// What the simplifier reads of a mesh.
#[derive(Serialize, Deserialize)]
struct SentMesh<'m> {
    world: [f32; 12],
    positions: List<'m, Vec3>,
    indices: List<'m, u32>,
    normals: Option<List<'m, Vec3>>,
    uvs: [Option<List<'m, Vec2>>; 2],
    colors: Option<List<'m, [f32; 4]>>,
    influences: Vec<List<'m, Influences>>,
    morph_positions: Vec<List<'m, Vec3>>,
    is_layered: bool,
}

/// A level, as it comes back.
#[derive(Serialize, Deserialize)]
pub struct SentLevel {
    #[serde(with = "engine_site::plain")]
    indices: Vec<u32>,
    error: f32,
}

const UV_SETS: [UvSet; 2] = [UvSet::First, UvSet::Second];

impl SentMesh<'_> {
    fn placed(self) -> Result<PlacedMesh, SceneError> {
        let mut mesh = Mesh::new(self.positions.0.into(), self.indices.0.into())?;
        if let Some(normals) = self.normals {
            mesh = mesh.with_normals(normals.0.into())?;
        }
        for (set, uvs) in UV_SETS.into_iter().zip(self.uvs).filter_map(|(set, uvs)| Some((set, uvs?))) {
            mesh = mesh.with_uvs(set, uvs.0.into())?;
        }
        if let Some(colors) = self.colors {
            mesh = mesh.with_colors(colors.0.into())?;
        }
        if !self.influences.is_empty() {
            mesh = mesh.with_influences(self.influences.into_iter().map(|set| set.0.into()).collect())?;
        }
        mesh = mesh.with_morph_targets(
            self.morph_positions.into_iter().map(|deltas| MorphTarget::new(deltas.0.into())).collect(),
        )?;
        let mesh = Arc::new(if self.is_layered { mesh.inside_out() } else { mesh });
        Ok(PlacedMesh { mesh, world: Affine3A::from_cols_array(&self.world) })
    }
}

impl Task for LevelsTask<'_> {
    const NAME: &'static str = "levels";
    type Output = Vec<Vec<SentLevel>>;

    fn run(self) -> Self::Output {
        let meshes = self.0.into_iter().map(SentMesh::placed).collect::<Result<_, _>>().unwrap_or_default();
        let of_mesh = |levels: Vec<engine_scene::DetailLevel>| {
            levels.into_iter().map(|level| SentLevel { indices: level.indices, error: level.error }).collect()
        };
        Round::new(meshes).poll(true).unwrap_or_default().into_iter().map(of_mesh).collect()
    }
}

#[cfg(target_arch = "wasm32")]
pub(super) use in_worker::begin as begin_in_worker;

#[cfg(target_arch = "wasm32")]
mod in_worker {
    use engine_scene::DetailLevel;
    use futures_util::{FutureExt, future::LocalBoxFuture};

    use super::{LevelsTask, List, SentLevel, SentMesh, UV_SETS};
    use crate::lod::{PlacedMesh, SimplifyJob};

    struct InWorker(LocalBoxFuture<'static, Vec<Vec<DetailLevel>>>);

    /// A page cannot wait for a worker.
    impl SimplifyJob for InWorker {
        fn poll(&mut self, _must_wait: bool) -> Option<Vec<Vec<DetailLevel>>> {
            (&mut self.0).now_or_never()
        }
    }

    fn list<T: Clone>(items: &[T]) -> List<'_, T> {
        List(items.into())
    }

    fn sent(PlacedMesh { mesh, world }: &PlacedMesh) -> SentMesh<'_> {
        SentMesh {
            world: world.to_cols_array(),
            positions: list(mesh.positions()),
            indices: list(mesh.indices()),
            normals: mesh.normals().map(list),
            uvs: UV_SETS.map(|set| mesh.uvs(set).map(list)),
            colors: mesh.colors().map(list),
            influences: mesh.influences().iter().map(|set| list(set)).collect(),
            morph_positions: mesh.morph_targets().iter().map(|target| list(&target.positions)).collect(),
            is_layered: mesh.is_layered(),
        }
    }

    pub(in super::super) fn begin(meshes: Vec<PlacedMesh>) -> Box<dyn SimplifyJob> {
        let levels = async move {
            let outcome = engine_site::run_in_worker(LevelsTask(meshes.iter().map(sent).collect())).await;
            let sent = outcome.inspect_err(|error| log::warn!("no levels of detail are made: {error}"));
            let of_mesh = |levels: Vec<SentLevel>| {
                levels.into_iter().map(|level| DetailLevel::new(level.indices, level.error)).collect()
            };
            sent.unwrap_or_default().into_iter().map(of_mesh).collect()
        };
        Box::new(InWorker(Box::pin(engine_site::spawned(levels))))
    }
}
