use engine_resources::{
    AddressMode, Encoder, FilterMode, Gpu, Region, SamplerDesc, Texture, TextureDesc, TextureFormat,
};
use engine_scene::{ColorSpace, Filter, Image, Revision, Sampling, Scene, Texels, TextureId, Wrap};
use half::f16;
use slotmap::SecondaryMap;

use crate::Result;

/// Enough to keep a floor sharp into the distance, at half the most that hardware offers.
const ANISOTROPY: u16 = 8;

#[derive(Default)]
pub(super) struct Textures(SecondaryMap<TextureId, Texture>);

impl Textures {
    pub(super) fn get(&self, id: TextureId) -> Option<&Texture> {
        self.0.get(id)
    }

    pub(super) fn sync(&mut self, encoder: &mut Encoder, scene: &Scene, after: Revision) -> Result<()> {
        self.0.retain(|id, _| scene.texture(id).is_ok());
        for (id, source, _) in scene.textures().filter(|&(.., changed)| changed > after) {
            let [width, height] = source.image.size();
            let desc =
                TextureDesc::d2("scene texture", format_of(&source.image, source.color_space), width, height)
                    .all_mips();
            let texture = match self.0.get(id).filter(|texture| *texture.desc() == desc) {
                Some(same_shape) => same_shape.clone(),
                None => encoder.gpu().texture(&desc)?,
            };
            write_image(encoder.gpu(), &texture.region(), &source.image, 1.0)?;
            encoder.generate_mips(&texture)?;
            self.0.insert(id, texture);
        }
        Ok(())
    }
}

pub(super) fn format_of(image: &Image, color_space: ColorSpace) -> TextureFormat {
    match (image.texels(), color_space) {
        (Texels::Rgba8(_), ColorSpace::Srgb) => TextureFormat::Rgba8UnormSrgb,
        (Texels::Rgba8(_), ColorSpace::Linear) => TextureFormat::Rgba8Unorm,
        _ => TextureFormat::Rgba16Float,
    }
}

/// Floats are multiplied by `scale`, and kept finite and not negative.
pub(super) fn write_image(gpu: &Gpu, region: &Region, image: &Image, scale: f32) -> Result<()> {
    match image.texels() {
        Texels::Rgba8(texels) => Ok(gpu.write_texture(region, texels)?),
        Texels::RgbF32(texels) => {
            let half = |value: f32| {
                f16::from_f32(if value > 0.0 { (value * scale).min(f16::MAX.into()) } else { 0.0 })
            };
            let halves: Vec<_> =
                texels.iter().map(|&[r, g, b]| [half(r), half(g), half(b), f16::ONE]).collect();
            Ok(gpu.write_texture(region, &halves)?)
        }
    }
}

pub(super) fn sampler_desc(sampling: Sampling) -> SamplerDesc {
    let filter = |filter| if filter == Filter::Nearest { FilterMode::Nearest } else { FilterMode::Linear };
    let [u, v] = sampling.wrap.map(|wrap| match wrap {
        Wrap::Repeat => AddressMode::Repeat,
        Wrap::Mirror => AddressMode::MirrorRepeat,
        Wrap::Clamp => AddressMode::ClampToEdge,
    });
    let mut desc = SamplerDesc::LINEAR;
    (desc.address, desc.anisotropy) = ([u, v, v], ANISOTROPY);
    (desc.magnify, desc.minify, desc.mips) =
        (filter(sampling.magnify), filter(sampling.minify), sampling.mips.map(filter));
    desc
}
