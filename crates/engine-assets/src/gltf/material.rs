//! Converts glTF's materials to the scene's.

use std::collections::BTreeMap;

use engine_scene::{AlphaMode, Label, Material, MaterialId, MaterialProperty, Sides, TextureRole, UvSet};
use glam::Vec3;
use serde_json::Value;

use super::{
    Loader,
    json::read,
    material_members::{SPECULAR_GLOSSINESS, groups_of},
    texture::TextureUse,
};
use crate::{
    Problem,
    error::{Context, malformed},
};

/// An index of refraction so high that F0 is the specular colour itself. glTF writes it as an `ior` of 0.
const MIRROR_IOR: f32 = 1e6;

/// A material's textures, as its JSON has them.
pub(super) struct TextureUses {
    pub(super) by_role: BTreeMap<TextureRole, TextureUse>,
    /// For each [`UvSet`], the `TEXCOORD_n` that fills it.
    pub(super) sets: [u32; UvSet::ALL.len()],
}

impl TextureUses {
    /// Reads a material's textures. A UV set beyond the four that a mesh holds takes the place of an unused set.
    pub(super) fn of(written: &Value) -> Result<Self, Problem> {
        let mut by_role = BTreeMap::new();
        for group in groups_of(written) {
            for &(name, role) in group.textures {
                by_role.extend(
                    TextureUse::at(written, &format!("{}/{name}", group.place))?.map(|used| (role, used)),
                );
            }
        }
        let mut sets = [0, 1, 2, 3];
        for wanted in by_role.values().map(|used| used.uv_set) {
            if !sets.contains(&wanted) {
                let is_free = |set: &&mut u32| by_role.values().all(|used| used.uv_set != **set);
                sets.iter_mut().rfind(is_free).into_iter().for_each(|free| *free = wanted);
            }
        }
        Ok(Self { by_role, sets })
    }

    pub(super) fn place_of(&self, used: &TextureUse) -> Option<UvSet> {
        self.sets.iter().position(|&set| set == used.uv_set).map(|index| UvSet::ALL[index])
    }
}

/// A material's factors and modes as the file has them, without textures.
pub(super) fn plain_material(written: &Value) -> Result<Material, Problem> {
    let is_glossy = written.pointer(SPECULAR_GLOSSINESS).is_some();
    let mut material = Material::metal(Vec3::ONE, 1.0);
    material.alpha_mode = match read::<String>(written, "/alphaMode")?.as_deref() {
        None | Some("OPAQUE") => AlphaMode::Opaque,
        Some("MASK") => AlphaMode::Mask(0.5),
        Some("BLEND") => AlphaMode::Blend,
        Some(_) => return Err(malformed("its alpha mode is not one that glTF has")),
    };
    for group in groups_of(written).iter().filter(|group| written.pointer(group.place).is_some()) {
        for &(name, property) in group.numbers {
            let pointer = format!("{}/{name}", group.place);
            let numbers = match property.width() {
                1 => read::<f32>(written, &pointer)?.map(|number| vec![number]),
                _ => read::<Vec<f32>>(written, &pointer)?,
            };
            if numbers.as_ref().is_some_and(|numbers| numbers.len() != property.width()) {
                return Err(malformed(format_args!("{pointer:?} is not {} numbers", property.width())));
            }
            numbers.into_iter().for_each(|numbers| material.set(property, &numbers));
        }
    }
    // A specular-glossiness material is exactly a dielectric whose F0 is its specular colour.
    if is_glossy {
        let glossiness =
            read(written, &format!("{SPECULAR_GLOSSINESS}/glossinessFactor"))?.unwrap_or(1.0_f32);
        (material.metallic, material.roughness) = (0.0, 1.0 - glossiness);
    }
    material.ior = if is_glossy || material.ior == 0.0 { MIRROR_IOR } else { material.ior.max(1.0) };
    if material.attenuation_distance <= 0.0 {
        material.attenuation_distance = f32::INFINITY;
    }
    // `doubleSided` has no effect on the boundary of a volume.
    let is_volume = material.transmission > 0.0 && material.thickness > 0.0;
    material.sides =
        if read(written, "/doubleSided")? == Some(true) && !is_volume { Sides::Both } else { Sides::Front };
    material.unlit = written.pointer("/extensions/KHR_materials_unlit").is_some();
    material.label = Label {
        name: read::<String>(written, "/name")?.map(Into::into),
        extras: written.get("extras").map(|extras| extras.to_string().into()),
    };
    Ok(material)
}

impl Loader<'_> {
    pub(super) fn material(&mut self, index: Option<u32>) -> Result<MaterialId, Problem> {
        let Some(index) = index else { return self.default_material() };
        if let Some(&Some(known)) = self.materials.get(index as usize) {
            return Ok(known);
        }
        let id = self
            .convert(index, self.document.material(index)?)
            .and_then(|material| Ok(self.parts.scene.add_material(material)?))
            .in_part(format_args!("material {index}"))?;
        self.materials.resize(self.materials.len().max(index as usize + 1), None);
        Ok(*self.materials[index as usize].insert(id))
    }

    fn default_material(&mut self) -> Result<MaterialId, Problem> {
        if let Some(known) = self.default_material {
            return Ok(known);
        }
        Ok(*self.default_material.insert(self.parts.scene.add_material(Material::metal(Vec3::ONE, 1.0))?))
    }

    fn convert(&mut self, index: u32, written: &Value) -> Result<Material, Problem> {
        let (mut material, uses) = (plain_material(written)?, TextureUses::of(written)?);
        for (&role, used) in &uses.by_role {
            let set = uses.place_of(used).unwrap_or_else(|| {
                let most = UvSet::ALL.len();
                self.warn(format!("material {index} uses more than {most} sets of texture coordinates; the first stands in for set {}", used.uv_set));
                UvSet::First
            });
            material.textures.extend(self.slot(used, role)?.map(|slot| (role, slot.uv_set(set))));
            if role == TextureRole::SpecularColor
                && written.pointer(SPECULAR_GLOSSINESS).is_some()
                && let Some(slot) = self.roughness_slot(used, 1.0 - material.roughness)?
            {
                material.roughness = 1.0;
                material.textures.insert(TextureRole::MetallicRoughness, slot.uv_set(set));
            }
        }
        // Without its texture, the emissive factor would light up the whole surface.
        let has_lost_glow = uses.by_role.contains_key(&TextureRole::Emissive)
            && !material.textures.contains_key(&TextureRole::Emissive);
        material.emissive *= if material.unlit || has_lost_glow { 0.0 } else { material.emissive_strength };
        material.emissive_strength = 1.0;
        Ok(material)
    }

    /// The material that a channel animates. If emission is animated, the emissive factor and strength are kept apart.
    pub(super) fn animated_material(
        &mut self,
        index: u32,
        property: MaterialProperty,
    ) -> Result<MaterialId, Problem> {
        let id = self.material(Some(index))?;
        if matches!(property, MaterialProperty::Emissive | MaterialProperty::EmissiveStrength) {
            let (mut material, plain) =
                (self.parts.scene.material(id)?.clone(), plain_material(self.document.material(index)?)?);
            (material.emissive, material.emissive_strength) =
                (plain.emissive, if plain.unlit { 0.0 } else { plain.emissive_strength });
            self.parts.scene.set_material(id, material)?;
        }
        Ok(id)
    }
}
