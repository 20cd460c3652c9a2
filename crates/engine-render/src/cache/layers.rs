//! A material's layers beyond metal and roughness. Each is shader code that other materials do not get.

use engine_resources::PipelineDesc;
use engine_scene::{Material, TextureRole};

#[derive(Clone, Copy)]
pub(super) enum Layer {
    Clearcoat,
    Sheen,
    Transmission,
    Dispersion,
    Iridescence,
    Anisotropy,
    DiffuseTransmission,
}

/// The shader flag of each [`Layer`].
const FLAGS: [&str; 7] =
    ["clearcoat", "sheen", "transmission", "dispersion", "iridescence", "anisotropy", "diffuse_transmission"];

impl Layer {
    /// The layers that each have a texel of the material's record. A material with none of them lacks those texels.
    pub(super) const IN_LONG_RECORD: &[Self] =
        &[Self::Iridescence, Self::Anisotropy, Self::DiffuseTransmission];
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct LayerSet(u8);

impl LayerSet {
    pub(super) const NONE: Self = Self(0);

    pub(super) fn of(material: &Material) -> Self {
        let amounts = [
            (Layer::Clearcoat, material.clearcoat),
            (Layer::Sheen, material.sheen_color.max_element()),
            (Layer::Transmission, material.transmission),
            (Layer::Dispersion, material.dispersion.min(material.transmission)),
            (Layer::Iridescence, material.iridescence),
            (Layer::Anisotropy, material.anisotropy),
            (Layer::DiffuseTransmission, material.diffuse_transmission),
        ];
        Self(
            amounts
                .into_iter()
                .map(|(layer, amount)| u8::from(amount > 0.0 && !material.unlit) << layer as u8)
                .sum(),
        )
    }

    pub(super) fn has_any(self, layers: &[Layer]) -> bool {
        layers.iter().any(|&layer| self.0 >> layer as u8 & 1 == 1)
    }

    /// Whether a texture can change the picture, as far as layers decide that.
    pub(super) fn reads(self, role: TextureRole) -> bool {
        use TextureRole as Role;
        self.has_any(match role {
            Role::Clearcoat | Role::ClearcoatRoughness | Role::ClearcoatNormal => &[Layer::Clearcoat],
            Role::SheenColor | Role::SheenRoughness => &[Layer::Sheen],
            Role::Transmission => &[Layer::Transmission],
            Role::Thickness => &[Layer::Transmission, Layer::DiffuseTransmission],
            Role::Iridescence | Role::IridescenceThickness => &[Layer::Iridescence],
            Role::Anisotropy => &[Layer::Anisotropy],
            Role::DiffuseTransmission | Role::DiffuseTransmissionColor => &[Layer::DiffuseTransmission],
            _ => return true,
        })
    }

    /// Sets or clears each layer's shader flag.
    pub(super) fn specialize(self, desc: PipelineDesc) -> PipelineDesc {
        (0..).zip(FLAGS).fold(desc, |desc, (bit, flag)| desc.flag(flag, self.0 >> bit & 1 == 1))
    }
}
