//! Texture arrays: many small textures of one size and format become layers of one array, so that their materials can
//! share a draw.

use engine_resources::{Gpu, Limit, Texture, TextureDesc};
use engine_scene::{Material, Scene, Texels, TextureRole};

use crate::Result;

/// The most texels in a layer. A layer's mips are made on the CPU, which would take too long for more.
const MAX_TEXELS: u64 = 128 * 128;

/// With fewer alike textures, the draws that are saved do not repay more pipelines.
const LEAST_LAYERS: usize = 32;

/// How many pending textures are examined, to size an array.
const LOOK_AHEAD: usize = 1024;

/// Whether `modules/material_textures.wesl` can read all of a material's textures from arrays.
pub(super) fn can_use_texture_arrays(material: &Material) -> bool {
    use TextureRole::{BaseColor, Emissive, MetallicRoughness, Normal, Occlusion};
    material.custom.is_none()
        && material
            .textures
            .keys()
            .all(|role| matches!(role, BaseColor | Normal | MetallicRoughness | Emissive | Occlusion))
}

fn is_small(texture: &engine_scene::Texture) -> bool {
    let [width, height] = texture.image.size().map(u64::from);
    width * height <= MAX_TEXELS && *texture.image.texels() != Texels::Drawn
}

/// Whether a texture has users, and none of them would need it as a plain 2D texture.
fn fits_in_array(scene: &Scene, slot: usize) -> bool {
    let mut users =
        scene.texture_table().users(slot).filter_map(|user| scene.material_table().at(user)).peekable();
    let is_all_small = |material: &Material| {
        material.textures.values().all(|slot| scene.texture(slot.texture).is_ok_and(is_small))
    };
    users.peek().is_some()
        && users.all(|(_, material)| can_use_texture_arrays(material) && is_all_small(material))
}

/// Whether two textures differ in their layer counts at most.
pub(super) fn is_same_shape(a: &TextureDesc, b: &TextureDesc) -> bool {
    (a.size()[0], a.size()[1], a.format(), a.mip_count())
        == (b.size()[0], b.size()[1], b.format(), b.mip_count())
}

#[derive(Default)]
pub(super) struct TextureArrays {
    /// The arrays, each with its free layers.
    arrays: Vec<(Texture, Vec<u32>)>,
    /// Layers that are no longer needed, but not yet free: a material goes on showing one while it waits for its next
    /// textures.
    pub(super) retired: Vec<(Texture, u32)>,
}

impl TextureArrays {
    /// An array and a layer for the texture in a slot, if it is one of many. `waiting` are the slots that come next.
    pub(super) fn take(
        &mut self,
        gpu: &Gpu,
        scene: &Scene,
        (slot, desc): (usize, &TextureDesc),
        waiting: impl Iterator<Item = usize>,
    ) -> Result<Option<(Texture, u32)>> {
        let table = scene.texture_table();
        let Some((_, own)) = table.at(slot).filter(|_| fits_in_array(scene, slot)) else { return Ok(None) };
        let mut has_shape = false;
        for (array, free) in self.arrays.iter_mut().filter(|(array, _)| is_same_shape(array.desc(), desc)) {
            has_shape = true;
            if let Some(layer) = free.pop() {
                return Ok(Some((array.clone(), layer)));
            }
        }
        let shape = |texture: &engine_scene::Texture| (texture.image.size(), texture.color_space);
        let is_alike = |&other: &usize| {
            table.at(other).is_some_and(|(_, other)| shape(other) == shape(own))
                && fits_in_array(scene, other)
        };
        let most = gpu.profile().limit(Limit::TextureArrayLayers).min(256) as usize;
        let alike = 1 + waiting.take(LOOK_AHEAD).filter(is_alike).take(most - 1).count();
        if alike < LEAST_LAYERS && !has_shape {
            return Ok(None);
        }
        let ([width, height, _], layers) = (desc.size(), alike.max(LEAST_LAYERS) as u32);
        let array = gpu.texture(
            &TextureDesc::d2_array("scene textures", desc.format(), width, height, layers)
                .mips(desc.mip_count()),
        )?;
        self.arrays.push((array.clone(), (1..layers).rev().collect()));
        Ok(Some((array, 0)))
    }

    pub(super) fn free_retired(&mut self) {
        for (array, layer) in self.retired.drain(..) {
            self.arrays.retain_mut(|(known, free)| {
                free.extend((*known == array).then_some(layer));
                free.len() < known.layers() as usize
            });
        }
    }
}
