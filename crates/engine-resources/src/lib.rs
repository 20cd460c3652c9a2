//! GPU resources that obey compatibility mode on every backend.
//!
//! A [`Gpu`] makes textures, buffers, pipelines and bind groups, and an [`Encoder`] records work on them.
//! Each call is checked against the device's [`Profile`], so what a weaker device would refuse is refused
//! here too, as a [`Violation`]. Handles are cheap to clone, and a resource lives until its last handle is
//! dropped.

mod bind_group;
mod binding;
mod buffer;
mod driver_probe;
mod encoder;
mod error;
mod gpu;
mod id;
mod memory;
mod pipeline;
mod resource;
mod sampler;
mod texture;

pub use bind_group::BindGroup;
pub use buffer::{Buffer, BufferSlice, DataArray, IndirectDraw, SplitBuffer, SplitPart};
pub use driver_probe::DriverProbe;
pub use encoder::{
    ColorTarget, ComputePass, DepthTarget, Encoder, Load, PassTime, RenderPass, RenderTargets, Submission,
};
pub use engine_compat::{
    AttachmentCost, DriverFault, Feature, Features, LanguageFeature, Level, Limit, Limits, Location, Profile,
    Rule, UnknownName, Violation, fit_within, format_name,
};
pub use engine_device::Backend;
#[doc(hidden)]
pub use engine_device::Task;
#[doc(hidden)]
pub use engine_shader::Hook;
pub use engine_shader::{Lowering, Shader, ShaderError, ShaderStage, TypeLayout, VariantOptions, shader};
pub use error::GpuError;
pub use gpu::{Counters, Gpu};
pub use memory::Memory;
pub use pipeline::{
    BlendComponent, BlendState, ComputePipeline, DepthState, Layout, Pipeline, PipelineDesc, PipelineFamily,
    StencilState, TargetFormats, VertexLayout,
};
pub use resource::Resource;
pub use sampler::{Sampler, SamplerDesc};
pub use texture::{Attachment, Pixels, Readback, Region, Texture, TextureDesc, TextureView, ViewDesc};
pub use wgpu::{
    AddressMode, AstcBlock, AstcChannel, BlendFactor, BlendOperation, BufferUsages, ColorWrites,
    CompareFunction, ComponentSwizzle, Face, FilterMode, FrontFace, IndexFormat, PrimitiveTopology,
    StencilOperation, TextureAspect, TextureFormat, TextureUsages, TextureViewDimension, VertexFormat,
};
