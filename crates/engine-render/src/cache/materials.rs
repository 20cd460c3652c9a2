//! The scene's materials on the GPU. A material's numbers go into `object_data`. Only the rest, its [`Shading`], can
//! split a draw. A material has a shading for each [`Variation`] that an object has asked for.

use std::{ops::Range, rc::Rc};

use engine_cull::{MaterialInfo, Variation};
use engine_scene::{CustomMaterial, Material, MaterialId, Revision, uses_custom_code};
use rustc_hash::FxHashMap;

use super::{
    backlog::{Backlog, UploadBudget, at},
    heap::Heap,
    material_record::{has_solid_part, options, parameters, record},
    shading::{Shading, kept_textures},
    shading_inputs::{BoundCode, ShadingInputs},
};
use crate::{Needs, RenderError, Result, lights::highlight_gain};

/// What uploading a material costs, as bytes of the upload budget.
const MATERIAL_BYTES: u64 = 8 << 10;

/// A base colour below this is darker than any real paint.
const BLACK: f32 = 0.02;

struct GpuMaterial {
    id: MaterialId,
    own_code: Option<BoundCode>,
    /// The default variation comes first. A plugin whose textures are pending is left out.
    shadings: Vec<(Variation, Rc<Shading>)>,
    place: Range<u32>,
    is_backdrop: bool,
}

#[derive(Default)]
pub(super) struct Materials {
    resident: Vec<Option<GpuMaterial>>,
    /// Each plugin whose textures have arrived, by slot.
    plugins: Vec<Option<BoundCode>>,
    /// What objects need to know of each material, by slot.
    pub(super) infos: Vec<Option<MaterialInfo>>,
    /// What all the materials that a scene has ever had ask of a view, so that neither turning nor removing one
    /// changes the view's output, which would compile every pipeline again.
    pub(super) needs: Needs,
    /// Whether the scene has ever had a material with a lightmap, or with a `light` of a game's own.
    pub(super) may_replace_ambient_light: bool,
    /// The greatest [`highlight_gain`] of any material that the scene has ever had.
    pub(super) brightest_highlight: f32,
    /// Each distinct shading, with how many materials use it.
    distinct_shadings: FxHashMap<Rc<Shading>, usize>,
    backlog: Backlog,
    /// The slots of the materials whose objects hold data that the last sync made stale.
    pub(super) arrived: Vec<usize>,
    /// The slots of the materials whose objects may only need another batch.
    pub(super) rebatched: Vec<usize>,
}

impl Materials {
    fn resident(&self, id: MaterialId) -> Option<&GpuMaterial> {
        self.resident.get(id.slot())?.as_ref().filter(|material| material.id == id)
    }

    pub(super) fn shading(&self, id: MaterialId, variation: Variation) -> Option<&Rc<Shading>> {
        self.resident(id)?.shadings.iter().find(|(known, _)| *known == variation).map(|(_, shading)| shading)
    }

    /// Whether a material reflects next to no light, being unlit or black, as a sky dome or an outline's hull does.
    pub(super) fn is_backdrop(&self, id: MaterialId) -> bool {
        self.resident(id).is_some_and(|material| material.is_backdrop)
    }

    pub(super) fn left(&self) -> usize {
        self.backlog.len()
    }

    /// Uploads changed materials. A new material waits for the upload budget, and any material for its textures.
    pub(super) fn sync(
        &mut self,
        inputs: ShadingInputs,
        heap: &mut Heap,
        after: Revision,
        upload_budget: &mut UploadBudget,
    ) -> Result<()> {
        self.arrived.clear();
        self.rebatched.clear();
        let (ShadingInputs { scene, textures, .. }, table) = (inputs, inputs.scene.material_table());
        let with_new_textures =
            textures.arrived.iter().flat_map(|&texture| scene.texture_table().users(texture));
        let with_new_code =
            if uses_custom_code() { self.sync_code(inputs, heap, after)? } else { Vec::new() };
        for slot in table.changed(after).chain(with_new_textures).chain(with_new_code) {
            match table.at(slot) {
                Some(source @ (id, _)) if self.resident(id).is_some() => self.update(inputs, source, heap)?,
                other => {
                    if let Some(removed) = at(&mut self.resident, slot).take() {
                        heap.remove(&removed.place);
                        self.release(&removed.shadings);
                        self.infos[slot] = None;
                    }
                    other.into_iter().for_each(|_| self.backlog.push(slot));
                }
            }
        }
        while !upload_budget.is_spent()
            && let Some(slot) = self.backlog.pop()
        {
            table.at(slot).into_iter().try_for_each(|source| self.update(inputs, source, heap))?;
            upload_budget.spend(MATERIAL_BYTES);
        }
        Ok(())
    }

