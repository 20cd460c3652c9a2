use engine_resources::{
    AddressMode, AstcBlock, AstcChannel, Encoder, FilterMode, Gpu, Region, SamplerDesc, Texture, TextureDesc,
    TextureFormat,
};
use engine_scene::{
    BlockFormat, ColorSpace, Filter, Image, Revision, Sampling, Scene, SceneError, Texels, TextureId, Wrap,
};
use half::f16;
use slotmap::SecondaryMap;

use crate::Result;

/// Enough to keep a floor sharp into the distance, at half the most that hardware offers.
const ANISOTROPY: u16 = 8;

pub(super) const UNKNOWN_KIND: SceneError =
    SceneError::OutOfRange("this renderer does not know that kind of image");

#[derive(Default)]
pub(super) struct Textures {
    textures: SecondaryMap<TextureId, Texture>,
    /// Whether the last sync gave a handle another texture.
    pub(super) any_replaced: bool,
}

impl Textures {
    pub(super) fn get(&self, id: TextureId) -> Option<&Texture> {
        self.textures.get(id)
    }

    pub(super) fn sync(&mut self, encoder: &mut Encoder, scene: &Scene, after: Revision) -> Result<()> {
        self.any_replaced = false;
        self.textures.retain(|id, _| scene.texture(id).is_ok());
        for (id, source, _) in scene.textures_with_revisions().filter(|&(.., changed)| changed > after) {
            let [width, height] = source.image.size();
            let desc = TextureDesc::d2(
                "scene texture",
                format_of(&source.image, source.color_space)?,
                width,
                height,
            );
            let desc = with_mips_for(desc, &source.image);
            let texture = match self.textures.get(id).filter(|texture| *texture.desc() == desc) {
                Some(same_shape) => same_shape.clone(),
                None => encoder.gpu().texture(&desc)?,
            };
            write_image(encoder.gpu(), &texture.region(), &source.image, 1.0)?;
            fill_mips(encoder, &texture)?;
            self.any_replaced |=
                self.textures.insert(id, texture.clone()).is_some_and(|earlier| earlier != texture);
        }
        Ok(())
    }
}

pub(super) fn format_of(image: &Image, color_space: ColorSpace) -> Result<TextureFormat> {
    Ok(match (image.texels(), color_space) {
        (Texels::Rgba8(_), ColorSpace::Srgb) => TextureFormat::Rgba8UnormSrgb,
        (Texels::Rgba8(_), ColorSpace::Linear) => TextureFormat::Rgba8Unorm,
        (Texels::RgbF32(_) | Texels::Drawn, _) => TextureFormat::Rgba16Float,
        (Texels::Blocks { format, .. }, ColorSpace::Srgb) => block_format(*format)?.add_srgb_suffix(),
        (Texels::Blocks { format, .. }, ColorSpace::Linear) => block_format(*format)?,
        _ => return Err(UNKNOWN_KIND.into()),
    })
}

fn block_format(format: BlockFormat) -> Result<TextureFormat> {
    Ok(match format {
        BlockFormat::Bc1 => TextureFormat::Bc1RgbaUnorm,
        BlockFormat::Bc3 => TextureFormat::Bc3RgbaUnorm,
        BlockFormat::Bc4 => TextureFormat::Bc4RUnorm,
        BlockFormat::Bc6h => TextureFormat::Bc6hRgbUfloat,
        BlockFormat::Bc7 => TextureFormat::Bc7RgbaUnorm,
        BlockFormat::Etc2Rgb => TextureFormat::Etc2Rgb8Unorm,
        BlockFormat::Etc2Rgba => TextureFormat::Etc2Rgba8Unorm,
        BlockFormat::Astc4x4 => TextureFormat::Astc { block: AstcBlock::B4x4, channel: AstcChannel::Unorm },
        BlockFormat::Astc6x6 => TextureFormat::Astc { block: AstcBlock::B6x6, channel: AstcChannel::Unorm },
        BlockFormat::Astc8x8 => TextureFormat::Astc { block: AstcBlock::B8x8, channel: AstcChannel::Unorm },
        _ => return Err(UNKNOWN_KIND.into()),
    })
}

/// A compressed image has only the mips that it came with, and one that is drawn has none.
pub(super) fn with_mips_for(desc: TextureDesc, image: &Image) -> TextureDesc {
    match image.texels() {
        Texels::Blocks { mips, .. } => desc.mips(mips.len() as u32),
        Texels::Drawn => desc,
        _ => desc.all_mips(),
    }
}

pub(super) fn fill_mips(encoder: &mut Encoder, texture: &Texture) -> Result<()> {
    if texture.format().is_compressed() { Ok(()) } else { Ok(encoder.generate_mips(texture)?) }
}

/// Floats are multiplied by `scale`, and kept finite and not negative.
pub(super) fn write_image(gpu: &Gpu, region: &Region, image: &Image, scale: f32) -> Result<()> {
    match image.texels() {
        Texels::Drawn => Ok(()),
        Texels::Rgba8(texels) => Ok(gpu.write_texture(region, texels)?),
        Texels::Blocks { mips, .. } => Ok((0..)
            .zip(mips)
            .try_for_each(|(mip, blocks)| gpu.write_texture(&region.clone().mip(mip), blocks))?),
        Texels::RgbF32(texels) => {
            let half = |value: f32| {
                f16::from_f32(if value > 0.0 { (value * scale).min(f16::MAX.into()) } else { 0.0 })
            };
            let halves: Vec<_> =
                texels.iter().map(|&[r, g, b]| [half(r), half(g), half(b), f16::ONE]).collect();
            Ok(gpu.write_texture(region, &halves)?)
        }
        _ => Err(UNKNOWN_KIND.into()),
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
