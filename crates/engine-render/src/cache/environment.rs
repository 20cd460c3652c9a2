//! An environment as two cubes: the sky with plain mips, and its reflections with a mip for each roughness.

use engine_resources::{Gpu, GpuError, Texture, TextureDesc, TextureFormat};
use engine_scene::{EnvironmentMap, Image, Texels};

use super::prefilter;
use crate::{Result, order::sort_by_rank};

pub(crate) struct GpuEnvironment {
    pub(crate) sky: Texture,
    pub(crate) reflections: Texture,
    /// What a texel is multiplied by to give the map's radiance.
    pub(crate) scale: f32,
    /// A radiance that most of the map exceeds, in every colour.
    pub(super) dim_radiance: f32,
}

/// The lower quartile of some texels' darkest colours. It is 0 for a map that is not of floats.
pub(super) fn dim_radiance(images: &[Image]) -> f32 {
    const SAMPLES: usize = 251;
    let sample = |index: usize| match images[index % images.len()].texels() {
        // The golden ratio's steps fall into no pattern with the rows.
        Texels::RgbF32(texels) => {
            let place = (index as f64 * 0.618_033_988_749_895).fract() * texels.len() as f64;
            glam::Vec3::from(texels[place as usize]).min_element().max(0.0)
        }
        _ => 0.0,
    };
    let mut samples = Vec::from_iter((0..SAMPLES).map(sample));
    sort_by_rank(&mut samples, |sample| sample.to_bits().into());
    samples[SAMPLES / 4]
}

impl GpuEnvironment {
    /// A black environment, for shaders that are compiled for one while the scene has none.
    pub(super) fn black(gpu: &Gpu) -> Result<Self> {
        let cube = gpu.texture(&TextureDesc::cube("no environment", TextureFormat::Rgba16Float, 1))?;
        gpu.write_texture(&cube.region(), &[0_u64; 6])?;
        Ok(Self { sky: cube.clone(), reflections: cube, scale: 0.0, dim_radiance: 0.0 })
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
