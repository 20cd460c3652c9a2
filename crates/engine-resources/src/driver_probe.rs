//! Finds a driver's faults by drawing two texels.

use std::time::Duration;

use engine_compat::DriverFault;
use engine_device::Backend;
use wgpu::{BufferUsages, CompareFunction, TextureFormat};

use crate::{
    ColorTarget, DepthTarget, Gpu, GpuError, Load, Pipeline, PipelineDesc, Pixels, Readback, RenderTargets,
    SamplerDesc, TargetFormats, TextureDesc, error::Result,
};

const TARGETS: [TextureFormat; 2] = [TextureFormat::Rg32Uint, TextureFormat::R8Unorm];
/// Needs all of its 32 bits.
const WIDE: u32 = 0x1234_5678;
const ADDEND: u32 = 40;
/// The draw's instance loads the second.
const DATA: [u32; 2] = [1, 2];
/// The value of a varying at the second texel's centre.
const INTERPOLATED: u32 = 100;
const LAYER_DEPTHS: [f32; 2] = [0.25, 0.75];
/// A bit for each of the shader's references that is at least its layer's depth.
const COMPARISONS: u32 = 0b1010;
/// The bit after those, which is set if the multisampled pass has resolved its colour.
const RESOLVED: u32 = 0b1_0000;

/// A test of a [`Gpu`]'s driver, whose findings become [`Gpu::driver_faults`].
#[doc(hidden)]
#[derive(Debug, Default)]
pub struct DriverProbe(Option<Readback<Pixels>>);

impl DriverProbe {
    /// Goes on without waiting, and returns whether the test has ended.
    pub fn poll(&mut self, gpu: &Gpu) -> Result<bool> {
        let Some(readback) = &mut self.0 else {
            // Only GL would compile so small a shader on this thread for long.
            gpu.set_compile_budget(
                (gpu.capabilities().adapter.backend == Backend::Gl).then_some(Duration::MAX),
            );
            let pipeline = gpu.with_deferred_compilation(|| pipeline(gpu));
            gpu.set_compile_budget(None);
            if !matches!(pipeline, Err(GpuError::Compiling)) {
                self.0 = Some(draw(gpu, &pipeline?)?);
            }
            return Ok(false);
        };
        Ok(readback.take().transpose()?.map(|texels| judge(gpu, &texels)).is_some())
    }

    /// Waits for the test to end.
    pub async fn finish(self, gpu: &Gpu) -> Result<()> {
        let readback = self.0.map_or_else(|| draw(gpu, &pipeline(gpu)?), Ok)?;
        judge(gpu, &readback.finish().await?);
        Ok(())
    }
}

fn pipeline(gpu: &Gpu) -> Result<Pipeline> {
    let pipeline = gpu.pipeline(&PipelineDesc::new(engine_shaders::DRIVER_PROBE))?;
    pipeline.prepare(gpu, &TargetFormats::new(TARGETS, None))?;
    Ok(pipeline)
}

fn draw(gpu: &Gpu, pipeline: &Pipeline) -> Result<Readback<Pixels>> {
    const LABEL: &str = "driver probe";
    let depths = gpu.texture(&TextureDesc::d2_array(LABEL, TextureFormat::Depth32Float, 2, 2, 2))?;
    let data = gpu.texture(&TextureDesc::d2(LABEL, TextureFormat::R32Uint, 2, 1))?;
    gpu.write_texture(&data.region(), &DATA)?;
    let flat = |format| TextureDesc::d2(LABEL, format, 2, 1);
    let resolved = gpu.texture(&flat(TextureFormat::Rgba8Unorm))?;
    let resources = [
        ("given", gpu.buffer_with(LABEL, BufferUsages::UNIFORM, &[WIDE, ADDEND, 0, 0])?.into()),
        ("data", data.into()),
        ("resolved", resolved.clone().into()),
        ("depths", depths.clone().into()),
        ("comparison", gpu.sampler(SamplerDesc::LINEAR.compare(CompareFunction::GreaterEqual))?.into()),
    ];
    let group = gpu.bind_group(pipeline.layout(), 0, &resources)?;
    let (numbers, unused) = (gpu.texture(&flat(TARGETS[0]))?, gpu.texture(&flat(TARGETS[1]))?);

    let mut encoder = gpu.encoder(LABEL);
    encoder.is_driver_probe = true;
    for (layer, depth) in (0..).zip(LAYER_DEPTHS) {
        encoder.render(
            &RenderTargets::new(LABEL)
                .depth(DepthTarget::new(depths.attachment(layer, 0)?, Load::Clear(depth))),
            |_| Ok::<_, GpuError>(()),
        )?;
    }
    // A pass to a later mip, and then one to the attachments of a view with MSAA.
    let mip = gpu.texture(&flat(TextureFormat::Rgba8Unorm).mips(2))?.attachment(0, 1)?;
    encoder.render(&RenderTargets::new(LABEL).color(ColorTarget::clear(mip, [0.0; 4])), |_| {
        Ok::<_, GpuError>(())
    })?;
    let samples = |format| gpu.texture(&flat(format).samples(4).memoryless());
    let multisampled = RenderTargets::new(LABEL)
        .color(
            ColorTarget::clear(&samples(TextureFormat::Rgba8Unorm)?, [1.0; 4])
                .store(false)
                .resolve_to(&resolved),
        )
        .depth(DepthTarget::new(&samples(TextureFormat::Depth32Float)?, Load::Clear(0.0)).store(false));
    encoder.render(&multisampled, |_| Ok::<_, GpuError>(()))?;
    let targets = RenderTargets::new(LABEL)
        .color(ColorTarget::clear(&numbers, [0.0; 4]))
        .color(ColorTarget::clear(&unused, [0.0; 4]));
    encoder.render(&targets, |pass| {
        pass.set_pipeline(pipeline)?;
        pass.set_bind_group(&group)?;
        pass.draw(0..3, 1..2)
    })?;
    encoder.submit()?;
    gpu.read_texture(&numbers.region())
}

fn judge(gpu: &Gpu, texels: &Pixels) {
    let [wide, sum, bits, interpolated] =
        bytemuck::try_pod_read_unaligned::<[u32; 4]>(&texels.bytes).unwrap_or_default();
    let is_narrow = wide == WIDE & 0xffff || wide == 0xffff;
    let findings = [
        (DriverFault::NarrowStructs, is_narrow),
        (DriverFault::ComparisonSamplers, bits & !RESOLVED != COMPARISONS),
        (DriverFault::StaleMipLevel, bits & RESOLVED == 0),
        (
            DriverFault::WrongDrawing,
            (wide != WIDE && !is_narrow) || sum != DATA[1] + ADDEND || interpolated != INTERPOLATED,
        ),
    ];
    _ = gpu
        .0
        .driver_faults
        .set(findings.into_iter().filter_map(|(fault, is_found)| is_found.then_some(fault)).collect());
}
