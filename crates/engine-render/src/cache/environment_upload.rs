//! Makes an environment's cubes from its map, over as many frames as the upload budget needs.

use engine_resources::{
    AddressMode, Encoder, Gpu, PipelineDesc, SamplerDesc, Texture, TextureDesc, TextureFormat,
    TextureViewDimension,
};
use engine_scene::{ColorSpace, EnvironmentMap, Image, Texels};

use super::{
    GpuEnvironment,
    alpha_use::AlphaUse,
    backlog::UploadBudget,
    environment::dim_radiance,
    prefilter::{self, draw_layers},
    texels::{UNKNOWN_KIND, desc_within},
    texture_upload::RowCursor,
};
use crate::Result;

/// The sky cube's largest side: 48 MiB of half floats, and about a texel for each pixel of a 1080p view.
const MAX_SKY_SIDE: u32 = 1024;

/// The sides that the reflection cube may have. Its last mip, which holds the diffuse light, is 1/32 of that.
const REFLECTION_SIDES: [u32; 2] = [256, 512];

/// Half floats end at 65,504, and a sun can be brighter.
const BRIGHTEST_TEXEL: f32 = 60_000.0;

/// What finding a texel's peak costs, and filtering one of the reflection cube's first mip, as bytes of the upload budget.
const SCAN_BYTES: u64 = 8;
const FILTER_BYTES: u64 = 32;

enum Stage {
    /// Finds the brightest texel.
    Scan {
        image: usize,
        texel: usize,
    },
    Write {
        image: usize,
        next: RowCursor,
    },
    /// Makes the sky's cube and its mips.
    Sky,
    Filter {
        face: u32,
    },
}

pub(super) struct EnvironmentUpload {
    pub(super) map: EnvironmentMap,
    /// What the map's images are written to: a panorama, or the sky itself.
    source: Texture,
    pub(super) made: GpuEnvironment,
    stage: Stage,
}

fn images_of(map: &EnvironmentMap) -> Result<&[Image]> {
    match map {
        EnvironmentMap::Equirectangular(image) => Ok(std::slice::from_ref(image)),
        EnvironmentMap::Cube(faces) => Ok(&faces[..]),
        _ => Err(UNKNOWN_KIND.into()),
    }
}

impl EnvironmentUpload {
    pub(super) fn new(gpu: &Gpu, map: &EnvironmentMap) -> Result<Self> {
        let (images, limit) = (images_of(map)?, gpu.profile().max_texture_size());
        let desc = desc_within(&images[0], ColorSpace::Srgb, limit)?;
        let floats = |label, side: u32| TextureDesc::cube(label, TextureFormat::Rgba16Float, side.min(limit));
        let (source, sky) = if let EnvironmentMap::Cube(_) = map {
            let sky =
                gpu.texture(&TextureDesc::cube("sky", desc.format(), desc.size()[0]).mips(desc.mip_count()))?;
            (sky.clone(), sky)
        } else {
            let (side, desc) =
                ((desc.size()[0] / 3).next_power_of_two().clamp(16, MAX_SKY_SIDE), desc.label("panorama"));
            let panorama = gpu.texture(&if desc.format().is_compressed() { desc } else { desc.mips(1) })?;
            (panorama, gpu.texture(&floats("sky", side).all_mips())?)
        };
        let side = REFLECTION_SIDES[usize::from(sky.width() > REFLECTION_SIDES[1])];
        let reflections = gpu.texture(&floats("reflections", side).mips(prefilter::MIPS))?;
        let made = GpuEnvironment { sky, reflections, scale: 1.0, dim_radiance: dim_radiance(images) };
        Ok(Self { map: map.clone(), source, made, stage: Stage::Scan { image: 0, texel: 0 } })
    }

    /// Works as far as the budget goes, and returns whether the environment is complete.
    pub(super) fn advance(
        &mut self,
        encoder: &mut Encoder,
        upload_budget: &mut UploadBudget,
    ) -> Result<bool> {
        let Self { map, source, made, stage } = self;
        let (gpu, images) = (encoder.gpu().clone(), images_of(map)?);
        while !upload_budget.is_spent() {
            match stage {
                Stage::Scan { image, texel } => {
                    match images.get(*image).map(Image::texels) {
                        Some(Texels::RgbF32(texels)) if *texel < texels.len() => {
                            let count = upload_budget.take(texels.len() - *texel, SCAN_BYTES);
                            let values = texels[*texel..][..count].as_flattened().iter().copied();
                            let peak = values.fold(0.0, |peak, value| {
                                if value > peak && value.is_finite() { value } else { peak }
                            });
                            (made.scale, *texel) = (made.scale.max(peak / BRIGHTEST_TEXEL), *texel + count);
                        }
                        Some(_) => (*image, *texel) = (*image + 1, 0),
                        None => *stage = Stage::Write { image: 0, next: RowCursor::default() },
                    }
                }
                Stage::Write { image, .. } if *image == images.len() => *stage = Stage::Sky,
                Stage::Write { image, next } => {
                    let mips = if source.format().is_compressed() { source.mips() } else { 1 };
                    let (place, conversion) =
                        ((&*source, *image as u32, mips), (1.0 / made.scale, AlphaUse::Data));
                    if next.write(&gpu, place, &images[*image], conversion, upload_budget)? {
                        (*image, *next) = (*image + 1, RowCursor::default());
                    }
                }
                Stage::Sky => {
                    draw_sky(encoder, source, &made.sky)?;
                    upload_budget.spend(u64::from(made.sky.width()).pow(2) * 6 * SCAN_BYTES);
                    *stage = Stage::Filter { face: 0 };
                }
                Stage::Filter { face } => {
                    let face_bytes = u64::from(made.reflections.width()).pow(2) * FILTER_BYTES;
                    let end = *face + upload_budget.take(6 - *face as usize, face_bytes) as u32;
                    prefilter::fill(
                        encoder,
                        &made.sky,
                        &made.reflections,
                        std::mem::replace(face, end)..end,
                    )?;
                    if end == 6 {
                        return Ok(true);
                    }
                }
            }
        }
        Ok(false)
    }
}

fn draw_sky(encoder: &mut Encoder, source: &Texture, sky: &Texture) -> Result<()> {
    if source.dimension() != TextureViewDimension::Cube {
        let mut sampler = SamplerDesc::LINEAR;
        sampler.address[0] = AddressMode::Repeat;
        let bindings =
            [("source", source.into()), ("source_sampler", encoder.gpu().sampler(sampler)?.into())];
        draw_layers(encoder, &PipelineDesc::new(engine_shaders::EQUIRECT_TO_CUBE), &bindings, sky, 0..6, 0)?;
    }
    if !sky.format().is_compressed() {
        encoder.generate_mips(sky)?;
    }
    Ok(())
}