    /// Uploads changed parameters. Returns the slots of the materials whose code, or what that binds, is new.
    fn sync_code(&mut self, inputs: ShadingInputs, heap: &mut Heap, after: Revision) -> Result<Vec<usize>> {
        let (ShadingInputs { scene, shared, .. }, table) = (inputs, inputs.scene.material_table());
        for (id, material) in scene.changed_parameters(after) {
            // A material that was replaced too may have more parameters than its record, which is then written whole.
            let values = Vec::from_iter(parameters(material));
            let fits = |resident: &&GpuMaterial| {
                self.infos[id.slot()]
                    .is_some_and(|info| info.texel - resident.place.start == values.len() as u32)
            };
            self.resident(id)
                .filter(fits)
                .into_iter()
                .for_each(|resident| heap.overwrite(resident.place.start, &values));
        }
        let mut with_new_code = self.sync_plugins(inputs, after)?;
        if shared.has_new_arrays {
            let has_arrays =
                |material: &Material| material.custom.as_ref().is_some_and(|code| !code.arrays.is_empty());
            with_new_code
                .extend(table.iter().filter(|(_, material)| has_arrays(material)).map(|(id, _)| id.slot()));
        }
        Ok(with_new_code)
    }

    /// Binds the plugins that are new, or whose resources are. Returns the slots of the materials that they vary.
    fn sync_plugins(&mut self, inputs: ShadingInputs, after: Revision) -> Result<Vec<usize>> {
        let table = inputs.scene.plugin_table();
        let has_new_resources = |code: &CustomMaterial| {
            (inputs.shared.has_new_arrays && !code.arrays.is_empty())
                || code.textures.values().any(|slot| inputs.textures.arrived.contains(&slot.texture.slot()))
        };
        let rebound =
            table.iter().filter(|(_, plugin)| has_new_resources(&plugin.code)).map(|(id, _)| id.slot());
        let changed = Vec::from_iter(table.changed(after).chain(rebound));
        for &slot in &changed {
            let ready = table.at(slot).filter(|(_, plugin)| inputs.has_textures_of(&plugin.code));
            *at(&mut self.plugins, slot) =
                ready.map(|(id, plugin)| inputs.bind(&plugin.code, Some(id))).transpose()?;
        }
        let is_varied = |material: &&GpuMaterial| {
            let mut sets = material.shadings.iter().map(|(variation, _)| variation.plugins);
            sets.any(|plugins| changed.iter().any(|&slot| plugins.has_slot(slot)))
        };
        let candidates = self.resident.iter().take_while(|_| !changed.is_empty()).flatten();
        Ok(candidates.filter(is_varied).map(|material| material.id.slot()).collect())
    }

    /// Gives a material a shading for a variation, unless it has one or is not uploaded yet.
    pub(super) fn vary(&mut self, inputs: ShadingInputs, id: MaterialId, variation: Variation) -> Result<()> {
        let lacks = |resident: &&GpuMaterial| resident.shadings.iter().all(|(known, _)| *known != variation);
        let Some(resident) = self.resident(id).filter(lacks) else { return Ok(()) };
        let (material, own_code) = (inputs.scene.material(id)?, resident.own_code.clone());
        // Without its textures, the material is ahead of its record, and is updated whole once they arrive.
        let shading = if has_textures(inputs, material) {
            self.shade(inputs, material, own_code, variation)?
        } else {
            self.count_user(resident.shadings[0].1.clone()).0
        };
        self.resident[id.slot()]
            .iter_mut()
            .for_each(|resident| resident.shadings.push((variation, shading.clone())));
        Ok(())
    }

    fn release(&mut self, shadings: &[(Variation, Rc<Shading>)]) {
        for shading in shadings.iter().map(|(_, shading)| shading) {
            if let Some(users @ 2..) = self.distinct_shadings.get_mut(shading) {
                *users -= 1;
            } else {
                self.distinct_shadings.remove(shading);
            }
        }
    }

