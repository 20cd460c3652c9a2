//! Blurs a cube into mips of rising roughness.

use std::{f32::consts::PI, ops::Range};

use engine_resources::{
    BufferUsages, ColorTarget, Encoder, Gpu, GpuError, PipelineDesc, RenderTargets, Resource, SamplerDesc,
    TargetFormats, Texture, TextureFormat, TextureViewDimension,
};

use crate::Result;

/// The samples for each mip; `LAST_REFLECTION_MIP` in the shader is the last index. A wider lobe needs more, and
/// has fewer texels to pay for. The first mip is a copy, and the last a full sum.
const SAMPLES: [f32; 6] = [0.0, 32.0, 96.0, 256.0, 1024.0, 0.0];
pub(super) const MIPS: u32 = SAMPLES.len() as u32;

pub(super) fn prepare_pass(gpu: &Gpu, shader: engine_shaders::File) -> Result<(), GpuError> {
    gpu.pipeline(&PipelineDesc::new(shader))?
        .prepare(gpu, &TargetFormats::new([TextureFormat::Rgba16Float], None))
}

/// Compiles the pipelines that give a cube mips, and that blur it.
pub(crate) fn prepare(gpu: &Gpu) -> Result<(), GpuError> {
    prepare_pass(gpu, engine_shaders::PREFILTER)
        .and(gpu.prepare_mips(TextureViewDimension::Cube, TextureFormat::Rgba16Float))
}

/// Fills a cube's faces, or an array's layer as an octahedral map. `source` has all of its mips.
pub(super) fn fill(
    encoder: &mut Encoder,
    source: &Texture,
    target: &Texture,
    layers: Range<u32>,
) -> Result<()> {
    let (gpu, is_octahedral) = (encoder.gpu().clone(), target.dimension() != TextureViewDimension::Cube);
    let desc = PipelineDesc::new(engine_shaders::PREFILTER);
    let texel_angle = 4.0 * PI / (6.0 * (source.width() as f32).powi(2));
    for (mip, samples) in (0..).zip(SAMPLES) {
        let side = (target.width() >> mip) as f32;
        let face_side = if is_octahedral { side / 2.0 } else { side };
        let finest_source_mip = (source.width() as f32 / face_side).log2().max(0.0);
        let numbers =
            [mip as f32, samples, finest_source_mip, texel_angle, side, is_octahedral.into(), 0.0, 0.0];
        let bindings = [
            ("source", source.into()),
            ("source_sampler", gpu.sampler(SamplerDesc::LINEAR)?.into()),
            ("prefilter", gpu.buffer_with("prefilter", BufferUsages::UNIFORM, &numbers)?.into()),
        ];
        draw_layers(encoder, &desc, &bindings, target, layers.clone(), mip)?;
    }
    Ok(())
}

/// Draws one mip of some layers. The shader gets each layer as its instance index.
pub(super) fn draw_layers(
    encoder: &mut Encoder,
    desc: &PipelineDesc,
    bindings: &[(&str, Resource)],
    target: &Texture,
    mut layers: Range<u32>,
    mip: u32,
) -> Result<()> {
    let pipeline = encoder.gpu().pipeline(desc)?;
    let group = encoder.gpu().bind_group(pipeline.layout(), 0, bindings)?;
    Ok(layers.try_for_each(|layer| {
        let targets = RenderTargets::new("environment")
            .color(ColorTarget::clear(target.attachment(layer, mip)?, [0.0; 4]));
        encoder.render(&targets, |pass| {
            pass.set_pipeline(&pipeline)?;
            pass.set_bind_group(&group)?;
            pass.draw(0..3, layer..layer + 1)
        })
    })?)
}
