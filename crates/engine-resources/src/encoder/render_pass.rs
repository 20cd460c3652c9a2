use std::ops::Range;

use engine_compat::{Limit, Rule, format_name};
use wgpu::{BufferUsages, IndexFormat};

use super::{RenderTargets, bound_groups::BoundGroups, stale_mip};
use crate::{
    BindGroup, BufferSlice, Encoder, Gpu, GpuError, Pipeline, TargetFormats,
    error::{Result, ensure, invalid},
    texture::is_float32,
};

/// A recorded render command. Commands are buffered until the pass ends, so that the data textures that the
/// pass reads can be refreshed before it begins.
enum Command {
    Pipeline(wgpu::RenderPipeline),
    BindGroup(BindGroup),
    Vertices(u32, BufferSlice),
    Indices(BufferSlice, IndexFormat),
    Viewport([u32; 4]),
    Scissor([u32; 4]),
    StencilReference(u8),
    Draw(Range<u32>, Range<u32>),
    DrawIndexed(Range<u32>, i32, Range<u32>),
    DrawIndirect(BufferSlice),
    DrawIndexedIndirect(BufferSlice),
}

/// A render pass, which records draws into one set of targets.
pub struct RenderPass<'p> {
    gpu: &'p Gpu,
    targets: &'p RenderTargets,
    subject: String,
    formats: TargetFormats,
    size: [u32; 2],
    pipeline: Option<Pipeline>,
    groups: BoundGroups,
    commands: Vec<Command>,
    /// The number of commands when the dynamic state was last reset.
    last_reset: usize,
    /// The number of draws recorded, and the number of triangles in them.
    drawn: [u64; 2],
}

impl Encoder {
    /// Records a render pass. If `record` fails, none of the pass is recorded.
    pub fn render<E: From<GpuError>>(
        &mut self,
        targets: &RenderTargets,
        record: impl FnOnce(&mut RenderPass) -> Result<(), E>,
    ) -> Result<(), E> {
        let (gpu, subject) = (self.gpu.clone(), format!("pass {:?}", targets.label));
        let (formats, size) = targets.check(gpu.profile(), &subject)?;
        if let Some(&format) = formats.colors.iter().find(|&&format| is_float32(format)) {
            let problem = format_args!("draws to {}", format_name(format));
            gpu.advise(gpu.profile().forbid(Rule::Float32Target, &subject, problem));
        }
        let (groups, commands) = (BoundGroups::default(), Vec::new());
        let mut pass = RenderPass {
            gpu: &gpu,
            targets,
            subject,
            formats,
            size,
            pipeline: None,
            groups,
            commands,
            last_reset: 0,
            drawn: [0; 2],
        };
        record(&mut pass)?;
        if self.is_dry {
            return Ok(());
        }
        self.reset_mip_levels(targets)?;
        if stale_mip::imitation_drops(&gpu, targets) {
            return Ok(());
        }
        // GL's MSAA resolve is clipped by the last scissor rectangle.
        if pass.formats.samples > 1 {
            pass.reset_dynamic_state();
        }

        let bound = pass.commands.iter().filter_map(|command| match command {
            Command::BindGroup(group) => Some(&group.0.contents),
            _ => None,
        });
        bound.clone().flat_map(|contents| &contents.data_textures).for_each(|texture| self.refresh(texture));
        bound.flat_map(|contents| &contents.written).for_each(BufferSlice::mark_changed);
        self.has_indirect_draws |= pass
            .commands
            .iter()
            .any(|command| matches!(command, Command::DrawIndirect(_) | Command::DrawIndexedIndirect(_)));
        let mut raw = targets.begin(&mut self.raw, &gpu, self.timer.as_mut());
        pass.commands.into_iter().for_each(|command| command.replay(&mut raw));
        drop(raw);
        gpu.count(|counters| {
            counters.passes += 1;
            counters.draws += pass.drawn[0];
            counters.triangles = counters.triangles.saturating_add(pass.drawn[1]);
            counters.attachment_bytes += targets.stored_bytes();
        });
        Ok(gpu.checked(())?)
    }
}

impl Command {
    fn replay(self, pass: &mut wgpu::RenderPass) {
        match self {
            Self::Pipeline(pipeline) => pass.set_pipeline(&pipeline),
            Self::BindGroup(group) => pass.set_bind_group(group.0.group, &group.0.raw, &[]),
            Self::Vertices(slot, slice) => pass.set_vertex_buffer(slot, slice.raw()),
            Self::Indices(slice, format) => pass.set_index_buffer(slice.raw(), format),
            Self::Viewport([x, y, width, height]) => {
                pass.set_viewport(x as f32, y as f32, width as f32, height as f32, 0.0, 1.0)
            }
            Self::Scissor([x, y, width, height]) => pass.set_scissor_rect(x, y, width, height),
            Self::StencilReference(value) => pass.set_stencil_reference(value.into()),
            Self::Draw(vertices, instances) => pass.draw(vertices, instances),
            Self::DrawIndexed(indices, base_vertex, instances) => {
                pass.draw_indexed(indices, base_vertex, instances)
            }
            Self::DrawIndirect(slice) => pass.draw_indirect(&slice.buffer.0.raw, slice.bytes.start),
            Self::DrawIndexedIndirect(slice) => {
                pass.draw_indexed_indirect(&slice.buffer.0.raw, slice.bytes.start)
            }
        }
    }
}

