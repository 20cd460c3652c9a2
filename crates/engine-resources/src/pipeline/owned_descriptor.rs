use engine_shader::ShaderStage;
use wgpu::TextureFormat;

use super::{PipelineDesc, program::Program};

/// An owned render pipeline descriptor, which can be sent to another thread for compilation.
#[derive(Clone)]
pub(super) struct OwnedDescriptor {
    desc: PipelineDesc,
    constants: Vec<(String, f64)>,
    label: String,
    layout: wgpu::PipelineLayout,
    module: wgpu::ShaderModule,
    entry_points: [Option<String>; 2],
    targets: Vec<Option<wgpu::ColorTargetState>>,
    depth: Option<TextureFormat>,
    samples: u32,
    cache: Option<wgpu::PipelineCache>,
}

impl OwnedDescriptor {
    pub(super) fn new(
        desc: &PipelineDesc,
        program: &Program,
        targets: Vec<Option<wgpu::ColorTargetState>>,
        depth: Option<TextureFormat>,
        samples: u32,
        cache: Option<wgpu::PipelineCache>,
    ) -> Self {
        Self {
            desc: desc.clone(),
            constants: program.constants.clone(),
            label: program.layout.label().to_owned(),
            layout: program.layout.raw.clone(),
            module: program.module.clone(),
            entry_points: [ShaderStage::Vertex, ShaderStage::Fragment]
                .map(|stage| program.entry_name(stage).map(str::to_owned)),
            targets,
            depth,
            samples,
            cache,
        }
    }

    pub(super) fn with_descriptor<T>(&self, create: impl FnOnce(&wgpu::RenderPipelineDescriptor) -> T) -> T {
        let Self { desc, entry_points: [vertex, fragment], .. } = self;
        let buffers = desc.vertex_buffers.iter().map(|buffer| {
            Some(wgpu::VertexBufferLayout {
                array_stride: buffer.stride,
                step_mode: buffer.step,
                attributes: &buffer.attributes,
            })
        });
        let constants = Vec::from_iter(self.constants.iter().map(|(name, value)| (name.as_str(), *value)));
        let compilation_options =
            wgpu::PipelineCompilationOptions { constants: &constants, ..Default::default() };
        let buffers: Vec<_> = buffers.collect();
        create(&wgpu::RenderPipelineDescriptor {
            label: Some(&self.label),
            layout: Some(&self.layout),
            vertex: wgpu::VertexState {
                module: &self.module,
                entry_point: vertex.as_deref(),
                compilation_options: compilation_options.clone(),
                buffers: &buffers,
            },
            fragment: fragment.as_deref().map(|name| wgpu::FragmentState {
                module: &self.module,
                entry_point: Some(name),
                compilation_options,
                targets: &self.targets,
            }),
            primitive: desc.primitive,
            depth_stencil: self.depth.map(|format| wgpu::DepthStencilState {
                format,
                depth_write_enabled: format.has_depth_aspect().then_some(desc.depth.write),
                depth_compare: format.has_depth_aspect().then_some(desc.depth.compare),
                stencil: desc.stencil.clone().map(|stencil| stencil.0).unwrap_or_default(),
                bias: desc.depth.bias,
            }),
            multisample: wgpu::MultisampleState {
                count: self.samples,
                mask: !0,
                alpha_to_coverage_enabled: desc.alpha_to_coverage && self.samples > 1,
            },
            multiview_mask: None,
            cache: self.cache.as_ref(),
        })
    }
}
