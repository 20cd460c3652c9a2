use std::rc::Rc;

use engine_shader::{EntryPoint, Shader, ShaderStage, VariantOptions};

use super::Layout;
use crate::{Gpu, error::Result};

/// A shader variant that breaks no rule, compiled for the device.
#[derive(Debug)]
pub(super) struct Program {
    pub(super) module: wgpu::ShaderModule,
    pub(super) layout: Layout,
    entry_points: Vec<EntryPoint>,
}

impl Program {
    pub(super) fn get(gpu: &Gpu, shader: &Shader, options: VariantOptions) -> Result<Rc<Self>> {
        let shader = &gpu.edited(shader);
        let key = (shader.clone(), options);
        if let Some(program) = gpu.0.pipelines.borrow().programs.get(&key) {
            return Ok(program.clone());
        }
        let variant = engine_shader::generate(shader, gpu.profile(), &key.1)?;
        if let Some(violation) = variant.violations.into_iter().next() {
            return Err(violation.into());
        }
        variant.warnings.into_iter().for_each(|warning| gpu.advise(Err(warning)));
        let source = wgpu::ShaderSource::Wgsl(variant.wgsl.into());
        let module = gpu
            .raw()
            .device
            .create_shader_module(wgpu::ShaderModuleDescriptor { label: Some(shader.name()), source });
        let program = Rc::new(Self {
            module: gpu.checked(module)?,
            layout: Layout::new(gpu, shader.name(), variant.bindings)?,
            entry_points: variant.entry_points,
        });
        gpu.0.pipelines.borrow_mut().programs.insert(key, program.clone());
        Ok(program)
    }

    pub(super) fn entry_point(&self, stage: ShaderStage) -> Option<&EntryPoint> {
        self.entry_points.iter().find(|entry| entry.stage == stage)
    }

    pub(super) fn entry_name(&self, stage: ShaderStage) -> Option<&str> {
        self.entry_point(stage).map(|entry| entry.name.as_str())
    }
}
