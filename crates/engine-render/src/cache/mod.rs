//! The scene on the GPU. Only what has changed since the last frame is uploaded.

mod admission;
mod albedo_table;
mod alpha_use;
mod backlog;
mod batches;
mod bundles;
mod custom_code;
mod environment;
mod environment_upload;
mod free_ranges;
mod heap;
mod layers;
mod levels;
mod material_record;
mod materials;
mod meshes;
mod node_records;
mod objects;
mod pages;
pub(crate) mod prefilter;
mod probes;
mod records;
mod shading;
mod shading_inputs;
mod shared_data;
mod texels;
mod texture_arrays;
mod texture_budget;
mod texture_upload;
mod textures;
mod vertices;
mod write_stamps;

use std::cell::OnceCell;

use alpha_use::AlphaUse;
pub(crate) use backlog::UploadBudget;
pub(crate) use batches::{Batch, Detail, Drawing, Part};
pub(crate) use bundles::Bundle;
use engine_resources::{DataArray, Encoder, Gpu, Resource, SamplerDesc, Texture};
use engine_scene::{
    ArrayId, AssetCount, Environment, HandleKind, Revision, Scene, SceneError, SceneId, TextureId,
};
pub(crate) use environment::GpuEnvironment;
use environment_upload::EnvironmentUpload;
use glam::DVec3;
use levels::LodPolicy;
pub(crate) use levels::triangles_in;
use meshes::Queue;
use objects::GpuObjects;

use crate::{Result, SceneTexture};

pub(crate) struct SceneCache {
    pub(crate) scene: SceneId,
    /// False after a sync that failed halfway, which leaves the cache unusable.
    pub(crate) is_whole: bool,
    /// Whether a sync keeps the records of the sync before, for motion vectors.
    pub(crate) keeps_previous: bool,
    /// A cache holds the levels of one simplifier, or none.
    pub(crate) lod: LodPolicy,
    synced: Revision,
    /// The scene's count of assets, and its value at the last sync.
    asset_count: (AssetCount, u32),
    origin: DVec3,
    /// How often the game has changed materials or textures.
    surface_edits: u64,
    pub(crate) writes: write_stamps::WriteStamps,
    meshes: meshes::Meshes,
    textures: textures::Textures,
    materials: materials::Materials,
    shared: shared_data::SharedData,
    node_records: node_records::NodeRecords,
    object_data: heap::Heap,
    pub(crate) probes: probes::Probes,
    pub(crate) objects: GpuObjects,
    /// What `environment` was made from, as it was last shown. A map that the device cannot hold gives no `environment`.
    shown: Option<Environment>,
    pub(crate) environment: Option<GpuEnvironment>,
    next_environment: Option<EnvironmentUpload>,
    /// Whether the scene's map is not shown yet.
    lacks_map: bool,
    black: OnceCell<GpuEnvironment>,
}

impl SceneCache {
    pub(crate) fn new(gpu: &Gpu, scene: SceneId) -> Result<Self> {
        let mut object_data = heap::Heap::new(gpu, "object data")?;
        Ok(Self {
            scene,
            is_whole: true,
            keeps_previous: false,
            lod: LodPolicy::default(),
            synced: Revision::default(),
            asset_count: Default::default(),
            origin: DVec3::ZERO,
            surface_edits: 0,
            writes: Default::default(),
            meshes: meshes::Meshes::default(),
            textures: textures::Textures::default(),
            materials: materials::Materials::default(),
            shared: shared_data::SharedData::default(),
            node_records: node_records::NodeRecords::new(&mut object_data),
            object_data,
            probes: probes::Probes::new(gpu)?,
            objects: GpuObjects::new(gpu)?,
            shown: None,
            environment: None,
            next_environment: None,
            lacks_map: false,
            black: OnceCell::new(),
        })
    }

