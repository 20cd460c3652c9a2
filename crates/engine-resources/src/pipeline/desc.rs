use std::borrow::Cow;

use engine_shader::{Lowering, Shader, ShaderStage, VariantOptions};
use wgpu::{
    ColorWrites, CompareFunction, DepthBiasState, Face, FrontFace, IndexFormat, PrimitiveState,
    PrimitiveTopology, VertexAttribute, VertexFormat, VertexStepMode,
};

use super::{BlendState, StencilState};

/// The attributes in one vertex buffer, packed in the order given.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct VertexLayout {
    pub(super) stride: u64,
    pub(super) step: VertexStepMode,
    pub(super) attributes: Vec<VertexAttribute>,
}

impl VertexLayout {
    /// A buffer with an element for each vertex.
    pub fn per_vertex() -> Self {
        Self { stride: 0, step: VertexStepMode::Vertex, attributes: Vec::new() }
    }

    /// A buffer with an element for each instance.
    pub fn per_instance() -> Self {
        Self { step: VertexStepMode::Instance, ..Self::per_vertex() }
    }

    /// Adds the attribute for a `@location`.
    pub fn attribute(mut self, location: u32, format: VertexFormat) -> Self {
        self.attributes.push(VertexAttribute { format, offset: self.stride, shader_location: location });
        self.skip(format.size())
    }

    /// Adds bytes that the shader does not read.
    pub fn skip(mut self, bytes: u64) -> Self {
        self.stride = self.stride.saturating_add(bytes);
        self
    }

    /// The size of one element in bytes.
    pub fn stride(&self) -> u64 {
        self.stride
    }
}

/// A pipeline's depth test, depth write and depth bias.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names say it")]
pub struct DepthState {
    pub compare: CompareFunction,
    pub write: bool,
    pub(super) bias: DepthBiasState,
}

impl DepthState {
    /// No depth test and no depth write.
    pub fn ignore() -> Self {
        Self::test(CompareFunction::Always)
    }

    /// Tests depth, and does not write it.
    pub fn test(compare: CompareFunction) -> Self {
        Self { compare, write: false, bias: DepthBiasState::default() }
    }

    /// Tests and writes depth.
    pub fn test_and_write(compare: CompareFunction) -> Self {
        Self { write: true, ..Self::test(compare) }
    }

    /// Sets the depth bias: each fragment's depth is offset by `constant` times the format's smallest step,
    /// plus `slope_scale` times the fragment's depth slope.
    pub fn bias(self, constant: i32, slope_scale: f32) -> Self {
        Self { bias: DepthBiasState { constant, slope_scale, ..self.bias }, ..self }
    }

    /// Clamps the depth bias. Only core allows a clamp other than 0.
    pub fn bias_clamp(self, clamp: f32) -> Self {
        Self { bias: DepthBiasState { clamp, ..self.bias }, ..self }
    }
}

/// The description of a render pipeline. The target formats are not part of it: they come from the pass that
/// uses the pipeline.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct PipelineDesc {
    pub(super) shader: Shader,
    pub(super) options: VariantOptions,
    pub(super) vertex_buffers: Vec<VertexLayout>,
    pub(super) primitive: PrimitiveState,
    pub(super) targets: Vec<(Option<BlendState>, ColorWrites)>,
    pub(super) depth: DepthState,
    pub(super) stencil: Option<StencilState>,
    pub(super) alpha_to_coverage: bool,
    has_own_culling: bool,
}

impl PipelineDesc {
    /// Describes a pipeline that draws triangle lists, with no vertex buffers, culling, depth test or
    /// blending. The shader must have one vertex entry point and at most one fragment entry point, unless
    /// [`entry_point`](Self::entry_point) names them.
    pub fn new(shader: impl Into<Shader>) -> Self {
        Self {
            shader: shader.into(),
            options: VariantOptions::default(),
            vertex_buffers: Vec::new(),
            primitive: PrimitiveState::default(),
            targets: vec![(None, ColorWrites::ALL)],
            depth: DepthState::ignore(),
            stencil: None,
            alpha_to_coverage: false,
            has_own_culling: false,
        }
    }

