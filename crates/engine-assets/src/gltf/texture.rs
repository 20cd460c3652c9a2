//! Images, samplers and the textures that materials use.

use std::borrow::Cow;

use engine_scene::{ColorSpace, Filter, Image, Sampling, Texels, Texture, TextureRole, TextureSlot, Wrap};
use glam::{Affine2, Vec2};
use serde_json::Value;

use super::{
    Loader,
    document::Document,
    extension,
    json::{Index, get, objects, read},
    schema::{self, Minify},
    uri,
};
use crate::{
    Problem,
    confinement::{FileKind, Scope},
    error::{Context, malformed},
    image::{Purpose, decode, only_face},
    threads,
};

/// A decoded image, or `None` for a missing or broken one, and its warnings.
#[derive(Clone)]
pub(super) struct Decoded {
    image: Option<Image>,
    warnings: Vec<String>,
}

/// What a texture was made from, so that equal textures are shared.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Key {
    Image(usize, ColorSpace),
    /// Roughness converted from glossiness: the image's index, and the bits of the glossiness factor.
    Roughness(usize, u32),
    Placeholder,
}

#[derive(Clone, Copy)]
pub(super) struct TextureUse {
    texture: Index<schema::Texture>,
    pub(super) uv_set: u32,
    pub(super) transform: Affine2,
}

objects! {
    OtherSource {
        source: Index<schema::Image> = "/source" required,
    }
}

fn sampling(sampler: &schema::Sampler) -> Sampling {
    let Minify(minify, mips) = sampler.minify.0.unwrap_or(Minify(Filter::Linear, Some(Filter::Linear)));
    let magnify =
        sampler.magnify.0.filter(|filter| filter.1.is_none()).map_or(Filter::Linear, |filter| filter.0);
    let wrap = [sampler.wrap_s, sampler.wrap_t].map(|wrap| wrap.0.unwrap_or(Wrap::Repeat));
    Sampling::default().wrap(wrap).filters(magnify, minify, mips)
}

impl TextureUse {
    /// The `textureInfo` at a JSON pointer from a material, if the material has it.
    pub(super) fn at(material: &Value, pointer: &str) -> Result<Option<Self>, Problem> {
        if material.pointer(pointer).is_none() {
            return Ok(None);
        }
        let [index, own_set] = ["index", "texCoord"].map(|name| read(material, &format!("{pointer}/{name}")));
        let part = |name| format!("{pointer}/extensions/KHR_texture_transform/{name}");
        let [scale, offset] = ["scale", "offset"].map(|name| read::<[f32; 2]>(material, &part(name)));
        // glTF's angle is counter-clockwise as seen, and v runs down.
        let angle = -read(material, &part("rotation"))?.unwrap_or(0.0_f32);
        Ok(Some(Self {
            texture: Index::new(index?.ok_or_else(|| malformed(format_args!("{pointer:?} has no index")))?),
            uv_set: read(material, &part("texCoord"))?.or(own_set?).unwrap_or(0),
            transform: Affine2::from_scale_angle_translation(
                scale?.map_or(Vec2::ONE, Vec2::from),
                angle,
                offset?.unwrap_or_default().into(),
            ),
        }))
    }
}

/// A texture's images that this build can decode, best first.
fn sources(written: &schema::Texture) -> Result<Vec<Index<schema::Image>>, Problem> {
    let mut sources = Vec::new();
    for name in
        ["KHR_texture_basisu", "EXT_texture_webp"].into_iter().filter(|name| extension::is_supported(name))
    {
        sources.extend(extension::parse::<OtherSource>(&written.extensions, name)?.map(|other| other.source));
    }
    sources.extend(written.source);
    Ok(sources)
}

/// The images to decode next: for each texture that has no usable one yet, the best that has not been tried.
fn next_images(root: &schema::Root, decoded: &[Option<Decoded>]) -> Vec<usize> {
    let is_broken = |&index: &usize| matches!(decoded.get(index), Some(Some(Decoded { image: None, .. })));
    let best = |texture| {
        sources(texture).ok()?.into_iter().map(|source| source.value()).find(|index| !is_broken(index))
    };
    let mut is_wanted = vec![false; decoded.len()];
    let untried =
        root.textures.iter().filter_map(best).filter(|&index| matches!(decoded.get(index), Some(None)));
    untried.for_each(|index| is_wanted[index] = true);
    (0..decoded.len()).filter(|&index| is_wanted[index]).collect()
}

/// The images that the textures use, by their indices.
pub(super) async fn decode_images(document: &Document<'_>) -> Result<Vec<Option<Decoded>>, Problem> {
    let mut decoded = vec![None; document.root.images.len()];
    loop {
        let wanted = next_images(document.root, &decoded);
        if wanted.is_empty() {
            return Ok(decoded);
        }
        document.job.plan_steps(wanted.len());
        let images = threads::map_tasks(wanted.len(), async |at| {
            document.job.step(decode_image(document, wanted[at]).await)
        });
        for (&index, image) in wanted.iter().zip(images.await) {
            decoded[index] = Some(image?);
        }
    }
}

