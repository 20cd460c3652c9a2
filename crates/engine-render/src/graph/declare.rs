//! How a pass declares a step.

use engine_resources::PipelineDesc;

use super::{
    Dispatch, Draw, Graph, Input, Slot,
    step::{Declared, Work},
};
use crate::{RenderError, Result};

/// Declares a step that draws. It does nothing until [`record`](Self::record) is called.
#[must_use]
pub struct RenderStep<'v, 'f> {
    graph: &'v mut Graph<'f>,
    lighting: &'v [(&'f str, Input)],
    declared: Declared<'f>,
    unpublished: Option<RenderError>,
}

impl<'v, 'f> RenderStep<'v, 'f> {
    pub(crate) fn new(graph: &'v mut Graph<'f>, lighting: &'v [(&'f str, Input)], label: &'f str) -> Self {
        Self { graph, lighting, declared: Declared { label, ..Declared::default() }, unpublished: None }
    }

    /// Binds a slot or a resource to the shader variable of a name.
    pub fn read(mut self, name: &'f str, input: impl Into<Input>) -> Self {
        self.declared.inputs.push((name, input.into()));
        self
    }

    /// Binds the slot that an earlier pass has published under a name, to the variable of that name.
    pub fn read_published(mut self, name: &'f str) -> Self {
        match self.graph.published(name) {
            Ok(slot) => return self.read(name, slot),
            Err(error) => self.unpublished = Some(error),
        }
        self
    }

    /// Binds what `engine::gbuffer` reads. The pass must [need](crate::Needs::gbuffer) the G-buffer.
    pub fn read_gbuffer(self) -> Self {
        self.read_published("gbuffer_color").read_published("gbuffer_packed").read_gbuffer_depth()
    }

    /// Binds only what `gbuffer_depth_at` and `gbuffer_distance_at` read, so that the step can draw to the G-buffer.
    pub fn read_gbuffer_depth(self) -> Self {
        self.read_published("gbuffer_depth")
    }

    /// Binds what `engine::motion` reads. The pass must [need](crate::Needs::motion) motion vectors.
    pub fn read_motion(self) -> Self {
        self.read_published("object_motion").read_gbuffer_depth()
    }

    /// Binds what `engine::lighting` and `engine::fog` read: shadows, occlusion, probes and the fog.
    pub fn read_lighting(mut self) -> Self {
        self.declared.inputs.extend_from_slice(self.lighting);
        self
    }

    /// Draws to a slot, at the next `@location`, over what it holds.
    pub fn target(mut self, slot: Slot) -> Self {
        self.declared.written.push(slot);
        self
    }

    /// Tests against a depth slot, and writes it if the pipeline does.
    pub fn depth(mut self, slot: Slot) -> Self {
        self.declared.depth = Some(slot);
        self
    }

    /// Clears the step's targets and depth to zero first, so that a tile-based GPU need not load them.
    pub fn cleared(mut self) -> Self {
        self.declared.clears = true;
        self
    }

    /// Keeps the step even if nothing reads its targets, because its shaders write a storage buffer.
    pub fn always_run(mut self) -> Self {
        self.declared.always_runs = true;
        self
    }

    /// Adds the step. `record` is called after planning, and only if something uses the step's targets.
    pub fn record(self, record: impl FnOnce(&mut Draw<'_, '_, 'f>) -> Result<()> + 'f) -> Result<()> {
        self.unpublished.map_or(Ok(()), Err)?;
        self.graph.add_step(self.declared, Work::Render(Box::new(record)))
    }

    /// Adds a step that draws the one triangle of `engine::fullscreen`.
    pub fn fullscreen(self, desc: PipelineDesc) -> Result<()> {
        self.record(move |draw| draw.fullscreen(&draw.gpu().pipeline(&desc)?))
    }
}

/// Declares a step that runs compute shaders. It does nothing until [`record`](Self::record) is called.
#[must_use]
pub struct ComputeStep<'v, 'f> {
    graph: &'v mut Graph<'f>,
    declared: Declared<'f>,
}

impl<'v, 'f> ComputeStep<'v, 'f> {
    pub(crate) fn new(graph: &'v mut Graph<'f>, label: &'f str) -> Self {
        Self { graph, declared: Declared { label, always_runs: true, ..Declared::default() } }
    }

    /// Binds a slot or a resource to the shader variable of a name. A storage buffer may be written too.
    pub fn read(mut self, name: &'f str, input: impl Into<Input>) -> Self {
        self.declared.inputs.push((name, input.into()));
        self
    }

    /// Binds a slot as a storage texture. The shader must write every texel that is read later.
    pub fn write(mut self, name: &'f str, slot: Slot) -> Self {
        self.declared.written.push(slot);
        self.read(name, slot)
    }

    /// Adds the step. It always runs, since it may write buffers.
    pub fn record(self, record: impl FnOnce(&mut Dispatch<'_, '_, 'f>) -> Result<()> + 'f) -> Result<()> {
        self.graph.add_step(self.declared, Work::Compute(Box::new(record)))
    }
}
