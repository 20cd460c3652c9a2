//! A material's numbers go into `object_data`. Only what is left, its [`Shading`], can split a draw.

use std::{ops::Range, rc::Rc};

use engine_resources::Gpu;
use engine_scene::{AlphaMode, Material, MaterialId, Revision, Scene, TextureRole, TextureSlot, UvSet};
use glam::{Mat3, Vec3, Vec4};
use rustc_hash::FxHashSet;
use slotmap::SecondaryMap;

use super::{
    heap::Heap,
    shading::{Shading, wanted_textures},
    textures::Textures,
};
use crate::{Needs, Result};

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
    pub(super) casts_shadow: bool,
    pub(super) is_sorted: bool,
}

/// What all the materials that a scene has ever had ask of a view, so that neither turning nor removing one changes
/// the view's output, which would compile every pipeline again.
#[derive(Clone, Copy)]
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
    shading: Rc<Shading>,
    place: Range<u32>,
}

#[derive(Default)]
pub(super) struct Materials {
    materials: SecondaryMap<MaterialId, GpuMaterial>,
    pub(super) facts: SecondaryMap<MaterialId, MaterialFacts>,
    pub(super) needs: MaterialNeeds,
    distinct_shadings: FxHashSet<Rc<Shading>>,
}

impl Materials {
    pub(super) fn shading(&self, id: MaterialId) -> Option<&Rc<Shading>> {
        self.materials.get(id).map(|material| &material.shading)
    }

    /// Returns whether objects hold anything of a material that is no longer true.
    pub(super) fn sync(
        &mut self,
        gpu: &Gpu,
        scene: &Scene,
        textures: &Textures,
        heap: &mut Heap,
        after: Revision,
    ) -> Result<bool> {
        let removed: Vec<_> = self.materials.keys().filter(|&id| scene.material(id).is_err()).collect();
        removed
            .iter()
            .filter_map(|&id| self.materials.remove(id))
            .for_each(|material| heap.remove(&material.place));
        removed.iter().for_each(|&id| _ = self.facts.remove(id));
        let mut is_outdated = !removed.is_empty();
        for (id, material, _) in
            scene.materials_with_revisions().filter(|&(.., changed)| changed > after || textures.any_replaced)
        {
            let (mut kept, room) = wanted_textures(material);
            let lost: Vec<_> = kept.drain(room.min(kept.len())..).map(|(role, _)| role).collect();
            let shading = Shading::of(gpu, material, &kept, textures)?;
            let shading = self.distinct_shadings.get(&shading).cloned().unwrap_or_else(|| Rc::new(shading));
            if self.distinct_shadings.insert(shading.clone()) && !lost.is_empty() {
                let name = material.label.name.as_deref().unwrap_or_default();
                log::warn!(
                    "material {name:?} has more than {} textures, and is drawn without {lost:?}",
                    Material::MAX_TEXTURES
                );
            }
            self.needs = MaterialNeeds {
                needs: Needs::from_iter([self.needs.needs, shading.needs()]),
                blends: self.needs.blends || shading.blends(),
            };
            let mut place = self.materials.get(id).map_or(0..0, |earlier| earlier.place.clone());
            heap.store(&mut place, &record(material, &kept));
            let (parameters, reach) = material
                .custom
                .as_ref()
                .map_or((0, 0.0), |custom| (custom.parameters.len(), custom.reach.abs()));
            let texel = place.start + parameters as u32;
            let facts = MaterialFacts {
                texel,
                reach,
                casts_shadow: shading.casts_shadow(),
                is_sorted: shading.is_sorted(),
            };
            is_outdated |= self.facts.insert(id, facts).is_some_and(|earlier| earlier != facts);
            let earlier = self.materials.insert(id, GpuMaterial { shading: shading.clone(), place });
            is_outdated |= earlier.is_some_and(|earlier| !Rc::ptr_eq(&earlier.shading, &shading));
        }
        if is_outdated {
            self.distinct_shadings =
                self.materials.values().map(|material| material.shading.clone()).collect();
        }
        Ok(is_outdated)
    }
}
