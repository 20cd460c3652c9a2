//! Runs a generated shader on a device.

use std::panic::{AssertUnwindSafe, catch_unwind};

use engine_core::gpu::{TextureFormat::*, TextureViewDimension as Dimension, *};
use engine_core::{device::negotiate, prelude::Requirements};

/// The hash and the three inexact floats' bits of each of four invocations.
pub(super) type Texels = Vec<[u32; 4]>;

/// Enough for any generated buffer.
const BUFFER_WORDS: usize = 4096;

/// A device, with all that a generated shader can bind.
pub(super) struct Runner {
    requirements: Requirements,
    gpu: Gpu,
    resources: Vec<(&'static str, Resource)>,
}

impl Runner {
    pub(super) fn new(requirements: Requirements) -> anyhow::Result<Self> {
        let gpu = Gpu::new(pollster::block_on(negotiate(&requirements))?);
        let mut random = fastrand::Rng::with_seed(0);
        let mut texture = |format, dimension, size: [u32; 3]| -> Result<Resource, GpuError> {
            let texture = gpu.texture(&TextureDesc::new("input", format, dimension, size))?;
            let bytes = Vec::from_iter((0..size.iter().product::<u32>() * 4).map(|_| random.u8(..)));
            gpu.write_texture(&texture.region(), &bytes)?;
            Ok(texture.into())
        };
        let mut resources = vec![
            ("flat", texture(Rgba8Unorm, Dimension::D2, [4, 4, 1])?),
            ("layers", texture(Rgba8Unorm, Dimension::D2Array, [4, 4, 2])?),
            ("cube", texture(Rgba8Unorm, Dimension::Cube, [4, 4, 6])?),
            ("volume", texture(Rgba8Unorm, Dimension::D3, [4, 4, 4])?),
            ("words", texture(Rgba8Uint, Dimension::D2, [4, 4, 1])?),
            ("nearest", gpu.sampler(SamplerDesc::NEAREST.address(AddressMode::Repeat))?.into()),
            ("comparison", gpu.sampler(SamplerDesc::NEAREST.compare(CompareFunction::Less))?.into()),
            ("seeds", gpu.buffer_with("seeds", BufferUsages::UNIFORM, &[0, 5, u32::MAX, 1 << 31])?.into()),
        ];
        let (depths, mut encoder) =
            (gpu.texture(&TextureDesc::d2_array("depths", Depth32Float, 4, 4, 2))?, gpu.encoder("depths"));
        for (layer, depth) in [(0, 0.25), (1, 0.75)] {
            let target = DepthTarget::new(depths.attachment(layer, 0)?, Load::Clear(depth));
            encoder.render(&RenderTargets::new("depths").depth(target), |_| Ok::<_, GpuError>(()))?;
        }
        encoder.submit()?;
        let eighths = Vec::from_iter((0..BUFFER_WORDS).map(|_| random.i32(-512..512) as f32 / 8.0));
        resources.push(("depths", depths.into()));
        resources.push(("given", gpu.buffer_with("given", BufferUsages::UNIFORM, &eighths)?.into()));
        resources.push(("stored", gpu.buffer_with("stored", BufferUsages::STORAGE, &eighths)?.into()));
        Ok(Self { requirements, gpu, resources })
    }

    fn groups(
        &self,
        layout: &Layout,
        more: Option<(&'static str, Resource)>,
    ) -> Result<Vec<BindGroup>, GpuError> {
        let all = Vec::from_iter(self.resources.iter().cloned().chain(more));
        let group = |group| {
            let used = all.iter().filter(|(name, _)| layout.names_in(group).any(|used| used == *name));
            self.gpu.bind_group(layout, group, &Vec::from_iter(used.cloned()))
        };
        layout.groups().map(group).collect()
    }

    /// A shader that panics or loses the device gives an error, and the next gets a new device.
    pub(super) fn run(&mut self, text: &str) -> Result<Texels, String> {
        let outcome =
            catch_unwind(AssertUnwindSafe(|| self.try_run(text).map_err(|error| error.to_string())));
        if outcome.is_err() || self.gpu.device().is_lost() {
            *self = Self::new(self.requirements.clone()).unwrap();
        }
        outcome.unwrap_or(Err("a panic".to_owned()))
    }

    fn try_run(&self, text: &str) -> Result<Texels, GpuError> {
        let (gpu, shader, mut encoder) = (&self.gpu, Shader::new("generated", text), self.gpu.encoder("run"));
        let bytes = if text.contains("@compute") {
            let pipeline = gpu.compute_pipeline(shader, VariantOptions::default())?;
            let results = gpu.buffer("results", BufferUsages::STORAGE, 4 * BUFFER_WORDS as u64)?;
            let groups = self.groups(pipeline.layout(), Some(("results", results.clone().into())))?;
            encoder.compute("run", |pass| {
                pass.set_pipeline(&pipeline);
                groups.iter().for_each(|group| pass.set_bind_group(group));
                pass.dispatch([1, 1, 1])
            })?;
            encoder.submit()?;
            pollster::block_on(gpu.read_buffer(&results)?.finish())?
        } else {
            let (pipeline, target) = (
                gpu.pipeline(&PipelineDesc::new(shader))?,
                gpu.texture(&TextureDesc::d2("out", Rgba32Uint, 2, 2))?,
            );
            let groups = self.groups(pipeline.layout(), None)?;
            encoder.render(
                &RenderTargets::new("run").color(ColorTarget::clear(&target, [0.0; 4])),
                |pass| {
                    pass.set_pipeline(&pipeline)?;
                    groups.iter().try_for_each(|group| pass.set_bind_group(group))?;
                    pass.draw(0..3, 0..1)
                },
            )?;
            encoder.submit()?;
            pollster::block_on(gpu.read_texture(&target.region())?.finish())?.bytes
        };
        Ok(bytemuck::pod_collect_to_vec(&bytes[..64]))
    }
}
