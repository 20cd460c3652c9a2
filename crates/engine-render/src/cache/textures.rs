//! The scene's textures on the GPU, reduced to fit the device and any budget.

use std::cell::{OnceCell, RefCell};

use engine_resources::{Encoder, Gpu, Texture, TextureDesc, TextureFormat};
use engine_scene::{Revision, Scene, Texels, TextureId};

use super::{
    alpha_use::{AlphaUse, AlphaUses, uses_of},
    backlog::{Backlog, UploadBudget, at},
    texture_arrays::{TextureArrays, is_same_shape},
    texture_budget::TextureBudget,
    texture_upload::TextureUpload,
};
use crate::Result;

/// Writes and passes hold memory until they end, so a large upload is submitted in parts of this many bytes of the
/// upload budget.
const BYTES_IN_FLIGHT: u64 = 32 << 20;

struct ResidentTexture {
    id: TextureId,
    /// The texture, or `None` if the device cannot hold it.
    stored: Option<TextureUpload>,
    /// A plain 2D copy of a texture that is a layer of an array, once something needs one.
    copy: OnceCell<Texture>,
}

#[derive(Default)]
pub(super) struct Textures {
    resident: Vec<Option<ResidentTexture>>,
    backlog: Backlog,
    begun: Option<(TextureId, TextureUpload)>,
    memory_budget: TextureBudget,
    texture_arrays: TextureArrays,
    alpha_uses: AlphaUses,
    /// The textures that passes have asked for since the last sync.
    handed_out: RefCell<Vec<(TextureId, AlphaUse)>>,
    white: OnceCell<Texture>,
    /// The slots to which the last sync gave a texture, or another one.
    pub(super) arrived: Vec<usize>,
}

fn has_bytes(texture: &engine_scene::Texture) -> bool {
    matches!(texture.image.texels(), Texels::Rgba8(_))
}

impl Textures {
    fn resident(&self, id: TextureId) -> Option<&ResidentTexture> {
        self.resident.get(id.slot())?.as_ref().filter(|resident| resident.id == id)
    }

    pub(super) fn is_pending(&self, id: TextureId) -> bool {
        self.resident(id).is_none()
    }

    fn stored(&self, id: TextureId) -> Option<&TextureUpload> {
        self.resident(id)?.stored.as_ref()
    }

    /// An uploaded texture, or its array and its layer.
    pub(super) fn arrived(&self, id: TextureId) -> Option<(&Texture, Option<u32>)> {
        self.array_layer(id)
            .map(|(array, layer)| (array, Some(layer)))
            .or(self.stored(id).map(|stored| (&stored.texture, None)))
    }

    /// How many mips an uploaded texture has.
    pub(super) fn mips(&self, id: TextureId) -> Option<u32> {
        self.stored(id).map(|stored| stored.texture.mips())
    }

    /// The array that a texture is in, and its layer.
    pub(super) fn array_layer(&self, id: TextureId) -> Option<(&Texture, u32)> {
        self.stored(id).and_then(|stored| Some((&stored.texture, stored.layer?)))
    }

    /// The alpha use that a texture is stored for now.
    pub(super) fn alpha_use(&self, id: TextureId) -> AlphaUse {
        self.stored(id).map_or(AlphaUse::Data, |stored| stored.alpha)
    }

    /// Gives a pass a texture. From the next sync on, the texture is stored as `alpha` needs.
    pub(super) fn hand_out(&self, gpu: &Gpu, id: TextureId, alpha: AlphaUse) -> Result<&Texture> {
        self.handed_out.borrow_mut().push((id, alpha));
        self.or_white(gpu, id)
    }

    /// Queues for another upload the textures whose alpha is put to a new use.
    fn follow_uses(&mut self, scene: &Scene, after: Revision) {
        let materials = scene.material_table();
        let of_materials = materials
            .changed(after)
            .filter_map(|slot| materials.at(slot))
            .flat_map(|(_, material)| uses_of(material));
        let plugins = scene.plugin_table().changed(after).filter_map(|slot| scene.plugin_table().at(slot));
        let of_plugins = plugins
            .flat_map(|(_, plugin)| plugin.code.textures.values())
            .map(|slot| (slot.texture, AlphaUse::Data));
        for (id, alpha) in self.handed_out.take().into_iter().chain(of_materials).chain(of_plugins) {
            if scene.texture(id).is_ok_and(has_bytes)
                && self.alpha_uses.add(id, alpha)
                && (self.abandon(|begun, _| begun == id).is_some() || self.stored(id).is_some())
            {
                self.backlog.push(id.slot());
            }
        }
    }

