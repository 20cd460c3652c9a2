//! The thread pool that compiles shaders. It is separate from rayon's global pool, which must stay free for a
//! frame's own work.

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

/// The stack size of a worker thread. Shader compilers recurse deeply, and expect a main thread's stack.
const STACK_BYTES: usize = 8 << 20;

static POOL: LazyLock<Option<ThreadPool>> = LazyLock::new(|| {
    let spare_cores = std::thread::available_parallelism().map_or(1, |cores| (cores.get() - 1).max(1));
    let builder = ThreadPoolBuilder::new().num_threads(spare_cores).stack_size(STACK_BYTES);
    builder.thread_name(|_| "shaders".to_owned()).build().ok()
});

/// One device's background tasks. Each task holds a sender, so the channel closes when the last task has
/// ended.
#[derive(Debug)]
pub(crate) struct Workers(Mutex<(Sender<Infallible>, Receiver<Infallible>)>);

impl Default for Workers {
    fn default() -> Self {
        Self(Mutex::new(channel()))
    }
}

impl Workers {
    /// Starts `work` on the pool. `device` is `None` on GL, where using the single context would block the
    /// frame anyway.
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
                    catch_unwind(AssertUnwindSafe(|| without_errors(device.as_ref(), work))).ok().flatten(),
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

/// Waits for the tasks, since a driver may crash if the process exits during a compilation.
impl Drop for Workers {
    fn drop(&mut self) {
        self.wait();
    }
}

/// Runs `work` inside error scopes, and returns `None` if wgpu raised an error. Error scopes are per thread,
/// so the error is not blamed on one of the frame's calls.
fn without_errors<T>(
    device: Option<&wgpu::Device>,
    work: impl FnOnce(Option<&wgpu::Device>) -> Option<T>,
) -> Option<T> {
    let filters = [ErrorFilter::Validation, ErrorFilter::Internal, ErrorFilter::OutOfMemory];
    let scopes = device.map(|device| filters.map(|filter| device.push_error_scope(filter)));
    let outcome = work(device);
    let errors =
        scopes.into_iter().flatten().rev().filter_map(|scope| scope.pop().now_or_never().flatten()).count();
    outcome.filter(|_| errors == 0)
}
