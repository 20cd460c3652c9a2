//! Recovery from device loss and from a driver that draws wrongly, and switching devices. The scene holds the data on the CPU, so nothing is read
//! back from the old device.

use std::{
    pin::Pin,
    task::{Context, Poll, Waker, ready},
};

use engine_device::{Backend, Device, DeviceError, Requirements, Surface, negotiate, negotiate_for_window};
use engine_resources::{DriverFault, DriverProbe, Gpu};

use super::Engine;
use crate::Result;

pub(super) type Negotiation =
    Pin<Box<dyn Future<Output = Result<(Device, Option<Surface>, Requirements), DeviceError>>>>;

impl Engine {
    /// Switches to a device that meets new requirements, as the engine does after a device loss. The switch
    /// happens in the next frame. If no device meets the requirements, that frame returns an error, and the
    /// engine keeps its current device.
    pub fn renegotiate(&mut self, requirements: Requirements) {
        // A window has only one surface at a time.
        self.output.release();
        #[cfg(not(target_arch = "wasm32"))]
        if let Some(stand_in) =
            self.gpu().device().is_lost().then(|| self.gpu().device().lost_placeholder()).flatten()
        {
            self.renderer.release(Gpu::new(stand_in));
        }
        let window = self.output.window.clone();
        self.negotiation = Some(Box::pin(async move {
            let Some(window) = window else {
                return Ok((negotiate(&requirements).await?, None, requirements));
            };
            let (device, surface) = negotiate_for_window(&requirements, window).await?;
            Ok((device, Some(surface), requirements))
        }));
    }

    pub(super) fn notice_loss(&mut self) {
        if self.negotiation.is_none() && self.gpu().device().is_lost() {
            log::warn!("the device was lost; negotiating another");
            self.renegotiate(self.requirements.clone());
        }
    }

    /// Polls any device negotiation. Returns `Ready` once the engine has a device that is not known to be
    /// lost.
    pub(super) fn poll_device(&mut self, context: &mut Context) -> Poll<Result<()>> {
        self.notice_loss();
        let Some(negotiation) = &mut self.negotiation else { return Poll::Ready(Ok(())) };
        let outcome = ready!(negotiation.as_mut().poll(context));
        self.negotiation = None;
        let device;
        (device, self.output.surface, self.requirements) = outcome?;
        let gpu = Gpu::new(device);
        (self.gpu_work, self.probe) = (None, Some(DriverProbe::default()));
        #[cfg(feature = "hot-reload")]
        self.watcher.apply_good(&gpu);
        #[cfg(feature = "hud")]
        self.hud.lay_out_again();
        Poll::Ready(Ok(self.renderer.set_gpu(gpu)?))
    }

    /// Goes on with the driver's probe, without waiting. A probe on a lost device waits for the next device.
    pub(super) fn poll_probe(&mut self) -> Result<()> {
        let Some(probe) = self.probe.as_mut().filter(|_| self.negotiation.is_none()) else { return Ok(()) };
        match probe.poll(self.renderer.gpu()) {
            Ok(true) => self.follow_probe(),
            Err(error) if !self.has_lost_device() => return Err(error.into()),
            _ => {}
        }
        Ok(())
    }

    /// Whether a frame would take the canvas for WebGPU before that is known to draw rightly.
    pub(super) fn must_keep_canvas_free(&self) -> bool {
        self.probe.is_some()
            && self.output.window.is_some()
            && self.gpu().capabilities().adapter.backend == Backend::WebGpu
    }

    /// Waits for a device whose probe has ended.
    pub(super) async fn probed_device(&mut self) -> Result<()> {
        loop {
            std::future::poll_fn(|context| self.poll_device(context)).await?;
            let Some(probe) = self.probe.take() else { return Ok(()) };
            probe.finish(self.gpu()).await?;
            self.follow_probe();
        }
    }

    /// Takes another backend if this one draws wrongly, or if the canvas has another's context.
    fn follow_probe(&mut self) {
        self.probe = None;
        let gpu = self.renderer.gpu();
        let adapter = &gpu.capabilities().adapter;
        if gpu.needs_remedy(DriverFault::WrongDrawing)
            || self.output.surface.as_mut().is_some_and(|surface| surface.claim(gpu.device()).is_err())
        {
            log::warn!("{adapter} cannot draw the picture rightly; negotiating another device");
            self.renegotiate(self.requirements.clone().without_faulty(adapter.backend));
        }
    }

    /// Runs `work`, and runs it again on a new device if the current device turns out to be lost. Returns
    /// `None` while a browser is still negotiating a device.
    pub(super) fn on_live_device<T>(&mut self, work: impl Fn(&mut Self) -> Result<T>) -> Result<Option<T>> {
        let attempt = |engine: &mut Self| match engine.poll_device(&mut Context::from_waker(Waker::noop()))? {
            Poll::Ready(()) => work(engine).map(Some),
            Poll::Pending => Ok(None),
        };
        attempt(self).or_else(|error| if self.has_lost_device() { attempt(self) } else { Err(error) })
    }

    /// Whether the device is lost, once its work has finished. This tells whether a loss made a frame fail.
    pub(super) fn has_lost_device(&self) -> bool {
        self.gpu().device().finish();
        self.gpu().device().is_lost()
    }
}
