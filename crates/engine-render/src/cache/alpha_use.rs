//! How a texture is stored, which follows from how its materials use its alpha.

use engine_resources::Shader;
use engine_scene::{AlphaMode, Material, TextureId, TextureRole};

use super::backlog::at;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum AlphaUse {
    /// Colour matters whatever the alpha, so texels are stored as they come.
    Data,
    /// Colour is premultiplied, so that filtering and mips take none from what cannot be seen.
    Weight,
    /// As `Weight`, and the mips hold the share of texels that reach this byte.
    Cutoff(u8),
}

impl AlphaUse {
    fn of_base_color(material: &Material) -> Self {
        let is_redone = material
            .custom
            .as_ref()
            .is_some_and(|custom| Shader::new(custom.code.name(), custom.code.text()).declares("surface"));
        match material.alpha_mode {
            // A game's own code may show what the texture's alpha hides.
            _ if is_redone => Self::Data,
            AlphaMode::Mask(cutoff) if cutoff > 0.0 => {
                Self::Cutoff((255.0 * cutoff / material.base_color.w).ceil().max(1.0) as u8)
            }
            AlphaMode::Blend | AlphaMode::Additive | AlphaMode::Multiply => Self::Weight,
            _ => Self::Data,
        }
    }

    /// The use that serves both this one and another.
    fn and(self, other: Self) -> Self {
        match (self, other) {
            _ if self == other => self,
            (Self::Data, _) | (_, Self::Data) => Self::Data,
            _ => Self::Weight,
        }
    }
}

/// For each texture, the use that serves all that it has ever had. So a texture is uploaded again three times at most.
#[derive(Default)]
pub(super) struct AlphaUses(Vec<Option<(TextureId, AlphaUse)>>);

impl AlphaUses {
    fn known(&self, id: TextureId) -> Option<AlphaUse> {
        self.0.get(id.slot()).copied()?.filter(|&(known, _)| known == id).map(|(_, known)| known)
    }

    pub(super) fn of(&self, id: TextureId) -> AlphaUse {
        self.known(id).unwrap_or(AlphaUse::Data)
    }

    /// Adds a use of a texture. Returns whether the texture must now be stored in another way.
    pub(super) fn add(&mut self, id: TextureId, new: AlphaUse) -> bool {
        let (before, after) = (self.of(id), self.known(id).map_or(new, |known| known.and(new)));
        *at(&mut self.0, id.slot()) = Some((id, after));
        before != after
    }
}

pub(super) fn uses_of(material: &Material) -> impl Iterator<Item = (TextureId, AlphaUse)> {
    let standard = material.textures.iter().map(|(&role, slot)| {
        (
            slot.texture,
            if role == TextureRole::BaseColor { AlphaUse::of_base_color(material) } else { AlphaUse::Data },
        )
    });
    standard.chain(
        material
            .custom
            .iter()
            .flat_map(|custom| custom.textures.values())
            .map(|slot| (slot.texture, AlphaUse::Data)),
    )
}
