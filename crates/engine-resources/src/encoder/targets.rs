use engine_compat::{AttachmentCost, Profile, Rule};
use wgpu::{LoadOp, Operations, StoreOp, TextureUsages};

use crate::{
    Attachment, Gpu, TargetFormats, TextureView,
    error::{Result, ensure, invalid},
};

/// An attachment's load operation: what the attachment holds when a pass begins.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Load<T> {
    /// Clears the attachment to this value.
    Clear(T),
    /// Keeps the attachment's previous contents.
    Keep,
}

/// A colour attachment of a pass.
#[derive(Clone, Debug)]
pub struct ColorTarget {
    attachment: Attachment,
    load: Load<[f32; 4]>,
    store: bool,
    resolve: Option<Attachment>,
}

impl ColorTarget {
    /// A target that is stored when the pass ends.
    pub fn new(attachment: impl Into<Attachment>, load: Load<[f32; 4]>) -> Self {
        Self { attachment: attachment.into(), load, store: true, resolve: None }
    }

    /// A target that is cleared to `color` when the pass begins, and stored when it ends.
    pub fn clear(attachment: impl Into<Attachment>, color: [f32; 4]) -> Self {
        Self::new(attachment, Load::Clear(color))
    }

    /// Sets whether the attachment is stored when the pass ends. If nothing reads it afterwards, `false`
    /// saves a tile-based GPU the write to memory.
    pub fn store(self, store: bool) -> Self {
        Self { store, ..self }
    }

    /// Resolves the attachment's MSAA samples into another texture when the pass ends.
    pub fn resolve_to(self, resolve: impl Into<Attachment>) -> Self {
        Self { resolve: Some(resolve.into()), ..self }
    }
}

/// The depth and stencil attachment of a pass. Clearing the depth clears the stencil to 0.
#[derive(Clone, Debug)]
pub struct DepthTarget {
    attachment: Attachment,
    /// The load operation, or `None` for a read-only attachment.
    load: Option<Load<f32>>,
    store: bool,
}

impl DepthTarget {
    /// A target that is stored when the pass ends.
    pub fn new(attachment: impl Into<Attachment>, load: Load<f32>) -> Self {
        Self { attachment: attachment.into(), load: Some(load), store: true }
    }

    /// A depth target that is tested against and not written. At core, its texture may be bound in the same
    /// pass.
    pub fn read_only(attachment: impl Into<Attachment>) -> Self {
        Self { attachment: attachment.into(), load: None, store: true }
    }

    /// Sets whether the attachment is stored when the pass ends. Pass `false` if nothing reads it afterwards.
    pub fn store(self, store: bool) -> Self {
        Self { store, ..self }
    }
}

/// The colour and depth attachments that a render pass draws to.
#[derive(Clone, Debug)]
pub struct RenderTargets {
    pub(super) label: String,
    colors: Vec<ColorTarget>,
    depth: Option<DepthTarget>,
}

fn operations<T, V>(load: Load<T>, store: bool, convert: impl FnOnce(T) -> V) -> Operations<V> {
    let load = if let Load::Clear(value) = load { LoadOp::Clear(convert(value)) } else { LoadOp::Load };
    Operations { load, store: if store { StoreOp::Store } else { StoreOp::Discard } }
}

impl RenderTargets {
    /// An empty set of targets. `label` names the pass in errors.
    pub fn new(label: impl Into<String>) -> Self {
        Self { label: label.into(), colors: Vec::new(), depth: None }
    }

    /// Adds the target for the next `@location`.
    pub fn color(mut self, target: ColorTarget) -> Self {
        self.colors.push(target);
        self
    }

    /// Sets the depth and stencil target.
    pub fn depth(self, target: DepthTarget) -> Self {
        Self { depth: Some(target), ..self }
    }

    pub(super) fn color_attachments(&self) -> impl Iterator<Item = &Attachment> {
        self.colors.iter().map(|color| &color.attachment)
    }

    pub(super) fn attachments(&self) -> impl Iterator<Item = &Attachment> {
        let colors =
            self.colors.iter().flat_map(|color| std::iter::once(&color.attachment).chain(&color.resolve));
        colors.chain(self.depth.as_ref().map(|depth| &depth.attachment))
    }

