//! The scene on the GPU. Only what has changed since the last frame is uploaded.

mod albedo_table;
mod batches;
mod custom_code;
mod environment;
mod heap;
mod materials;
mod meshes;
mod node_records;
mod objects;
mod prefilter;
mod probes;
mod records;
mod shading;
mod textures;
mod vertices;

pub(crate) use batches::{Batch, BatchId, Batches, Detail};
use std::cell::Cell;

use engine_resources::{Encoder, Gpu, Resource, SamplerDesc, Texture};
use engine_scene::{HandleKind, Revision, Scene, SceneError, SceneId, TextureId};
pub(crate) use environment::GpuEnvironment;
use glam::DVec3;
pub(crate) use materials::MaterialNeeds;
use objects::GpuObjects;

use crate::Result;

pub(crate) struct SceneCache {
    pub(crate) scene: SceneId,
    synced: Revision,
    origin: DVec3,
    /// How often the assets have changed, or one of the textures was handed out to be drawn to.
    surface_edits: Cell<u64>,
    meshes: meshes::Meshes,
    textures: textures::Textures,
    materials: materials::Materials,
    node_records: node_records::NodeRecords,
    object_data: heap::Heap,
    pub(crate) probes: probes::Probes,
    pub(crate) objects: GpuObjects,
    pub(crate) environment: Option<GpuEnvironment>,
}

impl SceneCache {
    /// Brings a scene's cache up to date, or makes one. A cache that fails halfway is not given back.
    pub(crate) fn synced(cache: Option<Self>, gpu: &Gpu, scene: &mut Scene) -> Result<Self> {
        let mut cache = match cache {
            Some(cache) => cache,
            None => Self::new(gpu, scene.id())?,
        };
        let now = scene.settle();
        // Mips and filtered environments are submitted here, since the frame itself may yet fail.
        let mut encoder = None::<Encoder>;
        let (after, mut is_outdated) =
            (cache.synced, std::mem::replace(&mut cache.origin, scene.origin()) != scene.origin());
        cache.meshes.reshaped.clear();
        if scene.assets_changed() > after {
            is_outdated |= cache.meshes.sync(gpu, scene, &mut cache.object_data, after)?;
            cache.textures.sync(encoder.get_or_insert_with(|| gpu.encoder("scene")), scene, after)?;
            is_outdated |=
                cache.materials.sync(gpu, scene, &cache.textures, &mut cache.object_data, after)?;
            *cache.surface_edits.get_mut() += 1;
        }
        cache.node_records.sync(scene, &mut cache.object_data, after);
        cache.object_data.upload(gpu)?;
        let parts = objects::Parts {
            scene,
            meshes: &cache.meshes,
            materials: &cache.materials,
            node_records: &cache.node_records,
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
            origin: DVec3::ZERO,
            surface_edits: Cell::new(0),
            meshes: meshes::Meshes::default(),
            textures: textures::Textures::default(),
            materials: materials::Materials::default(),
            node_records: node_records::NodeRecords::new(&mut object_data),
            object_data,
            probes: probes::Probes::new(gpu)?,
            objects: GpuObjects::new(gpu)?,
            environment: None,
        })
    }

    pub(crate) fn material_needs(&self) -> MaterialNeeds {
        self.materials.needs
    }

    pub(crate) fn surface_edits(&self) -> u64 {
        self.surface_edits.get()
    }

    pub(crate) fn texture(&self, id: TextureId) -> Result<&Texture> {
        self.surface_edits.update(|edits| edits + 1);
        Ok(self.textures.get(id).ok_or(SceneError::Stale(HandleKind::Texture))?)
    }

    /// What every step can bind by name.
    pub(crate) fn bindings(&self, gpu: &Gpu) -> Result<Vec<(&'static str, Resource)>> {
        let mut bindings = vec![
            ("instances", self.objects.buffer().into()),
            ("object_data", self.object_data.buffer().into()),
            ("tables", (&self.probes.tables).into()),
            ("linear_sampler", gpu.sampler(SamplerDesc::LINEAR)?.into()),
        ];
        bindings.extend(
            self.environment.iter().map(|environment| ("reflections", (&environment.reflections).into())),
        );
        Ok(bindings)
    }
}
