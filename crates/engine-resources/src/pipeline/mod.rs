mod blend;
mod compile_budget;
mod compute;
mod desc;
mod edits;
mod family;
mod layout;
mod owned_descriptor;
mod program;
mod render;
mod stencil;

use std::rc::Rc;

pub use blend::{BlendComponent, BlendState};
pub(crate) use compile_budget::CompileBudget;
pub use compute::ComputePipeline;
pub use desc::{DepthState, PipelineDesc, VertexLayout};
use engine_device::Task;
use engine_shader::{Shader, VariantOptions};
pub use family::PipelineFamily;
pub use layout::Layout;
pub use render::{Pipeline, TargetFormats};
use rustc_hash::FxHashMap;
pub use stencil::StencilState;

/// Shaders, layouts and pipelines, cached by their descriptions so that a repeated request costs a lookup.
#[derive(Default)]
pub(crate) struct PipelineCache {
    programs: FxHashMap<(Shader, VariantOptions), Rc<program::Program>>,
    unfinished: FxHashMap<(Shader, VariantOptions), Task<program::Generated>>,
    group_layouts: FxHashMap<Vec<wgpu::BindGroupLayoutEntry>, layout::GroupLayout>,
    render: FxHashMap<PipelineDesc, Pipeline>,
    families: FxHashMap<PipelineDesc, PipelineFamily>,
    compute: FxHashMap<(Shader, VariantOptions), ComputePipeline>,
    /// The text that hot reload has put in place of each edited file.
    edits: FxHashMap<edits::FileKey, String>,
}

impl PipelineCache {
    pub(crate) fn len(&self) -> usize {
        self.render.len() + self.compute.len()
    }
}
