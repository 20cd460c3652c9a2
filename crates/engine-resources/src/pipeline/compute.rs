use std::rc::Rc;

use engine_device::ContextGuarded;
use engine_shader::{Shader, ShaderStage, VariantOptions};

use super::{Layout, program::Program};
use crate::{Gpu, error::Result};

/// A compute shader, ready to dispatch.
#[derive(Clone, Debug)]
pub struct ComputePipeline {
    program: Rc<Program>,
    pub(crate) raw: ContextGuarded<wgpu::ComputePipeline>,
}

impl ComputePipeline {
    /// The pipeline's layout, which lists its bindings.
    pub fn layout(&self) -> &Layout {
        &self.program.layout
    }

    /// The entry point's `@workgroup_size`.
    pub fn workgroup_size(&self) -> [u32; 3] {
        self.program.entry_point(ShaderStage::Compute).map_or([1; 3], |entry| entry.workgroup_size)
    }
}

impl Gpu {
    /// Returns the pipeline for a shader's compute entry point. Pipelines are cached: equal arguments give
    /// the same pipeline.
    pub fn compute_pipeline(
        &self,
        shader: impl Into<Shader>,
        options: VariantOptions,
    ) -> Result<ComputePipeline> {
        let key = (shader.into(), options.stage(ShaderStage::Compute));
        if let Some(pipeline) = self.0.pipelines.borrow().compute.get(&key) {
            return Ok(pipeline.clone());
        }
        let program = Program::get(self, &key.0, key.1.clone())?;
        self.0.compile_budget.spend_one()?;
        let constants = Vec::from_iter(program.constants.iter().map(|(name, value)| (name.as_str(), *value)));
        let raw = self.create(|device| {
            device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(key.0.name()),
                layout: Some(&program.layout.raw),
                module: &program.module,
                entry_point: program.entry_name(ShaderStage::Compute),
                compilation_options: wgpu::PipelineCompilationOptions {
                    constants: &constants,
                    ..Default::default()
                },
                cache: self.device().pipeline_cache().as_ref(),
            })
        })?;
        self.count(|counters| counters.pipelines_created += 1);
        let pipeline = ComputePipeline { program, raw };
        self.0.pipelines.borrow_mut().compute.insert(key, pipeline.clone());
        Ok(pipeline)
    }
}