/// Decodes an image. Exceeding the memory limit or losing a worker is an error. Any other failure to read or decode it is a warning.
async fn decode_image(document: &Document<'_>, index: usize) -> Result<Decoded, Problem> {
    let written = get(&document.root.images, Index::new(index as u32), "image")?;
    let bytes = match (written.buffer_view, &written.uri) {
        (Some(view), _) => document.view(view).map(|(bytes, _)| (Cow::Borrowed(bytes), Scope::Own)),
        (None, Some(uri)) => uri::fetch(uri, FileKind::Image, document.files, document.job)
            .map(|(bytes, scope)| (Cow::Owned(bytes), scope)),
        (None, None) => Err(malformed("it has neither a URI nor a buffer view")),
    };
    let mut warnings = Vec::new();
    let mut warn = |warning| warnings.push(format!("image {index}: {warning}"));
    let image = match bytes {
        Ok((bytes, scope)) => {
            let faces = decode(&bytes, Purpose::Texture, document.job, &mut warn).await;
            faces.and_then(only_face).map_err(|problem| scope.redact(problem))
        }
        Err(problem) => Err(problem),
    };
    match image {
        Ok(image) => Ok(Decoded { image: Some(image), warnings }),
        Err(problem) if problem.is_fatal() => Err(problem).in_part(format_args!("image {index}")),
        Err(problem) => Ok(Decoded {
            image: None,
            warnings: vec![format!("image {index} cannot be used, and has a placeholder: {problem}")],
        }),
    }
}

impl Loader<'_> {
    /// A material's texture. If the image is missing or broken, a base colour gets grey checks, and other roles
    /// keep only their factor.
    pub(super) fn slot(
        &mut self,
        used: &TextureUse,
        role: TextureRole,
    ) -> Result<Option<TextureSlot>, Problem> {
        use TextureRole::{BaseColor, DiffuseTransmissionColor, Emissive, SheenColor, SpecularColor};
        let space =
            if matches!(role, BaseColor | DiffuseTransmissionColor | Emissive | SheenColor | SpecularColor) {
                ColorSpace::Srgb
            } else {
                ColorSpace::Linear
            };
        let (key, image) = match self.best_image(used)? {
            Some((source, image)) => (Key::Image(source, space), image),
            None if role == BaseColor => (
                Key::Placeholder,
                Image::rgba8(64, 64, |x, y| {
                    if (x ^ y) & 8 == 0 { [160, 160, 160, 255] } else { [220, 220, 220, 255] }
                })?,
            ),
            None => return Ok(None),
        };
        self.slot_of(used, key, || Ok(Texture::new(image, space))).map(Some)
    }

    /// A texture with roughness in green, converted from glossiness in alpha. `None` if the image is broken or compressed.
    pub(super) fn roughness_slot(
        &mut self,
        used: &TextureUse,
        glossiness: f32,
    ) -> Result<Option<TextureSlot>, Problem> {
        let Some((source, image)) = self.best_image(used)? else { return Ok(None) };
        let (Texels::Rgba8(texels), [width, height], document) =
            (image.texels(), image.size(), self.document)
        else {
            self.warn(format!("image {source} is compressed, so its glossiness was left out"));
            return Ok(None);
        };
        let slot = self.slot_of(used, Key::Roughness(source, glossiness.to_bits()), || {
            document.spend(size_of_val(texels.as_slice()) as u64)?;
            let rough =
                texels.iter().map(|texel| [0, (255.5 - f32::from(texel[3]) * glossiness) as u8, 0, 255]);
            Ok(Texture::new(Image::new(width, height, Texels::Rgba8(rough.collect()))?, ColorSpace::Linear))
        });
        slot.map(Some)
    }

    fn slot_of(
        &mut self,
        used: &TextureUse,
        key: Key,
        make: impl FnOnce() -> Result<Texture, Problem>,
    ) -> Result<TextureSlot, Problem> {
        let root = self.document.root;
        if !self.textures.contains_key(&key) {
            self.textures.insert(key, self.parts.scene.add_texture(make()?));
        }
        let mut slot = TextureSlot::from(self.textures[&key]);
        if let Some(sampler) = get(&root.textures, used.texture, "texture")?.sampler {
            slot.sampling = sampling(get(&root.samplers, sampler, "sampler")?);
        }
        Ok(slot.transform(used.transform))
    }

    /// The first of a texture's images that decodes, and its index.
    fn best_image(&mut self, used: &TextureUse) -> Result<Option<(usize, Image)>, Problem> {
        let sources = sources(get(&self.document.root.textures, used.texture, "texture")?)?;
        if sources.is_empty() {
            self.warn(format!(
                "texture {} has no image that can be used, and has a placeholder",
                used.texture
            ));
        }
        for index in sources.into_iter().map(|source| source.value()) {
            let decoded = get(&self.images, Index::new(index as u32), "image")?;
            let Some(Decoded { image, warnings }) = decoded.clone() else { continue };
            warnings.into_iter().for_each(|warning| self.warn(warning));
            if let Some(image) = image {
                return Ok(Some((index, image)));
            }
        }
        Ok(None)
    }
}
