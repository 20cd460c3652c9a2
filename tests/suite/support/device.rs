//! Devices that fail their test on any error, including one that wgpu's GL backend only logs.

use std::{
    cell::RefCell,
    ops::{Deref, DerefMut},
    sync::Once,
};

use engine_core::{
    device::{Backend, LevelRequest, negotiate},
    prelude::*,
};

thread_local! {
    static LOGGED: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
    static WARNED: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

struct ErrorLog(env_logger::Logger);

impl log::Log for ErrorLog {
    fn enabled(&self, metadata: &log::Metadata) -> bool {
        self.0.enabled(metadata)
    }

    fn log(&self, record: &log::Record) {
        if self.enabled(record.metadata()) {
            let log = if record.level() == log::Level::Error { &LOGGED } else { &WARNED };
            log.with_borrow_mut(|logged| logged.push(format!("{}: {}", record.target(), record.args())));
        }
    }

    fn flush(&self) {}
}

/// Checks for errors when it is dropped.
pub(crate) struct Watched<T> {
    value: T,
    gpu_of: fn(&T) -> &Gpu,
}

impl<T> Watched<T> {
    fn open(open: impl FnOnce() -> T, gpu_of: fn(&T) -> &Gpu) -> Self {
        static LOGGER: Once = Once::new();
        LOGGER.call_once(|| {
            log::set_logger(Box::leak(Box::new(ErrorLog(
                env_logger::Builder::new().parse_filters(engine_core::LOG_FILTER).build(),
            ))))
            .unwrap();
            log::set_max_level(log::LevelFilter::Warn);
        });
        let value = open();
        // NVIDIA's Vulkan driver can be unloaded and loaded again only about 20 times in a process.
        static KEEP_DRIVERS: Once = Once::new();
        KEEP_DRIVERS
            .call_once(|| std::mem::forget(gpu_of(&value).device().unchecked_wgpu().instance.clone()));
        Self { gpu_of, value }
    }

    /// The errors so far, which then no longer fail the test.
    pub(crate) fn take_errors(&self) -> Vec<String> {
        // The GL backend runs commands when they are submitted.
        let gpu = (self.gpu_of)(&self.value);
        let finished = gpu.encoder("flush").submit().and_then(|submission| gpu.wait(&submission));
        LOGGED.take().into_iter().chain(finished.err().map(|error| error.to_string())).collect()
    }
}

impl<T> Drop for Watched<T> {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            assert_eq!(self.take_errors(), [""; 0], "wgpu raised or logged errors");
        }
    }
}

impl<T> Deref for Watched<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T> DerefMut for Watched<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.value
    }
}

/// A missing adapter fails the test.
pub(crate) fn gpu_with(requirements: Requirements) -> Watched<Gpu> {
    Watched::open(|| Gpu::new(pollster::block_on(negotiate(&requirements)).unwrap()), |gpu| gpu)
}

/// The device that the environment chooses.
pub(crate) fn gpu() -> Watched<Gpu> {
    gpu_with(Requirements::default())
}

/// A core device, even while the environment chooses GL.
pub(crate) fn core_gpu(requirements: Requirements) -> Watched<Gpu> {
    let requirements = requirements.level(LevelRequest::Exactly(Level::Core));
    gpu_with(if cfg!(target_os = "linux") { requirements.backend(Backend::Vulkan) } else { requirements })
}

pub(crate) fn engine(config: Config) -> Watched<Engine> {
    Watched::open(|| pollster::block_on(Engine::new(&config)).unwrap(), Engine::gpu)
}

/// The warnings that this thread has logged since the last call.
pub(crate) fn logged_warnings() -> Vec<String> {
    WARNED.take()
}
