mod bound_groups;
mod compute_pass;
mod copy;
mod render_pass;
mod stale_mip;
mod targets;
mod timing;

use std::{
    rc::Rc,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

pub use compute_pass::ComputePass;
use engine_device::ContextGuarded;
pub use render_pass::RenderPass;
pub(crate) use stale_mip::StaleMip;
pub use targets::{ColorTarget, DepthTarget, Load, RenderTargets};
pub use timing::PassTime;

use crate::{Gpu, buffer::DataTexture, error::Result};

/// A command encoder, which records passes and copies. Nothing runs until [`submit`](Self::submit).
#[derive(Debug)]
pub struct Encoder {
    gpu: Gpu,
    /// It may be the last to hold a resource.
    raw: ContextGuarded<wgpu::CommandEncoder>,
    refreshed: Refreshed,
    timer: Option<timing::Timer>,
    has_indirect_draws: bool,
    is_dry: bool,
    /// The probe must meet the faults that other encoders avoid.
    pub(crate) is_driver_probe: bool,
}

/// The data textures that recorded passes read. If the encoder is dropped, their refresh copies never run, so
/// they are marked stale again.
#[derive(Debug, Default)]
struct Refreshed(Vec<Rc<DataTexture>>);

impl Drop for Refreshed {
    fn drop(&mut self) {
        self.0.iter().for_each(|texture| texture.mark_all_stale());
    }
}

/// A handle to submitted GPU work, for [`Gpu::wait`].
#[derive(Clone, Debug)]
pub struct Submission(Option<wgpu::SubmissionIndex>);

impl Gpu {
    /// Creates a command encoder.
    pub fn encoder(&self, label: &str) -> Encoder {
        let raw =
            self.raw().device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some(label) });
        Encoder {
            gpu: self.clone(),
            raw: self.device().guard(raw),
            refreshed: Refreshed::default(),
            timer: None,
            has_indirect_draws: false,
            is_dry: false,
            is_driver_probe: false,
        }
    }

    /// An encoder for pipeline warm-up, which is never submitted. Its render passes are validated and request
    /// their pipelines, but record no commands.
    #[doc(hidden)]
    pub fn dry_run_encoder(&self) -> Encoder {
        Encoder { is_dry: true, ..self.encoder("warm-up") }
    }

    /// Returns a function that tells whether the GPU has finished all the work submitted before this call.
    #[doc(hidden)]
    pub fn fence(&self) -> impl Fn(&Self) -> bool + use<> {
        let has_ended = Arc::new(AtomicBool::new(false));
        let told = has_ended.clone();
        self.raw().queue.on_submitted_work_done(move || told.store(true, Ordering::Relaxed));
        move |gpu| gpu.device().poll(wgpu::PollType::Poll).is_err() || has_ended.load(Ordering::Relaxed)
    }

    /// Blocks until the GPU has finished a submission. In a browser it returns at once.
    pub fn wait(&self, submission: &Submission) -> Result<()> {
        if cfg!(target_arch = "wasm32") {
            return Ok(());
        }
        let wait = wgpu::PollType::Wait { submission_index: submission.0.clone(), timeout: None };
        Ok(self.checked(self.device().poll(wait))??)
    }
}

impl Encoder {
    /// The device that the encoder records for.
    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// Submits the recorded commands. They run after the writes made through the [`Gpu`] so far.
    pub fn submit(self) -> Result<Submission> {
        let Self { gpu, raw, mut refreshed, has_indirect_draws, .. } = self;
        // A buffer write made after a pass was recorded still lands before that pass runs, so the buffer's
        // data textures are refreshed first.
        let late = refreshed.0.iter().any(|texture| texture.is_stale()).then(|| {
            let mut encoder = gpu.encoder("late writes").raw;
            for texture in refreshed.0.iter().filter(|texture| texture.is_stale()) {
                texture.refresh(&gpu, &mut encoder);
                // The change may instead have come from a later pass, which this copy precedes.
                texture.mark_all_stale();
            }
            encoder
        });
        let finish = |encoder: ContextGuarded<wgpu::CommandEncoder>| encoder.into_inner().finish();
        let index = gpu.call(|| {
            let commands = [late.map(finish), Some(gpu.checked(finish(raw))?)];
            if has_indirect_draws {
                gpu.device().prepare_indirect_draws();
            }
            Ok::<_, crate::GpuError>(gpu.raw().queue.submit(commands.into_iter().flatten()))
        })??;
        refreshed.0.clear();
        gpu.0.bind_groups.borrow_mut().age();
        Ok(Submission(index))
    }

    /// The underlying wgpu encoder. Its use is not checked against the rules.
    #[cfg(feature = "unchecked-wgpu")]
    pub fn unchecked_wgpu(&mut self) -> &mut wgpu::CommandEncoder {
        &mut self.raw
    }

    pub(crate) fn raw(&mut self) -> &mut wgpu::CommandEncoder {
        &mut self.raw
    }

    fn refresh(&mut self, texture: &Rc<DataTexture>) {
        texture.refresh(&self.gpu, &mut self.raw);
        if !self.refreshed.0.iter().any(|known| Rc::ptr_eq(known, texture)) {
            self.refreshed.0.push(texture.clone());
        }
    }
}
