//! One full-screen draw through the resource layer.

use engine_core::{
    bytemuck::{self, Pod},
    gpu::{ColorTarget, GpuError, Region, RenderTargets, Resource, TextureDesc, TextureFormat},
    prelude::*,
};

pub(crate) const FULLSCREEN_VERTEX: &str = "
    @vertex fn vertex(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
        return vec4f(f32(i & 1u) * 4.0 - 1.0, f32(i >> 1u) * 4.0 - 1.0, 0.0, 1.0);
    }";

pub(crate) fn read<T: Pod>(gpu: &Gpu, region: &Region) -> Result<Vec<T>, GpuError> {
    Ok(bytemuck::pod_collect_to_vec(&pollster::block_on(gpu.read_texture(region)?.finish())?.bytes))
}

/// Draws three vertices into a new texture, and reads it back.
pub(crate) fn draw<T: Pod>(
    gpu: &Gpu,
    desc: &PipelineDesc,
    bindings: &[(&str, Resource)],
    format: TextureFormat,
    [width, height]: [u32; 2],
) -> Result<Vec<T>, GpuError> {
    let pipeline = gpu.pipeline(desc)?;
    let target = gpu.texture(&TextureDesc::d2("result", format, width, height))?;
    let mut encoder = gpu.encoder("test");
    encoder.render(&RenderTargets::new("test").color(ColorTarget::clear(&target, [0.0; 4])), |pass| {
        pass.set_pipeline(&pipeline)?;
        for group in pipeline.layout().groups() {
            pass.set_bind_group(&gpu.bind_group(pipeline.layout(), group, bindings)?)?;
        }
        pass.draw(0..3, 0..1)
    })?;
    encoder.submit()?;
    read(gpu, &target.region())
}
