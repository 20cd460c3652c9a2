use std::{cell::RefCell, rc::Rc};

use engine_compat::{AttachmentCost, DriverFault, Feature, Limit, Profile, Rule, format_name};
use engine_device::{ContextGuarded, Task};
use engine_shader::ShaderStage;
use wgpu::{ColorWrites, TextureFormat};

use super::{Layout, PipelineDesc, owned_descriptor::OwnedDescriptor, program::Program};
use crate::{
    Gpu,
    error::{Result, ensure},
    id::{Id, by_identity},
    texture::is_float32,
};

/// The formats of a pass's attachments.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TargetFormats {
    /// The colour attachments' formats, in `@location` order.
    pub colors: Vec<TextureFormat>,
    /// The depth or stencil attachment's format.
    pub depth: Option<TextureFormat>,
    /// The MSAA sample count: 1 or 4.
    pub samples: u32,
}

impl TargetFormats {
    /// The formats of attachments that are not multisampled.
    pub fn new(colors: impl Into<Vec<TextureFormat>>, depth: Option<TextureFormat>) -> Self {
        Self { colors: colors.into(), depth, samples: 1 }
    }
}

/// A render pipeline. The driver compiles it for each set of target formats when that is first needed.
#[derive(Clone, Debug)]
pub struct Pipeline(Rc<Inner>);

#[derive(Debug)]
struct Inner {
    id: Id,
    desc: PipelineDesc,
    program: Rc<Program>,
    compiled: RefCell<Vec<(TargetFormats, ContextGuarded<wgpu::RenderPipeline>)>>,
    unfinished: RefCell<Vec<(TargetFormats, Task<wgpu::RenderPipeline>)>>,
}

by_identity!(Pipeline);

impl Gpu {
    /// Returns the pipeline for a description. Pipelines are cached: equal descriptions give the same
    /// pipeline.
    pub fn pipeline(&self, desc: &PipelineDesc) -> Result<Pipeline> {
        if let Some(pipeline) = self.0.pipelines.borrow().render.get(desc) {
            return Ok(pipeline.clone());
        }
        let (shader, options) = desc.variant();
        let program = Program::get(self, shader, options)?;
        check(desc, &program, self.profile())?;
        let pipeline = Pipeline(Rc::new(Inner {
            id: Id::new(),
            desc: desc.clone(),
            program,
            compiled: RefCell::default(),
            unfinished: RefCell::default(),
        }));
        self.0.pipelines.borrow_mut().render.insert(desc.clone(), pipeline.clone());
        Ok(pipeline)
    }
}

fn check(desc: &PipelineDesc, program: &Program, profile: &Profile) -> Result<()> {
    let subject = format!("the pipeline of {}", program.layout);
    if let Some(pair) = desc.targets.windows(2).find(|pair| pair[0] != pair[1]) {
        let what = if pair[0].0 == pair[1].0 {
            format!("write masks ({:?}, {:?})", pair[0].1, pair[1].1)
        } else {
            "blend states".to_owned()
        };
        profile.forbid(
            Rule::UniformBlend,
            &subject,
            format_args!("gives its colour targets different {what}"),
        )?;
    }
    if desc.depth.bias.clamp != 0.0 {
        profile.forbid(
            Rule::DepthBiasClamp,
            &subject,
            format_args!("clamps its depth bias to {}", desc.depth.bias.clamp),
        )?;
    }
    profile.within(
        Limit::VertexBuffers,
        &subject,
        "a vertex buffer count of",
        desc.vertex_buffers.len() as u64,
    )?;
    for buffer in &desc.vertex_buffers {
        profile.within(Limit::VertexBufferArrayStride, &subject, "a vertex stride of", buffer.stride)?;
    }
    let attributes: u64 = desc.vertex_buffers.iter().map(|buffer| buffer.attributes.len() as u64).sum();
    profile.within(Limit::VertexAttributes, &subject, "an attribute count of", attributes)?;
    let builtins =
        program.entry_point(ShaderStage::Vertex).map_or(0, |entry| u64::from(entry.index_builtins));
    let allowed = profile.limit(Limit::VertexAttributes);
    if attributes + builtins > allowed {
        let problem = format!(
            "has {attributes} attributes and {builtins} index built-ins; together they may be {allowed}"
        );
        profile.forbid(Rule::IndexAttributes, &subject, problem)?;
    }
    Ok(())
}

