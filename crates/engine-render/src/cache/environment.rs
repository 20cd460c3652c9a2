//! An environment as two cubes: the sky with plain mips, and its reflections with a mip for each roughness.

use engine_resources::{
    AddressMode, Encoder, PipelineDesc, SamplerDesc, Texture, TextureDesc, TextureFormat,
};
use engine_scene::{ColorSpace, EnvironmentMap, Image, Texels};

use super::prefilter::{self, draw_layers};
use super::textures::{UNKNOWN_KIND, fill_mips, format_of, with_mips_for, write_image};
use crate::Result;

/// 48 MiB of half floats, and about a texel for each pixel of a 1080p view.
const MAX_SKY_SIDE: u32 = 1024;

/// The last mip, which holds the diffuse light, is 1/32 of this.
const REFLECTION_SIDES: [u32; 2] = [256, 512];

/// Half floats end at 65,504, and a sun can be brighter.
const BRIGHTEST_TEXEL: f32 = 60_000.0;

pub(crate) struct GpuEnvironment {
    pub(super) map: EnvironmentMap,
    pub(crate) sky: Texture,
    pub(super) reflections: Texture,
    /// What a texel is multiplied by to give the map's radiance.
    pub(crate) scale: f32,
}

impl GpuEnvironment {
    pub(super) fn new(encoder: &mut Encoder, map: &EnvironmentMap) -> Result<Self> {
        let (sky, scale) = match map {
            EnvironmentMap::Equirectangular(image) => from_panorama(encoder, image)?,
            EnvironmentMap::Cube(faces) => from_faces(encoder, faces)?,
            _ => return Err(UNKNOWN_KIND.into()),
        };
        fill_mips(encoder, &sky)?;
        Ok(Self { map: map.clone(), reflections: reflections(encoder, &sky)?, sky, scale })
    }
}

fn scale_of(images: &[Image]) -> f32 {
    let floats = images.iter().flat_map(|image| {
        if let Texels::RgbF32(texels) = image.texels() { texels.as_flattened() } else { &[] }
    });
    floats.copied().filter(|value| value.is_finite()).fold(BRIGHTEST_TEXEL, f32::max) / BRIGHTEST_TEXEL
}

fn from_faces(encoder: &Encoder, faces: &[Image; 6]) -> Result<(Texture, f32)> {
    let (gpu, scale) = (encoder.gpu(), scale_of(faces));
    let desc = TextureDesc::cube("sky", format_of(&faces[0], ColorSpace::Srgb)?, faces[0].size()[0]);
    let sky = gpu.texture(&with_mips_for(desc, &faces[0]))?;
    (0..)
        .zip(faces)
        .try_for_each(|(layer, face)| write_image(gpu, &sky.region().layer(layer), face, 1.0 / scale))?;
    Ok((sky, scale))
}

fn from_panorama(encoder: &mut Encoder, image: &Image) -> Result<(Texture, f32)> {
    let (gpu, [width, height]) = (encoder.gpu().clone(), image.size());
    let scale = scale_of(std::slice::from_ref(image));
    let desc = TextureDesc::d2("panorama", format_of(image, ColorSpace::Srgb)?, width, height);
    let is_compressed = desc.format().is_compressed();
    let panorama = gpu.texture(&if is_compressed { with_mips_for(desc, image) } else { desc })?;
    write_image(&gpu, &panorama.region(), image, 1.0 / scale)?;

    let side = (width / 3).next_power_of_two().clamp(16, MAX_SKY_SIDE).min(gpu.profile().max_texture_size());
    let sky = gpu.texture(&TextureDesc::cube("sky", TextureFormat::Rgba16Float, side).all_mips())?;
    let mut sampler = SamplerDesc::LINEAR;
    sampler.address[0] = AddressMode::Repeat;
    let bindings = [("source", panorama.into()), ("source_sampler", gpu.sampler(sampler)?.into())];
    draw_layers(encoder, &PipelineDesc::new(engine_shaders::EQUIRECT_TO_CUBE), &bindings, &sky, 0..6, 0)?;
    Ok((sky, scale))
}

fn reflections(encoder: &mut Encoder, sky: &Texture) -> Result<Texture> {
    let gpu = encoder.gpu();
    let side = REFLECTION_SIDES[usize::from(sky.width() > REFLECTION_SIDES[1])]
        .min(gpu.profile().max_texture_size());
    let reflections = gpu
        .texture(&TextureDesc::cube("reflections", TextureFormat::Rgba16Float, side).mips(prefilter::MIPS))?;
    prefilter::fill(encoder, sky, &reflections, 0..6).map(|()| reflections)
}
