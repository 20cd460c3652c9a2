use std::{rc::Rc, sync::Arc};

use engine_compat::{DriverFault, IS_SHIPPED, Profile, Rule};
use engine_device::Backend;
use engine_shader::{EntryPoint, GlOptions, Shader, ShaderError, ShaderStage, Variant, VariantOptions};

use super::Layout;
use crate::{Gpu, error::Result};

/// A shader variant that breaks no rule, compiled for the device.
#[derive(Debug)]
pub(super) struct Program {
    pub(super) module: wgpu::ShaderModule,
    pub(super) layout: Layout,
    /// The values of the overrides that the module still has.
    pub(super) constants: Vec<(String, f64)>,
    entry_points: Vec<EntryPoint>,
}

/// A shader variant, with what wgpu is given for it.
#[derive(Debug)]
pub(super) struct Translated {
    variant: Variant,
    source: wgpu::ShaderSource<'static>,
}

/// A worker thread's result, with the module if the backend lets another thread create one.
pub(super) type Generated = (Arc<Translated>, Option<wgpu::ShaderModule>);

impl Translated {
    fn new(
        shader: &Shader,
        profile: &Profile,
        options: &VariantOptions,
        gl: Option<GlOptions>,
    ) -> Result<Self, ShaderError> {
        let mut variant = generate(shader, profile, options)?;
        let rewritten = gl
            .filter(|_| variant.violations.is_empty())
            .and_then(|gl| source_for_gl(&variant.wgsl, options, gl));
        let source =
            rewritten.unwrap_or_else(|| wgpu::ShaderSource::Wgsl(std::mem::take(&mut variant.wgsl).into()));
        Ok(Self { variant, source })
    }

    fn module(&self, device: &wgpu::Device, shader: &Shader) -> wgpu::ShaderModule {
        device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: Some(shader.name()),
            source: self.source.clone(),
        })
    }
}

#[cfg(any(not(target_arch = "wasm32"), all(feature = "webgl", not(engine_backend = "webgpu"))))]
fn source_for_gl(
    wgsl: &str,
    variant: &VariantOptions,
    options: GlOptions,
) -> Option<wgpu::ShaderSource<'static>> {
    Some(wgpu::ShaderSource::Naga(std::borrow::Cow::Owned(engine_shader::module_for_gl(
        wgsl, variant, options,
    )?)))
}

#[cfg(not(any(not(target_arch = "wasm32"), all(feature = "webgl", not(engine_backend = "webgpu")))))]
fn source_for_gl(
    _wgsl: &str,
    _variant: &VariantOptions,
    _options: GlOptions,
) -> Option<wgpu::ShaderSource<'static>> {
    None
}

/// GL's rewrites are also what imitates narrow structs, on any backend that takes naga's IR.
fn gl_options(gpu: &Gpu) -> Option<GlOptions> {
    let imitates_narrow_structs = gpu.device().imitates(DriverFault::NarrowStructs);
    let is_rewritten = match gpu.capabilities().adapter.backend {
        Backend::WebGpu => false,
        backend => backend == Backend::Gl || imitates_narrow_structs,
    };
    is_rewritten.then(|| GlOptions { splits_structs: gpu.device().has_remedies(), imitates_narrow_structs })
}

impl Program {
    pub(super) fn get(gpu: &Gpu, shader: &Shader, options: VariantOptions) -> Result<Rc<Self>> {
        let shader = &gpu.edited(shader);
        let key = (shader.clone(), options);
        if let Some(program) = gpu.0.pipelines.borrow().programs.get(&key) {
            return Ok(program.clone());
        }
        let gl = gl_options(gpu);
        let begin = || {
            let ((shader, options), profile) = (key.clone(), gpu.profile().clone());
            gpu.device().begin(move |device| {
                let translated = Translated::new(&shader, &profile, &options, gl).ok()?;
                let module = device.map(|device| translated.module(device, &shader));
                Some((Arc::new(translated), module))
            })
        };
        let mut task = gpu.0.pipelines.borrow_mut().unfinished.remove(&key);
        let generated = gpu.0.compile_budget.outcome(&mut task, begin);
        gpu.0.pipelines.borrow_mut().unfinished.extend(task.map(|task| (key.clone(), task)));
        let (translated, module) =
            generated?.map_or((None, None), |(translated, module)| (Some(translated), module));
        if module.is_none() {
            gpu.0.compile_budget.spend_one()?;
        }
        let translated = match translated {
            Some(translated) => translated,
            None => Arc::new(Translated::new(shader, gpu.profile(), &key.1, gl)?),
        };
        let variant = &translated.variant;
        if let Some(violation) = variant.violations.first() {
            return Err(violation.clone().into());
        }
        let concerns = |rule| rule != Rule::GlStructPrecision || gpu.needs_remedy(DriverFault::NarrowStructs);
        variant
            .warnings
            .iter()
            .filter(|warning| concerns(warning.rule()))
            .for_each(|warning| gpu.warn_once(warning));
        let module = module.unwrap_or_else(|| translated.module(&gpu.raw().device, shader));
        let has_overrides = matches!(translated.source, wgpu::ShaderSource::Wgsl(_));
        let program = Rc::new(Self {
            constants: key
                .1
                .constants()
                .filter(|_| has_overrides)
                .map(|(name, value)| (name.to_owned(), value))
                .collect(),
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
