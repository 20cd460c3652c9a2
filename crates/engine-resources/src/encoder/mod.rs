mod bound_groups;
mod compute_pass;
mod copy;
mod render_pass;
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
pub use render_pass::RenderPass;
pub use targets::{ColorTarget, DepthTarget, Load, RenderTargets};
pub use timing::PassTime;

use crate::{Gpu, buffer::DataTexture, error::Result};

/// Records passes and copies. Nothing runs until [`submit`](Self::submit).
#[derive(Debug)]
pub struct Encoder {
    gpu: Gpu,
    raw: wgpu::CommandEncoder,
    refreshed: Refreshed,
    timer: Option<timing::Timer>,
    has_indirect_draws: bool,
    is_dry: bool,
}

/// The data textures that recorded passes read. If the encoder is dropped, their refreshes never run.
#[derive(Debug, Default)]
struct Refreshed(Vec<Rc<DataTexture>>);

impl Drop for Refreshed {
    fn drop(&mut self) {
        self.0.iter().for_each(|texture| texture.mark_all_stale());
    }
}

/// Work that was handed to the GPU.
#[derive(Clone, Debug)]
pub struct Submission(Option<wgpu::SubmissionIndex>);

impl Gpu {
    /// Starts recording.
    pub fn encoder(&self, label: &str) -> Encoder {
        let raw =
            self.raw().device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some(label) });
        Encoder {
            gpu: self.clone(),
            raw,
            refreshed: Refreshed::default(),
            timer: None,
            has_indirect_draws: false,
            is_dry: false,
        }
    }

    /// One that is never submitted. Its render passes are checked and ask for their pipelines, and no more.
    #[doc(hidden)]
    pub fn dry_encoder(&self) -> Encoder {
        Encoder { is_dry: true, ..self.encoder("warm-up") }
    }

    /// A function that tells whether the GPU has finished all that was submitted until now.
    #[doc(hidden)]
    pub fn watch_work(&self) -> impl Fn(&Self) -> bool + use<> {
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
    /// The device that it records for.
    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// Runs what was recorded, after the writes made through the [`Gpu`] so far.
    pub fn submit(self) -> Result<Submission> {
        let Self { gpu, raw, mut refreshed, has_indirect_draws, .. } = self;
        // A buffer that was written after a pass was recorded is written before that pass runs.
        let late = refreshed.0.iter().any(|texture| texture.is_stale()).then(|| {
            let mut encoder = gpu.encoder("late writes").raw;
            for texture in refreshed.0.iter().filter(|texture| texture.is_stale()) {
                texture.refresh(&gpu, &mut encoder);
                // The change may instead have come from a later pass, which this copy precedes.
                texture.mark_all_stale();
            }
            encoder.finish()
        });
        let commands = gpu.checked(raw.finish())?;
        if has_indirect_draws {
            gpu.device().prepare_indirect_draws();
        }
        let index = gpu.checked(gpu.raw().queue.submit(late.into_iter().chain([commands])))?;
        refreshed.0.clear();
        gpu.0.bind_groups.borrow_mut().age();
        Ok(Submission(index))
    }

    /// The way out to wgpu.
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