    /// Uploads a scene's changes, as far as the upload budget goes, with textures that fit `memory`.
    pub(crate) fn sync(
        &mut self,
        gpu: &Gpu,
        scene: &mut Scene,
        mut upload_budget: UploadBudget,
        memory: Option<u64>,
    ) -> Result<()> {
        self.is_whole = false;
        let after = std::mem::replace(&mut self.synced, scene.update_objects());
        self.asset_count = (scene.asset_count().clone(), scene.asset_count().get());
        // Mips and filtered environments are submitted here, since the frame itself may yet fail.
        let (mut encoder, heap) = (None::<Encoder>, &mut self.object_data);
        // Materials are cheap, and tell which pipelines are needed, so they have a budget of their own.
        let mut for_materials = UploadBudget(upload_budget.0 / 2 + 1);
        self.meshes.sync(gpu, scene, heap, after, self.lod)?;
        self.meshes.upload(gpu, scene, heap, Queue::New, (&mut upload_budget, self.lod))?;
        self.textures.sync((gpu, &mut encoder), scene, after, (&mut upload_budget, memory))?;
        let wanted = scene.environment.as_ref();
        self.sync_environment(gpu, &mut encoder, wanted, &mut upload_budget)?;
        self.lacks_map = wanted.map(Environment::map) != self.shown.as_ref().map(Environment::map);
        let heap = &mut self.object_data;
        // An object that is drawn with a stand-in shading would vanish if its mesh were exchanged.
        if !self.objects.is_any_waiting() {
            self.meshes.upload(gpu, scene, heap, Queue::Simplified, (&mut upload_budget, self.lod))?;
        }
        if engine_scene::uses_custom_code() {
            self.shared.sync(gpu, scene, after, &self.writes)?;
        }
        let shading =
            shading_inputs::ShadingInputs { gpu, scene, textures: &self.textures, shared: &self.shared };
        self.materials.sync(shading, heap, after, &mut for_materials)?;
        let mut edits = scene.material_table().changed(after).chain(scene.texture_table().changed(after));
        self.surface_edits += u64::from(
            edits.next().is_some()
                || scene.changed_parameters(after).next().is_some()
                || !self.textures.arrived.is_empty(),
        );
        self.node_records.sync(scene, heap, after);
        heap.upload(gpu, self.keeps_previous)?;
        let parts = objects::SyncInputs {
            shading,
            meshes: &self.meshes,
            materials: &mut self.materials,
            node_records: &self.node_records,
            has_shifted: std::mem::replace(&mut self.origin, scene.origin()) != scene.origin(),
            keeps_previous: self.keeps_previous,
            uses_lod: self.meshes.have_levels,
        };
        self.objects.sync(parts, after, &mut upload_budget)?;
        self.probes.sync(gpu, scene)?;
        encoder.map(Encoder::submit).transpose()?;
        self.is_whole = true;
        Ok(())
    }

    fn sync_environment(
        &mut self,
        gpu: &Gpu,
        encoder: &mut Option<Encoder>,
        wanted: Option<&Environment>,
        upload_budget: &mut UploadBudget,
    ) -> Result<()> {
        let (begun, shown) = (self.next_environment.take(), self.shown.as_ref());
        let Some(wanted) = wanted.filter(|wanted| Some(wanted.map()) != shown.map(Environment::map)) else {
            self.environment.take_if(|_| wanted.is_none());
            self.shown = wanted.cloned();
            return Ok(());
        };
        let map = wanted.map();
        if !texture_upload::is_done(
            gpu.with_deferred_compilation(|| GpuEnvironment::prepare(gpu, Some(map))),
        )? {
            return Ok(());
        }
        // The last map cannot stand in under another intensity or rotation, and one that changes faster than it is made
        // would never show.
        let is_due = shown
            .is_some_and(|shown| (shown.intensity, shown.rotation) != (wanted.intensity, wanted.rotation))
            || begun.as_ref().is_some_and(|upload| upload.map != *map);
        let upload_budget = if is_due { &mut { UploadBudget::UNLIMITED } } else { upload_budget };
        let upload =
            begun.filter(|upload| upload.map == *map).map_or_else(|| EnvironmentUpload::new(gpu, map), Ok);
        let encoder = encoder.get_or_insert_with(|| gpu.encoder("scene"));
        self.environment =
            match upload.and_then(|mut upload| Ok((upload.advance(encoder, upload_budget)?, upload))) {
                Ok((true, upload)) => Some(upload.made),
                Ok((false, upload)) => {
                    self.next_environment = Some(upload);
                    return Ok(());
                }
                Err(error) if gpu.device().is_lost() => return Err(error),
                Err(error) => {
                    gpu.warn_once(format!("the environment is left out: {error}"));
                    None
                }
            };
        self.shown = Some(wanted.clone());
        Ok(())
    }

