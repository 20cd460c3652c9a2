//! Indirect light that was settled once, and saved. Nothing here uses the ray tracer.

mod file;
mod level;
mod tiles;

use std::{cell::RefCell, sync::Arc};

use engine_render::{Needs, Pass, Result, View};
use engine_resources::Gpu;
use engine_scene::Scene;
pub use file::BakedLightError;
use file::Contents;
use level::Landmarks;

use super::{
    atlas::{Atlas, Lookup},
    grid::{Grid, Region},
};

/// A level's indirect light, as `Engine::bake_light` or `viewer bake` settled it. As a pass it lights every view from
/// the first frame on, and traces nothing. In [`IndirectLight::baked`](super::IndirectLight::baked) it is the light that
/// the tracer goes on from. A clone shares the data.
#[derive(Clone)]
pub struct BakedLight(Arc<Contents>);

impl std::fmt::Debug for BakedLight {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("BakedLight").field("probes", &self.probes()).finish_non_exhaustive()
    }
}

/// Two are equal if they share their data.
impl PartialEq for BakedLight {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl BakedLight {
    /// Opens a file's bytes for a scene, which must already hold the level that they were baked from.
    pub fn from_bytes(bytes: &[u8], scene: &Scene) -> Result<Self, BakedLightError> {
        let contents = Contents::from_bytes(bytes)?;
        contents.landmarks.find_in(scene)?;
        Ok(Self(Arc::new(contents)))
    }

    /// The bytes of its file.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.0.to_bytes()
    }

    /// Writes its file, which appears whole or not at all.
    #[cfg(not(target_arch = "wasm32"))]
    pub fn save(&self, path: impl AsRef<std::path::Path>) -> std::io::Result<()> {
        use std::io::Write;
        let path = std::path::absolute(path)?;
        // A file that is opened in the usual way gets the usual permissions.
        let mut draft = tempfile::Builder::new()
            .make_in(path.parent().unwrap_or(&path), |draft| std::fs::File::create_new(draft))?;
        draft.write_all(&self.to_bytes())?;
        draft.as_file().sync_all()?;
        Ok(draft.persist(path).map(drop)?)
    }

    /// The number of its probes.
    pub fn probes(&self) -> usize {
        self.0.grids.iter().map(Grid::count).sum()
    }

    /// The distance between its finest probes, in metres.
    pub fn spacing(&self) -> f32 {
        self.0.grids[0].spacing as f32
    }

    /// Packs an atlas's texels, as they were read back.
    pub(super) fn from_atlas(
        grids: Vec<Grid>,
        exposure: f32,
        volume: Region,
        texels: &[u8],
        scene: &Scene,
    ) -> Self {
        let tiles = tiles::pack(&bytemuck::pod_collect_to_vec(texels), grids.iter().map(Grid::count).sum());
        Self(Arc::new(Contents { grids, exposure, volume, landmarks: Landmarks::of(scene), tiles }))
    }

    pub(super) fn volume(&self) -> Region {
        self.0.volume
    }

    pub(super) fn upload(&self, gpu: &Gpu) -> Result<Atlas> {
        let atlas = Atlas { fade_in: 1.0, ..Atlas::new(gpu, self.0.grids.clone(), self.0.exposure)? };
        gpu.write_texture(&atlas.texture.region(), &tiles::unpack(&self.0.tiles, self.probes()))?;
        Ok(atlas)
    }
}

/// The GPU state of [`BakedLight`].
#[doc(hidden)]
pub struct State {
    lookup: Lookup,
    uploaded: RefCell<Option<(BakedLight, Atlas)>>,
}

impl Pass for BakedLight {
    type State = State;

    fn create(&self, _gpu: &Gpu) -> Result<State> {
        Ok(State { lookup: Lookup::new(), uploaded: None.into() })
    }

    fn needs(&self, _: &State) -> Needs {
        Needs::NOTHING
    }

    fn plan<'f>(&'f self, state: &'f State, view: &mut View<'f>) -> Result<()> {
        let mut uploaded = state.uploaded.borrow_mut();
        let atlas = match uploaded.take().filter(|(light, _)| light == self) {
            Some((_, atlas)) => atlas,
            None => self.upload(view.gpu())?,
        };
        uploaded.insert((self.clone(), atlas)).1.provide(view, &state.lookup)
    }
}
