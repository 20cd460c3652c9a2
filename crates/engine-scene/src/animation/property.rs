//! The properties that a track can animate, and how each is read and written.

use std::{f32::consts::FRAC_PI_2, slice::from_mut};

use glam::{Affine2, Vec2, Vec3};

use crate::{
    AlphaMode, Camera, LightKind, Material, MaterialId, NodeId, Projection, Scene, TextureRole, error::Result,
};

/// The property of a node that a track animates. A key is one number, unless the variant says otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Property {
    /// The translation: three numbers a key.
    Translation,
    /// The rotation: a quaternion's x, y, z and w.
    Rotation,
    /// The scale: three numbers a key.
    Scale,
    /// The morph weights: a number for each morph target.
    Weights,
    /// The visibility. The node shows from 0.5 up.
    Visible,
    /// The light's colour: three numbers a key.
    LightColor,
    /// The light's intensity.
    LightIntensity,
    /// The light's range. At 0 the light has no range limit.
    LightRange,
    /// The spot light's inner angle.
    InnerAngle,
    /// The spot light's outer angle.
    OuterAngle,
    /// The perspective camera's vertical field of view.
    FieldOfView,
    /// The orthographic camera's height.
    ViewHeight,
    /// The distance to the camera's near plane.
    Near,
    /// The distance to the orthographic camera's far plane.
    Far,
}

/// The property of a [`Material`] that a track animates. A key has the numbers of the field of that name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields say it")]
pub enum MaterialProperty {
    BaseColor,
    Metallic,
    Roughness,
    Emissive,
    EmissiveStrength,
    /// The cutoff of [`AlphaMode::Mask`].
    AlphaCutoff,
    NormalScale,
    OcclusionStrength,
    Ior,
    Specular,
    SpecularColor,
    Clearcoat,
    ClearcoatRoughness,
    ClearcoatNormalScale,
    SheenColor,
    SheenRoughness,
    Transmission,
    Thickness,
    AttenuationColor,
    AttenuationDistance,
    Dispersion,
    DiffuseTransmission,
    DiffuseTransmissionColor,
    Iridescence,
    IridescenceIor,
    IridescenceThicknessMinimum,
    IridescenceThicknessMaximum,
    Anisotropy,
    AnisotropyRotation,
    /// The offset of a texture's UV transform: two numbers.
    UvOffset(TextureRole),
    /// The angle of a texture's UV transform, which is counter-clockwise as seen, as in glTF.
    UvRotation(TextureRole),
    /// The scale of a texture's UV transform: two numbers.
    UvScale(TextureRole),
}

/// A track's target: one property of one node or material. Subjects of the same node or material sort together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Subject {
    /// A property of a node.
    Node(NodeId, Property),
    /// The weight of one of a node's morph targets.
    MorphWeight(NodeId, u16),
    /// A property of a material.
    Material(MaterialId, MaterialProperty),
}

/// A texture's offset, rotation and scale.
type UvParts = (Vec2, f32, Vec2);

/// Decomposes a UV transform. A half turn with both scales negated is the same transform, so the smaller angle is
/// taken.
fn uv_parts(transform: Affine2) -> UvParts {
    let (scale, angle, offset) = transform.to_scale_angle_translation();
    let half_turns = if angle.abs() > FRAC_PI_2 + 1e-4 { angle.signum() } else { 0.0 };
    (offset, half_turns * 2.0 * FRAC_PI_2 - angle, if half_turns == 0.0 { scale } else { -scale })
}

