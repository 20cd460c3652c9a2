//! The HUD's images. egui sends each image once and then only patches, so CPU copies are kept here to survive
//! a device loss.

use std::collections::HashMap;

use egui::{ImageData, TextureFilter, TextureId, TextureOptions, TextureWrapMode, TexturesDelta};
use engine_render::Result;
use engine_resources::{
    AddressMode, FilterMode, Gpu, Sampler, SamplerDesc, Texture, TextureDesc, TextureFormat, fit_within,
};
use image::{ImageBuffer, Rgba, imageops};

struct Image {
    size: [usize; 2],
    bytes: Vec<u8>,
    options: TextureOptions,
    version: u64,
}

#[derive(Default)]
pub(super) struct Images {
    images: HashMap<TextureId, Image>,
    /// The images to remove at the next update: egui frees an image in the frame that last shows it.
    freed: Vec<TextureId>,
    version: u64,
}

/// Each image's GPU texture and sampler, with the version of the image that was uploaded.
pub(super) type Uploaded = HashMap<TextureId, (Texture, Sampler, u64)>;

impl Images {
    pub(super) fn update(&mut self, delta: &mut TexturesDelta) {
        self.version += 1;
        self.freed.drain(..).for_each(|id| _ = self.images.remove(&id));
        self.freed.extend(&delta.free);
        for (&id, change) in
            delta.set.iter().flat_map(|(id, changes)| changes.iter().map(move |change| (id, change)))
        {
            let (ImageData::Color(patch), options, version) = (&change.image, change.options, self.version);
            let Some([left, top]) = change.pos else {
                self.images.insert(
                    id,
                    Image { size: patch.resolution(), bytes: patch.as_raw().to_vec(), options, version },
                );
                continue;
            };
            let Some(image) = self.images.get_mut(&id) else { continue };
            (image.options, image.version) = (options, version);
            let rows = image.bytes.chunks_mut(image.size[0].max(1) * 4).skip(top);
            for (row, new) in rows.zip(patch.as_raw().chunks(patch.resolution()[0].max(1) * 4)) {
                row.iter_mut().skip(left * 4).zip(new).for_each(|(byte, new)| *byte = *new);
            }
        }
        delta.clear();
    }

    pub(super) fn upload(&self, gpu: &Gpu, uploaded: &mut Uploaded) -> Result<()> {
        uploaded
            .retain(|id, (.., version)| self.images.get(id).is_some_and(|image| image.version == *version));
        for (&id, image) in self.images.iter().filter(|(_, image)| !image.bytes.is_empty()) {
            if let std::collections::hash_map::Entry::Vacant(entry) = uploaded.entry(id) {
                let (size, limit) =
                    (image.size.map(|length| length as u32), gpu.profile().max_texture_size());
                let [width, height] = fit_within(size, limit);
                let texture =
                    gpu.texture(&TextureDesc::d2("HUD image", TextureFormat::Rgba8Unorm, width, height))?;
                // The image may have been made for a device with a higher texture size limit.
                match ImageBuffer::<Rgba<u8>, _>::from_raw(size[0], size[1], &image.bytes[..]) {
                    Some(whole) if size != [width, height] => {
                        // The font atlas needs no warning: egui draws its fonts again in the next frame.
                        if id != TextureId::default() {
                            log::warn!(
                                "a HUD image of {size:?} pixels is reduced to this device's limit of {limit}"
                            );
                        }
                        gpu.write_texture(&texture.region(), &imageops::thumbnail(&whole, width, height))?;
                    }
                    _ => gpu.write_texture(&texture.region(), &image.bytes)?,
                }
                entry.insert((texture, gpu.sampler(sampler_desc(image.options))?, image.version));
            }
        }
        Ok(())
    }
}

fn sampler_desc(options: TextureOptions) -> SamplerDesc {
    let filter =
        |filter| if filter == TextureFilter::Nearest { FilterMode::Nearest } else { FilterMode::Linear };
    let mut desc = SamplerDesc::LINEAR;
    (desc.magnify, desc.minify) = (filter(options.magnification), filter(options.minification));
    desc.address.fill(match options.wrap_mode {
        TextureWrapMode::ClampToEdge => AddressMode::ClampToEdge,
        TextureWrapMode::Repeat => AddressMode::Repeat,
        TextureWrapMode::MirroredRepeat => AddressMode::MirrorRepeat,
    });
    desc
}
