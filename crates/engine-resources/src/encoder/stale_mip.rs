//! The remedy for [`DriverFault::StaleMipLevel`], and its imitation.
//!
//! wgpu's GL backend draws every pass with one framebuffer. On the faulty driver, each of its attachment points keeps the mip
//! level of the last texture there. A renderbuffer has only level 0, so after a later mip it leaves the framebuffer incomplete.

use std::cell::{Cell, OnceCell};

use engine_compat::{DriverFault, Limit};
use engine_device::{Backend, ContextGuarded};
use wgpu::{LoadOp, Operations, StoreOp, TextureFormat, TextureUsages};

use super::{Encoder, RenderTargets};
use crate::{Attachment, Gpu, error::Result};

#[derive(Default)]
pub(crate) struct StaleMip {
    reset_targets: OnceCell<ContextGuarded<ResetTargets>>,
    /// The level that the imitated driver keeps for its first colour attachment.
    imitated_level: Cell<u32>,
}

/// A one-texel texture for each attachment point.
struct ResetTargets {
    colors: Vec<wgpu::TextureView>,
    depth_stencil: wgpu::TextureView,
}

impl ResetTargets {
    fn new(gpu: &Gpu) -> Self {
        let view = |format| {
            let desc = wgpu::TextureDescriptor {
                label: Some("mip level reset"),
                size: wgpu::Extent3d::default(),
                mip_level_count: 1,
                sample_count: 1,
                dimension: wgpu::TextureDimension::D2,
                format,
                usage: TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING,
                view_formats: &[],
                texture_binding_view_dimension: None,
            };
            gpu.device().texture(&desc).create_view(&wgpu::TextureViewDescriptor::default())
        };
        let colors = (0..gpu.profile().limit(Limit::ColorAttachments)).map(|_| view(TextureFormat::R8Unorm));
        Self { colors: colors.collect(), depth_stencil: view(TextureFormat::Depth24PlusStencil8) }
    }

    /// Records a pass that attaches level 0 of a texture. It clears, since a browser skips a framebuffer that nothing draws to.
    fn record(&self, encoder: &mut wgpu::CommandEncoder, color_count: usize) {
        fn clear<V: Default>() -> Operations<V> {
            Operations { load: LoadOp::Clear(V::default()), store: StoreOp::Store }
        }
        let colors = self.colors.iter().take(color_count).map(|view| {
            Some(wgpu::RenderPassColorAttachment {
                view,
                depth_slice: None,
                resolve_target: None,
                ops: clear(),
            })
        });
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("mip level reset"),
            color_attachments: &Vec::from_iter(colors),
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &self.depth_stencil,
                depth_ops: Some(clear()),
                stencil_ops: Some(clear()),
            }),
            ..Default::default()
        });
    }
}

/// Whether wgpu's GL backend makes a renderbuffer of the attachment's texture, as it does for MSAA and for a window's image.
fn is_renderbuffer(attachment: &Attachment) -> bool {
    (TextureUsages::RENDER_ATTACHMENT | TextureUsages::TRANSIENT_ATTACHMENT)
        .contains(attachment.texture.0.raw.usage())
}

impl Encoder {
    /// Whether the driver may have the fault. A GLES or WebGL2 is suspect until its probe ends. Desktop GL always is, since
    /// the reset costs nothing there, and a probe that met the fault would log GL errors at every start.
    fn may_keep_mip_levels(&self) -> bool {
        let gpu = &self.gpu;
        let is_gl = gpu.capabilities().adapter.backend == Backend::Gl;
        let is_unknown = is_gl && !self.is_driver_probe;
        (is_gl && !gpu.device().is_gles())
            || gpu.driver_faults().map_or(is_unknown, |found| found.contains(&DriverFault::StaleMipLevel))
    }

    /// Resets the attachment points' mip levels if the pass to `targets` may need that. Which level is attached cannot be
    /// tracked, since wgpu clears unwritten mips with passes of its own.
    pub(super) fn reset_mip_levels(&mut self, targets: &RenderTargets) -> Result<()> {
        let gpu = &self.gpu;
        if !(self.may_keep_mip_levels()
            && gpu.device().has_remedies()
            && targets.attachments().any(is_renderbuffer))
        {
            return Ok(());
        }
        let state = &gpu.0.stale_mip;
        let reset_targets =
            gpu.call(|| state.reset_targets.get_or_init(|| gpu.device().guard(ResetTargets::new(gpu))))?;
        reset_targets.record(&mut self.raw, targets.color_attachments().count());
        state.imitated_level.set(0);
        Ok(())
    }
}

/// Whether an imitation of the fault drops the pass to `targets`.
pub(super) fn imitation_drops(gpu: &Gpu, targets: &RenderTargets) -> bool {
    let level = &gpu.0.stale_mip.imitated_level;
    match targets.color_attachments().next().filter(|_| gpu.device().imitates(DriverFault::StaleMipLevel)) {
        Some(first) if is_renderbuffer(first) => level.get() > 0,
        Some(first) => {
            level.set(first.mip);
            false
        }
        None => false,
    }
}
