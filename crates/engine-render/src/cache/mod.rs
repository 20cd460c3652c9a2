//! The scene on the GPU. Only what has changed since the last frame is uploaded.

mod albedo_table;
mod attachments;
mod batches;
mod custom_code;
mod environment;
mod heap;
mod look;
mod materials;
mod meshes;
mod objects;
mod prefilter;
mod probes;
mod records;
mod textures;
mod vertices;

pub(crate) use batches::{Batch, BatchId, Batches, Detail};
use engine_resources::{Encoder, Gpu, Resource, SamplerDesc, Texture};
use engine_scene::{HandleKind, Revision, Scene, SceneError, SceneId, TextureId};
pub(crate) use environment::GpuEnvironment;
pub(crate) use objects::Objects;

use crate::Result;

pub(crate) struct SceneCache {
    scene: SceneId,
    synced: Revision,
    meshes: meshes::Meshes,
    textures: textures::Textures,
    materials: materials::Materials,
    attachments: attachments::Attachments,
    object_data: heap::Heap,
    pub(crate) probes: probes::Probes,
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
        let (after, mut is_outdated) = (cache.synced, false);
        cache.meshes.reshaped.clear();
        if scene.assets_changed() > after {
            is_outdated |= cache.meshes.sync(gpu, scene, after)?;
            cache.textures.sync(encoder.get_or_insert_with(|| gpu.encoder("scene")), scene, after)?;
            is_outdated |=
                cache.materials.sync(gpu, scene, &cache.textures, &mut cache.object_data, after)?;
        }
        cache.attachments.sync(scene, &mut cache.object_data, after);
        cache.object_data.upload(gpu)?;
        let parts = objects::Parts {
            scene,
            meshes: &cache.meshes,
            materials: &cache.materials,
            attachments: &cache.attachments,
        };
        cache.objects.sync(gpu, &parts, after, is_outdated)?;
        cache.probes.sync(gpu, scene)?;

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
        let mut object_data = heap::Heap::new(gpu, "object data")?;
        Ok(Self {
            scene,
            synced: Revision::default(),
            meshes: meshes::Meshes::new(gpu)?,
            textures: textures::Textures::default(),
            materials: materials::Materials::default(),
            attachments: attachments::Attachments::new(&mut object_data),
            object_data,
            probes: probes::Probes::new(gpu)?,
            objects: Objects::new(gpu)?,
            environment: None,
        })
    }

    pub(crate) fn texture(&self, id: TextureId) -> Result<&Texture> {
        Ok(self.textures.get(id).ok_or(SceneError::Stale(HandleKind::Texture))?)
    }

    /// What every step can bind by name.
    pub(crate) fn bindings(&self, gpu: &Gpu) -> Result<Vec<(&'static str, Resource)>> {
        let mut bindings = vec![
            ("instances", self.objects.buffer().into()),
            ("object_data", self.object_data.buffer().into()),
            ("morph_data", self.meshes.morph_data.buffer().into()),
            ("tables", (&self.probes.tables).into()),
            ("linear_sampler", gpu.sampler(SamplerDesc::LINEAR)?.into()),
        ];
        bindings.extend(
            self.environment.iter().map(|environment| ("reflections", (&environment.reflections).into())),
        );
        Ok(bindings)
    }
}
