use std::borrow::Cow;

use engine_scene::{
    AlphaMode, ColorSpace, Filter, Image, Material, MaterialId, Sampling, Texture, TextureSlot, UvSet, Wrap,
};
use glam::Vec3;
use gltf::json::{
    self, Index,
    texture::{MagFilter, MinFilter, WrappingMode},
    validation::Checked,
};

use super::{
    Loader,
    document::{get, valid},
};
use crate::{
    Problem,
    error::{Context, malformed},
};

fn sampling(sampler: &json::texture::Sampler) -> Sampling {
    use Filter::{Linear, Nearest};
    let wrap = |mode| match mode {
        Checked::Valid(WrappingMode::ClampToEdge) => Wrap::Clamp,
        Checked::Valid(WrappingMode::MirroredRepeat) => Wrap::Mirror,
        _ => Wrap::Repeat,
    };
    let (minify, mips) = match sampler.min_filter {
        Some(Checked::Valid(MinFilter::Nearest)) => (Nearest, None),
        Some(Checked::Valid(MinFilter::Linear)) => (Linear, None),
        Some(Checked::Valid(MinFilter::NearestMipmapNearest)) => (Nearest, Some(Nearest)),
        Some(Checked::Valid(MinFilter::LinearMipmapNearest)) => (Linear, Some(Nearest)),
        Some(Checked::Valid(MinFilter::NearestMipmapLinear)) => (Nearest, Some(Linear)),
        _ => (Linear, Some(Linear)),
    };
    let magnify =
        if sampler.mag_filter == Some(Checked::Valid(MagFilter::Nearest)) { Nearest } else { Linear };
    Sampling { wrap: [wrap(sampler.wrap_s), wrap(sampler.wrap_t)], magnify, minify, mips }
}

impl Loader<'_> {
    pub(super) fn material(&mut self, index: Option<Index<json::Material>>) -> Result<MaterialId, Problem> {
        let key = index.map(|index| index.value());
        if let Some(&known) = self.materials.get(&key) {
            return Ok(known);
        }
        let material = match index {
            Some(index) => {
                let written = get(&self.document.root.materials, index, "material")?;
                self.convert(written).in_part(format_args!("material {index}"))?
            }
            None => Material::metal(Vec3::ONE, 1.0),
        };
        let id = self.scene.add_material(material)?;
        self.materials.insert(key, id);
        Ok(id)
    }

    fn convert(&mut self, written: &json::Material) -> Result<Material, Problem> {
        let pbr = &written.pbr_metallic_roughness;
        let strength =
            written.extensions.as_ref().and_then(|extensions| extensions.emissive_strength.as_ref());
        let mut material = Material::default();
        material.base_color = pbr.base_color_factor.0.into();
        material.metallic = pbr.metallic_factor.0;
        material.roughness = pbr.roughness_factor.0;
        material.emissive = Vec3::from(written.emissive_factor.0)
            * strength.map_or(1.0, |strength| strength.emissive_strength.0);
        material.double_sided = written.double_sided;
        material.alpha_mode = match valid(&written.alpha_mode, "alpha mode")? {
            json::material::AlphaMode::Opaque => AlphaMode::Opaque,
            json::material::AlphaMode::Mask => AlphaMode::Mask(written.alpha_cutoff.unwrap_or_default().0),
            json::material::AlphaMode::Blend => AlphaMode::Blend,
        };

        let mut plain = |info: &Option<json::texture::Info>, space| {
            info.as_ref().map_or(Ok(None), |info| self.slot(info.index, info.tex_coord, space))
        };
        material.base_color_texture = plain(&pbr.base_color_texture, ColorSpace::Srgb)?;
        material.metallic_roughness_texture = plain(&pbr.metallic_roughness_texture, ColorSpace::Linear)?;
        material.emissive_texture = plain(&written.emissive_texture, ColorSpace::Srgb)?;
        if let Some(info) = &written.normal_texture {
            material.normal_texture = self.slot(info.index, info.tex_coord, ColorSpace::Linear)?;
            material.normal_scale = info.scale;
        }
        if let Some(info) = &written.occlusion_texture {
            material.occlusion_texture = self.slot(info.index, info.tex_coord, ColorSpace::Linear)?;
            material.occlusion_strength = info.strength.0;
        }
        Ok(material)
    }

    /// `None` where the image is missing or broken: the material's numbers then stand alone.
    fn slot(
        &mut self,
        index: Index<json::Texture>,
        uv_set: u32,
        space: ColorSpace,
    ) -> Result<Option<TextureSlot>, Problem> {
        let root = &self.document.root;
        let written = get(&root.textures, index, "texture")?;
        // The parser's way of saying that only an extension gives the source.
        if written.source.value() == u32::MAX as usize {
            self.warn(format!("texture {index} has no PNG or JPEG image, and was left out"));
            return Ok(None);
        }
        let Some(image) = self.image(written.source)? else { return Ok(None) };
        let texture = self.textures.entry((written.source.value(), space));
        let mut slot =
            TextureSlot::from(*texture.or_insert_with(|| self.scene.add_texture(Texture::new(image, space))));
        if let Some(sampler) = written.sampler {
            slot.sampling = sampling(get(&root.samplers, sampler, "sampler")?);
        }
        match uv_set {
            0 => {}
            1 => slot.uv_set = UvSet::Second,
            _ => self.warn(format!(
                "only two sets of texture coordinates are supported; the first stands in for set {uv_set}"
            )),
        }
        Ok(Some(slot))
    }

    fn image(&mut self, index: Index<json::Image>) -> Result<Option<Image>, Problem> {
        if let Some(known) = self.images.get(&index.value()) {
            return Ok(known.clone());
        }
        let document = self.document;
        let written = get(&document.root.images, index, "image")?;
        let bytes = match (written.buffer_view, &written.uri) {
            (Some(view), _) => document.view(view).map(|(bytes, _)| Cow::Borrowed(bytes)),
            (None, Some(uri)) => document.fetch(uri).map(Cow::Owned),
            (None, None) => Err(malformed("it has neither a URI nor a buffer view")),
        };
        let warn = |warning| self.warn(format!("image {index}: {warning}"));
        let image = bytes.and_then(|bytes| crate::image::decode(&bytes, document.options, warn));
        let image =
            image.inspect_err(|problem| self.warn(format!("image {index} was left out: {problem}"))).ok();
        self.images.insert(index.value(), image.clone());
        Ok(image)
    }
}
