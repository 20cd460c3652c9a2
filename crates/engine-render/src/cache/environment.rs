//! An environment as two cubes: the sky with plain mips, and its reflections with a mip for each roughness.

use std::f32::consts::PI;

use engine_resources::{
    AddressMode, BufferUsages, ColorTarget, Encoder, GpuError, PipelineDesc, RenderTargets, Resource,
    SamplerDesc, Texture, TextureDesc, TextureFormat,
};
use engine_scene::{ColorSpace, EnvironmentMap, Image, Texels};

use super::textures::{format_of, write_image};
use crate::Result;

/// 48 MiB of half floats, and about a texel for each pixel of a 1080p view.
const MAX_SKY_SIDE: u32 = 1024;

/// The samples for each mip of the reflections; `LAST_REFLECTION_MIP` in the shader is the last index. A wider
/// lobe needs more, and has fewer texels to pay for. The first mip is a copy, and the last a full sum.
const SAMPLES: [f32; 6] = [0.0, 32.0, 96.0, 256.0, 1024.0, 0.0];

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
        };
        encoder.generate_mips(&sky)?;
        Ok(Self { map: map.clone(), reflections: prefilter(encoder, &sky)?, sky, scale })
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
    let sky = gpu.texture(
        &TextureDesc::cube("sky", format_of(&faces[0], ColorSpace::Srgb), faces[0].size()[0]).all_mips(),
    )?;
    (0..)
        .zip(faces)
        .try_for_each(|(layer, face)| write_image(gpu, &sky.region().layer(layer), face, 1.0 / scale))?;
    Ok((sky, scale))
}

fn from_panorama(encoder: &mut Encoder, image: &Image) -> Result<(Texture, f32)> {
    let (gpu, [width, height]) = (encoder.gpu().clone(), image.size());
    let scale = scale_of(std::slice::from_ref(image));
    let panorama =
        gpu.texture(&TextureDesc::d2("panorama", format_of(image, ColorSpace::Srgb), width, height))?;
    write_image(&gpu, &panorama.region(), image, 1.0 / scale)?;

    let side = (width / 3).next_power_of_two().clamp(16, MAX_SKY_SIDE).min(gpu.profile().max_texture_size());
    let sky = gpu.texture(&TextureDesc::cube("sky", TextureFormat::Rgba16Float, side).all_mips())?;
    let mut sampler = SamplerDesc::LINEAR;
    sampler.address[0] = AddressMode::Repeat;
    let bindings = [("source", panorama.into()), ("source_sampler", gpu.sampler(sampler)?.into())];
    draw_faces(encoder, engine_shaders::EQUIRECT_TO_CUBE, &bindings, &sky, 0)?;
    Ok((sky, scale))
}

fn prefilter(encoder: &mut Encoder, sky: &Texture) -> Result<Texture> {
    let gpu = encoder.gpu().clone();
    let side = REFLECTION_SIDES[usize::from(sky.width() > REFLECTION_SIDES[1])]
        .min(gpu.profile().max_texture_size());
    let reflections = gpu.texture(
        &TextureDesc::cube("reflections", TextureFormat::Rgba16Float, side).mips(SAMPLES.len() as u32),
    )?;
    let texel_angle = 4.0 * PI / (6.0 * (sky.width() as f32).powi(2));
    for (mip, samples) in (0..).zip(SAMPLES) {
        let finest_source_mip = (sky.width() as f32 / (side >> mip) as f32).log2().max(0.0);
        let uniform = gpu.buffer_with(
            "prefilter",
            BufferUsages::UNIFORM,
            &[mip as f32, samples, finest_source_mip, texel_angle],
        )?;
        let bindings = [
            ("source", sky.into()),
            ("source_sampler", gpu.sampler(SamplerDesc::LINEAR)?.into()),
            ("prefilter", uniform.into()),
        ];
        draw_faces(encoder, engine_shaders::PREFILTER, &bindings, &reflections, mip)?;
    }
    Ok(reflections)
}

fn draw_faces(
    encoder: &mut Encoder,
    shader: engine_shaders::File,
    bindings: &[(&str, Resource)],
    cube: &Texture,
    mip: u32,
) -> Result<(), GpuError> {
    let pipeline = encoder.gpu().pipeline(&PipelineDesc::new(shader))?;
    let group = encoder.gpu().bind_group(pipeline.layout(), 0, bindings)?;
    (0..6).try_for_each(|face| {
        let targets =
            RenderTargets::new(shader.path).color(ColorTarget::clear(cube.attachment(face, mip)?, [0.0; 4]));
        encoder.render(&targets, |pass| {
            pass.set_pipeline(&pipeline)?;
            pass.set_bind_group(&group)?;
            pass.draw(0..3, face..face + 1)
        })
    })
}