    /// Validates the attachments, and returns their formats and their size.
    pub(super) fn check(&self, profile: &Profile, pass: &str) -> Result<(TargetFormats, [u32; 2])> {
        let first = self.attachments().next().ok_or_else(|| invalid(pass, "has no target"))?;
        for attachment in self.attachments() {
            attachment.texture.expect_usage(TextureUsages::RENDER_ATTACHMENT)?;
            let (size, other) = (first.size(), attachment.size());
            ensure!(
                size == other,
                pass,
                "draws to {} of {size:?} and {} of {other:?}",
                first.texture,
                attachment.texture
            );
        }
        let formats = TargetFormats {
            colors: self.color_attachments().map(|color| color.texture.format()).collect(),
            depth: self.depth.as_ref().map(|depth| depth.attachment.texture.format()),
            samples: first.texture.desc().samples,
        };
        AttachmentCost(&formats.colors).check(profile, pass)?;
        Ok((formats, first.size()))
    }

    pub(super) fn stored_bytes(&self) -> u64 {
        let colors = self
            .colors
            .iter()
            .flat_map(|color| color.store.then_some(&color.attachment).into_iter().chain(&color.resolve));
        let depth = self
            .depth
            .iter()
            .filter(|depth| depth.store && depth.load.is_some())
            .map(|depth| &depth.attachment);
        let bytes = |attachment: &Attachment| {
            let ([width, height], texture) = (attachment.size(), &attachment.texture);
            let extent = wgpu::Extent3d { width, height, depth_or_array_layers: 1 };
            texture.format().theoretical_memory_footprint(extent) * u64::from(texture.desc().samples)
        };
        colors.chain(depth).map(bytes).sum()
    }

    /// Checks that a bound view does not overlap one of the pass's attachments.
    pub(super) fn check_bound(&self, view: &TextureView, profile: &Profile, pass: &str) -> Result<()> {
        if !self.attachments().any(|attachment| attachment.overlaps(view)) {
            return Ok(());
        }
        let is_read_only_depth =
            self.depth.as_ref().is_some_and(|depth| depth.load.is_none() && depth.attachment.overlaps(view));
        ensure!(is_read_only_depth, pass, "reads {} while it draws to it", view.texture);
        Ok(profile.forbid(
            Rule::GlSampledDepthAttachment,
            &view.texture,
            format_args!("is both the depth attachment of {pass} and bound in it"),
        )?)
    }

    pub(super) fn begin<'e>(
        &self,
        encoder: &'e mut wgpu::CommandEncoder,
        gpu: &Gpu,
        timer: Option<&mut super::timing::Timer>,
    ) -> wgpu::RenderPass<'e> {
        let views: Vec<_> = self
            .colors
            .iter()
            .map(|color| (color.attachment.raw(), color.resolve.as_ref().map(Attachment::raw)))
            .collect();
        let colors = self.colors.iter().zip(&views).map(|(color, (view, resolve))| {
            let to_color = |rgba: [f32; 4]| {
                let [r, g, b, a] = rgba.map(f64::from);
                wgpu::Color { r, g, b, a }
            };
            let store = color.store || (resolve.is_some() && gpu.device().must_store_resolved_samples());
            Some(wgpu::RenderPassColorAttachment {
                view,
                depth_slice: color.attachment.depth_slice(),
                resolve_target: resolve.as_ref(),
                ops: operations(color.load, store, to_color),
            })
        });
        let depth_view = self.depth.as_ref().map(|depth| depth.attachment.raw());
        let depth = self.depth.as_ref().zip(depth_view.as_ref()).map(|(depth, view)| {
            let format = depth.attachment.texture.format();
            // GL has no read-only attachments. Loading and storing is equivalent when nothing binds the
            // texture.
            let load =
                depth.load.or(gpu.profile().enforces(Rule::GlSampledDepthAttachment).then_some(Load::Keep));
            wgpu::RenderPassDepthStencilAttachment {
                view,
                depth_ops: load
                    .filter(|_| format.has_depth_aspect())
                    .map(|load| operations(load, depth.store, |depth| depth)),
                stencil_ops: load
                    .filter(|_| format.has_stencil_aspect())
                    .map(|load| operations(load, depth.store, |_| 0)),
            }
        });
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some(&self.label),
            color_attachments: &colors.collect::<Vec<_>>(),
            depth_stencil_attachment: depth,
            timestamp_writes: timer.and_then(|timer| timer.next(&self.label)).map(
                |(query_set, [start, end])| wgpu::RenderPassTimestampWrites {
                    query_set,
                    beginning_of_pass_write_index: start,
                    end_of_pass_write_index: end,
                },
            ),
            ..Default::default()
        })
    }
}
