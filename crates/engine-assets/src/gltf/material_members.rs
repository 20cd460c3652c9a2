//! Where a material's factors and textures lie in its JSON. Loading reads these members, and animation pointers name them.

use engine_scene::{MaterialProperty, TextureRole};

/// One JSON object of a material, with its factors and textures.
pub(super) struct Group {
    /// The object's JSON pointer, from the material.
    pub(super) place: &'static str,
    pub(super) numbers: &'static [(&'static str, MaterialProperty)],
    pub(super) textures: &'static [(&'static str, TextureRole)],
}

macro_rules! groups {
    ($($place:literal { $($number:literal $property:ident)* } { $($texture:literal $role:ident)* })*) => {
        &[$(Group {
            place: $place,
            numbers: &[$(($number, MaterialProperty::$property)),*],
            textures: &[$(($texture, TextureRole::$role)),*],
        }),*]
    };
}

pub(super) const SPECULAR_GLOSSINESS: &str = "/extensions/KHR_materials_pbrSpecularGlossiness";

/// Every group. The first four belong to the metallic-roughness model, which the last, specular-glossiness, replaces.
const GROUPS: &[Group] = groups! {
    "/pbrMetallicRoughness"
        { "baseColorFactor" BaseColor "metallicFactor" Metallic "roughnessFactor" Roughness }
        { "baseColorTexture" BaseColor "metallicRoughnessTexture" MetallicRoughness }
    "/extensions/KHR_materials_ior" { "ior" Ior } {}
    "/extensions/KHR_materials_specular"
        { "specularFactor" Specular "specularColorFactor" SpecularColor }
        { "specularTexture" Specular "specularColorTexture" SpecularColor }
    "/extensions/KHR_materials_iridescence"
        {
            "iridescenceFactor" Iridescence "iridescenceIor" IridescenceIor
            "iridescenceThicknessMinimum" IridescenceThicknessMinimum
            "iridescenceThicknessMaximum" IridescenceThicknessMaximum
        }
        { "iridescenceTexture" Iridescence "iridescenceThicknessTexture" IridescenceThickness }
    ""
        {
            "emissiveFactor" Emissive "alphaCutoff" AlphaCutoff
            "normalTexture/scale" NormalScale "occlusionTexture/strength" OcclusionStrength
        }
        { "emissiveTexture" Emissive "normalTexture" Normal "occlusionTexture" Occlusion }
    "/extensions/KHR_materials_emissive_strength" { "emissiveStrength" EmissiveStrength } {}
    "/extensions/KHR_materials_clearcoat"
        {
            "clearcoatFactor" Clearcoat "clearcoatRoughnessFactor" ClearcoatRoughness
            "clearcoatNormalTexture/scale" ClearcoatNormalScale
        }
        {
            "clearcoatTexture" Clearcoat "clearcoatRoughnessTexture" ClearcoatRoughness
            "clearcoatNormalTexture" ClearcoatNormal
        }
    "/extensions/KHR_materials_sheen"
        { "sheenColorFactor" SheenColor "sheenRoughnessFactor" SheenRoughness }
        { "sheenColorTexture" SheenColor "sheenRoughnessTexture" SheenRoughness }
    "/extensions/KHR_materials_transmission" { "transmissionFactor" Transmission } { "transmissionTexture" Transmission }
    "/extensions/KHR_materials_volume"
        { "thicknessFactor" Thickness "attenuationColor" AttenuationColor "attenuationDistance" AttenuationDistance }
        { "thicknessTexture" Thickness }
    "/extensions/KHR_materials_dispersion" { "dispersion" Dispersion } {}
    "/extensions/KHR_materials_anisotropy"
        { "anisotropyStrength" Anisotropy "anisotropyRotation" AnisotropyRotation }
        { "anisotropyTexture" Anisotropy }
    "/extensions/KHR_materials_diffuse_transmission"
        { "diffuseTransmissionFactor" DiffuseTransmission "diffuseTransmissionColorFactor" DiffuseTransmissionColor }
        { "diffuseTransmissionTexture" DiffuseTransmission "diffuseTransmissionColorTexture" DiffuseTransmissionColor }
    "/extensions/KHR_materials_pbrSpecularGlossiness"
        { "diffuseFactor" BaseColor "specularFactor" SpecularColor }
        { "diffuseTexture" BaseColor "specularGlossinessTexture" SpecularColor }
};

/// The groups that apply to a material.
pub(super) fn groups_of(material: &serde_json::Value) -> &'static [Group] {
    if material.pointer(SPECULAR_GLOSSINESS).is_some() { &GROUPS[4..] } else { &GROUPS[..GROUPS.len() - 1] }
}

/// The property that a JSON pointer from a material names.
pub(super) fn property_at(material: &serde_json::Value, pointer: &str) -> Option<MaterialProperty> {
    groups_of(material).iter().find_map(|group| {
        let member = pointer.strip_prefix(group.place)?.strip_prefix('/')?;
        let Some((texture, part)) = member.split_once("/extensions/KHR_texture_transform/") else {
            return group.numbers.iter().find(|(name, _)| *name == member).map(|&(_, property)| property);
        };
        let &(_, role) = group.textures.iter().find(|(name, _)| *name == texture)?;
        match part {
            "offset" => Some(MaterialProperty::UvOffset(role)),
            "rotation" => Some(MaterialProperty::UvRotation(role)),
            "scale" => Some(MaterialProperty::UvScale(role)),
            _ => None,
        }
    })
}
