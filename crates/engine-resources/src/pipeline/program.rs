use std::{rc::Rc, sync::Arc};

use engine_compat::{IS_SHIPPED, Profile};
use engine_shader::{EntryPoint, Shader, ShaderError, ShaderStage, Variant, VariantOptions};

use super::Layout;
use crate::{Gpu, error::Result};

/// A shader variant that breaks no rule, compiled for the device.
#[derive(Debug)]
pub(super) struct Program {
    pub(super) module: wgpu::ShaderModule,
    pub(super) layout: Layout,
    entry_points: Vec<EntryPoint>,
}

/// A worker thread's result: the shader variant, and its module if the backend lets another thread create
/// one.
pub(super) type Generated = (Arc<Variant>, Option<wgpu::ShaderModule>);

fn module_of(device: &wgpu::Device, shader: &Shader, variant: &Variant) -> wgpu::ShaderModule {
    let source = wgpu::ShaderSource::Wgsl(variant.wgsl.as_str().into());
    device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some(shader.name()), source })
}

impl Program {
    pub(super) fn get(gpu: &Gpu, shader: &Shader, options: VariantOptions) -> Result<Rc<Self>> {
        let shader = &gpu.edited(shader);
        let key = (shader.clone(), options);
        if let Some(program) = gpu.0.pipelines.borrow().programs.get(&key) {
            return Ok(program.clone());
        }
        let begin = || {
            let ((shader, options), profile) = (key.clone(), gpu.profile().clone());
            gpu.device().begin(move |device| {
                let variant = generate(&shader, &profile, &options).ok()?;
                let module = device.map(|device| module_of(device, &shader, &variant));
                Some((Arc::new(variant), module))
            })
        };
        let mut task = gpu.0.pipelines.borrow_mut().unfinished.remove(&key);
        let generated = gpu.0.compile_budget.outcome(&mut task, begin);
        gpu.0.pipelines.borrow_mut().unfinished.extend(task.map(|task| (key.clone(), task)));
        let (variant, module) = generated?.map_or((None, None), |(variant, module)| (Some(variant), module));
        if module.is_none() {
            gpu.0.compile_budget.spend_one()?;
        }
        let variant = match variant {
            Some(variant) => variant,
            None => Arc::new(generate(shader, gpu.profile(), &key.1)?),
        };
        if let Some(violation) = variant.violations.first() {
            return Err(violation.clone().into());
        }
        variant.warnings.iter().for_each(|warning| gpu.warn_once(warning));
        let module = module.unwrap_or_else(|| module_of(&gpu.raw().device, shader, &variant));
        let program = Rc::new(Self {
            module: gpu.checked(module)?,
            layout: Layout::new(gpu, shader.name(), variant.bindings.clone())?,
            entry_points: variant.entry_points.clone(),
        });
        gpu.0.pipelines.borrow_mut().unfinished.remove(&key);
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

/// A shipped site's shaders were checked on their author's desktop, so it links no checker.
fn generate(shader: &Shader, profile: &Profile, options: &VariantOptions) -> Result<Variant, ShaderError> {
    if IS_SHIPPED {
        engine_shader::generate_unchecked(shader, profile, options)
    } else {
        engine_shader::generate(shader, profile, options)
    }
}