    /// The one allocation of all shadings that equal this, and whether it had no user before.
    fn count_user(&mut self, shading: Rc<Shading>) -> (Rc<Shading>, bool) {
        let entry = self.distinct_shadings.entry(shading);
        let (shading, users) = (entry.key().clone(), entry.or_default());
        *users += 1;
        (shading, *users == 1)
    }

    /// A material's shading for a variation, counted as used.
    fn shade(
        &mut self,
        inputs: ShadingInputs,
        material: &Material,
        own_code: Option<BoundCode>,
        variation: Variation,
    ) -> Result<Rc<Shading>> {
        let plugins =
            inputs.scene.plugins_in(variation.plugins).filter_map(|(id, _)| self.plugins[id.slot()].clone());
        let code = Vec::from_iter(own_code.into_iter().chain(plugins));
        let name = material.label.name.as_deref().unwrap_or_default();
        let taken: usize = code.iter().map(|code| code.texture_count).sum();
        let too_many = || RenderError::TooManyTextures { material: name.to_owned(), count: taken };
        let room = Material::MAX_TEXTURES.checked_sub(taken).ok_or_else(too_many)?;
        let mut kept = kept_textures(material, inputs.textures);
        let lost: Vec<_> = kept.drain(room.min(kept.len())..).map(|(role, _)| role).collect();
        let (shading, is_new) =
            self.count_user(Rc::new(Shading::of(inputs, material, &kept, code, variation)?));
        if is_new && !lost.is_empty() {
            log::warn!(
                "material {name:?} has more than {} textures, and is drawn without {lost:?}",
                Material::MAX_TEXTURES
            );
        }
        self.needs = self.needs.union(shading.needs());
        self.may_replace_ambient_light |= shading.replaces_ambient_light() && !is_backdrop(material);
        self.brightest_highlight = self.brightest_highlight.max(highlight_gain(material));
        Ok(shading)
    }

    fn update(
        &mut self,
        inputs: ShadingInputs,
        (id, material): (MaterialId, &Material),
        heap: &mut Heap,
    ) -> Result<()> {
        if !has_textures(inputs, material) {
            return Ok(());
        }
        let is_backdrop = is_backdrop(material);
        self.rebatched.extend((is_backdrop != self.is_backdrop(id)).then_some(id.slot()));
        let (earlier, mut place) = at(&mut self.resident, id.slot())
            .take()
            .map_or((Vec::new(), 0..0), |earlier| (earlier.shadings, earlier.place));
        let own_code = material
            .custom
            .as_ref()
            .filter(|_| uses_custom_code())
            .map(|custom| inputs.bind(custom, None))
            .transpose()?;
        // A variation with a plugin that was removed is asked for no more.
        let varied = earlier
            .iter()
            .skip(1)
            .map(|&(known, _)| known)
            .filter(|known| inputs.scene.has_plugins(known.plugins));
        let mut shadings = Vec::new();
        for variation in [Variation::default()].into_iter().chain(varied) {
            shadings.push((variation, self.shade(inputs, material, own_code.clone(), variation)?));
        }
        self.release(&earlier);

        let has_solid_part = shadings[0].1.can_be_solid() && has_solid_part(material);
        let mut kept = kept_textures(material, inputs.textures);
        kept.truncate(Material::MAX_TEXTURES - own_code.as_ref().map_or(0, |code| code.texture_count));
        let options = options(material, has_solid_part, inputs.scene, inputs.textures);
        heap.store(&mut place, &record(material, &kept, inputs.textures, options));
        let reach = material.custom.as_ref().map_or(0.0, |custom| custom.reach.abs());
        let info =
            MaterialInfo { texel: place.start + parameters(material).count() as u32, reach, has_solid_part };
        let has_new_info = at(&mut self.infos, id.slot()).replace(info) != Some(info);
        let addresses = |(_, shading): &(Variation, Rc<Shading>)| Rc::as_ptr(shading);
        if has_new_info || !earlier.iter().map(addresses).eq(shadings.iter().map(addresses)) {
            self.arrived.push(id.slot());
        }
        self.resident[id.slot()] = Some(GpuMaterial { id, own_code, shadings, place, is_backdrop });
        Ok(())
    }
}

fn is_backdrop(material: &Material) -> bool {
    material.unlit || material.base_color.truncate().max_element() < BLACK
}

fn has_textures(inputs: ShadingInputs, material: &Material) -> bool {
    !material.textures.values().any(|slot| inputs.textures.is_pending(slot.texture))
        && material.custom.as_ref().is_none_or(|custom| inputs.has_textures_of(custom))
}