impl MaterialProperty {
    /// The property's numbers in a material. For the parts of a UV transform, they are in `uv` instead.
    fn numbers<'m>(self, material: &'m mut Material, uv: &'m mut UvParts) -> &'m mut [f32] {
        from_mut(match self {
            Self::BaseColor => return material.base_color.as_mut(),
            Self::Emissive => return material.emissive.as_mut(),
            Self::SpecularColor => return material.specular_color.as_mut(),
            Self::SheenColor => return material.sheen_color.as_mut(),
            Self::AttenuationColor => return material.attenuation_color.as_mut(),
            Self::DiffuseTransmissionColor => return material.diffuse_transmission_color.as_mut(),
            Self::UvOffset(_) => return uv.0.as_mut(),
            Self::UvScale(_) => return uv.2.as_mut(),
            Self::UvRotation(_) => &mut uv.1,
            Self::AlphaCutoff => match &mut material.alpha_mode {
                AlphaMode::Mask(cutoff) => cutoff,
                _ => &mut uv.1,
            },
            Self::Metallic => &mut material.metallic,
            Self::Roughness => &mut material.roughness,
            Self::EmissiveStrength => &mut material.emissive_strength,
            Self::NormalScale => &mut material.normal_scale,
            Self::OcclusionStrength => &mut material.occlusion_strength,
            Self::Ior => &mut material.ior,
            Self::Specular => &mut material.specular,
            Self::Clearcoat => &mut material.clearcoat,
            Self::ClearcoatRoughness => &mut material.clearcoat_roughness,
            Self::ClearcoatNormalScale => &mut material.clearcoat_normal_scale,
            Self::SheenRoughness => &mut material.sheen_roughness,
            Self::Transmission => &mut material.transmission,
            Self::Thickness => &mut material.thickness,
            Self::AttenuationDistance => &mut material.attenuation_distance,
            Self::Dispersion => &mut material.dispersion,
            Self::DiffuseTransmission => &mut material.diffuse_transmission,
            Self::Iridescence => &mut material.iridescence,
            Self::IridescenceIor => &mut material.iridescence_ior,
            Self::IridescenceThicknessMinimum => &mut material.iridescence_thickness[0],
            Self::IridescenceThicknessMaximum => &mut material.iridescence_thickness[1],
            Self::Anisotropy => &mut material.anisotropy,
            Self::AnisotropyRotation => &mut material.anisotropy_rotation,
        })
    }

    fn role(self) -> Option<TextureRole> {
        match self {
            Self::UvOffset(role) | Self::UvRotation(role) | Self::UvScale(role) => Some(role),
            _ => None,
        }
    }

    /// How many numbers a key has.
    pub fn width(self) -> usize {
        self.numbers(&mut Material::default(), &mut UvParts::default()).len()
    }

    fn with_siblings(self) -> Vec<Self> {
        self.role().map_or(vec![self], |role| {
            vec![Self::UvOffset(role), Self::UvRotation(role), Self::UvScale(role)]
        })
    }

    fn get(self, mut material: Material) -> Vec<f32> {
        let slot = self.role().and_then(|role| material.textures.get(&role));
        let mut uv = uv_parts(slot.map_or(Affine2::IDENTITY, |slot| slot.transform));
        // An infinite distance could not be blended.
        self.numbers(&mut material, &mut uv).iter().map(|number| number.min(f32::MAX)).collect()
    }

    /// Writes the property, whose numbers `with` gives. A UV transform is always composed from all three of its parts,
    /// since one that has passed through a scale of 0 cannot be decomposed.
    pub(crate) fn set<'n>(self, material: &mut Material, with: impl Fn(Self) -> &'n [f32]) {
        let mut uv = UvParts::default();
        for part in self.with_siblings() {
            part.numbers(material, &mut uv).iter_mut().zip(with(part)).for_each(|(own, new)| *own = *new);
        }
        if let Some(slot) = self.role().and_then(|role| material.textures.get_mut(&role)) {
            slot.transform = Affine2::from_scale_angle_translation(uv.2, -uv.1, uv.0);
        }
    }
}

impl Property {
    /// How many numbers a key has, unless that depends on the mesh.
    pub fn width(self) -> Option<usize> {
        match self {
            Self::Weights => None,
            Self::Rotation => Some(4),
            Self::Translation | Self::Scale | Self::LightColor => Some(3),
            _ => Some(1),
        }
    }

    fn of_camera(self, camera: &mut Camera) -> Option<&mut f32> {
        use Projection::{Orthographic, Perspective};
        match (self, &mut camera.projection) {
            (Self::FieldOfView, Perspective { fov_y: number, .. })
            | (Self::ViewHeight, Orthographic { height: number, .. })
            | (Self::Near, Perspective { near: number, .. } | Orthographic { near: number, .. })
            | (Self::Far, Orthographic { far: number, .. }) => Some(number),
            _ => None,
        }
    }

