//! An environment as two cubes: the sky with plain mips, and its reflections with a mip for each roughness.

use engine_resources::{
    AddressMode, Encoder, Gpu, GpuError, PipelineDesc, SamplerDesc, Texture, TextureDesc, TextureFormat,
};
use engine_scene::{ColorSpace, EnvironmentMap, Image, Texels};

use super::alpha_use::AlphaUse;
use super::prefilter::{self, draw_layers};
use super::texels::{UNKNOWN_KIND, desc_within, size_of_mip, write_rows};
use crate::Result;

/// The sky cube's largest side: 48 MiB of half floats, and about a texel for each pixel of a 1080p view.
const MAX_SKY_SIDE: u32 = 1024;

/// The sides that the reflection cube may have. Its last mip, which holds the diffuse light, is 1/32 of that.
const REFLECTION_SIDES: [u32; 2] = [256, 512];

/// Half floats end at 65,504, and a sun can be brighter.
const BRIGHTEST_TEXEL: f32 = 60_000.0;

pub(crate) struct GpuEnvironment {
    pub(crate) sky: Texture,
    pub(crate) reflections: Texture,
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
        if !sky.format().is_compressed() {
            encoder.generate_mips(&sky)?;
        }
        Ok(Self { reflections: reflections(encoder, &sky)?, sky, scale })
    }

    /// A black environment, for shaders that are compiled for one while the scene has none.
    pub(super) fn black(gpu: &Gpu) -> Result<Self> {
        let cube = gpu.texture(&TextureDesc::cube("no environment", TextureFormat::Rgba16Float, 1))?;
        gpu.write_texture(&cube.region(), &[0_u64; 6])?;
        Ok(Self { sky: cube.clone(), reflections: cube, scale: 0.0 })
    }

    /// Compiles the pipelines that a map needs or, with no map, those that a panorama would.
    pub(crate) fn prepare(gpu: &Gpu, map: Option<&EnvironmentMap>) -> Result<(), GpuError> {
        let own = match map {
            Some(EnvironmentMap::Cube(faces)) if matches!(faces[0].texels(), Texels::Rgba8(_)) => {
                gpu.prepare_mips(engine_resources::TextureViewDimension::Cube, TextureFormat::Rgba8UnormSrgb)
            }
            Some(EnvironmentMap::Cube(_)) => Ok(()),
            _ => prefilter::prepare_pass(gpu, engine_shaders::EQUIRECT_TO_CUBE),
        };
        own.and(prefilter::prepare(gpu))
    }
}

fn scale_of(images: &[Image]) -> f32 {
    let floats = images.iter().flat_map(|image| {
        if let Texels::RgbF32(texels) = image.texels() { texels.as_flattened() } else { &[] }
    });
    floats.copied().filter(|value| value.is_finite()).fold(BRIGHTEST_TEXEL, f32::max) / BRIGHTEST_TEXEL
}

/// Writes the mips that an image came with.
fn write_layer(gpu: &Gpu, texture: &Texture, layer: u32, image: &Image, scale: f32) -> Result<()> {
    (0..if texture.format().is_compressed() { texture.mips() } else { 1 }).try_for_each(|mip| {
        let rows = 0..size_of_mip(texture.desc(), mip)[1];
        write_rows(
            gpu,
            (texture.region().layer(layer), texture.desc()),
            image,
            mip,
            rows,
            (1.0 / scale, AlphaUse::Data),
        )
    })
}

fn from_faces(encoder: &Encoder, faces: &[Image; 6]) -> Result<(Texture, f32)> {
    let (gpu, scale) = (encoder.gpu(), scale_of(faces));
    let face = desc_within(&faces[0], ColorSpace::Srgb, gpu.profile().max_texture_size())?;
    let sky = gpu.texture(&TextureDesc::cube("sky", face.format(), face.size()[0]).mips(face.mip_count()))?;
    (0..).zip(faces).try_for_each(|(layer, face)| write_layer(gpu, &sky, layer, face, scale))?;
    Ok((sky, scale))
}

fn from_panorama(encoder: &mut Encoder, image: &Image) -> Result<(Texture, f32)> {
    let (gpu, scale) = (encoder.gpu().clone(), scale_of(std::slice::from_ref(image)));
    let desc = desc_within(image, ColorSpace::Srgb, gpu.profile().max_texture_size())?.label("panorama");
    let panorama = gpu.texture(&if desc.format().is_compressed() { desc } else { desc.mips(1) })?;
    write_layer(&gpu, &panorama, 0, image, scale)?;

    let side = (panorama.width() / 3)
        .next_power_of_two()
        .clamp(16, MAX_SKY_SIDE)
        .min(gpu.profile().max_texture_size());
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