    /// A texture as a plain 2D one. White stands in for one that is pending, or was left out.
    pub(super) fn or_white(&self, gpu: &Gpu, id: TextureId) -> Result<&Texture> {
        if let Some(ResidentTexture { stored: Some(stored), copy, .. }) = self.resident(id) {
            return match copy.get() {
                _ if stored.layer.is_none() => Ok(&stored.texture),
                Some(copy) => Ok(copy),
                None => stored.copy_as_2d(gpu).map(|made| copy.get_or_init(|| made)),
            };
        }
        if let Some(white) = self.white.get() {
            return Ok(white);
        }
        let white = gpu.texture(&TextureDesc::d2("white", TextureFormat::Rgba8Unorm, 1, 1))?;
        gpu.write_texture(&white.region(), &[u8::MAX; 4])?;
        Ok(self.white.get_or_init(|| white))
    }

    pub(super) fn left(&self) -> usize {
        self.backlog.len() + usize::from(self.begun.is_some())
    }

    /// Uploads changed textures. One that is replaced, or drawn to, is needed in this frame. New ones wait for the
    /// upload budget.
    pub(super) fn sync(
        &mut self,
        (gpu, encoder): (&Gpu, &mut Option<Encoder>),
        scene: &Scene,
        after: Revision,
        (upload_budget, memory): (&mut UploadBudget, Option<u64>),
    ) -> Result<()> {
        let (table, mut unsubmitted_from, mut in_flight) = (scene.texture_table(), upload_budget.0, None);
        self.arrived.clear();
        if self.left() == 0 {
            self.texture_arrays.free_retired();
        }
        self.follow_uses(scene, after);
        if self.memory_budget.fit(gpu, scene, after, memory) {
            for (id, source) in table.iter() {
                let wanted = self.memory_budget.desc_for(gpu, source)?;
                let is_abandoned = self
                    .abandon(|begun, texture| begun == id && !is_same_shape(texture.desc(), &wanted))
                    .is_some();
                if is_abandoned
                    || self.stored(id).is_some_and(|stored| !is_same_shape(stored.texture.desc(), &wanted))
                {
                    self.backlog.push(id.slot());
                }
            }
        }
        for slot in table.changed(after) {
            let begun = self.abandon(|begun, _| begun.slot() == slot);
            match table.at(slot) {
                Some((id, source))
                    if self.resident(id).is_some()
                        || begun == Some(id)
                        || *source.image.texels() == Texels::Drawn =>
                {
                    let Some(mut upload) = self.begin(gpu, scene, slot, true)?.map(|(_, upload)| upload)
                    else {
                        continue;
                    };
                    // This texture cannot wait, so its mip pipelines may have to be compiled now.
                    upload.advance(gpu, encoder, &mut { UploadBudget::UNLIMITED }, true)?;
                    self.make_resident(id, Some(upload));
                }
                other => {
                    self.replace(slot, None);
                    other.into_iter().for_each(|_| self.backlog.push(slot));
                }
            }
        }
        while !upload_budget.is_spent() {
            let Some((_, upload)) = &mut self.begun else {
                let Some(slot) = self.backlog.pop() else { break };
                self.begun = self.begin(gpu, scene, slot, false)?;
                continue;
            };
            if !upload.advance(gpu, encoder, upload_budget, false)? {
                break;
            }
            self.begun.take().into_iter().for_each(|(id, upload)| self.make_resident(id, Some(upload)));
            if unsubmitted_from - upload_budget.0 >= BYTES_IN_FLIGHT {
                let submitted = encoder.take().unwrap_or_else(|| gpu.encoder("scene")).submit()?;
                in_flight.replace(submitted).iter().try_for_each(|earlier| gpu.wait(earlier))?;
                unsubmitted_from = upload_budget.0;
            }
        }
        Ok(())
    }