    /// The property's present numbers. They are empty if the node lacks the light or the camera.
    fn get(self, scene: &Scene, node: NodeId) -> Result<Vec<f32>> {
        let transform = scene.transform(node)?;
        Ok(match (self, scene.light(node)?.map(|light| (light, light.kind))) {
            (Self::Translation, _) => transform.translation.to_array().into(),
            (Self::Rotation, _) => transform.rotation.to_array().into(),
            (Self::Scale, _) => transform.scale.to_array().into(),
            (Self::Weights, _) => scene.morph_weights(node)?.into(),
            (Self::Visible, _) => vec![scene.is_visible(node)?.into()],
            (Self::LightColor, Some((light, _))) => light.color.to_array().into(),
            (Self::LightIntensity, Some((light, _))) => vec![light.intensity],
            (Self::LightRange, Some((light, _))) => light.range.into_iter().collect(),
            (Self::InnerAngle, Some((_, LightKind::Spot { inner_angle: angle, .. })))
            | (Self::OuterAngle, Some((_, LightKind::Spot { outer_angle: angle, .. }))) => vec![angle],
            _ => scene
                .camera(node)
                .ok()
                .and_then(|mut camera| self.of_camera(&mut camera).copied())
                .into_iter()
                .collect(),
        })
    }

    /// Writes any property but the parts of a transform, which the animator sets directly.
    pub(super) fn set(self, scene: &mut Scene, node: NodeId, numbers: &[f32]) -> Result<()> {
        let (number, mut light) = (numbers[0], scene.light(node)?);
        match (self, &mut light) {
            (Self::Weights, _) => return scene.set_morph_weights(node, numbers),
            (Self::Visible, _) if scene.is_visible(node)? == (number >= 0.5) => return Ok(()),
            (Self::Visible, _) => return scene.set_visible(node, number >= 0.5),
            // A cubic spline may dip below its keys.
            (Self::LightColor, Some(light)) => light.color = Vec3::from_slice(numbers).max(Vec3::ZERO),
            (Self::LightIntensity, Some(light)) => light.intensity = number.max(0.0),
            (Self::LightRange, Some(light)) => light.range = (number > 0.0).then_some(number),
            (Self::InnerAngle | Self::OuterAngle, Some(light)) => {
                // Each angle pushes the other, which may be about to move too.
                if let LightKind::Spot { inner_angle: inner, outer_angle: outer } = &mut light.kind {
                    (*inner, *outer) = if self == Self::InnerAngle {
                        (number, outer.max(number))
                    } else {
                        (inner.min(number), number)
                    };
                }
            }
            _ => {
                let mut camera = scene.camera(node)?;
                self.of_camera(&mut camera).into_iter().for_each(|own| *own = number);
                return scene.set_camera(node, camera);
            }
        }
        light.into_iter().try_for_each(|light| scene.set_light(node, light))
    }
}

impl Subject {
    #[inline]
    pub(crate) fn node(self) -> Option<NodeId> {
        match self {
            Self::Node(node, _) | Self::MorphWeight(node, _) => Some(node),
            Self::Material(..) => None,
        }
    }

    #[inline]
    pub(crate) fn material(self) -> Option<MaterialId> {
        if let Self::Material(material, _) = self { Some(material) } else { None }
    }

    #[inline]
    pub(super) fn is_rotation(self) -> bool {
        matches!(self, Self::Node(_, Property::Rotation))
    }

    /// This subject, and any others that are written with it.
    pub(super) fn with_siblings(self) -> Vec<Self> {
        let Self::Material(material, property) = self else { return vec![self] };
        property.with_siblings().into_iter().map(|part| Self::Material(material, part)).collect()
    }

    /// The subject's present numbers. Those that are left out are 0.
    pub(crate) fn get(self, scene: &Scene) -> Result<Vec<f32>> {
        Ok(match self {
            Self::Node(node, property) => property.get(scene, node)?,
            Self::MorphWeight(node, index) => {
                scene.morph_weights(node)?.get(usize::from(index)).into_iter().copied().collect()
            }
            Self::Material(id, property) => property.get(scene.material(id)?.clone()),
        })
    }
}
