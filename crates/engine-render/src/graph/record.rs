//! What a step records with. Bind groups are filled by name from what the step declared.

use std::{borrow::Cow, ops::Range};

use engine_resources::{
    BindGroup, ComputePass, ComputePipeline, Gpu, Layout, Pipeline, PipelineDesc, RenderPass, Resource,
};

use crate::{RenderError, Result};

struct Bindings<'f> {
    named: Vec<(Cow<'f, str>, Resource)>,
    /// Since bind groups were last set: whether the pipeline has changed, and which of `named` have.
    has_new_pipeline: bool,
    changed: Vec<usize>,
}

impl<'f> Bindings<'f> {
    fn new(named: Vec<(Cow<'f, str>, Resource)>) -> Self {
        Self { named, has_new_pipeline: true, changed: Vec::new() }
    }

    #[expect(clippy::ptr_arg, reason = "cloning a borrowed name allocates nothing")]
    fn set(&mut self, name: &Cow<'f, str>, resource: &Resource) {
        let index = self.named.iter().rposition(|(known, _)| known == name).unwrap_or(self.named.len());
        match self.named.get_mut(index) {
            Some((_, bound)) if bound == resource => return,
            Some((_, bound)) => *bound = resource.clone(),
            None => self.named.push((name.clone(), resource.clone())),
        }
        self.changed.push(index);
    }

    fn groups_to_set(&mut self, gpu: &Gpu, layout: Option<&Layout>) -> Result<Vec<BindGroup>> {
        let Some(layout) = layout else { return Err(RenderError::NoPipeline) };
        if !self.has_new_pipeline && self.changed.is_empty() {
            return Ok(Vec::new());
        }
        let has_changed = |name: &str| self.changed.iter().any(|&index| self.named[index].0 == name);
        let stale =
            layout.groups().filter(|&group| self.has_new_pipeline || layout.names_in(group).any(has_changed));
        let groups =
            stale.map(|group| Ok(gpu.bind_group(layout, group, &self.named)?)).collect::<Result<_>>()?;
        self.has_new_pipeline = false;
        self.changed.clear();
        Ok(groups)
    }
}

/// Records the draws of a [`RenderStep`](crate::RenderStep).
pub struct Draw<'d, 'p, 'f> {
    pass: &'d mut RenderPass<'p>,
    bindings: Bindings<'f>,
    pipeline: Option<Pipeline>,
    pub(crate) material_flags: Vec<&'static str>,
}

impl<'d, 'p, 'f> Draw<'d, 'p, 'f> {
    pub(super) fn new(
        pass: &'d mut RenderPass<'p>,
        named: Vec<(Cow<'f, str>, Resource)>,
        material_flags: Vec<&'static str>,
    ) -> Self {
        Self { pass, bindings: Bindings::new(named), pipeline: None, material_flags }
    }

    /// The device.
    pub fn gpu(&self) -> &Gpu {
        self.pass.gpu()
    }

    /// The render pass itself, for vertex buffers, index buffers, the viewport and the scissor.
    pub fn pass(&mut self) -> &mut RenderPass<'p> {
        self.pass
    }

    /// Chooses the pipeline for the draws that follow.
    pub fn set_pipeline(&mut self, pipeline: &Pipeline) -> Result<()> {
        self.pass.set_pipeline(pipeline)?;
        (self.pipeline, self.bindings.has_new_pipeline) = (Some(pipeline.clone()), true);
        Ok(())
    }

    /// As [`set_pipeline`](Self::set_pipeline), for what can be left out of a few frames. While the renderer
    /// [streams](crate::Renderer::streaming), it gives `false` until the pipeline has been compiled in the background.
    pub fn try_pipeline(&mut self, desc: &PipelineDesc) -> Result<bool> {
        let gpu = self.gpu().clone();
        match gpu.with_deferred_compilation(|| self.set_pipeline(&gpu.pipeline(desc)?)) {
            Err(error) if error.is_compiling() => Ok(false),
            other => other.map(|()| true),
        }
    }

    /// Binds a resource to a shader variable, for the draws that follow.
    pub fn bind(&mut self, name: &'f str, resource: impl Into<Resource>) {
        self.bindings.set(&name.into(), &resource.into());
    }

    /// The pass with its bind groups set, for any kind of draw.
    pub fn bound(&mut self) -> Result<&mut RenderPass<'p>> {
        let groups =
            self.bindings.groups_to_set(self.pass.gpu(), self.pipeline.as_ref().map(Pipeline::layout))?;
        groups.iter().try_for_each(|group| self.pass.set_bind_group(group))?;
        Ok(self.pass)
    }

    /// Draws vertices in order.
    pub fn draw(&mut self, vertices: Range<u32>, instances: Range<u32>) -> Result<()> {
        Ok(self.bound()?.draw(vertices, instances)?)
    }

    /// Draws the one triangle of `engine::fullscreen`.
    pub fn fullscreen(&mut self, pipeline: &Pipeline) -> Result<()> {
        self.set_pipeline(pipeline)?;
        self.draw(0..3, 0..1)
    }

    /// As [`bind`](Self::bind), for names that the step does not outlive.
    pub(crate) fn bind_all(&mut self, bindings: &[(Cow<'static, str>, Resource)]) {
        bindings.iter().for_each(|(name, resource)| self.bindings.set(name, resource));
    }
}

/// Records the dispatches of a [`ComputeStep`](crate::ComputeStep).
pub struct Dispatch<'d, 'p, 'f> {
    pass: &'d mut ComputePass<'p>,
    bindings: Bindings<'f>,
    pipeline: Option<ComputePipeline>,
}

impl<'d, 'p, 'f> Dispatch<'d, 'p, 'f> {
    pub(super) fn new(pass: &'d mut ComputePass<'p>, named: Vec<(Cow<'f, str>, Resource)>) -> Self {
        Self { pass, bindings: Bindings::new(named), pipeline: None }
    }

    /// Chooses the pipeline for the dispatches that follow.
    pub fn set_pipeline(&mut self, pipeline: &ComputePipeline) {
        self.pass.set_pipeline(pipeline);
        (self.pipeline, self.bindings.has_new_pipeline) = (Some(pipeline.clone()), true);
    }

    /// Binds a resource to a shader variable, for the dispatches that follow.
    pub fn bind(&mut self, name: &'f str, resource: impl Into<Resource>) {
        self.bindings.set(&name.into(), &resource.into());
    }

    /// The pass with its bind groups set, for any kind of dispatch.
    pub fn bound(&mut self) -> Result<&mut ComputePass<'p>> {
        let groups = self
            .bindings
            .groups_to_set(self.pass.gpu(), self.pipeline.as_ref().map(ComputePipeline::layout))?;
        groups.iter().for_each(|group| self.pass.set_bind_group(group));
        Ok(self.pass)
    }

    /// See [`ComputePass::dispatch_elements`].
    pub fn elements(&mut self, count: u32) -> Result<()> {
        Ok(self.bound()?.dispatch_elements(count)?)
    }
}