    fn abandon(&mut self, is_outdated: impl FnOnce(TextureId, &Texture) -> bool) -> Option<TextureId> {
        let (id, upload) = self.begun.take_if(|(id, upload)| is_outdated(*id, &upload.texture))?;
        self.retire(upload);
        Some(id)
    }

    /// Starts an upload. There is none for a slot that is empty, or whose image the device cannot hold.
    fn begin(
        &mut self,
        gpu: &Gpu,
        scene: &Scene,
        slot: usize,
        may_reuse: bool,
    ) -> Result<Option<(TextureId, TextureUpload)>> {
        let Some((id, source)) = scene.texture_table().at(slot) else { return Ok(None) };
        let desc = self.memory_budget.desc_for(gpu, source)?;
        let alpha = if has_bytes(source) { self.alpha_uses.of(id) } else { AlphaUse::Data };
        let is_reused = |stored: &&TextureUpload| {
            may_reuse
                && !source.is_storage
                && alpha == stored.alpha
                && is_same_shape(stored.texture.desc(), &desc)
        };
        let same_shape = self
            .resident(id)
            .filter(|resident| resident.copy.get().is_none())
            .and_then(|resident| resident.stored.as_ref());
        let same_shape = same_shape.filter(is_reused).map(|stored| (stored.texture.clone(), stored.layer));
        let [width, height] = source.image.size();
        let name = || {
            let user = scene
                .texture_table()
                .users(slot)
                .find_map(|user| scene.material_table().at(user)?.1.label.name.clone());
            format!(
                "texture {slot} ({width}x{height}{})",
                user.map(|name| format!(", of material {name:?}")).unwrap_or_default()
            )
        };
        match same_shape.map_or_else(|| self.allocate(gpu, scene, slot, &desc), Ok) {
            Ok(place) => {
                let limit = gpu.profile().max_texture_size();
                if width.max(height) > limit {
                    gpu.warn_once(format!("{} is reduced, because this device allows {limit}", name()));
                }
                Ok(Some((id, TextureUpload::new(place, source.image.clone(), alpha))))
            }
            Err(error) if gpu.device().is_lost() => Err(error),
            Err(error) => {
                gpu.warn_once(format!("{} is left out: {error}", name()));
                self.make_resident(id, None);
                Ok(None)
            }
        }
    }

    fn allocate(
        &mut self,
        gpu: &Gpu,
        scene: &Scene,
        slot: usize,
        desc: &TextureDesc,
    ) -> Result<(Texture, Option<u32>)> {
        let (texture, layer) =
            match self.texture_arrays.take(gpu, scene, (slot, desc), self.backlog.iter())? {
                Some((array, layer)) => (array, Some(layer)),
                None => (gpu.texture(desc)?, None),
            };
        self.memory_budget.count(&texture);
        Ok((texture, layer))
    }

    fn make_resident(&mut self, id: TextureId, stored: Option<TextureUpload>) {
        let place = |stored: &Option<TextureUpload>| {
            stored.as_ref().map(|stored| (stored.texture.clone(), stored.layer))
        };
        match at(&mut self.resident, id.slot()) {
            Some(earlier) if earlier.id == id && place(&earlier.stored) == place(&stored) => {
                earlier.stored = stored
            }
            _ => {
                self.arrived.push(id.slot());
                self.replace(id.slot(), Some(ResidentTexture { id, stored, copy: OnceCell::new() }));
            }
        }
    }

    fn replace(&mut self, slot: usize, now: Option<ResidentTexture>) {
        let earlier = std::mem::replace(at(&mut self.resident, slot), now);
        earlier.and_then(|earlier| earlier.stored).into_iter().for_each(|stored| self.retire(stored));
    }

    fn retire(&mut self, TextureUpload { texture, layer, .. }: TextureUpload) {
        self.texture_arrays.retired.extend(layer.map(|layer| (texture.clone(), layer)));
        self.memory_budget.retire(texture);
    }
}
