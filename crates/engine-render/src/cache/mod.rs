//! The scene on the GPU. Only what has changed since the last frame is uploaded.

mod albedo_table;
mod batches;
mod environment;
mod materials;
mod meshes;
mod objects;
mod records;
mod textures;

pub(crate) use batches::{Batch, BatchId};
use engine_resources::{Encoder, Gpu, Resource, SamplerDesc, Texture};
use engine_scene::{Revision, Scene, SceneId};
pub(crate) use environment::GpuEnvironment;
pub(crate) use objects::Objects;
#[cfg(test)]
pub(crate) use records::layout_test;

use crate::Result;

pub(crate) struct SceneCache {
    scene: SceneId,
    synced: Revision,
    meshes: meshes::Meshes,
    textures: textures::Textures,
    materials: materials::Materials,
    albedo_table: Texture,
    pub(crate) objects: Objects,
    pub(crate) environment: Option<GpuEnvironment>,
}

impl SceneCache {
    /// Brings a cache up to date, or makes one. A cache that fails halfway is not given back.
    pub(crate) fn synced(cache: Option<Self>, gpu: &Gpu, scene: &mut Scene) -> Result<Self> {
        let mut cache = match cache.filter(|cache| cache.scene == scene.id()) {
            Some(cache) => cache,
            None => Self::new(gpu, scene.id())?,
        };
        let now = scene.settle();
        // Mips and filtered environments are submitted here, since the frame itself may yet fail.
        let mut encoder = None::<Encoder>;
        let mut must_rebatch = false;
        if scene.assets_changed() > cache.synced {
            must_rebatch |= cache.meshes.sync(gpu, scene)?;
            cache.textures.sync(encoder.get_or_insert_with(|| gpu.encoder("scene")), scene, cache.synced)?;
            must_rebatch |= cache.materials.sync(gpu, scene, &cache.textures, cache.synced)?;
        }
        cache.objects.sync(gpu, scene, &cache.meshes, &cache.materials, cache.synced, must_rebatch)?;

        let map = scene.environment.as_ref().map(|environment| environment.map());
        if map != cache.environment.as_ref().map(|environment| &environment.map) {
            let encoder = encoder.get_or_insert_with(|| gpu.encoder("scene"));
            cache.environment = map.map(|map| GpuEnvironment::new(encoder, map)).transpose()?;
        }
        encoder.map(Encoder::submit).transpose()?;
        cache.synced = now;
        Ok(cache)
    }

    fn new(gpu: &Gpu, scene: SceneId) -> Result<Self> {
        Ok(Self {
            scene,
            synced: Revision::default(),
            meshes: meshes::Meshes::default(),
            textures: textures::Textures::default(),
            materials: materials::Materials::new(gpu)?,
            albedo_table: albedo_table::upload(gpu)?,
            objects: Objects::new(gpu)?,
            environment: None,
        })
    }

    /// What every step can bind by name.
    pub(crate) fn bindings(&self, gpu: &Gpu) -> Result<Vec<(&'static str, Resource)>> {
        let mut bindings = vec![
            ("instances", self.objects.buffer().into()),
            ("materials", self.materials.buffer().into()),
            ("albedo_table", (&self.albedo_table).into()),
            ("linear_sampler", gpu.sampler(SamplerDesc::LINEAR)?.into()),
        ];
        bindings.extend(
            self.environment.iter().map(|environment| ("reflections", (&environment.reflections).into())),
        );
        Ok(bindings)
    }
}
