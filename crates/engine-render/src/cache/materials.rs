//! A material's numbers go into one data array. Only what is left, its [`Look`], can split a draw.

use std::rc::Rc;

use bytemuck::{Pod, Zeroable};
use engine_resources::{Buffer, Gpu, PipelineDesc, Resource};
use engine_scene::{AlphaMode, Material, MaterialId, Revision, Scene, UvSet};
use glam::{Vec3, Vec4};
use rustc_hash::FxHashSet;
use slotmap::SecondaryMap;

use super::{
    records::Records,
    textures::{Textures, sampler_desc},
};
use crate::Result;

/// For each of [`Material::textures`]: the shader's flag, texture and sampler.
const TEXTURE_NAMES: [[&str; 3]; 5] = [
    ["has_base_color_texture", "base_color_texture", "base_color_sampler"],
    ["has_metallic_roughness_texture", "metallic_roughness_texture", "metallic_roughness_sampler"],
    ["has_normal_texture", "normal_texture", "normal_sampler"],
    ["has_occlusion_texture", "occlusion_texture", "occlusion_sampler"],
    ["has_emissive_texture", "emissive_texture", "emissive_sampler"],
];

/// `Material` in `modules/material.wesl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct MaterialRecord {
    base_color: Vec4,
    emissive: Vec3,
    alpha_cutoff: f32,
    metallic: f32,
    roughness: f32,
    normal_scale: f32,
    occlusion_strength: f32,
    second_uv_set: u32,
    padding: [u32; 3],
}

impl MaterialRecord {
    fn of(material: &Material) -> Self {
        let uses_second =
            material.textures().map(|slot| slot.is_some_and(|slot| slot.uv_set == UvSet::Second));
        Self {
            base_color: material.base_color,
            emissive: material.emissive,
            alpha_cutoff: if let AlphaMode::Mask(cutoff) = material.alpha_mode { cutoff } else { 0.0 },
            metallic: material.metallic,
            roughness: material.roughness,
            normal_scale: material.normal_scale,
            occlusion_strength: material.occlusion_strength,
            second_uv_set: uses_second
                .into_iter()
                .rev()
                .fold(0, |bits, is_set| bits << 1 | u32::from(is_set)),
            padding: [0; 3],
        }
    }
}

/// What a material needs of a pipeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Class {
    /// First, so that cut-outs, which lose early depth tests, sort after solid surfaces.
    is_masked: bool,
    pub(crate) is_blended: bool,
    pub(crate) is_double_sided: bool,
    textures: [bool; 5],
}

impl Class {
    /// Adds the flags that `engine::material` needs.
    pub(crate) fn specialize(self, desc: PipelineDesc) -> PipelineDesc {
        let desc = desc.flag("masked", self.is_masked).flag("blended", self.is_blended);
        TEXTURE_NAMES
            .into_iter()
            .zip(self.textures)
            .fold(desc, |desc, ([flag, ..], is_used)| desc.flag(flag, is_used))
    }
}

/// A material without its numbers. Equal looks are one allocation.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct Look {
    pub(crate) class: Class,
    pub(crate) bindings: Vec<(&'static str, Resource)>,
}

impl Look {
    fn of(gpu: &Gpu, material: &Material, textures: &Textures) -> Result<Self> {
        let mut bindings = Vec::new();
        for (slot, [_, texture_name, sampler_name]) in material.textures().into_iter().zip(TEXTURE_NAMES) {
            if let Some(slot) = slot {
                bindings.extend(textures.get(slot.texture).map(|texture| (texture_name, texture.into())));
                bindings.push((sampler_name, gpu.sampler(sampler_desc(slot.sampling))?.into()));
            }
        }
        let class = Class {
            is_masked: matches!(material.alpha_mode, AlphaMode::Mask(_)),
            is_blended: material.alpha_mode == AlphaMode::Blend,
            is_double_sided: material.double_sided,
            textures: material.textures().map(|slot| slot.is_some()),
        };
        Ok(Self { class, bindings })
    }
}

pub(super) struct Materials {
    records: Records<MaterialRecord>,
    by_slot: Vec<MaterialRecord>,
    looks: SecondaryMap<MaterialId, Rc<Look>>,
    distinct_looks: FxHashSet<Rc<Look>>,
}

impl Materials {
    pub(super) fn new(gpu: &Gpu) -> Result<Self> {
        let records = Records::new(gpu, "materials")?;
        Ok(Self {
            records,
            by_slot: Vec::new(),
            looks: SecondaryMap::new(),
            distinct_looks: FxHashSet::default(),
        })
    }

    pub(super) fn buffer(&self) -> &Buffer {
        &self.records.buffer
    }

    pub(super) fn look(&self, id: MaterialId) -> Option<&Rc<Look>> {
        self.looks.get(id)
    }

    /// Returns whether any material lost the look that it had.
    pub(super) fn sync(
        &mut self,
        gpu: &Gpu,
        scene: &Scene,
        textures: &Textures,
        after: Revision,
    ) -> Result<bool> {
        let count = self.looks.len();
        self.looks.retain(|id, _| scene.material(id).is_ok());
        let mut any_lost = self.looks.len() < count;
        let any_texture_changed = scene.textures().any(|(.., changed)| changed > after);
        for (id, material, changed) in scene.materials() {
            if changed > after {
                self.by_slot.resize(self.by_slot.len().max(id.slot() + 1), MaterialRecord::zeroed());
                self.by_slot[id.slot()] = MaterialRecord::of(material);
                self.records.mark(id.slot());
            }
            if changed > after || any_texture_changed {
                let look = Look::of(gpu, material, textures)?;
                let look = self.distinct_looks.get(&look).cloned().unwrap_or_else(|| Rc::new(look));
                self.distinct_looks.insert(look.clone());
                any_lost |=
                    self.looks.insert(id, look.clone()).is_some_and(|earlier| !Rc::ptr_eq(&earlier, &look));
            }
        }
        if any_lost {
            self.distinct_looks = self.looks.values().cloned().collect();
        }
        self.records.upload(gpu, self.by_slot.len(), |slot| self.by_slot[slot])?;
        Ok(any_lost)
    }
}

#[cfg(test)]
super::layout_test!(MaterialRecord, "materials": base_color, emissive, alpha_cutoff, metallic, roughness, normal_scale, occlusion_strength, second_uv_set);