    /// See [`VariantOptions::flag`].
    pub fn flag(self, flag: impl Into<Cow<'static, str>>, is_on: bool) -> Self {
        Self { options: self.options.flag(flag, is_on), ..self }
    }

    /// See [`Shader::with_module`].
    pub fn module(self, name: impl Into<String>, module: Shader) -> Self {
        Self { shader: self.shader.with_module(name, module), ..self }
    }

    /// See [`VariantOptions::constant`].
    pub fn constant(self, name: impl Into<Cow<'static, str>>, value: f64) -> Self {
        Self { options: self.options.constant(name, value), ..self }
    }

    /// See [`VariantOptions::entry_point`].
    pub fn entry_point(self, stage: ShaderStage, name: impl Into<Cow<'static, str>>) -> Self {
        Self { options: self.options.entry_point(stage, name), ..self }
    }

    /// See [`VariantOptions::lowering`].
    pub fn lowering(self, lowering: Lowering) -> Self {
        Self { options: self.options.lowering(lowering), ..self }
    }

    /// See [`VariantOptions::unfiltered`].
    pub fn unfiltered(self, texture: impl Into<Cow<'static, str>>) -> Self {
        Self { options: self.options.unfiltered(texture), ..self }
    }

    /// See [`VariantOptions::data_texture`].
    pub fn data_texture(self, variable: impl Into<Cow<'static, str>>) -> Self {
        Self { options: self.options.data_texture(variable), ..self }
    }

    /// Adds the next vertex buffer.
    pub fn vertex_buffer(mut self, layout: VertexLayout) -> Self {
        self.vertex_buffers.push(layout);
        self
    }

    /// Sets the primitive topology. Indexed strips take 32-bit indices.
    pub fn topology(mut self, topology: PrimitiveTopology) -> Self {
        self.primitive.topology = topology;
        self.primitive.strip_index_format = topology.is_strip().then_some(IndexFormat::Uint32);
        self
    }

    /// Sets the winding order of front faces, and which faces are culled. In a draw of the scene this holds against
    /// each material's sides.
    pub fn cull(mut self, front: FrontFace, culled: Option<Face>) -> Self {
        (self.primitive.front_face, self.primitive.cull_mode, self.has_own_culling) = (front, culled, true);
        self
    }

    /// The arguments of [`cull`](Self::cull), if that was called.
    #[doc(hidden)]
    pub fn own_culling(&self) -> Option<(FrontFace, Option<Face>)> {
        self.has_own_culling.then_some((self.primitive.front_face, self.primitive.cull_mode))
    }

    /// Sets the stencil state. The pass's depth target must have a stencil aspect.
    pub fn stencil(self, stencil: StencilState) -> Self {
        Self { stencil: Some(stencil), ..self }
    }

    /// Sets the depth state.
    pub fn depth(self, depth: DepthState) -> Self {
        Self { depth, ..self }
    }

    /// Removes the depth bias, and keeps the rest of the depth state.
    #[doc(hidden)]
    pub fn without_depth_bias(self) -> Self {
        Self { depth: self.depth.bias(0, 0.0).bias_clamp(0.0), ..self }
    }

    /// Sets the blend state of every colour target.
    pub fn blend(self, blend: BlendState) -> Self {
        self.targets([(Some(blend), ColorWrites::ALL)])
    }

    /// Sets the blend state and the write mask of each colour target. The last entry also applies to any
    /// further targets.
    pub fn targets(self, targets: impl IntoIterator<Item = (Option<BlendState>, ColorWrites)>) -> Self {
        Self { targets: targets.into_iter().collect(), ..self }
    }

    /// Turns alpha into sample coverage, on multisampled targets.
    pub fn alpha_to_coverage(self, is_on: bool) -> Self {
        Self { alpha_to_coverage: is_on, ..self }
    }

    /// The shader, and the variant of it that the pipeline uses.
    #[doc(hidden)]
    pub fn variant(&self) -> (&Shader, VariantOptions) {
        (&self.shader, self.options.clone().stage(ShaderStage::Vertex).stage(ShaderStage::Fragment))
    }
}
