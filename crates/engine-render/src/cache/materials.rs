//! A material's numbers go into `object_data`. Only what is left, its [`Shading`], can split a draw.

use std::{ops::Range, rc::Rc};

use engine_resources::Gpu;
use engine_scene::{AlphaMode, Material, MaterialId, Revision, Scene, TextureRole, TextureSlot, UvSet};
use glam::{Mat3, Vec3, Vec4};
use rustc_hash::FxHashMap;

use super::{
    backlog::{Allowance, Backlog, at},
    heap::Heap,
    shading::{Shading, wanted_textures},
    textures::Textures,
};
use crate::{Needs, Result};

/// What a material costs, as bytes of an allowance.
const MATERIAL_BYTES: u64 = 8 << 10;

/// `modules/material.wesl` has the layout.
fn record(material: &Material, kept: &[(TextureRole, &TextureSlot)]) -> Vec<Vec4> {
    let parameters =
        material.custom.iter().flat_map(|custom| custom.parameters.values()).map(|value| value.numbers().0);
    let reflectance = ((material.ior - 1.0) / (material.ior + 1.0)).powi(2) * material.specular_color;
    let absorption =
        -material.attenuation_color.clamp(Vec3::splat(1e-6), Vec3::ONE).ln() / material.attenuation_distance;
    let numbers = [
        material.base_color,
        material.emissive.extend(if let AlphaMode::Mask(cutoff) = material.alpha_mode {
            cutoff
        } else {
            0.0
        }),
        Vec4::new(material.metallic, material.roughness, material.normal_scale, material.occlusion_strength),
        reflectance.extend(material.specular),
        Vec4::new(
            material.clearcoat,
            material.clearcoat_roughness,
            material.clearcoat_normal_scale,
            material.ior,
        ),
        material.sheen_color.extend(material.sheen_roughness),
        Vec4::new(material.transmission, material.thickness.max(0.0), material.depth_bias, 0.0),
        absorption.min(Vec3::splat(1e12)).extend(0.0),
    ];
    let transforms = kept.iter().flat_map(|(_, slot)| {
        [0, 1].map(|row| Mat3::from(slot.transform).row(row).extend(f32::from(slot.uv_set == UvSet::Second)))
    });
    parameters.chain(numbers).chain(transforms).collect()
}

/// What placing an object needs of its material. Unlike a shading, threads can share it.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct MaterialFacts {
    /// Where its numbers start, after any parameters.
    pub(super) texel: u32,
    /// How far it may move a vertex.
    pub(super) reach: f32,
}

/// What all the materials that a scene has ever had ask of a view, so that neither turning nor removing one changes
/// the view's output, which would compile every pipeline again.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct MaterialNeeds {
    pub(crate) needs: Needs,
    pub(crate) blends: bool,
}

impl Default for MaterialNeeds {
    fn default() -> Self {
        Self { needs: Needs::NOTHING, blends: false }
    }
}

struct GpuMaterial {
    id: MaterialId,
    shading: Rc<Shading>,
    place: Range<u32>,
}

#[derive(Default)]
pub(super) struct Materials {
    resident: Vec<Option<GpuMaterial>>,
    /// By slot.
    pub(super) facts: Vec<Option<MaterialFacts>>,
    pub(super) needs: MaterialNeeds,
    /// With how many materials have each.
    distinct_shadings: FxHashMap<Rc<Shading>, usize>,
    backlog: Backlog,
    /// The slots whose objects hold something that the last sync made untrue.
    pub(super) arrived: Vec<usize>,
}

impl Materials {
    pub(super) fn shading(&self, id: MaterialId) -> Option<&Rc<Shading>> {
        self.resident
            .get(id.slot())?
            .as_ref()
            .filter(|material| material.id == id)
            .map(|material| &material.shading)
    }

    pub(super) fn left(&self) -> usize {
        self.backlog.len()
    }

    /// A new material waits for the allowance, and any for its textures.
    pub(super) fn sync(
        &mut self,
        gpu: &Gpu,
        scene: &Scene,
        (textures, heap): (&Textures, &mut Heap),
        after: Revision,
        allowance: &mut Allowance,
    ) -> Result<()> {
        self.arrived.clear();
        let table = scene.material_table();
        let with_new_textures =
            textures.arrived.iter().flat_map(|&texture| scene.texture_table().users(texture));
        for slot in table.changed(after).chain(with_new_textures) {
            match table.at(slot) {
                Some(source @ (id, _)) if self.shading(id).is_some() => {
                    self.update(gpu, source, textures, heap)?
                }
                other => {
                    if let Some(removed) = at(&mut self.resident, slot).take() {
                        heap.remove(&removed.place);
                        self.release(&removed.shading);
                        self.facts[slot] = None;
                    }
                    other.into_iter().for_each(|_| self.backlog.push(slot));
                }
            }
        }
        while !allowance.is_spent()
            && let Some(slot) = self.backlog.pop()
        {
            table.at(slot).into_iter().try_for_each(|source| self.update(gpu, source, textures, heap))?;
            allowance.spend(MATERIAL_BYTES);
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
        (id, material): (MaterialId, &Material),
        textures: &Textures,
        heap: &mut Heap,
    ) -> Result<()> {
        let custom = material.custom.iter().flat_map(|custom| custom.textures.values());
        if material.textures.values().chain(custom).any(|slot| textures.is_on_its_way(slot.texture)) {
            return Ok(());
        }
        let (mut kept, room) = wanted_textures(material);
        kept.retain(|(_, slot)| textures.get(slot.texture).is_some());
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
        self.needs = MaterialNeeds {
            needs: Needs::from_iter([self.needs.needs, shading.needs()]),
            blends: self.needs.blends || shading.blends(),
        };
        let (earlier, mut place) = at(&mut self.resident, id.slot())
            .take()
            .map_or((None, 0..0), |earlier| (Some(earlier.shading), earlier.place));
        earlier.iter().for_each(|earlier| self.release(earlier));
        heap.store(&mut place, &record(material, &kept));
        let (parameters, reach) =
            material.custom.as_ref().map_or((0, 0.0), |custom| (custom.parameters.len(), custom.reach.abs()));
        let facts = MaterialFacts { texel: place.start + parameters as u32, reach };
        let has_new_facts = at(&mut self.facts, id.slot()).replace(facts) != Some(facts);
        if has_new_facts || earlier.is_none_or(|earlier| !Rc::ptr_eq(&earlier, &shading)) {
            self.arrived.push(id.slot());
        }
        self.resident[id.slot()] = Some(GpuMaterial { id, shading, place });
        Ok(())
    }
}
