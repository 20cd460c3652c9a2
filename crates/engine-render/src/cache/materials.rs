//! The scene's materials on the GPU. A material's numbers go into `object_data`. Only the rest, its [`Shading`], can
//! split a draw.

use std::{ops::Range, rc::Rc};

use engine_cull::MaterialInfo;
use engine_resources::Gpu;
use engine_scene::{Material, MaterialId, Revision, Scene};
use rustc_hash::FxHashMap;

use super::{
    backlog::{Backlog, UploadBudget, at},
    heap::Heap,
    material_record::{has_solid_part, options, record},
    shading::{Shading, wanted_textures},
    textures::Textures,
};
use crate::{Needs, Result};

/// What uploading a material costs, as bytes of the upload budget.
const MATERIAL_BYTES: u64 = 8 << 10;

/// A base colour below this is darker than any real paint.
const BLACK: f32 = 0.02;

struct GpuMaterial {
    id: MaterialId,
    shading: Rc<Shading>,
    place: Range<u32>,
    is_backdrop: bool,
}

#[derive(Default)]
pub(super) struct Materials {
    resident: Vec<Option<GpuMaterial>>,
    /// What objects need to know of each material, by slot.
    pub(super) infos: Vec<Option<MaterialInfo>>,
    /// What all the materials that a scene has ever had ask of a view, so that neither turning nor removing one
    /// changes the view's output, which would compile every pipeline again.
    pub(super) needs: Needs,
    /// Each distinct shading, with how many materials use it.
    distinct_shadings: FxHashMap<Rc<Shading>, usize>,
    backlog: Backlog,
    /// The slots of the materials whose objects hold data that the last sync made stale.
    pub(super) arrived: Vec<usize>,
    /// The slots of the materials whose objects may only need another batch.
    pub(super) rebatched: Vec<usize>,
}

impl Materials {
    pub(super) fn shading(&self, id: MaterialId) -> Option<&Rc<Shading>> {
        self.resident
            .get(id.slot())?
            .as_ref()
            .filter(|material| material.id == id)
            .map(|material| &material.shading)
    }

    /// Whether a material reflects next to no light, being unlit or black, as a sky dome or an outline's hull does.
    pub(super) fn is_backdrop(&self, id: MaterialId) -> bool {
        self.resident.get(id.slot()).and_then(Option::as_ref).is_some_and(|material| material.is_backdrop)
    }

    pub(super) fn left(&self) -> usize {
        self.backlog.len()
    }

    /// Uploads changed materials. A new material waits for the upload budget, and any material for its textures.
    pub(super) fn sync(
        &mut self,
        gpu: &Gpu,
        scene: &Scene,
        (textures, heap): (&Textures, &mut Heap),
        after: Revision,
        upload_budget: &mut UploadBudget,
    ) -> Result<()> {
        self.arrived.clear();
        self.rebatched.clear();
        let table = scene.material_table();
        let with_new_textures =
            textures.arrived.iter().flat_map(|&texture| scene.texture_table().users(texture));
        for slot in table.changed(after).chain(with_new_textures) {
            match table.at(slot) {
                Some(source @ (id, _)) if self.shading(id).is_some() => {
                    self.update(gpu, scene, source, textures, heap)?
                }
                other => {
                    if let Some(removed) = at(&mut self.resident, slot).take() {
                        heap.remove(&removed.place);
                        self.release(&removed.shading);
                        self.infos[slot] = None;
                    }
                    other.into_iter().for_each(|_| self.backlog.push(slot));
                }
            }
        }
        while !upload_budget.is_spent()
            && let Some(slot) = self.backlog.pop()
        {
            table
                .at(slot)
                .into_iter()
                .try_for_each(|source| self.update(gpu, scene, source, textures, heap))?;
            upload_budget.spend(MATERIAL_BYTES);
        }
        Ok(())
    }

    fn release(&mut self, shading: &Rc<Shading>) {
        if let Some(users @ 2..) = self.distinct_shadings.get_mut(shading) {
            *users -= 1;
        } else {
            self.distinct_shadings.remove(shading);
        }
    }

    fn update(
        &mut self,
        gpu: &Gpu,
        scene: &Scene,
        (id, material): (MaterialId, &Material),
        textures: &Textures,
        heap: &mut Heap,
    ) -> Result<()> {
        let custom = material.custom.iter().flat_map(|custom| custom.textures.values());
        if material.textures.values().chain(custom).any(|slot| textures.is_pending(slot.texture)) {
            return Ok(());
        }
        let (mut kept, room) = wanted_textures(material);
        kept.retain(|(_, slot)| textures.mips(slot.texture).is_some());
        let lost: Vec<_> = kept.drain(room.min(kept.len())..).map(|(role, _)| role).collect();
        let entry = self.distinct_shadings.entry(Rc::new(Shading::of(gpu, material, &kept, textures)?));
        let (shading, users) = (entry.key().clone(), entry.or_default());
        if *users == 0 && !lost.is_empty() {
            let name = material.label.name.as_deref().unwrap_or_default();
            log::warn!(
                "material {name:?} has more than {} textures, and is drawn without {lost:?}",
                Material::MAX_TEXTURES
            );
        }
        *users += 1;
        self.needs = self.needs.union(shading.needs());
        let is_backdrop = material.unlit || material.base_color.truncate().max_element() < BLACK;
        self.rebatched.extend((is_backdrop != self.is_backdrop(id)).then_some(id.slot()));
        let (earlier, mut place) = at(&mut self.resident, id.slot())
            .take()
            .map_or((None, 0..0), |earlier| (Some(earlier.shading), earlier.place));
        earlier.iter().for_each(|earlier| self.release(earlier));
        let has_solid_part = shading.can_be_solid() && has_solid_part(material);
        heap.store(
            &mut place,
            &record(material, &kept, textures, options(material, has_solid_part, scene, textures)),
        );
        let (parameters, reach) =
            material.custom.as_ref().map_or((0, 0.0), |custom| (custom.parameters.len(), custom.reach.abs()));
        let info = MaterialInfo { texel: place.start + parameters as u32, reach, has_solid_part };
        let has_new_info = at(&mut self.infos, id.slot()).replace(info) != Some(info);
        if has_new_info || earlier.is_none_or(|earlier| !Rc::ptr_eq(&earlier, &shading)) {
            self.arrived.push(id.slot());
        }
        self.resident[id.slot()] = Some(GpuMaterial { id, shading, place, is_backdrop });
        Ok(())
    }
}