    pub(crate) fn environment_or_black(&self, gpu: &Gpu) -> Result<&GpuEnvironment> {
        match self.environment.as_ref().or(self.black.get()) {
            Some(environment) => Ok(environment),
            None => GpuEnvironment::black(gpu).map(|black| self.black.get_or_init(|| black)),
        }
    }

    /// How many meshes, textures, materials and environments are still to be uploaded.
    pub(crate) fn assets_left(&self) -> usize {
        self.meshes.left() + self.textures.left() + self.materials.left() + usize::from(self.lacks_map)
    }

    /// Whether the scene has been given assets since the last sync.
    pub(crate) fn has_new_assets(&self) -> bool {
        self.asset_count.0.get() != self.asset_count.1
    }

    /// Whether any levels of detail are due, and not in use yet.
    pub(crate) fn lacks_levels(&mut self, scene: &Scene) -> bool {
        self.meshes.lacks_levels(scene, self.lod)
    }

    /// A radiance that arrives at every surface from all around, unless something may replace that light.
    pub(crate) fn least_ambient_light(&self, scene: &Scene) -> f32 {
        if self.materials.may_replace_ambient_light || !self.probes.is_empty() {
            return 0.0;
        }
        let maps = self.environment.as_ref().zip(scene.environment.as_ref());
        scene.ambient.min_element() + maps.map_or(0.0, |(map, shown)| map.dim_radiance * shown.intensity)
    }

    pub(crate) fn brightest_highlight(&self) -> f32 {
        self.materials.brightest_highlight
    }

    pub(crate) fn material_needs(&self) -> crate::Needs {
        self.materials.needs
    }

    pub(crate) fn surface_edits(&self) -> u64 {
        self.surface_edits
    }

    pub(crate) fn texture(&self, gpu: &Gpu, scene: &Scene, id: TextureId) -> Result<&Texture> {
        scene.texture(id)?;
        self.textures.hand_out(gpu, id, AlphaUse::Data).inspect(|&texture| self.writes.note(texture))
    }

    pub(crate) fn array(&self, id: ArrayId) -> Result<&DataArray> {
        Ok(self
            .shared
            .array(id)
            .inspect(|&array| self.writes.note(array))
            .ok_or(SceneError::Stale(HandleKind::Array))?)
    }

    pub(crate) fn sampled_texture(&self, gpu: &Gpu, id: TextureId) -> Result<Option<SceneTexture<'_>>> {
        let texture = self.textures.hand_out(gpu, id, AlphaUse::Weight)?;
        Ok(self.material_texture(id).map(|stored| SceneTexture { texture, layer: None, ..stored }))
    }

    pub(crate) fn material_texture(&self, id: TextureId) -> Option<SceneTexture<'_>> {
        let (texture, layer) = self.textures.arrived(id)?;
        Some(SceneTexture { texture, layer, is_premultiplied: self.textures.alpha_use(id) != AlphaUse::Data })
    }

    /// The resources that every step can bind by name.
    pub(crate) fn bindings(
        &self,
        gpu: &Gpu,
        environment: Option<&GpuEnvironment>,
    ) -> Result<Vec<(&'static str, Resource)>> {
        let mut bindings = vec![
            ("instances", self.objects.buffer().into()),
            ("object_data", self.object_data.buffer().into()),
            ("tables", (&self.probes.tables).into()),
            ("linear_sampler", gpu.sampler(SamplerDesc::LINEAR)?.into()),
        ];
        if self.keeps_previous {
            bindings.extend([
                ("previous_instances", self.objects.previous().into()),
                ("previous_object_data", self.object_data.previous().into()),
            ]);
        }
        bindings.extend(environment.map(|environment| ("reflections", (&environment.reflections).into())));
        Ok(bindings)
    }
}
