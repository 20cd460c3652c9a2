//! The threads that compile shaders. They are not rayon's global ones, which a frame's own work must find free.

use std::{
    convert::Infallible,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{
        Arc, LazyLock, Mutex, PoisonError,
        mpsc::{Receiver, Sender, channel},
    },
};

use futures_util::FutureExt;
use rayon::{ThreadPool, ThreadPoolBuilder};
use wgpu::ErrorFilter;

use crate::Task;

/// Shader compilers recurse deeply, and expect a main thread's stack.
const STACK_BYTES: usize = 8 << 20;

static POOL: LazyLock<Option<ThreadPool>> = LazyLock::new(|| {
    let spare_cores = std::thread::available_parallelism().map_or(1, |cores| (cores.get() - 1).max(1));
    let builder = ThreadPoolBuilder::new().num_threads(spare_cores).stack_size(STACK_BYTES);
    builder.thread_name(|_| "shaders".to_owned()).build().ok()
});

/// One device's tasks. Each holds a sender, so the channel closes when the last has ended.
#[derive(Debug)]
pub(crate) struct Workers(Mutex<(Sender<Infallible>, Receiver<Infallible>)>);

impl Default for Workers {
    fn default() -> Self {
        Self(Mutex::new(channel()))
    }
}

impl Workers {
    /// `device` is none for GL, whose one context would hold up the frame all the same.
    pub(crate) fn begin<T: Send + Sync + 'static>(
        &self,
        device: Option<wgpu::Device>,
        work: impl FnOnce(Option<&wgpu::Device>) -> Option<T> + Send + 'static,
    ) -> Option<Task<T>> {
        let (task, running) =
            (Task(Arc::default()), self.0.lock().unwrap_or_else(PoisonError::into_inner).0.clone());
        let wanted = Arc::downgrade(&task.0);
        POOL.as_ref()?.spawn_fifo(move || {
            if let Some(outcome) = wanted.upgrade() {
                _ = outcome.set(
                    catch_unwind(AssertUnwindSafe(|| without_faults(device.as_ref(), work))).ok().flatten(),
                );
            }
            drop((device, running));
        });
        Some(task)
    }

    pub(crate) fn begin_pipeline(
        &self,
        device: Option<wgpu::Device>,
        create: impl Fn(&wgpu::Device) -> wgpu::RenderPipeline + Send + 'static,
    ) -> Option<Task<wgpu::RenderPipeline>> {
        self.begin(Some(device?), move |device| device.map(create))
    }

    pub(crate) fn wait(&self) {
        let (_, ended) =
            std::mem::replace(&mut *self.0.lock().unwrap_or_else(PoisonError::into_inner), channel());
        _ = ended.recv();
    }
}

/// A driver may crash if the process ends while it compiles.
impl Drop for Workers {
    fn drop(&mut self) {
        self.wait();
    }
}

/// Error scopes are a thread's own, so a fault here is not blamed on a call of the frame.
fn without_faults<T>(
    device: Option<&wgpu::Device>,
    work: impl FnOnce(Option<&wgpu::Device>) -> Option<T>,
) -> Option<T> {
    let filters = [ErrorFilter::Validation, ErrorFilter::Internal, ErrorFilter::OutOfMemory];
    let scopes = device.map(|device| filters.map(|filter| device.push_error_scope(filter)));
    let outcome = work(device);
    let faults =
        scopes.into_iter().flatten().rev().filter_map(|scope| scope.pop().now_or_never().flatten()).count();
    outcome.filter(|_| faults == 0)
}