impl RenderPass<'_> {
    /// The device that the pass records for.
    pub fn gpu(&self) -> &Gpu {
        self.gpu
    }

    /// Chooses the pipeline for the draws that follow.
    pub fn set_pipeline(&mut self, pipeline: &Pipeline) -> Result<()> {
        if self.pipeline.as_ref() != Some(pipeline) {
            self.commands.push(Command::Pipeline(pipeline.raw(self.gpu, &self.formats)?));
            self.pipeline = Some(pipeline.clone());
            self.groups.pipeline_changed();
        }
        Ok(())
    }

    /// Sets a bind group, at the `@group` that it was made for.
    pub fn set_bind_group(&mut self, group: &BindGroup) -> Result<()> {
        for view in &group.0.contents.views {
            self.targets.check_bound(view, self.gpu.profile(), &self.subject)?;
        }
        if self.groups.set(group) {
            self.commands.push(Command::BindGroup(group.clone()));
        }
        Ok(())
    }

    /// Sets the buffer for the pipeline's vertex layout number `slot`.
    pub fn set_vertex_buffer(&mut self, slot: u32, vertices: impl Into<BufferSlice>) -> Result<()> {
        let vertices = vertices.into();
        vertices.buffer.expect_usage(BufferUsages::VERTEX)?;
        self.gpu.profile().within(
            Limit::VertexBuffers,
            &self.subject,
            "a vertex buffer count of",
            u64::from(slot) + 1,
        )?;
        self.commands.push(Command::Vertices(slot, vertices));
        Ok(())
    }

    /// Sets the index buffer.
    pub fn set_index_buffer(&mut self, indices: impl Into<BufferSlice>, format: IndexFormat) -> Result<()> {
        let indices = indices.into();
        indices.buffer.expect_usage(BufferUsages::INDEX)?;
        self.commands.push(Command::Indices(indices, format));
        Ok(())
    }

    /// Maps clip space to a rectangle of the targets: x, y, width and height, from the top left.
    pub fn set_viewport(&mut self, rect: [u32; 4]) -> Result<()> {
        self.check_rect(rect)?;
        self.commands.push(Command::Viewport(rect));
        Ok(())
    }

    /// Sets the scissor rectangle (x, y, width and height), outside which no pixel is written.
    pub fn set_scissor(&mut self, rect: [u32; 4]) -> Result<()> {
        self.check_rect(rect)?;
        self.commands.push(Command::Scissor(rect));
        Ok(())
    }

    /// Sets the value that the stencil test compares with, and that `StencilOperation::Replace` stores. It starts at 0.
    pub fn set_stencil_reference(&mut self, value: u8) {
        self.commands.push(Command::StencilReference(value));
    }

    /// Resets the viewport, the scissor and the stencil reference to what they are at the start of the pass.
    #[doc(hidden)]
    pub fn reset_dynamic_state(&mut self) {
        let since = &self.commands[self.last_reset..];
        let has_rectangle =
            since.iter().any(|command| matches!(command, Command::Viewport(_) | Command::Scissor(_)));
        if since.iter().any(|command| matches!(command, Command::StencilReference(_))) {
            self.set_stencil_reference(0);
        }
        if has_rectangle {
            let whole = [0, 0, self.size[0], self.size[1]];
            self.commands.extend([Command::Viewport(whole), Command::Scissor(whole)]);
        }
        self.last_reset = self.commands.len();
    }

    /// Draws without an index buffer.
    pub fn draw(&mut self, vertices: Range<u32>, instances: Range<u32>) -> Result<()> {
        if vertices.is_empty() || instances.is_empty() {
            return Ok(());
        }
        self.push_draw(Command::Draw(vertices, instances))
    }

    /// Draws with the index buffer. Only core allows a `base_vertex` other than 0.
    pub fn draw_indexed(
        &mut self,
        indices: Range<u32>,
        base_vertex: i32,
        instances: Range<u32>,
    ) -> Result<()> {
        if base_vertex != 0 {
            self.gpu.profile().forbid(
                Rule::GlBaseVertex,
                &self.subject,
                format_args!("draws with a base vertex of {base_vertex}"),
            )?;
        }
        if indices.is_empty() || instances.is_empty() {
            return Ok(());
        }
        self.push_draw(Command::DrawIndexed(indices, base_vertex, instances))
    }

    /// Draws with the arguments at the start of a slice of an [`indirect_buffer`](Gpu::indirect_buffer).
    pub fn draw_indirect(&mut self, arguments: impl Into<BufferSlice>) -> Result<()> {
        self.push_draw(Command::DrawIndirect(arguments.into()))
    }

    /// Draws by index, with the arguments at the start of a slice of an
    /// [`indirect_buffer`](Gpu::indirect_buffer).
    pub fn draw_indexed_indirect(&mut self, arguments: impl Into<BufferSlice>) -> Result<()> {
        self.push_draw(Command::DrawIndexedIndirect(arguments.into()))
    }

    fn push_draw(&mut self, draw: Command) -> Result<()> {
        let pipeline = self
            .pipeline
            .as_ref()
            .ok_or_else(|| invalid(&self.subject, "draws before it sets a pipeline"))?;
        self.groups.check(pipeline.layout(), self.gpu.profile(), &self.subject)?;
        let triangles = match &draw {
            Command::Draw(vertices, instances) | Command::DrawIndexed(vertices, _, instances) => {
                pipeline.triangles_in(vertices.len()) as u64 * instances.len() as u64
            }
            _ => 0,
        };
        self.commands.push(draw);
        self.drawn = [self.drawn[0] + 1, self.drawn[1].saturating_add(triangles)];
        Ok(())
    }

    fn check_rect(&self, rect @ [x, y, width, height]: [u32; 4]) -> Result<()> {
        let is_inside = x.saturating_add(width) <= self.size[0] && y.saturating_add(height) <= self.size[1];
        ensure!(is_inside, self.subject, "has targets of {:?}, so {rect:?} is not a part of them", self.size);
        Ok(())
    }
}