impl Pipeline {
    /// The pipeline's layout, which lists its bindings.
    pub fn layout(&self) -> &Layout {
        &self.0.program.layout
    }

    pub(crate) fn triangles_in(&self, vertices: usize) -> usize {
        match self.0.desc.primitive.topology {
            wgpu::PrimitiveTopology::TriangleList => vertices / 3,
            wgpu::PrimitiveTopology::TriangleStrip => vertices.saturating_sub(2),
            _ => 0,
        }
    }

    /// Compiles the pipeline for `formats` now, so that its first draw does not stall.
    pub fn prepare(&self, gpu: &Gpu, formats: &TargetFormats) -> Result<()> {
        self.raw(gpu, formats).map(drop)
    }

    pub(crate) fn raw(&self, gpu: &Gpu, formats: &TargetFormats) -> Result<wgpu::RenderPipeline> {
        if let Some((_, raw)) =
            self.0.compiled.borrow().iter().find(|(compiled_for, _)| compiled_for == formats)
        {
            return Ok((**raw).clone());
        }
        let raw = self.compile(gpu, formats)?;
        gpu.count(|counters| counters.pipelines_created += 1);
        self.0.compiled.borrow_mut().push((formats.clone(), gpu.device().guard(raw.clone())));
        Ok(raw)
    }

    fn color_targets(
        &self,
        gpu: &Gpu,
        formats: &[TextureFormat],
    ) -> Result<Vec<Option<wgpu::ColorTargetState>>> {
        let (states, subject) = (&self.0.desc.targets, format!("the pipeline of {}", self.layout()));
        let profile = gpu.profile();
        AttachmentCost(formats).check(profile, &subject)?;
        let lost = if gpu.device().imitates(DriverFault::WrongDrawing) {
            ColorWrites::GREEN
        } else {
            ColorWrites::empty()
        };
        let target = |(index, &format): (usize, &TextureFormat)| {
            let (blend, write_mask) =
                states.get(index).or(states.last()).copied().unwrap_or((None, ColorWrites::ALL));
            if blend.is_some() && is_float32(format) {
                profile.needs(
                    Feature::Float32Blendable,
                    &subject,
                    format_args!("blending into {}", format_name(format)),
                )?;
            }
            Ok(Some(wgpu::ColorTargetState {
                format,
                blend: blend.map(super::BlendState::raw),
                write_mask: write_mask - lost,
            }))
        };
        formats.iter().enumerate().map(target).collect()
    }

    fn compile(&self, gpu: &Gpu, formats: &TargetFormats) -> Result<wgpu::RenderPipeline> {
        let Inner { desc, program, unfinished, .. } = &*self.0;
        ensure!(
            desc.stencil.is_none() || formats.depth.is_some_and(|format| format.has_stencil_aspect()),
            format_args!("the pipeline of {}", self.layout()),
            "has a stencil state, and its depth target has no stencil; a pass asks for one with `Needs::stencil`"
        );
        let descriptor = OwnedDescriptor::new(
            desc,
            program,
            self.color_targets(gpu, &formats.colors)?,
            formats.depth,
            formats.samples,
            gpu.device().pipeline_cache(),
        );
        let begin = || {
            let descriptor = descriptor.clone();
            gpu.device().begin_pipeline(move |device| {
                descriptor.with_descriptor(|desc| device.create_render_pipeline(desc))
            })
        };
        let unfinished = &mut *unfinished.borrow_mut();
        let mut task =
            unfinished.extract_if(.., |(begun_for, _)| begun_for == formats).next().map(|(_, task)| task);
        let outcome = gpu.0.compile_budget.outcome(&mut task, begin);
        let outcome = outcome.transpose().map(|pipeline| gpu.checked(pipeline?));
        let compiled = outcome.unwrap_or_else(|| {
            gpu.0.compile_budget.spend_one()?;
            gpu.call(|| {
                descriptor
                    .with_descriptor(|desc| gpu.device().render_pipeline(desc, &program.layout.entries()))
            })
        });
        unfinished.extend(task.filter(|_| compiled.is_err()).map(|task| (formats.clone(), task)));
        compiled
    }
}
